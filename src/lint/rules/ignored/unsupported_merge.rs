//! Reports a merged program of which a language host without the option `merge` would deploy a
//! part, and delete the rest.

use crate::bind::Change;
use crate::config::{File, Files, Host, Key};
use crate::diagnostic::Severity;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::plan::{Proposal, Stage};
use crate::program::{ExprKind, Program, Reference, Variable};
use crate::text::{Location, Span, shorten};
use crate::yaml::{NewEntry, Node, Value, nest_under, yaml_snippet};
use foldhash::HashSet;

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

An older host prefers `Main.json` to all other files, and `merge` leaves that file out. Each host
then deletes what the other deployed, so move its content to a YAML file.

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

/// The files that a host without `merge` looks for after `Main.json`. It runs the first that
/// exists, or else fails.
const SINGLE_FILE_NAMES: [&str; 3] = ["Main.yaml", "Pulumi.yaml", "Pulumi.yml"];
const GUARD_COMMENT: [&str; 1] =
    ["# Stops a language host that ignores `merge` before it deletes anything."];

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    Vec::from_iter(match &context.project.files.unmerged_main {
        Some(main) => check_unmerged_main(context.program, main),
        None => check_program(context.program),
    })
}

/// Reports a `Main.json`, which makes older and newer hosts run two different programs.
fn check_unmerged_main<'a>(program: &'a Program<'a>, main: &'a File) -> Option<Lint<'a>> {
    let project = &program.project;
    let (section, lost) = find_deploying_file(project.program.real_files().chain([main]))?;
    let files = Files { main: Some(main.clone()), ..project.files.clone() };
    let alone = program.read_natively(&files);
    let defined: HashSet<&str> = item_names(program).filter_map(Node::text).collect();
    let needs_another_file = |reference: &Reference<'_>| {
        reference.slot.is_evaluated()
            && !reference.candidates.is_defined_in_program()
            && defined.contains(&*reference.name)
            && !is_key(program, &reference.name)
    };
    if alone.references.iter().any(needs_another_file) {
        return None;
    }

    let (host, lost_name) = (Host::MERGES_FILES, lost.source.file_name());
    let message = if lost.is_same_file(main) {
        format!(
            "`merge` leaves out Main.json, so from {host} the language host deletes its {section}"
        )
    } else {
        format!(
            "a language host before {host} ignores `merge`, and deletes the {section} of {lost_name}"
        )
    };
    let finding = RULE
        .finding(locate_option(program)?, message)
        .label("an older host runs only Main.json, and a newer one only the YAML files")
        .help("move what you need from Main.json to Main.yaml, and delete Main.json");
    Some(finding.into())
}

/// Returns the first file that has resources, or else the first that has outputs, and that section.
fn find_deploying_file<'a>(
    files: impl Iterator<Item = &'a File>,
) -> Option<(&'static str, &'a File)> {
    let files = Vec::from_iter(files);
    ["resources", "outputs"].into_iter().find_map(|section| {
        let has_entries = |file: &&File| {
            file.root().field(section).is_some_and(|block| block.entries().next().is_some())
        };
        Some((section, files.iter().copied().find(has_entries)?))
    })
}

fn locate_option(program: &Program<'_>) -> Option<Location> {
    let file = &program.project.files.project;
    Some(file.locate(file.root().get("runtime")?.get("options")?.field_entry("merge")?.key.span))
}

/// Returns the names of the resources and variables.
fn item_names<'a>(program: &'a Program<'a>) -> impl Iterator<Item = &'a Node> {
    let resources = program.resources.iter().map(|resource| resource.name);
    resources.chain(program.variables.iter().map(|variable| variable.name))
}

fn check_program<'a>(program: &'a Program<'a>) -> Option<Lint<'a>> {
    let single = single_file(program)?;
    let others = program.project.program.real_files().filter(|file| !file.is_same_file(single));
    let (section, lost) = find_deploying_file(others)?;
    if program.references.iter().any(|reference| fails_without_merge(program, single, reference)) {
        return None;
    }

    let (single_name, lost_name) = (single.source.file_name(), lost.source.file_name());
    let message = format!(
        "a language host before {} ignores `merge`, and deletes the {section} of {lost_name}",
        Host::MERGES_FILES
    );
    let finding = RULE
        .finding(locate_option(program)?, message)
        .label(format!("such a host runs only {single_name}, and Pulumi 3.280 downloads one"));
    let names = Vec::from_iter(item_names(program));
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
        (None, item) => program.item_name(item?),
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
