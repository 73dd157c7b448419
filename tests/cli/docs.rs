//! The examples in the docs are run, and must show the real output.

use crate::support::{Dir, HEAD, blocks, repo};

const GETTING_STARTED: &str = "docs/getting-started.md";

fn read(name: &str) -> String {
    std::fs::read_to_string(repo(name)).unwrap()
}

/// Each rule's name, with the Markdown that `pyamlfix rule NAME` prints as plain text.
fn explanations() -> Vec<(String, String)> {
    let sarif = Dir::sample("shop").run("check --output-format sarif").json();
    let rules = sarif["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap().iter();
    let explanations = rules.map(|rule| {
        // SARIF doubles each brace.
        let help = rule["help"]["markdown"].as_str().unwrap().replace("{{", "{").replace("}}", "}");
        (rule["id"].as_str().unwrap().to_owned(), help)
    });
    explanations.collect()
}

#[test]
fn every_rule_has_an_example_with_a_snapshot_of_its_finding_and_fix() {
    let explanations = explanations();
    let mut rules = Vec::new();
    for (rule, explanation) in &explanations {
        let rule = rule.as_str();
        let (dir, mut printed) = (Dir::new(&[]), String::new());
        for (info, body) in blocks(explanation) {
            match info.split_once(' ') {
                Some((_, name @ ("Pulumi.yaml" | "Pulumi-src.yaml")))
                    if !body.starts_with("name:") =>
                {
                    dir.write(name, format!("{HEAD}{body}"))
                }
                Some((_, name)) => dir.write(name, body),
                // No project has this finding by itself, so its example runs the command that makes it.
                None if rule == "cannot-run" => printed = dir.shell(body).exits(2).says(rule).err,
                None => _ = dir.shell(body).ok(),
            }
        }
        assert!(!printed.is_empty() || dir.rules().contains(&rule.to_owned()), "{rule}");
        snapshot!(
            format!("rule-{rule}"),
            format!(
                "{printed}{}\n{}",
                dir.run("check").out,
                dir.run("fix --diff --unsafe-fixes").out
            )
        );
        rules.push(rule);
    }
    let index = read("docs/rules.md");
    let mut documented: Vec<&str> =
        index.lines().filter_map(|it| it.strip_prefix("### ")).collect();
    rules.sort_unstable();
    documented.sort_unstable();
    assert_eq!(rules, documented);
}

/// Runs the commands of a `console` block in a copy of the samples, and compares what they print.
fn replay(block: &str, page: &str) {
    let dir = Dir::new(&[]);
    let (samples, tests) = (repo("samples"), repo("tests"));
    dir.shell(&format!("cp -r '{}' .; ln -s '{}' .", samples.display(), tests.display())).ok();
    let (commands, output): (Vec<&str>, Vec<&str>) =
        block.lines().partition(|line| line.starts_with("$ "));
    let script: String = commands.iter().map(|line| format!("{}\n", &line[2..])).collect();
    assert_eq!(
        dir.shell(&format!("exec 2>&1\n{script}")).out.trim_end(),
        output.join("\n"),
        "{page}"
    );
}

fn console_blocks(page: &str) -> Vec<String> {
    let text = read(page);
    blocks(&text)
        .into_iter()
        .filter(|(info, _)| *info == "console")
        .map(|(_, it)| it.to_owned())
        .collect()
}

#[test]
fn every_console_block_is_real() {
    let pages = std::fs::read_dir(repo("docs"))
        .unwrap()
        .map(|it| format!("docs/{}", it.unwrap().file_name().display()));
    let pages = pages
        .filter(|it| it.ends_with(".md") && it != GETTING_STARTED)
        .chain(["README.md".to_owned()]);
    let replayed =
        pages.flat_map(|page| console_blocks(&page).into_iter().map(move |it| replay(&it, &page)));
    assert!(replayed.count() >= 10);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let pages = std::fs::read_dir(repo("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let pages = pages.chain([repo("README.md"), repo("CHANGELOG.md")]);
    let pages = pages.map(|page| (std::fs::read_to_string(&page).unwrap(), page));
    // The links in a rule's explanation start at the root of the repository.
    let explanations = explanations().into_iter().map(|(rule, text)| (text, repo(&rule)));
    for (text, page) in pages.chain(explanations) {
        for rest in text.split("](").skip(1) {
            let link = rest.split(')').next().unwrap();
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", page.display());
            let is_its_heading = |line: &str| {
                line.starts_with('#')
                    && line
                        .trim_start_matches(['#', ' '])
                        .to_lowercase()
                        .replace(['\'', ','], "")
                        .replace(' ', "-")
                        == anchor
            };
            assert!(
                anchor.is_empty()
                    || std::fs::read_to_string(target).unwrap().lines().any(is_its_heading),
                "{}: {link}",
                page.display()
            );
        }
    }
}

#[test]
fn getting_started_works_from_top_to_bottom() {
    replay(&console_blocks(GETTING_STARTED).concat(), GETTING_STARTED);
}

#[test]
fn every_command_has_an_example_and_shells_have_completions() {
    let dir = Dir::new(&[]);
    for command in [
        "",
        "render",
        "compile",
        "check",
        "fix",
        "values",
        "test",
        "diff",
        "init",
        "explain",
        "schema",
        "drift",
        "rule",
        "lsp",
        "completions",
    ] {
        dir.run(&format!("{command} --help")).ok().says("Example");
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        dir.run(&format!("completions {shell}")).ok().says("unsafe-fixes");
    }
}
