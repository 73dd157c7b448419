//! Makes repositories of two projects that share files, applies one edit of any kind to one of
//! them, and compares what both deploy before and after.

use super::editor::Editor;
use super::{Dir, probe_schema};
use fastrand::Rng;
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;

/// The folders of the two projects, which are also their names.
pub const PROJECTS: [&str; 2] = ["east", "west"];

const KEYS: [&str; 3] = ["size", "version", "zone"];

/// Values as they are written, each with the text that an input which takes a string should
/// receive.
const VALUES: [(&str, &str); 8] = [
    ("large", "large"),
    ("\"1.30\"", "1.30"),
    ("1.10", "1.10"),
    ("\"3\"", "3"),
    ("7", "7"),
    ("\"true\"", "true"),
    ("007", "007"),
    ("'\"0.01\"'", "0.01"),
];

/// Ways to read the key `@`. Only `labels` is known to take strings.
const READERS: [&str; 4] = [
    "labels: {@: '${@}'}",
    "anything: '${@}'",
    "labels: {@: '${shared.@}'}",
    "anything: ['${shared.@}']",
];

/// Mistakes that Pulumi passes over. Correcting some would make the deployment fail.
const IGNORED_MISTAKES: [&str; 5] = [
    "output:\n  odd: '${missing}'\n",
    "output:\n  odd: '${replicas}'\n",
    "odd:\n  type: probe:Thing\n  properties: {count: three}\n",
    "odd:\n  type: probe:Thing\n  properties: {count: '${zone}'}\n",
    "odd:\n  type: probe:Thing\n",
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Sharing {
    /// Both have `main: ../program`.
    Program,
    /// The same, but the second's `Main.yaml` is a link to the first's.
    LinkedProgram,
    StackFolder,
    LinkedStackFile,
    ProgramAndStackFolder,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edit {
    Safe(&'static str),
    Unsafe,
    /// `fix`, after the user has deleted most resources of a bound program.
    Upkeep,
    /// The name, and the new one.
    Rename(&'static str, &'static str),
    /// The first fix that the editor offers for the line with this word.
    QuickFix(&'static str),
}

pub const EDITS: [Edit; 13] = [
    Edit::Safe("fix"),
    Edit::Safe("fix --bind-all"),
    Edit::Safe("-s dev"),
    Edit::Safe("init --shape hooked"),
    Edit::Safe("init --shape rendered"),
    Edit::Unsafe,
    Edit::Upkeep,
    Edit::Rename("size", "tier"),
    Edit::Rename("zone", "replica"),
    Edit::Rename("shared", "common"),
    Edit::Rename("r1", "second"),
    Edit::QuickFix("replica:"),
    Edit::QuickFix("odd:"),
];

pub struct Repository<'d> {
    dir: &'d Dir,
    seed: u64,
    edit: Edit,
    /// For each project, the file with its program, its stack file, and the text that each key
    /// should give.
    programs: Vec<String>,
    stack_files: Vec<String>,
    texts: Vec<BTreeMap<&'static str, &'static str>>,
}

fn choose<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn program(rng: &mut Rng, has_mistakes: bool) -> String {
    let keys = [choose(rng, &KEYS), choose(rng, &KEYS)];
    let held =
        KEYS.iter().filter(|key| keys.contains(key)).map(|key| format!("{key}: '${{{key}}}'"));
    let shared = Vec::from_iter(held).join(", ");
    let mut text = format!(
        "config:\n  replicas: {{type: integer, default: 1}}\nvariables:\n  shared: {{{shared}}}\nresources:\n"
    );
    for number in 0..4 {
        let reader = choose(rng, &READERS).replace('@', choose(rng, &keys));
        text += &format!("  r{number}: {{type: 'probe:Thing', properties: {{{reader}}}}}\n");
    }
    text + "  scaled: {type: 'probe:Thing', properties: {count: '${replicas}'}}\n"
        + if has_mistakes { choose(rng, &IGNORED_MISTAKES) } else { "" }
}

impl<'d> Repository<'d> {
    /// Writes the projects. Each stack file starts with `stack_head`.
    pub fn generate(dir: &'d Dir, seed: u64, edit: Edit, stack_head: &str) -> Self {
        use Sharing::*;
        let rng = &mut Rng::with_seed(seed);
        let sharing = [Program, LinkedProgram, StackFolder, LinkedStackFile, ProgramAndStackFolder]
            [seed as usize % 5];
        // `init` refuses a project with a mistake, so most other edits get none.
        let may_have_mistakes =
            matches!(edit, Edit::Unsafe | Edit::QuickFix(_)) || rng.u8(0..4) == 0;
        // Beside a block that Pulumi ignores, no key is reported as unread. So a project gets one
        // or the other.
        let has_misspelt_key = may_have_mistakes
            && if let Edit::QuickFix(word) = edit { word == "replica:" } else { rng.bool() };
        let has_mistakes = may_have_mistakes && !has_misspelt_key;
        let link = |target: &str, name: &str| {
            dir.write(name, "");
            std::fs::remove_file(dir.path(name)).unwrap();
            std::os::unix::fs::symlink(dir.path(target), dir.path(name)).unwrap();
        };
        dir.write(".git/HEAD", "");
        let mut repository = Self {
            dir,
            seed,
            edit,
            programs: Vec::new(),
            stack_files: Vec::new(),
            texts: Vec::new(),
        };
        for name in PROJECTS {
            let (mut project, is_first) =
                (format!("name: {name}\nruntime: yaml\n"), name == PROJECTS[0]);
            let mut stack_file = format!("{name}/Pulumi.dev.yaml");
            if matches!(sharing, StackFolder | ProgramAndStackFolder) {
                project += "stackConfigDir: ../stacks\n";
                stack_file = "stacks/Pulumi.dev.yaml".to_owned();
            }
            let program_file = match sharing {
                Program | ProgramAndStackFolder => {
                    project += "main: ../program\n";
                    "program/Main.yaml".to_owned()
                }
                LinkedProgram => {
                    project += "main: code\n";
                    format!("{name}/code/Main.yaml")
                }
                StackFolder | LinkedStackFile => {
                    project += &program(rng, has_mistakes);
                    format!("{name}/Pulumi.yaml")
                }
            };
            dir.write(format!("{name}/Pulumi.yaml"), project);
            if is_first && program_file.ends_with("Main.yaml") {
                dir.write(&program_file, program(rng, has_mistakes));
            } else if sharing == LinkedProgram {
                link(&repository.programs[0], &program_file);
            }
            if is_first || matches!(sharing, Program | LinkedProgram) {
                let values = KEYS.map(|key| (key, choose(rng, &VALUES)));
                let lines = String::from_iter(
                    values.map(|(key, (written, _))| format!("  {key}: {written}\n")),
                );
                let misspelt = if has_misspelt_key {
                    ["  replica: three\n", "  replica: 3\n"][seed as usize / 5 % 2]
                } else {
                    ""
                };
                dir.write(&stack_file, format!("{stack_head}config:\n{lines}{misspelt}"));
                repository.texts.push(values.map(|(key, (_, text))| (key, text)).into());
            } else {
                repository.texts.push(repository.texts[0].clone());
                if sharing == LinkedStackFile {
                    link(&repository.stack_files[0], &stack_file);
                }
            }
            repository.programs.push(program_file);
            repository.stack_files.push(stack_file);
        }
        if rng.bool() {
            PROJECTS.iter().for_each(|name| {
                _ = dir.run(&format!("schema {name} --from {}", probe_schema())).ok()
            });
        }
        repository
    }

    /// Makes an edit to one project. Returns the command's output.
    fn apply(&self, edit: Edit, project: usize) -> Option<String> {
        let (dir, program) = (self.dir, &self.programs[project]);
        let run = |command: &str| Some(dir.run(&format!("{command} {}", PROJECTS[project])).out);
        let mut editor = Editor::start(dir);
        let workspace_edit = match edit {
            Edit::Safe(command) => return run(command),
            Edit::Unsafe => return run("fix --unsafe-fixes"),
            Edit::Upkeep => return run("fix"),
            Edit::Rename(old, new) => {
                let word =
                    if KEYS.contains(&old) { format!("${{{old}") } else { format!("{old}:") };
                dir.read(program).find(&word)?;
                editor.ask_at("rename", program, &word, json!({"newName": new}))
            }
            Edit::QuickFix(word) => {
                let file = [program, &self.stack_files[project]]
                    .into_iter()
                    .find(|file| dir.read(file).contains(word))?;
                let line = dir.read(file).lines().position(|line| line.contains(word));
                let range = json!({"start": {"line": line, "character": 0}, "end": {"line": line, "character": 99}});
                let more = json!({"range": range, "context": {"only": ["quickfix"]}});
                editor.ask_at("codeAction", file, word, more)[0]["edit"].clone()
            }
        };
        if workspace_edit.is_object() {
            editor.save(&workspace_edit);
        }
        None
    }

    fn files(&self) -> String {
        self.dir.shell("tail -n +1 */Pulumi*.yaml */Main.yaml */*/Main.yaml").out
    }

    /// Applies the edit, and requires that it breaks neither project. `deploy` returns the inputs
    /// of a project's resources by their names, or `None` if it fails. Returns whether any file has
    /// changed.
    pub fn assert_edit_is_safe(&self, deploy: impl Fn(&str) -> Option<Json>) -> bool {
        let edit = self.edit;
        let edited = self.seed as usize % PROJECTS.len();
        if edit == Edit::Upkeep {
            self.dir.run("fix --bind-all");
            let program = self.dir.read(&self.programs[edited]);
            let kept = program.split_inclusive('\n').filter(|line| {
                !["  r0:", "  r1:", "  r2:"].iter().any(|start| line.starts_with(start))
            });
            self.dir.write(&self.programs[edited], String::from_iter(kept));
        }
        let (old_files, before) = (self.files(), PROJECTS.map(&deploy));
        let printed = self.apply(edit, edited);
        let (new_files, after) = (self.files(), PROJECTS.map(&deploy));
        let story = format!(
            "seed {}, {edit:?} in {}:\n{old_files}\nbecame\n{new_files}\n{printed:?}",
            self.seed, PROJECTS[edited]
        );
        for (index, (old, new)) in before.iter().zip(&after).enumerate() {
            let Some(old) = old else { continue };
            let new = new
                .as_ref()
                .unwrap_or_else(|| panic!("{} no longer deploys after {story}", PROJECTS[index]));
            for (name, old) in old.as_object().unwrap() {
                let new = new.get(name).unwrap_or_else(|| panic!("{name} is lost after {story}"));
                let is_allowed = match edit {
                    Edit::Rename(..) => false,
                    Edit::Unsafe | Edit::QuickFix(_) if index == edited => true,
                    _ => self.has_texts_as_written(new, index),
                };
                assert!(
                    old == new || is_allowed,
                    "{name} of {} went from {old} to {new} after {story}",
                    PROJECTS[index]
                );
            }
        }
        if let Some(printed) = printed.filter(|_| before.iter().all(Option::is_some)) {
            let gains_an_output =
                new_files.matches("\noutputs:").count() > old_files.matches("\noutputs:").count();
            let is_changed = before != after || gains_an_output;
            assert_eq!(printed.contains("These deployed values change"), is_changed, "{story}");
        }
        old_files != new_files
    }

    /// Whether a resource has labels, and each is the text that its key was written as.
    fn has_texts_as_written(&self, inputs: &Json, project: usize) -> bool {
        inputs["labels"].as_object().is_some_and(|labels| {
            labels.iter().all(|(key, value)| value == self.texts[project][key.as_str()])
        })
    }
}
