//! Summarises all that the host's sort and type check can see of a stack and a release.
//!
//! They see what each name refers to and the type of each key, but no value. So two stacks with
//! `size: 3` and `size: 5` get the same result, and one of them need not be checked.

use super::expression_type::TypeInference;
use crate::eval::Evaluation;
use crate::program::Target;
use std::hash::{DefaultHasher, Hash, Hasher};

/// Returns a hash that is equal for two evaluations of one program if they see the same.
pub(crate) fn view_of_config(evaluation: &Evaluation<'_>) -> u64 {
    let Evaluation { program, config, .. } = evaluation;
    let (inference, mut view) = (TypeInference::new(evaluation), DefaultHasher::new());
    for reference in program.distinct_references.iter().map(|id| &program.references[*id]) {
        let target = config.resolve_reference(program, reference);
        target.as_ref().map(std::mem::discriminant).hash(&mut view);
        if matches!(target, Some(Target::Key(_) | Target::Parameter(_))) {
            inference.root_type(reference).fingerprint.hash(&mut view);
        }
    }
    // A key that the stack sets hides a variable or resource of the same name.
    let keys = config.stack.entries.keys().chain(config.stack.hidden.keys());
    let names = keys.map(|key| key.short_name(config.project.name));
    names.filter(|name| program.has_item_named(name)).for_each(|name| name.hash(&mut view));
    let parameters = program.parameters.all().iter();
    let is_evaluated = parameters.map(|id| config.evaluates_parameter(program, id));
    let is_available = program.functions.iter().map(|it| it.is_available_in(config.release));
    Vec::from_iter(is_evaluated.chain(is_available).map(u8::from)).hash(&mut view);
    view.finish()
}

#[cfg(test)]
mod tests {
    use crate::config::{Files, Release};
    use crate::eval::evaluate;
    use crate::program::Program;

    #[test]
    fn a_stack_that_passes_does_not_excuse_one_with_other_types_or_keys() {
        let body = "variables: {v: '${w}', w: '${size}'}
resources: {it: {type: 'random:RandomPet', properties: {length: '${v}'}}}";
        let program = Program::sample(body, "size: 3");
        for (config, failures) in
            [("size: 3", 0), ("size: 5", 0), ("size: x", 1), ("size: 3, w: x", 1)]
        {
            let other: &Files = Box::leak(Box::new(Files::sample(body, config)));
            let stack = &Box::leak(Box::new(Program::from_files(other))).project.stacks[0];
            let evaluation = evaluate(program, stack, Release::CURRENT);
            assert_eq!(evaluation.failures.len(), failures, "{config}");
        }
    }
}
