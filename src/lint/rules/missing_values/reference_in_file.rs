//! Reports the program's own names inside a file that `fn::readFile` reads. Pulumi sends the file
//! unchanged, so `${bucket.arn}` there arrives as those very characters.
//!
//! Scripts and templates use `${...}` too, so a name counts only if nothing else explains it. A
//! file may be secret: a finding shows names that the program defines, and never the file's text.

use super::missing_file::named_file;
use crate::diagnostic::Severity;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::program::{
    Expr, ExprKind, Function, Owner, Piece, Program, TemplatePart, template_parts,
};
use crate::text::shorten;
use foldhash::HashSet;
use std::path::Path;

pub(crate) const RULE: Rule = Rule {
    name: "reference-in-file",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "A file that the program reads has a reference, which nothing replaces.",
    explanation: r#"
A file that `fn::readFile` or `fn::filebase64` reads refers to a variable, resource or config key of
the program. Pulumi sends the file unchanged, and so does not replace the reference. Move the text
into the program.

A name is not reported if the file defines it, or if the program passes it in an environment or
replaces it, as with `fn::split` or `std:replace`. It is only a warning if whatever receives the
file may replace the name: in a script, or beside other variables that the program does not have.

```yaml Pulumi.yaml
outputs:
  motd: {fn::readFile: ./motd.txt}
```
```text motd.txt
Welcome to ${pulumi.stack}
```
"#,
};

/// Parts of the names of provider functions that fill in a template.
const SUBSTITUTING_FUNCTIONS: [&str; 4] = ["replace", "template", "subst", "split"];
/// Parts of the names of inputs that give variables to a script or a template.
const VARIABLE_INPUTS: [&str; 5] = ["env", "vars", "variables", "substitutions", "parameters"];
/// Words after which a script or a template introduces a name.
const DEFINING_WORDS: [&str; 11] =
    ["for", "read", "-r", "local", "export", "declare", "let", "var", "ARG", "ENV", "name"];
/// The extensions of source code, in which `${...}` belongs to the language.
const CODE_EXTENSIONS: [&str; 11] =
    ["js", "mjs", "cjs", "ts", "groovy", "kt", "scala", "php", "pl", "tf", "hcl"];
/// The extensions of other files that often have `${...}` on purpose.
const TEMPLATE_EXTENSIONS: [&str; 6] = ["md", "properties", "xml", "html", "conf", "vtl"];

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let program = context.program;
    if !program.functions.iter().copied().any(sends_content) {
        return Vec::new();
    }
    let mut scan = ProgramScan::default();
    program.expressions().for_each(|expr| scan.visit(expr, false));
    let templates = scan.find_templates(program);
    let mut seen = HashSet::default();
    let lints = scan.file_arguments.iter().filter_map(|argument| {
        let (path, on_disk) = named_file(program, program, argument)?;
        if templates.contains(&argument.node.span.start) || !seen.insert(on_disk.clone()) {
            return None;
        }
        let text = context.project.files.disk.read_text(&on_disk)?;
        let found = find_reference(context, &on_disk, &text, &scan.supplied_names)?;
        let line = text.get(..found.offset)?.matches('\n').count() + 1;
        let message = format!(
            "line {line} of `{}` refers to `{}`, which is not replaced in a file",
            shorten(path),
            shorten(&found.name)
        );
        let finding = RULE
            .finding(program.place(argument.node.span), message)
            .with_severity(found.severity)
            .label("Pulumi sends this file unchanged")
            .help("move the text into the program, where references are replaced");
        Some(finding.into())
    });
    lints.collect()
}

fn sends_content(function: Function) -> bool {
    matches!(function, Function::ReadFile | Function::FileBase64)
}

/// What a program does with files.
#[derive(Default)]
struct ProgramScan<'a> {
    /// The argument of each call that reads a file.
    file_arguments: Vec<&'a Expr<'a>>,
    /// The calls of `fn::split`.
    splits: Vec<&'a Expr<'a>>,
    /// The names that the program gives to scripts and templates, as in `environment: {zone: a}`.
    supplied_names: HashSet<&'a str>,
}

impl<'a> ProgramScan<'a> {
    fn visit(&mut self, expr: &'a Expr<'a>, is_supplied: bool) {
        match &expr.kind {
            ExprKind::Call(function, arguments) if sends_content(*function) => {
                self.file_arguments.extend(arguments.first());
            }
            ExprKind::Call(Function::Split, _) => self.splits.push(expr),
            ExprKind::Map(entries) => {
                for (key, value) in entries {
                    let name = key.node.text().unwrap_or_default();
                    if is_supplied {
                        let listed = value.node.text().filter(|_| name == "name");
                        self.supplied_names.extend(listed.into_iter().chain([name]));
                    }
                    let supplies = contains_any(name, &VARIABLE_INPUTS);
                    self.visit(value, is_supplied || supplies);
                }
                return;
            }
            // A script in the program may set a variable before it runs the file's text.
            ExprKind::Text(pieces) => {
                for piece in pieces {
                    if let Piece::Text(text) = piece {
                        self.supplied_names.extend(defined_names(text));
                    }
                }
            }
            ExprKind::Literal(_) => {
                self.supplied_names.extend(expr.node.text().into_iter().flat_map(defined_names));
            }
            _ => {}
        }
        expr.children().for_each(|child| self.visit(child, is_supplied));
    }

    /// Returns the offset of each file argument whose text reaches a function that replaces parts
    /// of it, directly or through variables.
    fn find_templates(&self, program: &'a Program<'a>) -> HashSet<usize> {
        let calls = program.input_groups.iter().filter(|group| {
            matches!(group.owner, Owner::Function(_))
                && group
                    .token
                    .as_ref()
                    .is_some_and(|token| contains_any(token.text, &SUBSTITUTING_FUNCTIONS))
        });
        let mut pending = self.splits.clone();
        pending.extend(calls.map(|group| &group.expr));
        let (mut templates, mut seen) = (HashSet::default(), HashSet::default());
        while let Some(expr) = pending.pop() {
            if !seen.insert(std::ptr::from_ref(expr)) {
                continue;
            }
            match &expr.kind {
                ExprKind::Call(Function::ReadFile, arguments) => {
                    templates.extend(arguments.first().map(|argument| argument.node.span.start));
                }
                ExprKind::Invoke(groups) => {
                    pending.extend(groups.first().map(|id| &program.input_groups[id].expr));
                }
                _ => pending.extend(expr.children()),
            }
            pending
                .extend(program.references_in(expr).filter_map(|it| program.variable_named_by(it)));
        }
        templates
    }
}

fn contains_any(name: &str, parts: &[&str]) -> bool {
    let name = name.to_lowercase();
    parts.iter().any(|part| name.contains(part))
}

/// Returns the names that a script or a template defines, as in `zone=a` or `for zone in`.
/// `zone=${zone}` does not count, since that is how a script would read the program's value.
fn defined_names(text: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || "_-.".contains(letter);
    let (mut rest, mut previous) = (text, "");
    let words = std::iter::from_fn(move || {
        let (before, from_word) = rest.split_at(rest.find(is_in_word)?);
        let end = from_word.find(|letter| !is_in_word(letter)).unwrap_or(from_word.len());
        let (word, after) = from_word.split_at(end);
        let value = after.trim_start_matches(' ').strip_prefix('=');
        let is_defined = match value.map(|value| value.trim_start_matches([' ', '"', '\''])) {
            Some(value) => !value.strip_prefix("${").is_some_and(|name| name.starts_with(word)),
            None => DEFINING_WORDS.contains(&previous) && !before.ends_with("${"),
        };
        (rest, previous) = (after, word);
        Some(is_defined.then_some(word))
    });
    words.flatten()
}

/// A name of the program that a file refers to.
struct Found {
    name: String,
    offset: usize,
    severity: Severity,
}

/// Returns the first reference in a file that is an error, or else the first that is a warning.
fn find_reference(
    context: &Context<'_, '_>,
    path: &Path,
    text: &str,
    supplied_names: &HashSet<&str>,
) -> Option<Found> {
    let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    let is_script = text.starts_with("#!") || ["sh", "bash", "ps1"].contains(&extension);
    let has_own_syntax =
        CODE_EXTENSIONS.contains(&extension) || text.contains("Fn::Sub") || text.contains("!Sub");
    let mut may_be_template = TEMPLATE_EXTENSIONS.contains(&extension);
    let defined: HashSet<&str> = defined_names(text).collect();
    // Each name comes with its offset, and with whether no other reader could replace it.
    let mut found: Vec<(&str, usize, bool)> = Vec::new();
    for (span, part) in template_parts(text) {
        let inside = match part {
            TemplatePart::Placeholder { key, .. } => key,
            TemplatePart::Reference(_) if !has_own_syntax => {
                span.slice(text).trim_start_matches("${").trim_end_matches('}')
            }
            _ => continue,
        };
        let name = inside.split(['.', '[']).next().unwrap_or_default();
        let is_ours = context.is_defined(&context.program.resolve(name));
        let is_explained = [name, inside]
            .iter()
            .any(|name| defined.contains(name) || supplied_names.contains(name))
            || is_script && inside == name && !name.contains(char::is_lowercase);
        if is_ours && matches!(part, TemplatePart::Placeholder { .. }) {
            found.push((name, span.start, true));
        } else if is_ours && !is_explained {
            // A shell has no `${a.b}`.
            let has_field = inside.contains('.');
            found.push((name, span.start, has_field && (is_script || name == "pulumi")));
        } else if !name.contains(':') {
            // A policy variable such as `${aws:username}` does not make a file a template.
            may_be_template = true;
        }
    }
    let error = found.iter().find(|(.., is_certain)| *is_certain || !is_script && !may_be_template);
    let severity = if error.is_some() { Severity::Error } else { Severity::Warning };
    let &(name, offset, _) = error.or(found.first())?;
    Some(Found { name: name.to_owned(), offset, severity })
}
