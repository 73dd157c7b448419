//! `explain` as a table, as JSON, and as Markdown for an editor's hover.

use super::{Paths, pretty};
use crate::engine::{Cell, Explained};
use crate::text::{Location, list, shorten};
use crate::yaml::{EmitStyle, flow};
use serde_json::{Value as Json, json};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

const WIDTH: usize = 100;
const HEADINGS: [&str; 5] = ["STACK", "WRITTEN", "FROM", "PULUMI ALONE", "PYAMLFIX"];

fn show(cell: &Cell) -> String {
    match cell {
        Cell::Value(value) => value.show(),
        Cell::Missing => "(not set)".to_owned(),
        Cell::Hidden(hidden) => format!("[{}]", hidden.name()),
        Cell::Error => "(error)".to_owned(),
    }
}

fn cells(explained: &Explained) -> Vec<[String; 5]> {
    let rows = explained.rows.iter().map(|row| {
        let from = row.from.as_ref().map(|it| format!("{}:{}", it.source.name(), it.position().0));
        let written = row.written.clone().unwrap_or_else(|| show(&row.pulumi));
        let stack = row.stack.as_deref().unwrap_or("(defaults)");
        [
            shorten(stack),
            written,
            from.unwrap_or_else(|| "-".to_owned()),
            show(&row.pulumi),
            show(&row.pyamlfix),
        ]
    });
    rows.collect()
}

fn why(explained: &Explained) -> String {
    explained
        .need
        .map_or("no type is stated".to_owned(), |need| format!("{}: {}", need.ty, need.explain()))
}

/// Cut or padded to a width on screen.
fn fit(text: &str, width: usize) -> String {
    let mut out = text.to_owned();
    if text.width() > width {
        let mut used = 0;
        let fits = |letter: &char| (used += letter.width().unwrap_or(0), used < width).1;
        out = text.chars().take_while(fits).chain(['…']).collect();
    }
    let padding = width.saturating_sub(out.width());
    out + &" ".repeat(padding)
}

pub(crate) fn explain_table(keys: &[Explained]) -> String {
    let tables: Vec<_> = keys.iter().map(cells).collect();
    let mut widths = HEADINGS.map(str::len);
    for row in tables.iter().flatten() {
        widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.width().max(*width));
    }
    while widths.iter().map(|width| width + 2).sum::<usize>() > WIDTH {
        widths.iter_mut().max().into_iter().for_each(|widest| *widest -= 1);
    }
    let line = |text: &str| format!("{}\n", fit(text, WIDTH).trim_end());
    let row = |cells: &[String; 5]| {
        line(
            &cells
                .iter()
                .zip(widths)
                .map(|(cell, width)| format!("  {}", fit(cell, width)))
                .collect::<String>(),
        )
    };
    let mut out = row(&HEADINGS.map(str::to_owned));
    for (explained, table) in keys.iter().zip(&tables) {
        out += &format!("\n{}", line(&format!("{} ({})", shorten(&explained.key), why(explained))));
        out.extend(table.iter().map(row));
        let lines: Vec<String> =
            explained.uses.iter().map(|it| it.position().0.to_string()).collect();
        out += &line(&match explained.uses.first() {
            Some(first) => format!("  used at {}:{}", first.source.name(), list(&lines)),
            None => "  not used by a YAML program".to_owned(),
        });
    }
    out
}

pub(crate) fn explain_markdown(explained: &Explained) -> String {
    let code = |cell: &String| format!("`` {} ``", cell.replace('|', "\\|").replace("``", "` `"));
    let mut out = format!(
        "{} ({})\n\n| Stack | Written | Pulumi alone | pyamlfix |\n|---|---|---|---|\n",
        code(&shorten(&explained.key)),
        why(explained)
    );
    for [stack, written, _, pulumi, pyamlfix] in cells(explained) {
        out += &format!("| {stack} | {} |\n", [&written, &pulumi, &pyamlfix].map(code).join(" | "));
    }
    out
}

pub(crate) fn explain_json(keys: &[Explained], paths: &Paths) -> String {
    let cell = |cell: &Cell| match cell {
        Cell::Value(value) => {
            // JSON has no NaN or infinity, so those are given as text.
            let text = flow(value, EmitStyle::Compact);
            json!({"type": value.type_name(), "value": serde_json::from_str(&text).unwrap_or(Json::String(text))})
        }
        Cell::Missing => json!({"type": "missing"}),
        Cell::Hidden(hidden) => json!({"type": "hidden", "reason": hidden.name()}),
        Cell::Error => json!({"type": "error"}),
    };
    let place = |place: &Location| {
        let (line, column) = place.position();
        json!({"file": paths.show(&place.source.path), "line": line, "column": column})
    };
    let key = |explained: &Explained| {
        let rows = explained.rows.iter().map(|row| {
            json!({
                "stack": row.stack,
                "written": row.written,
                "from": row.from.as_ref().map(place),
                "pulumi": cell(&row.pulumi),
                "pyamlfix": cell(&row.pyamlfix),
            })
        });
        json!({
            "key": explained.key,
            "type": explained.need.map(|need| need.ty.to_string()),
            "uses": explained.uses.iter().map(place).collect::<Json>(),
            "stacks": rows.collect::<Json>(),
        })
    };
    pretty(&json!({"version": 1, "keys": keys.iter().map(key).collect::<Json>()}))
}
