//! What the manual says of each rule. The command line and SARIF quote the same page.

const PAGE: &str = include_str!("../../docs/rules.md");

/// A rule's section, in Markdown, without its heading.
pub(crate) fn manual(rule: &str) -> Option<&'static str> {
    let groups = PAGE.split("\n## ");
    let mut sections = groups
        .flat_map(|group| group.split("\n### ").skip(1))
        .filter_map(|text| text.split_once('\n'));
    sections.find(|(heading, _)| heading.trim() == rule).map(|(_, text)| text.trim())
}
