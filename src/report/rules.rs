//! The list of rules, and one rule's page of the manual as plain text.

use crate::lint::{self, Rule};

pub(crate) fn rule_list() -> String {
    let mut rules: Vec<&Rule> = lint::RULES.iter().collect();
    rules.sort_by_key(|rule| rule.name);
    let width = rules.iter().map(|rule| rule.name.len()).max().unwrap_or_default();
    rules.iter().map(|rule| format!("{:width$}  {}\n", rule.name, rule.summary)).collect()
}

/// A fenced example is indented under the name of its file.
pub(crate) fn rule_page(rule: &Rule) -> String {
    let mut page = format!("{}\n\n", rule.name);
    for (index, part) in rule.manual().split("```").enumerate() {
        match part.split_once('\n').filter(|_| index % 2 == 1) {
            Some((info, body)) => {
                page.extend(info.split_once(' ').map(|(_, file)| format!("{file}:\n")));
                page.extend(body.lines().map(|line| format!("    {line}\n")));
            }
            None => page.push_str(part),
        }
    }
    page
}
