//! Entry points for the fuzz targets. Each panics if an invariant is broken.

use crate::diagnostic::Safety;
use crate::engine::{self, FixOptions};
use crate::program::{TemplatePart, escape, template_parts};
use crate::report::{self, Paths};
use crate::yaml::{Node, OffsetMapper};

/// Loads `text` as YAML. Asserts that every span is valid, and that every placeholder in a decoded
/// scalar maps back to its `$`, or to an escape sequence, in the source.
pub fn load(text: &str) {
    fn visit(text: &str, node: &Node) {
        assert!(text.get(node.span.start..node.span.end).is_some());
        let mut offsets = OffsetMapper::new(text, node);
        for (decoded, part) in template_parts(node.text().unwrap_or_default()) {
            let source_text = offsets.locate(decoded).slice(text);
            assert!(
                !matches!(part, TemplatePart::Placeholder { .. })
                    || source_text.starts_with(['$', '\\'])
            );
        }
        node.children().for_each(|child| visit(text, child));
    }
    if let Ok(document) = crate::yaml::load(text, false) {
        visit(text, &document.root);
    }
}

/// Asserts that the `$` parts of a string are found in order, and that escaping removes them all.
pub fn placeholders(text: &str) {
    let mut previous_end = 0;
    for (span, _) in template_parts(text) {
        assert!(previous_end <= span.start && span.slice(text).starts_with('$'));
        previous_end = span.end;
    }
    assert_eq!(template_parts(&escape(text)).count(), 0);
}

/// Asserts that checking and rendering do not panic, and that a second `fix` changes nothing.
pub fn fix(program: &str, stack: &str) {
    let project = crate::api::Project::new(program).stack("dev", stack);
    _ = (project.render("dev"), project.render_portable());
    let Ok(files) = project.files() else { return };
    report::full(&engine::check(&files, None).findings, &Paths::default(), false);
    let options = FixOptions::new(Safety::Unsafe);
    match engine::fix(&files, options) {
        Ok(fixed) => {
            assert!(engine::fix(&fixed.files, options).is_ok_and(|again| again.applied.is_empty()))
        }
        Err(failure) => assert!(!failure.message.contains("settle")),
    }
}
