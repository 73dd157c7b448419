//! The output of `pyamlfix rule`: the list of rules, or one rule's manual page as plain text.

use crate::lint::{self, Rule};

pub(crate) fn rule_list() -> String {
    let mut rules: Vec<&Rule> = lint::RULES.iter().collect();
    rules.sort_by_key(|rule| rule.name);
    let width = rules.iter().map(|rule| rule.name.len()).max().unwrap_or_default();
    rules.iter().map(|rule| format!("{:width$}  {}\n", rule.name, rule.summary)).collect()
}

/// Converts a rule's Markdown manual to plain text. Each fenced example becomes an indented block
/// under its file's name.
pub(crate) fn rule_page(rule: &Rule) -> String {
    let mut page = format!("{}\n\n", rule.name);
    for (index, part) in rule.manual().split("```").enumerate() {
        match part.split_once('\n').filter(|_| index % 2 == 1) {
            Some((info, body)) => {
                page.extend(info.split_once(' ').map(|(_, file)| format!("{file}:\n")));
                page.extend(body.lines().map(|line| format!("    {line}\n")));
            }
            None => page.push_str(&with_plain_links(part)),
        }
    }
    page
}

/// Rewrites each link to the manual, such as `[limits](docs/limits.md)`, as
/// `limits (docs/limits.md)`.
fn with_plain_links(markdown: &str) -> String {
    let mut pieces = markdown.split("](docs/");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if let Some(bracket) = text.rfind('[') {
            text.remove(bracket);
        }
        text += " (docs/";
        text += piece;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_becomes_its_text_and_its_target() {
        let plain =
            with_plain_links("See `a[0]`, [the limits](docs/limits.md) and [x](docs/x.md).");
        assert_eq!(plain, "See `a[0]`, the limits (docs/limits.md) and x (docs/x.md).");
    }
}
