//! Reads `shapes.txt`, whose first lines describe its format.

use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

/// What the command `all` stands for. The default command is last, since it edits the files.
const ALL: [&str; 8] =
    ["check", "fix --diff", "test", "values", "diff s0 s1", "explain", "render -s s0", "-s s0"];

/// Projects that can be written at any size.
pub struct Shape {
    pub name: &'static str,
    pub count: usize,
    pub commands: Vec<&'static str>,
    /// The templates of each file's path and text.
    files: Vec<(&'static str, &'static str)>,
}

pub fn all() -> Result<Vec<Shape>> {
    let blocks = include_str!("shapes.txt").split("\n== ").skip(1);
    blocks.map(|block| Shape::parse(block).with_context(|| format!("bad shape: {block}"))).collect()
}

impl Shape {
    fn parse(block: &'static str) -> Option<Self> {
        let mut parts = block.split("\n-- ");
        let [name, count, commands] = Vec::from_iter(parts.next()?.split(" | "))[..] else {
            return None;
        };
        Some(Self {
            name,
            count: count.parse().ok()?,
            commands: if commands == "all" { ALL.into() } else { commands.split(", ").collect() },
            files: parts.map(|file| file.split_once('\n').unwrap_or((file, ""))).collect(),
        })
    }

    /// Returns the path and text of each file, for `count` copies in `folder`.
    pub fn files(&self, folder: &Path, count: usize) -> Vec<(PathBuf, String)> {
        let has_second_stack = self.files.iter().any(|(path, _)| path.ends_with(".s1.yaml"));
        let mut files = Vec::new();
        for (path, template) in &self.files {
            let lacks_header = path.ends_with("Pulumi.yaml") && !template.contains("runtime:");
            let mut text = if lacks_header { "name: app\nruntime: yaml\n" } else { "" }.to_owned();
            text.extend(template.lines().map(|line| expand(line, count)));
            for index in 0..if path.contains('@') { count } else { 1 } {
                let (path, text) = (numbered(path, index), numbered(&text, index));
                if let Some(start) = path.strip_suffix(".s0.yaml").filter(|_| !has_second_stack) {
                    files.push((folder.join(format!("{start}.s1.yaml")), text.clone()));
                }
                files.push((folder.join(path), text));
            }
        }
        files
    }
}

/// Repeats what a line of a template marks, and ends the line.
fn expand(line: &str, count: usize) -> String {
    let repeat = |text: &str| String::from_iter((0..count).map(|index| numbered(text, index)));
    if let Some(line) = line.strip_prefix('*') {
        repeat(&format!("{line}\n"))
    } else if let Some((before, rest)) = line.split_once("<<")
        && let Some((repeated, after)) = rest.split_once(">>")
    {
        format!("{before}{}{}", repeat(repeated), expand(after, count))
    } else {
        format!("{line}\n")
    }
}

fn numbered(text: &str, index: usize) -> String {
    let number = index.to_string();
    let word =
        String::from_iter(number.bytes().flat_map(|digit| [char::from(digit - b'0' + b'a'); 2]));
    text.replace("@+", &(index + 1).to_string()).replace("@w", &word).replace('@', &number)
}
