//! The output of `explain`, as a table and as JSON.

use super::Paths;
use super::json::{Place, VERSION};
use crate::engine::{Cell, KeyExplanation};
use crate::text::{join_names, shorten};
use crate::yaml::Value;
use serde::Serialize;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

const MAX_WIDTH: usize = 100;
const HEADINGS: [&str; 5] = ["STACK", "WRITTEN", "FROM", "PULUMI ALONE", "PYAMLFIX"];

fn cell_text(cell: &Cell) -> String {
    match cell {
        Cell::Value(value) => value.to_short_text(),
        Cell::Missing => "(not set)".to_owned(),
        Cell::Hidden(hidden) => format!("[{}]", hidden.name()),
        Cell::Error => "(error)".to_owned(),
    }
}

/// Returns the text of each stack's row, in the order of `HEADINGS`.
pub(super) fn table_rows(explained: &KeyExplanation) -> Vec<[String; 5]> {
    let rows = explained.rows.iter().map(|row| {
        let from = row
            .from
            .as_ref()
            .map(|place| format!("{}:{}", place.source.file_name(), place.position().0));
        let written = row.written.clone().unwrap_or_else(|| cell_text(&row.pulumi));
        let stack = row.stack.as_deref().unwrap_or("(defaults)");
        [
            shorten(stack),
            written,
            from.unwrap_or_else(|| "-".to_owned()),
            cell_text(&row.pulumi),
            cell_text(&row.pyamlfix),
        ]
    });
    rows.collect()
}

/// Describes a key's expected type, and the evidence for it.
pub(super) fn type_summary(explained: &KeyExplanation) -> String {
    explained.expected_type.map_or("no expected type is known".to_owned(), |expected_type| {
        format!("{}: {}", expected_type.ty, expected_type.explain())
    })
}

/// Pads `text`, or truncates it with `…`, to exactly `width` terminal columns.
fn fit_to_width(text: &str, width: usize) -> String {
    let mut out = text.to_owned();
    if text.width() > width {
        let mut used = 0;
        let fits = |letter: &char| {
            used += letter.width().unwrap_or(0);
            used < width
        };
        out = text.chars().take_while(fits).chain(['…']).collect();
    }
    let padding = width.saturating_sub(out.width());
    out + &" ".repeat(padding)
}

pub(crate) fn explain_table(keys: &[KeyExplanation]) -> String {
    let tables: Vec<_> = keys.iter().map(table_rows).collect();
    let mut widths = HEADINGS.map(str::len);
    for row in tables.iter().flatten() {
        widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.width().max(*width));
    }
    while widths.iter().map(|width| width + 2).sum::<usize>() > MAX_WIDTH {
        widths.iter_mut().max().into_iter().for_each(|widest| *widest -= 1);
    }
    let line = |text: &str| format!("{}\n", fit_to_width(text, MAX_WIDTH).trim_end());
    let row = |cells: &[String; 5]| {
        line(
            &cells
                .iter()
                .zip(widths)
                .map(|(cell, width)| format!("  {}", fit_to_width(cell, width)))
                .collect::<String>(),
        )
    };
    let mut out = row(&HEADINGS.map(str::to_owned));
    for (explained, table) in keys.iter().zip(&tables) {
        out += &format!(
            "\n{}",
            line(&format!("{} ({})", shorten(&explained.key), type_summary(explained)))
        );
        out.extend(table.iter().map(row));
        let lines: Vec<String> =
            explained.uses.iter().map(|place| place.position().0.to_string()).collect();
        out += &line(&match explained.uses.first() {
            Some(first) => format!("  used at {}:{}", first.source.file_name(), join_names(&lines)),
            None => "  not used by a YAML program".to_owned(),
        });
    }
    out
}

#[derive(Serialize)]
struct ExplainDocument<'a> {
    version: u32,
    keys: Vec<KeyEntry<'a>>,
}

#[derive(Serialize)]
struct KeyEntry<'a> {
    key: &'a str,
    r#type: Option<String>,
    uses: Vec<Place>,
    stacks: Vec<RowEntry<'a>>,
}

#[derive(Serialize)]
struct RowEntry<'a> {
    stack: Option<&'a str>,
    written: Option<&'a str>,
    from: Option<Place>,
    pulumi: CellEntry<'a>,
    pyamlfix: CellEntry<'a>,
}

#[derive(Serialize)]
struct CellEntry<'a> {
    r#type: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<&'a Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
}

impl<'a> From<&'a Cell> for CellEntry<'a> {
    fn from(cell: &'a Cell) -> Self {
        let of_type = |name| Self { r#type: name, value: None, reason: None };
        match cell {
            Cell::Value(value) => Self { value: Some(value), ..of_type(value.type_name()) },
            Cell::Missing => of_type("missing"),
            Cell::Hidden(hidden) => Self { reason: Some(hidden.name()), ..of_type("hidden") },
            Cell::Error => of_type("error"),
        }
    }
}

fn key_entry<'a>(explained: &'a KeyExplanation, paths: &Paths) -> KeyEntry<'a> {
    let stacks = explained.rows.iter().map(|row| RowEntry {
        stack: row.stack.as_deref(),
        written: row.written.as_deref(),
        from: row.from.as_ref().map(|place| Place::new(place, paths)),
        pulumi: (&row.pulumi).into(),
        pyamlfix: (&row.pyamlfix).into(),
    });
    KeyEntry {
        key: &explained.key,
        r#type: explained.expected_type.map(|expected_type| expected_type.ty.to_string()),
        uses: explained.uses.iter().map(|place| Place::new(place, paths)).collect(),
        stacks: stacks.collect(),
    }
}

pub(crate) fn explain_json(keys: &[KeyExplanation], paths: &Paths) -> serde_json::Value {
    serde_json::json!(ExplainDocument {
        version: VERSION,
        keys: keys.iter().map(|explained| key_entry(explained, paths)).collect(),
    })
}
