//! Reports a merged program of which a language host without the option `merge` would deploy a
//! part, and delete the rest.

use crate::bind::Change;
use crate::config::{File, Host, Key};
use crate::diagnostic::Severity;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::plan::{Proposal, Stage};
use crate::program::{ExprKind, Item, Program, Reference, Variable};
use crate::text::{Span, shorten};
use crate::yaml::{NewEntry, Node, Value, nest_under, yaml_snippet};

pub(crate) const RULE: Rule = Rule {
    name: "unsupported-merge",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "An older language host ignores `merge`, and deletes what the other files deployed.",
    explanation: r#"
The runtime option `merge` needs language host 1.40. An older host ignores it, runs only `Main.yaml`
or the project file, and deletes the resources and outputs of the other files. No version of the CLI
rules that out: Pulumi 3.280 downloads host 1.39 unless another is installed.

Nothing is reported if the file that an older host runs refers to a name in another file, since that
host then fails before it deletes anything. The safe fix adds a variable with such a reference.

```yaml Pulumi.yaml
name: app
runtime: {name: yaml, options: {merge: true}}
```

```yaml db.yaml
resources:
  db: {type: "random:RandomPet"}
```
"#,
};

/// The files that a host without `merge` looks for. It runs the first that exists, or else fails.
const SINGLE_FILE_NAMES: [&str; 3] = ["Main.yaml", "Pulumi.yaml", "Pulumi.yml"];
const GUARD_COMMENT: [&str; 1] =
    ["# Stops a language host that ignores `merge` before it deletes anything."];

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    Vec::from_iter(check_program(context.program))
}

fn check_program<'a>(program: &'a Program<'a>) -> Option<Lint<'a>> {
    let (merged, project_file) = (program.project.program, &program.project.files.project);
    let files = || merged.members.iter().map(|member| &member.file);
    let single = single_file(program)?;
    let has_entries = |file: &File, section| {
        file.root().field(section).is_some_and(|block| block.entries().next().is_some())
    };
    let (section, lost) = ["resources", "outputs"].into_iter().find_map(|section| {
        let lost = files().find(|file| !file.is_same_file(single) && has_entries(file, section));
        Some((section, lost?))
    })?;
    if program.references.iter().any(|reference| fails_without_merge(program, single, reference)) {
        return None;
    }

    let option = project_file.root().get("runtime")?.get("options")?.field_entry("merge")?;
    let (single_name, lost_name) = (single.source.file_name(), lost.source.file_name());
    let message = format!(
        "a language host before {} ignores `merge`, and deletes the {section} of {lost_name}",
        Host::MERGES_FILES
    );
    let finding = RULE
        .finding(project_file.locate(option.key.span), message)
        .label(format!("such a host runs only {single_name}, and Pulumi 3.280 downloads one"));
    let resources = program.resources.iter().map(|resource| resource.name);
    let names = Vec::from_iter(resources.chain(program.variables.iter().map(|it| it.name)));
    let mut elsewhere = names.iter().filter(|name| !is_in(program, single, name.span));
    let Some(target) =
        elsewhere.find_map(|name| name.text().filter(|name| can_guard(program, name)))
    else {
        let help = format!("define a variable in {lost_name}, and refer to it in {single_name}");
        return Some(finding.help(help).into());
    };

    let mut name = "requiresMerge".to_owned();
    while names.iter().any(|taken| taken.text() == Some(&name)) || is_key(program, &name) {
        name.push('_');
    }
    let lines = nest_under(&["variables", &name], Value::Null);
    let help = format!(
        "make such a host fail first, by adding this to {single_name}:{}",
        yaml_snippet(&lines, &format!("${{{}}}", shorten(target)))
    );
    let guard = NewEntry::new(name, Value::string(format!("${{{target}}}")));
    let proposal = Proposal {
        changes: vec![Change::AddVariable(single, NewEntry { comment: &GUARD_COMMENT, ..guard })],
        stage: Stage::Precautions,
        ..Proposal::default()
    };
    Some(Lint::from(finding.help(help)).with_proposals(Some(proposal)))
}

/// True if the variable makes a host without `merge` fail, and so has a use even if nothing reads it.
pub(crate) fn is_merge_guard(program: &Program<'_>, variable: &Variable<'_>) -> bool {
    let ExprKind::Reference(id) = variable.value.kind else { return false };
    single_file(program)
        .is_some_and(|single| fails_without_merge(program, single, &program.references[id]))
}

/// Returns the one file of a merged program that a host without `merge` runs.
fn single_file<'a>(program: &Program<'a>) -> Option<&'a File> {
    let members = &program.project.program.members;
    let files = || members.iter().map(|member| &member.file);
    SINGLE_FILE_NAMES.iter().find_map(|name| files().find(|file| file.source.file_name() == *name))
}

/// True if the reference is in `single`, and what it reads is only in another file.
fn fails_without_merge(program: &Program<'_>, single: &File, reference: &Reference<'_>) -> bool {
    is_in(program, single, reference.span)
        && reference.slot.is_evaluated()
        && only_definition(program, reference)
            .is_some_and(|name| !is_in(program, single, name.span))
}

fn is_in(program: &Program<'_>, file: &File, span: Span) -> bool {
    let member = program.project.program.member_at(span.start);
    member.is_some_and(|member| member.file.is_same_file(file))
}

/// Returns the name of the resource, variable or declaration that a reference reads, unless a config
/// value could take its place.
fn only_definition<'a>(program: &Program<'a>, reference: &Reference<'_>) -> Option<&'a Node> {
    let (project, candidates) = (&program.project, &reference.candidates);
    let mut stacks = project.stacks.iter().chain([&project.defaults]);
    let name = match (candidates.parameter(), candidates.item()) {
        (Some(id), _) => &program.parameters[id].declaration.entry.key,
        (None, Some(Item::Resource(id))) => program.resources[id].name,
        (None, Some(Item::Variable(id))) => program.variables[id].name,
        (None, None) => return None,
    };
    let is_set = candidates.key().is_some_and(|key| {
        project.keys.contains(key) && stacks.any(|stack| stack.entries.contains_key(key))
    });
    (!is_set).then_some(name)
}

/// True if `${name}` is a plain reference that no config key can satisfy.
fn can_guard(program: &Program<'_>, name: &str) -> bool {
    let is_plain = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
    !name.is_empty() && name.chars().all(is_plain) && !is_key(program, name)
}

fn is_key(program: &Program<'_>, name: &str) -> bool {
    let project = &program.project;
    Key::parse(name, project.name).is_some_and(|key| project.keys.contains(&key))
}
