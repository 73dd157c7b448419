//! What `init` says last.

use crate::config::Shape;

/// `avoids_deprecated` says whether the hook's bindings are those that need a newer Pulumi.
pub(crate) fn next_steps(shape: Shape, avoids_deprecated: bool) -> &'static str {
    match shape {
        Shape::Hooked if avoids_deprecated => {
            "The project is hooked: Pulumi calls pyamlfix on every run.\n\
             Next, run `pulumi preview`.\n\
             CI, and everyone who deploys, now needs pyamlfix installed on the PATH, and Pulumi 3.198 or later.\n"
        }
        Shape::Hooked => {
            "The project is hooked: Pulumi calls pyamlfix on every run.\n\
             Next, run `pulumi preview`.\n\
             CI, and everyone who deploys, now needs pyamlfix installed on the PATH, and Pulumi 3.119 or later.\n"
        }
        Shape::Rendered => {
            "The project is rendered: edit Pulumi-src.yaml, and pyamlfix writes Pulumi.yaml.\n\
             Next, run `pyamlfix -s STACK && pulumi preview -s STACK`.\n\
             CI now needs pyamlfix installed, and must run `pyamlfix -s STACK` before each Pulumi command.\n"
        }
        Shape::Plain | Shape::Component | Shape::Foreign => {
            "The project is plain: it deploys without pyamlfix.\n\
             Next, run `pulumi preview`, and run `pyamlfix` after each edit.\n\
             CI needs nothing installed but Pulumi. To catch new faults there, install pyamlfix and run `pyamlfix check`.\n"
        }
    }
}
