//! Lists what no rule can check: hidden values, such as secrets and values from ESC, providers
//! without types, and programs that are not in a YAML file.
//!
//! They are not findings, but reports list them so that nobody assumes they were checked.

use super::Context;
use crate::config::{HiddenReason, Key, KeyPath, Layout, Project, Shape, Stack};
use crate::program::Program;
use crate::schema::{Schema, Token};
use crate::text::{Command, Location, OrderedMap};
use foldhash::HashSet;
use std::path::PathBuf;

/// A key whose value on one stack is hidden.
#[derive(Clone, Debug)]
pub(crate) struct NotChecked {
    pub key: String,
    pub stack: Option<String>,
    pub hidden: HiddenReason,
    /// Where the stack sets the key, or else where the program reads it.
    pub place: Location,
    /// The project file.
    pub project: PathBuf,
    pub next_step: NextStep,
}

/// A provider's resource type or function, or a whole program, that is not checked.
#[derive(Clone, Debug)]
pub(crate) struct UncheckedPart {
    pub reason: PartReason,
    /// The provider's package. `None` for a program, and inside a secret.
    pub provider: Option<String>,
    /// The resource type or function. `None` whenever `provider` is.
    pub token: Option<String>,
    /// The first use of the token, or the project's `runtime`.
    pub place: Location,
    /// The project file.
    pub project: PathBuf,
    pub next_step: NextStep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum PartReason {
    OtherCompiler,
    OtherLanguage,
    UnknownPin,
    NoTypes,
    /// The types may lack names that the provider has, as with a custom build or a dated Azure type.
    PartialTypes,
}

impl PartReason {
    pub fn name(self) -> &'static str {
        match self {
            Self::OtherCompiler => "another compiler",
            Self::OtherLanguage => "another language",
            Self::UnknownPin => "pin not built in",
            Self::NoTypes => "no types",
            Self::PartialTypes => "partial types",
        }
    }

    pub fn is_about_program(self) -> bool {
        matches!(self, Self::OtherCompiler | Self::OtherLanguage)
    }

    /// Returns what is not checked for this reason.
    pub fn noun(self) -> &'static str {
        if self.is_about_program() { "program" } else { "provider" }
    }
}

/// What the user can do to have more checked. The most useful step comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum NextStep {
    SaveTypes,
    AddStack,
    AddHook,
    /// The project has the hook already, or cannot have it.
    Preview,
}

impl NextStep {
    /// Returns the step for something that can be seen only while Pulumi runs.
    fn at_deployment(project: &Project<'_>) -> Self {
        let layout = Layout::read(&project.files.project);
        let has_hook = layout.shape(project.files) == Shape::Hooked;
        let can_add_hook = layout.is_yaml && !layout.merges_files && !has_hook;
        if can_add_hook { Self::AddHook } else { Self::Preview }
    }

    pub fn command(self) -> Command {
        match self {
            Self::SaveTypes => Command::SCHEMA,
            Self::AddStack => Command::pulumi("stack init"),
            Self::AddHook => Command::INIT,
            Self::Preview => Command::PREVIEW,
        }
    }

    /// Returns the words that follow the command in a sentence.
    pub fn purpose(self) -> &'static str {
        match self {
            Self::SaveTypes => "to save the types",
            Self::AddStack => "to add a stack",
            Self::AddHook => "to check at deployment",
            Self::Preview => "to see the result",
        }
    }
}

/// Returns the program if it cannot be seen, and else each token that lacks types, once.
pub(crate) fn list_unchecked_parts(program: &Program<'_>) -> Vec<UncheckedPart> {
    let file = &program.project.files.project;
    let layout = Layout::read(file);
    if !layout.has_program_file() {
        return vec![UncheckedPart {
            reason: if layout.is_yaml {
                PartReason::OtherCompiler
            } else {
                PartReason::OtherLanguage
            },
            provider: None,
            token: None,
            place: file.locate_field("runtime"),
            project: file.source.path.clone(),
            next_step: NextStep::at_deployment(&program.project),
        }];
    }
    let mut seen = HashSet::default();
    let programs = [program].into_iter().chain(program.used_components());
    let tokens = programs.flat_map(|program| program.tokens.iter().map(move |it| (program, it)));
    let tokens = tokens.filter(|(_, token)| seen.insert((token.kind, token.text)));
    let parts = tokens.filter_map(|(program, token)| {
        Some(UncheckedPart {
            reason: missing_types_reason(&program.schema, token)?,
            provider: Some(token.package().to_owned()),
            token: Some(token.text.to_owned()),
            place: program.place(token.node.span),
            project: file.source.path.clone(),
            next_step: NextStep::SaveTypes,
        })
    });
    parts.collect()
}

/// Says why a token's inputs cannot be checked in full. A token that is known not to exist is a
/// finding instead.
fn missing_types_reason(schema: &Schema, token: &Token<'_>) -> Option<PartReason> {
    match schema.member(token) {
        Some(member) => (!member.schema_source.is_complete).then_some(PartReason::PartialTypes),
        None if schema.catalogue_if_missing(token).is_some() => None,
        None if is_hidden_by_pin(schema, token.package()) => Some(PartReason::UnknownPin),
        None => Some(PartReason::NoTypes),
    }
}

/// True if the package has built-in types, but not for the release that the project pins.
fn is_hidden_by_pin(schema: &Schema, package: &str) -> bool {
    schema.provider(package).is_none() && Schema::default().provider(package).is_some()
}

/// Which keys are listed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ListedKeys {
    /// Only the keys that reach an input.
    Used,
    /// Also the other keys that a stack sets, and its ESC environment.
    All,
}

/// Returns one entry for each key and stack where all or part of the value is hidden.
pub(crate) fn list_hidden_values(context: &Context<'_, '_>, keys: ListedKeys) -> Vec<NotChecked> {
    // A component's values are checked in the programs that use it.
    if context.project.shape == Shape::Component {
        return Vec::new();
    }
    let mut collector = Collector { project: context.project, entries: OrderedMap::default() };
    for used in &context.analysis.uses {
        for stack_use in used.stack_uses.iter().filter(|stack_use| {
            !used.key_reference.is_placeholder() || !context.has_no_value(stack_use)
        }) {
            if let Some(hidden) = stack_use.lookup.hidden_reason() {
                collector.add(
                    Some(&used.key_path.key),
                    stack_use.stack,
                    hidden,
                    context.program.place(used.key_reference.span),
                );
            }
        }
    }
    if keys == ListedKeys::All {
        context.analysis.stacks.iter().for_each(|stack| collector.add_unread_keys(stack));
    }
    // An excluded stack is listed only when it is the one that was asked for.
    let is_left_out = |name: &str| {
        context.analysis.stacks.len() > 1 && context.project.files.excludes_stack(name)
    };
    let entries = collector.entries.into_values();
    entries.filter(|entry| !entry.stack.as_deref().is_some_and(is_left_out)).collect()
}

struct Collector<'l, 'a> {
    project: &'a Project<'a>,
    /// By key and stack. An entry without a key represents everything that ESC may supply.
    entries: OrderedMap<(Option<&'l Key>, Option<&'a str>), NotChecked>,
}

impl<'l, 'a: 'l> Collector<'l, 'a> {
    /// Lists a key, unless it is listed for this stack already.
    fn add(
        &mut self,
        key: Option<&'l Key>,
        stack: &Stack<'a>,
        hidden: HiddenReason,
        read_at: Location,
    ) {
        let setting = key.and_then(|key| stack.entries.get(key));
        self.entries.entry((key, stack.name)).or_insert_with(|| NotChecked {
            key: key.map_or("environment", |key| key.short_name(self.project.name)).to_owned(),
            stack: stack.name.map(str::to_owned),
            hidden,
            place: setting.map_or(read_at, |setting| setting.place_of_key()),
            project: self.project.files.project.source.path.clone(),
            next_step: match hidden {
                HiddenReason::NoStack => NextStep::AddStack,
                _ => NextStep::at_deployment(self.project),
            },
        });
    }

    /// Lists the stack's remaining hidden keys, and its ESC environment if no entry mentions that
    /// yet.
    fn add_unread_keys(&mut self, stack: &'a Stack<'a>) {
        let (project, file) = (self.project, stack.file.unwrap_or(&self.project.files.project));
        for (key, setting) in &stack.entries {
            let is_plain =
                setting.entry.value.scalar().is_some() && !project.is_declared_secret(key);
            if !is_plain
                && let Some(hidden) = project.lookup(stack, &KeyPath::whole(key)).hidden_reason()
            {
                self.add(Some(key), stack, hidden, file.locate(setting.entry.key.span));
            }
        }
        let is_listed = |unchecked: &NotChecked| {
            unchecked.hidden == HiddenReason::Environment
                && unchecked.stack.as_deref() == stack.name
        };
        if stack.may_have_esc_values && !self.entries.values().any(is_listed) {
            self.add(None, stack, HiddenReason::Environment, file.locate_field("environment"));
        }
    }
}
