//! The closing message of `init`.

use crate::config::Shape;
use crate::text::{Command, Help, help};

/// Tells the user what to do after converting to `shape`. `avoids_deprecated` is true if the hook
/// avoids the deprecated `configuration:` block, which requires a newer Pulumi.
pub(crate) fn next_steps(shape: Shape, avoids_deprecated: bool) -> Help {
    let render = || Command::pyamlfix("-s STACK");
    match shape {
        Shape::Hooked => help![
            "The project is hooked: Pulumi calls pyamlfix on every run.\nNext, run ",
            Command::PREVIEW,
            ".\nCI, and everyone who deploys, now needs pyamlfix installed on the PATH, and Pulumi ",
            if avoids_deprecated { "3.198" } else { "3.119" },
            " or later.\n",
        ],
        Shape::Rendered => help![
            "The project is rendered: edit Pulumi-src.yaml, and pyamlfix writes Pulumi.yaml.\nNext, run ",
            render(),
            " and then ",
            Command::pulumi("preview -s STACK"),
            ".\nCI now needs pyamlfix installed, and must run ",
            render(),
            " before each Pulumi command.\n",
        ],
        Shape::Plain | Shape::Component | Shape::Foreign => help![
            "The project is plain: it deploys without pyamlfix.\nNext, run ",
            Command::PREVIEW,
            ", and run ",
            Command::DEFAULT,
            " after each edit.\nCI needs nothing installed but Pulumi. To catch new mistakes there, install pyamlfix and run ",
            Command::CHECK,
            ".\n",
        ],
    }
}

/// Says what `init` could not check in a project whose program comes from another compiler.
pub(crate) fn other_compiler_note(project_file: &str, shape: Shape) -> String {
    let consequence = if shape == Shape::Hooked {
        "The hook now runs that compiler, and checks its output on every run."
    } else {
        "Without the hook, Pulumi sends any `$<config:KEY>` in it as text, and guesses the type of each `${key}`. Read the preview before you deploy."
    };
    format!(
        "{project_file}: the program was not checked, since another compiler generates it. {consequence}\n"
    )
}
