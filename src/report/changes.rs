//! Prints one change, for `test` and `diff`: a heading with its path, its values, and notes.
//!
//! In Markdown, all text from a user's files is inside a code span or a code block, where nothing is
//! markup, a link or a mention.

use super::Markup;
use crate::changes::{Change, Deletion, Effect, IdentityPart, Successor};
use crate::config::path_text;
use crate::yaml::{EmitStyle, Value, to_block_yaml, to_flow_yaml};
use serde_json::{Value as Json, json};

/// A list or map that is longer than this is printed on several lines.
const MAX_FLOW_WIDTH: usize = 100;
const MAX_READERS: usize = 5;
const HIDDEN: &str = "[not shown, since it may be a secret now]";

#[derive(Clone, Copy)]
pub(super) struct Printer<'p> {
    pub markup: Markup,
    /// The two stacks that `diff` compares. In plain text their names replace `-` and `+`.
    pub stacks: Option<&'p [String; 2]>,
}

pub(super) struct Entry<'e> {
    pub change: &'e Change,
    /// The stacks that have the change. Empty for `diff`.
    pub stacks: &'e [&'e str],
    /// Lines to print after the values, already formatted.
    pub notes: Vec<String>,
}

impl Printer<'_> {
    fn is_markdown(self) -> bool {
        matches!(self.markup, Markup::Markdown)
    }

    /// Formats a user's text as code.
    pub fn code(self, text: &str) -> String {
        let text = escape_controls(text);
        let longest = if self.is_markdown() { longest_backtick_run(&text) } else { 0 };
        let is_padded =
            longest > 0 || self.is_markdown() && (text.is_empty() || text.trim() != text);
        let (fence, padding) = ("`".repeat(longest + 1), if is_padded { " " } else { "" });
        format!("{fence}{padding}{text}{padding}{fence}")
    }

    /// Formats a path or a name, which needs no quotes in plain text.
    pub fn name(self, text: &str) -> String {
        if self.is_markdown() { self.code(text) } else { escape_controls(text) }
    }

    /// Ends a line that stands alone. Markdown would join it with the next.
    pub fn paragraph(self, text: &str) -> String {
        format!("{text}{}", if self.is_markdown() { "\n\n" } else { "\n" })
    }

    pub fn entry(self, Entry { change, stacks, notes }: Entry<'_>) -> String {
        let mut heading = self.name(&path_text(&change.path));
        if !stacks.is_empty() {
            // A project with no stack file has the one name `(defaults)`.
            let names = stacks.iter().map(|it| self.name(it.trim_matches(['(', ')'])));
            heading += &format!(" ({})", Vec::from_iter(names).join(", "));
        }
        let (lines, mut all_notes) = (self.value_lines(change), Vec::new());
        if let Some(effect) = &change.effect {
            let text = self.effect(effect);
            if lines.is_empty() || *effect == Effect::Created {
                let is_bold = self.is_markdown() && *effect != Effect::Created;
                heading += &if is_bold { format!(" **{text}**") } else { format!(" {text}") };
            } else {
                let subject = if matches!(effect, Effect::Unprotected { .. }) {
                    "The resource"
                } else {
                    "It"
                };
                all_notes.push(format!("{subject} {text}"));
            }
        }
        all_notes.extend(self.readers(&change.readers).into_iter().chain(notes));
        let lines: String = lines.iter().map(|line| format!("{line}\n")).collect();
        if !self.is_markdown() {
            let notes: String = all_notes.iter().map(|note| format!("  {note}\n")).collect();
            let gap = if self.stacks.is_some() { "\n" } else { "" };
            return format!("{heading}\n{lines}{notes}{gap}");
        }
        let mut out = self.paragraph(&heading);
        if !lines.is_empty() {
            let fence = "`".repeat(longest_backtick_run(&lines).max(2) + 1);
            out += &self.paragraph(&format!("{fence}diff\n{lines}{fence}"));
        }
        out + &all_notes.iter().map(|note| self.paragraph(note)).collect::<String>()
    }

    fn value_lines(self, change: &Change) -> Vec<String> {
        let labelled = self.stacks.filter(|_| !self.is_markdown());
        let labels = labelled.map_or(["-", "+"].map(str::to_owned), |stacks| {
            let width = stacks.iter().map(|name| name.chars().count()).max().unwrap_or(0);
            stacks.each_ref().map(|stack| format!("  {stack:width$} "))
        });
        let mut lines = Vec::new();
        let mut add = |heading: Option<String>, mut sides: [Vec<String>; 2]| {
            sides[0].extend(change.hides_old.then(|| HIDDEN.to_owned()));
            lines.extend(heading);
            for (label, side) in labels.iter().zip(sides) {
                lines.extend(side.iter().map(|line| format!("{label} {line}")));
            }
        };
        for hunk in &change.hunks {
            let sides = hunk.lines.each_ref().map(|it| it.iter().map(|it| line_text(it)).collect());
            let decoded = if hunk.is_decoded { ", decoded from base64" } else { "" };
            add(Some(format!("  line {}{decoded}:", hunk.line)), sides);
        }
        if change.hunks.is_empty() {
            let absent = Vec::from_iter(labelled.map(|_| "(nothing)".to_owned()));
            add(
                None,
                change.values.each_ref().map(|it| it.as_ref().map_or(absent.clone(), value_text)),
            );
        }
        lines
    }

    fn readers(self, readers: &[String]) -> Option<String> {
        let names = Vec::from_iter(readers.iter().take(MAX_READERS).map(|it| self.name(it)));
        let more = if readers.len() > MAX_READERS { " and others" } else { "" };
        (!names.is_empty()).then(|| format!("Read by {}{more}", names.join(", ")))
    }

    /// Says what a change means, in words that follow its path.
    pub fn effect(self, effect: &Effect) -> String {
        match effect {
            Effect::Deleted(deletion, successor) => self.deletion(*deletion, successor.as_ref()),
            Effect::Unprotected { was_inherited, is_certain } => {
                let (loses, will) =
                    if *is_certain { ("loses", "will") } else { ("may lose", "would") };
                let source = if *was_inherited { "its parent's " } else { "" };
                format!("{loses} {source}`protect`, so Pulumi {will} no longer refuse to delete it")
            }
            Effect::Kept { old_key, by_alias } => {
                let change = old_key
                    .as_ref()
                    .map_or("has a new URN".to_owned(), |key| format!("was {}", self.code(key)));
                let reason = if *by_alias { "an alias matches" } else { "its URN is the same" };
                format!("{change}. Pulumi will keep it, since {reason}")
            }
            Effect::ProjectRenamed => "is a part of every resource's URN".to_owned(),
            Effect::Created => "is new".to_owned(),
            Effect::Reformatted => "has the same JSON data, written differently".to_owned(),
        }
    }

    fn deletion(self, deletion: Deletion, successor: Option<&Successor>) -> String {
        let outcome = match deletion {
            Deletion::Deletes => "will be deleted",
            Deletion::Refuses { is_inherited: false } => {
                "would be deleted, but has `protect`, so the deployment will fail"
            }
            Deletion::Refuses { is_inherited: true } => {
                "would be deleted, but inherits `protect`, so the deployment will fail (old releases such as 3.125 delete it)"
            }
            Deletion::MayRefuse => "will be deleted unless its `protect` is true",
            Deletion::Retains { is_inherited: false } => {
                "will leave the state but keep existing (`retainOnDelete`)"
            }
            Deletion::Retains { is_inherited: true } => {
                "will leave the state but keep existing (it inherits `retainOnDelete`; old releases such as 3.125 delete it)"
            }
            Deletion::Forgets => return "will no longer be read, and keeps existing".to_owned(),
        };
        let fails = matches!(deletion, Deletion::Refuses { .. });
        match successor {
            None => outcome.to_owned(),
            Some(Successor::OtherKey(key)) if fails => {
                format!("{outcome}. If it was renamed to {}, add an alias", self.code(key))
            }
            Some(Successor::OtherKey(key)) => {
                let key = self.code(key);
                format!("{outcome}, and {key} created. If it was renamed, add an alias")
            }
            Some(Successor::SameKey(part)) => {
                let created = if fails { "" } else { ", and another created" };
                let part = match part {
                    // The host applies the aliases in a provider's schema, which our types lack.
                    IdentityPart::Type => {
                        "type, unless the provider knows the old type as an alias"
                    }
                    IdentityPart::Name => "name",
                    IdentityPart::Parent => "parent",
                };
                format!(
                    "{outcome}{created}. Its URN changes with its {part}. To keep it, add an alias"
                )
            }
        }
    }
}

/// Introduces one of several projects.
pub(crate) fn project_heading(folder: &str, markup: Markup) -> String {
    let printer = Printer { markup, stacks: None };
    let name = printer.name(folder);
    printer.paragraph(&if printer.is_markdown() {
        format!("### {name}")
    } else {
        format!("==> {name} <==")
    })
}

fn value_text(value: &Value) -> Vec<String> {
    let flow = to_flow_yaml(value, EmitStyle::Yaml);
    match value {
        _ if flow.len() <= MAX_FLOW_WIDTH => vec![flow],
        Value::String(text) if text.trim_end().contains('\n') => {
            let lines = text.split_terminator('\n').map(|line| format!("  {}", line_text(line)));
            ["|".to_owned()].into_iter().chain(lines).collect()
        }
        _ => to_block_yaml(value).lines().map(str::to_owned).collect(),
    }
}

/// Returns one line of a multi-line string. It is quoted if a part of it would be invisible.
fn line_text(line: &str) -> String {
    let has_control = line.contains(|letter: char| letter.is_control() && letter != '\t');
    if line.is_empty() || line.ends_with(char::is_whitespace) || has_control {
        to_flow_yaml(&Value::string(line), EmitStyle::Yaml)
    } else {
        line.to_owned()
    }
}

fn escape_controls(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        if letter.is_control() {
            escaped.extend(letter.escape_debug())
        } else {
            escaped.push(letter)
        }
    }
    escaped
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0)
}

/// Returns the JSON field `lines`, which is empty unless the values are multi-line strings.
pub(super) fn hunks_json(change: &Change) -> Json {
    let hunks = change.hunks.iter();
    hunks.map(|it| json!({"line": it.line, "removed": it.lines[0], "added": it.lines[1], "base64": it.is_decoded})).collect()
}

/// Returns the JSON field `covers`.
pub(super) fn coverage(is_config_only: bool) -> &'static str {
    if is_config_only { "config only" } else { "everything" }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Step;

    #[test]
    fn a_users_text_cannot_leave_its_code_span_or_block() {
        let change = Change {
            path: vec![Step::Field("`a``\n<b>|@team".into())],
            values: [None, Some(Value::string("```\n# x"))],
            ..Change::default()
        };
        let printer = Printer { markup: Markup::Markdown, stacks: None };
        assert_eq!(
            printer.entry(Entry { change: &change, stacks: &["_dev_"], notes: Vec::new() }),
            "``` `a``\\n<b>|@team ``` (`_dev_`)\n\n````diff\n+ \"```\\n# x\"\n````\n\n"
        );
    }
}
