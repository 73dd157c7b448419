//! Builds a [`Program`] from the sections of a file: config, variables, resources and outputs.

use super::parse::Parser;
use super::template::is_whole_placeholder;
use super::{
    Dialect, InputGroup, InputGroupPart, Owner, Parameter, Program, Resource, Slot, StructureError,
    Variable, structure,
};
use crate::config::{Block, Files, Project, Shape, literal_value};
use crate::grammar::OPTIONS;
use crate::ids::IdList;
use crate::memo::Memo;
use crate::parallel;
use crate::schema::{Schema, Token};
use crate::yaml::{Entry, Node, Value};
use foldhash::HashSet;
use std::sync::{Arc, OnceLock};

/// Returns the `resources`, `variables` or `outputs` entry, any of which makes a file a program.
pub(crate) fn find_program_section(root: &Node) -> Option<&Entry> {
    ["resources", "variables", "outputs"].iter().find_map(|name| root.field_entry(name))
}

impl<'a> Program<'a> {
    /// Parses the project's source program, including placeholders. The result is empty if pyamlfix
    /// cannot see the program, as in a project written in another language.
    pub fn from_project(project: Project<'a>, schema: Arc<Schema>) -> Self {
        match project.shape {
            Shape::Foreign => {
                let mut program = Self::empty(project, schema);
                if !program.project.files.is_plugin() {
                    structure::check_project_file(
                        &program.project.files.project,
                        &mut program.structure_errors,
                    );
                    let file = &program.project.files.project;
                    structure::check_environment(file, &mut program.structure_errors);
                }
                program.structure_errors.extend(structure::check_project(&program.project));
                program
            }
            _ => Self::read(project, schema, Dialect::WithPlaceholders),
        }
    }

    /// Reads the program of `files` without their saved schema, pins or components.
    pub fn untyped(files: &'a Files) -> Self {
        Self::from_project(Project::read(files, None), Arc::default())
    }

    /// Parses the program and loads its providers' schemas. An unreadable saved schema is not an
    /// error here, because it is reported elsewhere.
    pub fn from_files(files: &'a Files) -> Self {
        let untyped = Self::untyped(files);
        let schema = Schema::read(files, &untyped.tokens).unwrap_or_default();
        untyped.with_schema(schema)
    }

    /// Attaches the providers' schemas. They can be loaded only after parsing, because they depend
    /// on the provider versions that the program asks for.
    pub fn with_schema(self, schema: Schema) -> Self {
        let (secrets, checked_orders, parsed_documents) = Default::default();
        Self { schema: Arc::new(schema), secrets, checked_orders, parsed_documents, ..self }
            .with_components()
    }

    /// Parses an edited copy of this project's files, reusing the schemas.
    pub fn with_files<'f>(&self, files: &'f Files) -> Program<'f> {
        Program::from_project(Project::read(files, None), self.schema.clone()).with_components()
    }

    /// Like `with_files`, but parses as Pulumi does, so placeholders are plain text.
    pub fn read_natively<'f>(&self, files: &'f Files) -> Program<'f> {
        Program::read(Project::read(files, None), self.schema.clone(), Dialect::Native)
            .with_components()
    }

    fn empty(project: Project<'a>, schema: Arc<Schema>) -> Self {
        Self {
            project,
            schema,
            parameters: IdList::default(),
            variables: IdList::default(),
            resources: IdList::default(),
            input_groups: IdList::default(),
            references: IdList::default(),
            tokens: Vec::new(),
            functions: Vec::new(),
            malformed_placeholders: Vec::new(),
            structure_errors: Vec::new(),
            components: Vec::new(),
            omitted_inputs: Default::default(),
            packages: HashSet::default(),
            distinct_references: Vec::new(),
            checked_orders: Memo::default(),
            scope: Default::default(),
            secrets: OnceLock::new(),
            parsed_documents: OnceLock::new(),
        }
    }

    /// Parses the program and finds its structure errors, in parallel if the program is large.
    pub fn read(project: Project<'a>, schema: Arc<Schema>, dialect: Dialect) -> Self {
        let file = project.program;
        let resources = project.section("resources").and_then(Node::mapping);
        let weight = resources.map_or(0, |resources| resources.len());
        let (mut program, section_errors) = parallel::join(
            weight,
            || Self::parse(project, schema, dialect),
            || {
                file.real_files()
                    .flat_map(|file| structure::check_section_contents(file, weight))
                    .collect()
            },
        );
        program.find_structure_errors(section_errors);
        program
    }

    fn parse(project: Project<'a>, schema: Arc<Schema>, dialect: Dialect) -> Self {
        let root = project.program.root();
        let mut parser = Parser {
            program: Self::empty(project, schema),
            dialect,
            in_variable: false,
            function_calls: 0,
        };
        parser.parse_parameters();
        for (name, entry) in root.entries() {
            parser.parse_section(&name.to_ascii_lowercase(), entry);
        }
        let mut program = parser.program;
        program.resolve_references();
        program.find_preserving_bindings();
        program.apply_versions_of_providers();
        program.tokens.dedup_by_key(|token| (token.kind, token.text, token.version, token.chart));
        program
    }

    /// Runs the checks that need the parsed program, and appends their errors and `section_errors`
    /// to those that the parser found inside expressions.
    fn find_structure_errors(&mut self, mut section_errors: Vec<StructureError<'a>>) {
        let mut errors = structure::check_across_resources(self);
        let (file, project_file) = (self.project.program, &self.project.files.project);
        file.real_files().for_each(|file| structure::check_top_level(self, file, &mut errors));
        errors.append(&mut section_errors);
        file.real_files().for_each(|file| structure::check_environment(file, &mut errors));
        if file.offset_of(&project_file.source.path, 0).is_none() {
            structure::check_project_file(project_file, &mut errors);
            structure::check_environment(project_file, &mut errors);
        }
        errors.extend(structure::check_project(&self.project));
        self.structure_errors.append(&mut errors);
        structure::check_merge_keys(file, &mut self.structure_errors);
    }
}

impl<'a> Parser<'a> {
    /// Adds a parameter for each declaration in the program's file. An entry of `config:` takes
    /// precedence over one of the same name in `configuration:`.
    fn parse_parameters(&mut self) {
        let project = &self.program.project;
        let mut declarations = project.declarations.clone();
        let mut names = HashSet::default();
        declarations.retain(|declaration| {
            // A hook's unchanged output is the project file, but only the host's reading counts.
            let is_for_cli = declaration.is_read_by_cli() && project.program.is_host_only();
            declaration.file.is_same_file(project.program)
                && !is_for_cli
                && names.insert(declaration.spelling)
        });
        for declaration in declarations {
            // Placeholders are not resolved in a default.
            let dialect = std::mem::replace(&mut self.dialect, Dialect::Native);
            let default = declaration.attribute("default");
            let is_expression = |node: &&Node| {
                declaration.block != Block::ProjectConfig || !node.any_node(&has_dollar)
            };
            let default =
                default.filter(is_expression).map(|node| self.parse_expr(node, Slot::Untracked));
            self.dialect = dialect;
            self.program.parameters.push(Parameter { declaration, default });
        }
    }

    /// Parses one top-level entry. `name` is its key in lower case.
    fn parse_section(&mut self, name: &str, block: &'a Entry) {
        let node = &block.value;
        let entries = node.entries().map(|(_, entry)| entry);
        match name {
            "variables" => entries.for_each(|entry| self.parse_variable(entry)),
            "resources" => entries.for_each(|entry| self.parse_resource(entry)),
            "outputs" => {
                entries.enumerate().for_each(|(index, entry)| self.parse_output(index, entry))
            }
            "config" | "configuration" | "inputs" | "pyamlfix" | "template" => {}
            "pulumi" => node
                .field("requiredVersion")
                .into_iter()
                .for_each(|range| self.parse_label(range, Slot::Expression)),
            "description" | "version"
                if matches!(literal_value(node), Value::Number(_) | Value::Bool(_)) =>
            {
                self.parse_label(node, Slot::Literal)
            }
            _ => self.parse_label(node, Slot::Setting),
        }
    }

    fn parse_variable(&mut self, entry: &'a Entry) {
        self.parse_label(&entry.key, Slot::Name);
        let earlier = self.program.references.all();
        self.in_variable = true;
        let value = self.parse_expr(&entry.value, Slot::Expression);
        self.in_variable = false;
        let references = self.program.references.added_since(earlier);

        self.program.variables.push(Variable {
            name: &entry.key,
            value,
            references,
            preserved_alias: None,
        });
    }

    fn parse_output(&mut self, index: usize, entry: &'a Entry) {
        self.parse_label(&entry.key, Slot::Name);
        let (owner, part) = (Owner::Output(index), InputGroupPart::Value);
        let expr = self.parse_expr(&entry.value, Slot::Expression);
        let name = entry.key_text();
        self.program.input_groups.push(InputGroup { owner, part, name, token: None, expr });
    }

    fn parse_resource(&mut self, entry: &'a Entry) {
        let (node, earlier_references) = (&entry.value, self.program.references.all());
        self.parse_label(&entry.key, Slot::Name);
        let options = node.field("options");
        let token = Token::of_resource(node);
        token.into_iter().for_each(|token| self.record_token(token));
        let mut parts = Vec::with_capacity(1);
        for (name, field) in node.entries() {
            let (value, is) = (&field.value, |other: &str| name.eq_ignore_ascii_case(other));
            if is("properties") {
                parts.push((InputGroupPart::Value, self.parse_properties(value, Slot::Expression)));
            } else if is("options") {
                parts.extend(self.parse_options(&OPTIONS, options, Slot::Expression));
            } else if is("get") {
                if let Some(id) = value.field("id") {
                    parts.push((InputGroupPart::Id, self.parse_expr(id, Slot::Expression)));
                }
                if let Some(state) = value.field("state") {
                    let slot =
                        if is_whole_placeholder(state) { Slot::Structure } else { Slot::Untracked };
                    parts.push((InputGroupPart::State, self.parse_properties(state, slot)));
                }
            } else if is("defaultProvider") {
                parts.push((
                    InputGroupPart::Option(name.into()),
                    self.parse_expr(value, Slot::Literal),
                ));
            } else if is("name") || is("type") {
                self.parse_label(value, Slot::Literal);
            } else {
                self.parse_label(value, Slot::Setting);
            }
        }

        let Program { resources, input_groups, references, .. } = &mut self.program;
        resources.push_with_id(|id| {
            let (owner, name) = (Owner::Resource(id), entry.key_text());
            let earlier_input_groups = input_groups.all();
            for (part, expr) in parts {
                input_groups.push(InputGroup { owner, part, name, token, expr });
            }
            Resource {
                name: &entry.key,
                node,
                token,
                references: references.added_since(earlier_references),
                input_groups: input_groups.added_since(earlier_input_groups),
            }
        });
    }
}

/// True for a string that contains `$`. The CLI passes a default on verbatim, so such a default
/// must not be parsed as an expression.
fn has_dollar(node: &Node) -> bool {
    node.text().is_some_and(|text| text.contains('$'))
}

#[cfg(test)]
impl Program<'static> {
    /// Parses `Files::sample`. Both are leaked, so that a test need not keep the files alive.
    pub fn sample(body: &str, config: &str) -> &'static Self {
        let files = Box::leak(Box::new(Files::sample(body, config)));
        let schema = Arc::new(Schema::read(files, &[]).unwrap());
        Box::leak(Box::new(Self::from_project(Project::read(files, None), schema)))
    }
}
