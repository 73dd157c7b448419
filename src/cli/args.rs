//! The commands and flags. Clap prints the doc comments on them as `--help`.

use crate::config::{Release, SettingValue, Settings, Shape, check_pattern};
use crate::lint;
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};
use std::ffi::OsString;
use std::path::PathBuf;

/// Makes Pulumi YAML send the config value you wrote, in the type the provider needs.
///
/// With no command, it gets a project ready for `pulumi up`: it applies the safe fixes, renders
/// Pulumi-src.yaml if there is one, and fails if the deployment would fail or send a wrong value.
#[derive(Parser)]
#[command(name = "pyamlfix", version)]
#[command(
    after_help = "Example:\n  pyamlfix && pulumi up\n\nExit codes: 0 success, 1 errors or differences, 2 could not run"
)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub target: TargetArgs,
    #[command(flatten)]
    pub global: GlobalOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub(super) struct GlobalOptions {
    /// Skip paths that match these patterns, in .gitignore syntax
    #[arg(long, global = true, value_name = "GLOB", value_delimiter = ',', value_parser = parse_pattern)]
    exclude: Option<Vec<SettingValue>>,
    /// Turn these rules off
    #[arg(long, global = true, value_name = "RULE", value_delimiter = ',', value_parser = parse_rule)]
    ignore: Option<Vec<SettingValue>>,
    /// Run only these rules
    #[arg(long, global = true, value_name = "RULE", value_delimiter = ',', value_parser = parse_rule)]
    select: Option<Vec<SettingValue>>,
    /// Print findings and results, but no summary or progress
    #[arg(short, long, global = true)]
    pub quiet: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
}

fn parse_pattern(text: &str) -> Result<SettingValue, String> {
    check_pattern(text).map(|()| SettingValue { text: text.into(), place: None })
}

fn parse_rule(name: &str) -> Result<SettingValue, String> {
    let rule = lint::find_rule(name).map_err(|(message, help)| format!("{message}; {help}"))?;
    Ok(SettingValue { text: rule.name.into(), place: None })
}

impl GlobalOptions {
    /// Returns the settings given by the global flags and by `command`'s own flags.
    pub fn into_settings(self, command: Option<&Command>) -> Settings {
        let binds_all = match command {
            Some(Command::Check(args)) => args.bind_all,
            Some(Command::Fix(args)) => args.bind_all,
            _ => false,
        };
        Settings {
            bind_all: binds_all.then_some(true),
            no_deprecated: matches!(command, Some(Command::Compile { no_deprecated: true, .. })),
            exclude: self.exclude,
            ignore: self.ignore,
            select: self.select,
            ..Settings::default()
        }
    }
}

#[derive(Args)]
pub(super) struct TargetArgs {
    /// A project's folder or a file in it. With no command or `render --check`, also a folder of projects [default: this folder]
    pub path: Option<PathBuf>,
    /// The stack [default: the one selected in Pulumi, or else the only stack file]
    #[arg(short, long)]
    pub stack: Option<String>,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// Print or write the program with one stack's config values filled in
    #[command(after_help = "Example:\n  pyamlfix render -s dev")]
    Render(RenderArgs),
    /// Print the program for the current Pulumi run (called by Pulumi, in a hooked project)
    #[command(
        after_help = "Example, in Pulumi.yaml:\n  runtime:\n    name: yaml\n    options:\n      compiler: pyamlfix compile --no-deprecated"
    )]
    Compile {
        /// Avoid Pulumi's deprecated `configuration:` block. Requires Pulumi 3.198 or later
        #[arg(long)]
        no_deprecated: bool,
        /// Another compiler to run first. Its output is used as the program
        #[arg(last = true)]
        command: Vec<OsString>,
    },
    /// Report problems in every project and stack under the given paths
    #[command(after_help = "Example:\n  pyamlfix check --strict --output-format github")]
    Check(CheckArgs),
    /// Apply the safe fixes to files, or to standard input
    #[command(
        after_help = "Examples:\n  pyamlfix fix --diff\n  pyamlfix fix - --stdin-filename Pulumi.dev.yaml < Pulumi.dev.yaml"
    )]
    Fix(FixArgs),
    /// Set up a project as hooked, plain or rendered, or switch between those shapes
    #[command(after_help = "Example:\n  pyamlfix init --shape hooked --diff")]
    Init(InitArgs),
    /// Print what every resource, function and output will receive, on each stack
    #[command(after_help = "Example:\n  pyamlfix values -s dev")]
    Values(ValuesArgs),
    /// Compare the values that each stack sends with its snapshot in snapshots/STACK.yaml
    #[command(
        after_help = "Examples:\n  pyamlfix test --update && git add snapshots\n  pyamlfix test --output-format markdown > comment.md"
    )]
    Test(TestArgs),
    /// Show each config value as written, as Pulumi sends it, and as it is sent with pyamlfix
    #[command(after_help = "Example:\n  pyamlfix explain cloud_run:APP_USE_PPROF")]
    Explain(ExplainArgs),
    /// Show the inputs that differ between two stacks, and the config keys they come from
    #[command(after_help = "Example:\n  pyamlfix diff staging prod")]
    Diff(DiffArgs),
    /// Save the providers' types to .pyamlfix/schema.json
    #[command(after_help = "Examples:\n  pyamlfix schema\n  pyamlfix schema --from docker.json")]
    Schema {
        /// A project's folder, or a file in it [default: the project at or above this folder]
        path: Option<PathBuf>,
        /// Read these JSON or YAML schemas instead of running `pulumi package get-schema`
        #[arg(long, num_args = 1.., value_name = "FILE")]
        from: Vec<PathBuf>,
    },
    /// Explain the changes that keep coming back in a Pulumi preview or a Terraform plan
    #[command(
        after_help = "Examples:\n  pulumi preview --refresh --json | pyamlfix drift\n  tofu show -json plan.out | pyamlfix drift"
    )]
    Drift {
        /// The preview or plan, as JSON [default: standard input]
        file: Option<PathBuf>,
        #[command(flatten)]
        format: FormatArgs,
    },
    /// List the rules, or explain one with its example
    #[command(after_help = "Example:\n  pyamlfix rule retyped-reference")]
    Rule {
        /// The rule's name, as shown in brackets in a finding [default: list all rules]
        name: Option<String>,
    },
    /// Run the language server on standard input and output
    #[command(
        after_help = "Example, in Neovim:\n  vim.lsp.config('pyamlfix', { cmd = { 'pyamlfix', 'lsp' }, filetypes = { 'yaml' } })\n  vim.lsp.enable('pyamlfix')"
    )]
    Lsp {
        /// Ignored. Many editors pass this flag
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(pyamlfix completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub(super) struct RenderArgs {
    #[command(flatten)]
    pub target: TargetArgs,
    /// The output file, or `-` for standard output [default: Pulumi.yaml if the project has a Pulumi-src.yaml, else `-`]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write nothing, and exit 1 if the output file is out of date
    #[arg(long)]
    pub check: bool,
    /// Keep config values as references, so that the output works on every stack
    #[arg(long)]
    pub portable: bool,
    /// Replace an output file that was written or edited by hand
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub(super) struct CheckArgs {
    /// Folders to search, or files that belong to a project [default: this folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Check only this stack
    #[arg(short, long)]
    pub stack: Option<String>,
    /// Exit 1 on warnings too
    #[arg(long)]
    pub strict: bool,
    /// Also report references that are correct today but have no binding to keep their expected type
    #[arg(long)]
    pub bind_all: bool,
    /// How to print findings [default: the first ten in full, and the others on one line each]
    #[arg(long, value_enum, value_name = "FORMAT")]
    pub output_format: Option<FindingFormat>,
}

#[derive(Args)]
pub(super) struct FixArgs {
    /// Folders to search, files that belong to a project, or `-` for standard input [default: this folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Write nothing, print the edits, and exit 1 if there are any or an error remains
    #[arg(long, conflicts_with = "stdin_filename")]
    pub diff: bool,
    /// Also apply fixes that guess your intent, such as correcting a typo, or keeping a value of unknown type as text
    #[arg(long)]
    pub unsafe_fixes: bool,
    /// Also add bindings for references that are correct today, so that later values keep their type
    #[arg(long)]
    pub bind_all: bool,
    /// The path of the file on standard input, used to find its project
    #[arg(long, value_name = "FILE")]
    pub stdin_filename: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct TestArgs {
    /// Folders to search, or files that belong to a project [default: this folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Compare or update only this stack
    #[arg(short, long)]
    pub stack: Option<String>,
    /// Write the snapshots, and delete those of stacks that no longer exist
    #[arg(long)]
    pub update: bool,
    /// How to print the changes
    #[arg(long, value_enum, default_value = "text", value_name = "FORMAT")]
    pub output_format: ChangeFormat,
}

#[derive(Args)]
pub(super) struct ExplainArgs {
    /// A config key, or a path into one such as `db.port` [default: all keys]
    pub key: Option<String>,
    /// A project, or a folder of projects [default: this folder]
    pub path: Option<PathBuf>,
    /// Show only this stack
    #[arg(short, long)]
    pub stack: Option<String>,
    #[command(flatten)]
    pub format: FormatArgs,
}

#[derive(Args)]
pub(super) struct DiffArgs {
    /// The first stack
    #[arg(value_name = "STACK")]
    pub first: String,
    /// The stack to compare it with
    #[arg(value_name = "STACK")]
    pub second: String,
    /// A project, or a folder of projects [default: this folder]
    pub path: Option<PathBuf>,
    /// How to print the differences
    #[arg(long, value_enum, default_value = "text", value_name = "FORMAT")]
    pub output_format: ChangeFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum ChangeFormat {
    Text,
    Markdown,
    Json,
}

#[derive(Args)]
pub(super) struct InitArgs {
    /// A project, or a folder of projects [default: this folder]
    pub path: Option<PathBuf>,
    /// How the project should use pyamlfix
    #[arg(long, value_enum, default_value = "hooked")]
    pub shape: ShapeArg,
    /// Write nothing, print the edits, and exit 1 if there are any
    #[arg(long)]
    pub diff: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum ShapeArg {
    /// pyamlfix adds native declarations (bindings), and deploying does not need pyamlfix
    Plain,
    /// Pulumi calls pyamlfix on every run
    Hooked,
    /// pyamlfix writes Pulumi.yaml from Pulumi-src.yaml
    Rendered,
}

impl From<ShapeArg> for Shape {
    fn from(shape: ShapeArg) -> Self {
        match shape {
            ShapeArg::Plain => Self::Plain,
            ShapeArg::Hooked => Self::Hooked,
            ShapeArg::Rendered => Self::Rendered,
        }
    }
}

#[derive(Args)]
pub(super) struct ValuesArgs {
    /// A project, or a folder of projects [default: this folder]
    pub path: Option<PathBuf>,
    /// Show only this stack
    #[arg(short, long)]
    pub stack: Option<String>,
    /// Show what this release of Pulumi sends [default: the project's `pulumi:` setting, or else the current release]
    #[arg(long, value_name = "VERSION", value_parser = Release::parse)]
    pub pulumi: Option<Release>,
    /// How to print the values
    #[arg(long, value_enum, default_value = "yaml", value_name = "FORMAT")]
    pub output_format: ValuesFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum ValuesFormat {
    Yaml,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum FindingFormat {
    Full,
    Concise,
    Json,
    Github,
    Sarif,
}

#[derive(Args)]
pub(super) struct FormatArgs {
    /// How to print the result
    #[arg(long, default_value = "text", value_parser = ["text", "json"], value_name = "FORMAT")]
    output_format: String,
}

impl FormatArgs {
    pub fn is_json(&self) -> bool {
        self.output_format == "json"
    }
}
