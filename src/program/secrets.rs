//! Finds a program's secrets, by passing its data flow to `secrecy::Classifier`.

use super::shared_secrets::with_secrets_of_other_projects;
use super::{
    DataFlow, Expr, ExprKind, InputGroup, Owner, Program, Reference, TemplatePart, template_parts,
};
use crate::config::{Key, KeyPath, Step};
use crate::grammar::PulumiReaction;
use crate::memo::get_or_compute;
use crate::schema::{Token, TokenKind};
use crate::secrecy::{Classifier, Excerpts, Secrets, Sink};
use crate::yaml::Node;

impl<'a> Program<'a> {
    /// Returns the plain-text values in the project's files that must never be printed. Cached.
    pub fn secrets(&self) -> &Secrets {
        get_or_compute(&self.secrets, || with_secrets_of_other_projects(self, classify))
    }

    /// Returns a view of the project's files with the secrets masked, for quoting in output.
    pub fn excerpts(&self) -> Excerpts<'_> {
        Excerpts::new(&self.project, self.secrets())
    }

    /// Returns the sink at the root of an input group, which says which of its inputs are secret.
    pub fn sink(&self, input_group: &InputGroup<'_>) -> Sink<'_> {
        if let Owner::Output(_) = input_group.owner {
            return Sink::ORDINARY.at_step(&Step::Field(input_group.name.into()), &self.schema);
        }
        let token = input_group.token.filter(|_| input_group.goes_to_provider());
        token.map_or(Sink::ORDINARY, |token| Sink::for_inputs(&token, &self.schema))
    }

    /// True if the reference is inside a secret string and may really be part of the secret, like
    /// the `${cd}` in the password `ab${cd}ef`. Its name must then not be printed.
    pub fn may_be_secret_text(&self, reference: &Reference<'_>) -> bool {
        !reference.is_whole_scalar
            && !self.is_certainly_a_reference(reference)
            && self.secrets().is_secret_at(self.project.program, reference.node.span)
    }

    /// True if the reference is a placeholder, is defined or may come from ESC, and is spelled in
    /// the file exactly as it is decoded. Any other `${...}` in a secret is probably part of the
    /// secret.
    fn is_certainly_a_reference(&self, reference: &Reference<'_>) -> bool {
        let place = self.place(reference.span);
        let is_named = reference.is_placeholder()
            || self.is_defined(&reference.candidates)
            || self.project.stacks.iter().any(|stack| stack.may_have_esc_values);
        is_named && place.span.slice(&place.source.text) == reference.text()
    }
}

/// Records every use of a key or literal in this project, leaving out other projects.
fn classify<'a>(program: &'a Program<'a>) -> Classifier<'a> {
    let mut classifier = Classifier::new(&program.project, &program.schema);
    record_data_flow(program, DataFlow::trace_program(program), &mut classifier);
    for key in program.project.keys.iter().filter(|key| program.is_provider_setting(key)) {
        classifier
            .add_key_use(KeyPath::whole(key), Sink::for_provider_setting(key, &program.schema));
    }
    record_keys_that_components_read(program, &mut classifier);
    record_misread_text(program, &mut classifier);
    classifier
}

/// Makes a key secret if a component reads it for an omitted input, and treats that as a secret.
fn record_keys_that_components_read<'a>(program: &'a Program<'a>, classifier: &mut Classifier<'a>) {
    let by_key = program.omitted_inputs.iter();
    for (key, input) in by_key.flat_map(|(key, inputs)| inputs.iter().map(move |it| (key, it))) {
        let (secrets, name) = (input.component.secrets(), input.declaration.spelling);
        let reaches_secret_input = Key::parse(name, input.component.project.name)
            .is_some_and(|key| secrets.reaches_secret_input(&key));
        let is_secret = input.declaration.is_secret() || reaches_secret_input;
        let sink = if is_secret { Sink::SUSPECTED } else { Sink::default() };
        classifier.add_key_use(KeyPath::whole(key), sink);
        for (read, sink) in secrets.credential_reads.iter().filter(|it| it.0.key.name() == name) {
            classifier.add_key_use(KeyPath::whole(key).join(&read.path), *sink);
        }
    }
}

fn record_data_flow<'a>(
    program: &'a Program<'a>,
    flow: DataFlow<'a>,
    classifier: &mut Classifier<'a>,
) {
    flow.keys
        .into_iter()
        .for_each(|key_flow| classifier.add_key_use(key_flow.key_path, key_flow.sink));
    for (expr, sink) in flow.literals {
        let is_pure_literal = matches!(expr.kind, ExprKind::Literal(_));
        classifier.add_literal_use(expr.node, sink, is_pure_literal);
    }
    let in_text = program.references.iter().filter(|reference| !reference.is_whole_scalar);
    for reference in in_text.filter(|reference| program.is_certainly_a_reference(reference)) {
        classifier.add_visible_reference(program.place(reference.span));
    }
}

/// Handles text that a structure error such as `propertes:` hides from the data-flow analysis. Keys
/// that this text seems to send to a secret input become secret. If the project has any secret
/// inputs, every value in the text becomes secret too.
fn record_misread_text<'a>(program: &'a Program<'a>, classifier: &mut Classifier<'a>) {
    let errors =
        program.structure_errors.iter().filter(|error| error.reaction != PulumiReaction::Accepts);
    let misread = Vec::from_iter(
        errors
            .flat_map(|error| error.misread_entries.iter().map(move |entry| (error.file, *entry))),
    );
    let file = program.project.program;
    let later_documents = file.source.text.get(file.document.end..).unwrap_or_default();
    if misread.is_empty() && !later_documents.contains('$') {
        return;
    }
    let mut search = NameSearch { program, definitions: Vec::new(), has_secret_inputs: false };
    search.walk(file.root(), Sink::default(), classifier);
    // A second YAML document is not parsed, so any key that it reads may be a secret.
    later_documents
        .lines()
        .for_each(|line| search.record_references(line, Sink::SUSPECTED, classifier));
    record_data_flow(program, DataFlow::trace_definitions(program, search.definitions), classifier);
    if search.has_secret_inputs || classifier.has_secret_sinks() {
        misread.into_iter().for_each(|(file, entry)| classifier.add_unanalysed(file, &entry.value));
    }
}

/// Finds references at secret inputs from field names alone, in a file whose structure is broken.
struct NameSearch<'a> {
    program: &'a Program<'a>,
    definitions: Vec<(&'a Expr<'a>, Sink<'a>)>,
    has_secret_inputs: bool,
}

impl<'a> NameSearch<'a> {
    fn walk(&mut self, node: &'a Node, sink: Sink<'a>, classifier: &mut Classifier<'a>) {
        let schema = &self.program.schema;
        let token = node.field("type").and_then(|ty| Token::new(TokenKind::Resource, ty, None));
        let inputs = token
            .map(|token| Sink::for_inputs(&token, schema))
            .filter(|inputs| inputs.has_marked_fields(schema));
        self.has_secret_inputs |= inputs.is_some();
        for (name, entry) in node.entries() {
            let inner = match inputs {
                // The properties may be next to `type`, or under a field of any name.
                Some(inputs) if entry.value.mapping().is_some() => inputs,
                Some(inputs) => inputs.at_entry(node, name, schema),
                None if name.starts_with("fn::") && sink.masks_scalar() => sink.for_operand(),
                None => sink.at_entry(node, name, schema),
            };
            self.walk(&entry.value, inner, classifier);
        }
        node.items().iter().for_each(|item| self.walk(item, sink.at_item(), classifier));
        if let Some(text) = node.text().filter(|_| sink.masks_scalar()) {
            self.record_references(text, sink.for_operand(), classifier);
        }
    }

    /// Records that every reference and placeholder in `text` reaches `sink`.
    fn record_references(&mut self, text: &str, sink: Sink<'a>, classifier: &mut Classifier<'a>) {
        let program = self.program;
        for (_, part) in template_parts(text) {
            match part {
                TemplatePart::Placeholder { key, .. } => program
                    .project
                    .parse_key_path(key)
                    .into_iter()
                    .for_each(|key_path| classifier.add_key_use(key_path, sink)),
                TemplatePart::Reference(path) => {
                    let candidates = program.resolve(&path.root);
                    self.definitions
                        .extend(program.definitions(&candidates).map(|expr| (expr, sink)));
                    let aliased = program.alias_for_candidates(&candidates).map(|alias| alias.key);
                    for key in aliased.into_iter().chain(candidates.key().cloned()) {
                        classifier.add_key_use(KeyPath { key, path: path.steps.clone() }, sink);
                    }
                }
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the marker words (`w1`, `w2`, ...) in the project's files that are not masked.
    fn public_words(body: &str, config: &str) -> Vec<&'static str> {
        fn collect<'n>(node: &'n Node, found: &mut Vec<&'n Node>) {
            found.extend(node.text().filter(|text| text.starts_with('w')).map(|_| node));
            node.children().for_each(|child| collect(child, found));
        }
        let program = Program::sample(body, config);
        let mut words = Vec::new();
        for file in program.project.files.iter() {
            let mut scalars = Vec::new();
            collect(file.root(), &mut scalars);
            scalars.retain(|node| !program.secrets().is_secret_at(file, node.span));
            words.extend(scalars.into_iter().filter_map(|node| node.text()?.get(..2)));
        }
        words
    }

    const DB: &str = "resources:\n  db:\n    type: aws:rds:Instance\n    properties: ";
    const PARAMETER: &str = "resources:\n  p:\n    type: aws:ssm:Parameter\n    properties: ";

    #[test]
    fn a_credential_is_secret_even_where_it_is_also_sent_in_clear() {
        let body = format!("{DB}{{password: '${{a}}', identifier: '${{a}}', username: '${{b}}'}}");
        assert_eq!(public_words(&body, "a: w1, b: w2"), ["w2"]);
    }

    #[test]
    fn a_value_at_a_generic_secret_input_is_public_if_also_sent_in_clear() {
        let body = format!("{PARAMETER}{{value: '${{a}}${{b}}', name: '${{b}}'}}");
        assert_eq!(public_words(&body, "a: w1, b: w2"), ["w2"]);
    }

    #[test]
    fn text_around_an_encrypted_key_is_public() {
        let body = format!("{PARAMETER}{{value: 'w1:${{pin}}@${{host}}'}}");
        assert_eq!(public_words(&body, "pin: {secure: x}, host: w2"), ["w1", "w2"]);
        assert!(public_words(&body, "pin: w3, host: w2").is_empty());
    }

    #[test]
    fn every_target_of_a_name_is_followed() {
        let body = format!(
            "variables: {{a: w1}}\nconfiguration: {{b: {{default: '${{a}}'}}}}\n{DB}{{password: '${{b}}'}}"
        );
        assert_eq!(public_words(&body, "a: w2, b: w3, c: w4"), ["w4"]);
    }

    #[test]
    fn arguments_of_a_data_source_do_not_inherit_the_secrecy_of_its_result() {
        let call = |name: &str| format!("{DB}{{password: {{fn::{name}: {{input: w1}}}}}}");
        assert_eq!(public_words(&call("vault:kv:getSecret"), ""), ["w1"]);
        assert!(public_words(&call("std:trimspace"), "").is_empty());
    }

    #[test]
    fn a_part_that_is_sent_in_clear_does_not_make_the_rest_public() {
        let part = |index: u8| format!("{{fn::select: [{index}, {{fn::split: [':', '${{a}}']}}]}}");
        let body = format!("{DB}{{username: {}, password: {}}}", part(0), part(1));
        assert!(public_words(&body, "a: 'w1:w2'").is_empty());
    }

    #[test]
    fn a_credential_name_alone_masks_a_nested_field_and_an_unread_key() {
        let config = "db: {host: w1, auth: [{token: w2}]}, apiToken: w3, passwordFile: w4";
        assert_eq!(public_words("outputs: {db: '${db}'}", config), ["w1", "w4"]);
    }
}
