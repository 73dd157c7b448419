//! Formats an editor's hover: a table of a key's or an input's value on each stack.

use super::explain::{table_rows, type_summary};
use crate::editor::{HoverInfo, InputInfo, TypeInfo};
use crate::engine::KeyExplanation;
use crate::text::shorten;
use crate::yaml::{EmitStyle, to_flow_yaml};

/// The text format that the editor accepts in a hover.
#[derive(Clone, Copy, Default)]
pub(crate) enum Markup {
    #[default]
    Markdown,
    Plain,
}

struct HoverTable {
    subject: String,
    /// Shown in parentheses after the subject, such as its type.
    remark: Option<String>,
    headings: &'static [&'static str],
    /// Each stack's name, with one value for each heading.
    rows: Vec<(String, Vec<String>)>,
}

pub(crate) fn hover_text(hovered: &HoverInfo, markup: Markup) -> String {
    let table = match hovered {
        HoverInfo::Key(explained) => key_table(explained),
        HoverInfo::Input(facts) => input_table(facts),
        HoverInfo::Type(facts) => return type_text(facts, markup),
    };
    match markup {
        Markup::Markdown => table.to_markdown(),
        Markup::Plain => table.to_plain_text(),
    }
}

fn type_text(facts: &TypeInfo, markup: Markup) -> String {
    let code = |text: &String| match markup {
        Markup::Markdown => markdown_code(&shorten(text)),
        Markup::Plain => shorten(text),
    };
    let mut out = format!("{} ({})\n\n", code(&facts.token), facts.source);
    out +=
        if facts.required.is_empty() { "No input is required.\n" } else { "Required inputs:\n\n" };
    out.extend(facts.required.iter().map(|(name, ty)| format!("- {}: {ty}\n", code(name))));
    out.extend(facts.link.iter().map(|link| match markup {
        Markup::Markdown => format!("\n[Pulumi Registry]({link})\n"),
        Markup::Plain => format!("\n{link}\n"),
    }));
    out
}

/// Formats a user's text as code, in a form that is also valid in a table.
pub(super) fn markdown_code(text: &str) -> String {
    format!("`` {} ``", text.replace('|', "\\|").replace("``", "` `"))
}

fn key_table(explained: &KeyExplanation) -> HoverTable {
    let row = |[stack, written, _, pulumi, pyamlfix]: [String; 5]| {
        (stack, vec![written, pulumi, pyamlfix])
    };
    HoverTable {
        subject: shorten(&explained.key),
        remark: Some(type_summary(explained)),
        headings: &["Written", "Pulumi alone", "pyamlfix"],
        rows: table_rows(explained).into_iter().map(row).collect(),
    }
}

fn input_table(facts: &InputInfo) -> HoverTable {
    let rows = facts.received.iter().map(|(stack, value)| {
        let shown = value
            .as_ref()
            .map_or("(nothing)".to_owned(), |value| shorten(&to_flow_yaml(value, EmitStyle::Yaml)));
        (shorten(stack), vec![shown])
    });
    HoverTable {
        subject: shorten(&facts.name),
        remark: facts.type_description.clone(),
        headings: &["Receives"],
        rows: rows.collect(),
    }
}

impl HoverTable {
    fn title(&self, subject: &str) -> String {
        match &self.remark {
            Some(remark) => format!("{subject} ({remark})\n\n"),
            None => format!("{subject}\n\n"),
        }
    }

    fn to_markdown(&self) -> String {
        let code = |cell: &String| markdown_code(cell);
        let mut out = self.title(&code(&self.subject));
        if self.rows.is_empty() {
            return out;
        }
        out += &format!(
            "| Stack | {} |\n|---|{}\n",
            self.headings.join(" | "),
            "---|".repeat(self.headings.len())
        );
        for (stack, values) in &self.rows {
            out +=
                &format!("| {stack} | {} |\n", Vec::from_iter(values.iter().map(code)).join(" | "));
        }
        out
    }

    fn to_plain_text(&self) -> String {
        let mut out = self.title(&self.subject);
        for (stack, values) in &self.rows {
            let parts = self
                .headings
                .iter()
                .zip(values)
                .map(|(heading, value)| format!("{heading}: {value}"));
            out += &format!("{stack}  {}\n", Vec::from_iter(parts).join("; "));
        }
        out
    }
}
