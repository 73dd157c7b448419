//! Resolves a reference to its target on one stack, and reads the target's value.

use super::delivered::UnknownSource;
use super::{Config, DeliveredValue, Evaluation, FunctionEvaluator, Marks};
use crate::config::{Block, Key, Primitive, Step};
use crate::program::{Candidate, Item, ParameterId, Program, Reference, Target};

/// The fields of `${pulumi}`.
pub(crate) const PULUMI_FIELDS: [&str; 5] =
    ["project", "stack", "cwd", "organization", "rootDirectory"];

impl Config<'_> {
    /// Returns the first of the reference's candidates that exists on this stack. A placeholder
    /// always resolves to its key, even if the key has no value.
    pub fn resolve_reference<'r>(
        &self,
        program: &Program<'_>,
        reference: &'r Reference<'_>,
    ) -> Option<Target<'r>> {
        reference.candidates.iter().find_map(|candidate| match candidate {
            Candidate::Defined(Target::Key(key)) => self.has_value(key).then_some(Target::Key(key)),
            Candidate::Defined(Target::Parameter(id)) => {
                self.evaluates_parameter(program, id).then_some(Target::Parameter(id))
            }
            Candidate::Defined(target) => Some(target),
            Candidate::FallbackKey(key) => {
                let may_have_value =
                    self.has_value(key) || self.stack.hidden_reason_for_unset_keys().is_some();
                (may_have_value || reference.is_placeholder()).then_some(Target::Key(key))
            }
        })
    }

    /// True if the host evaluates this parameter. It does not if a config key shadows the
    /// parameter, or if this release ignores its block. A parameter with no default is also skipped
    /// when its value may come from outside the files, unless it is an alias.
    pub(super) fn evaluates_parameter(&self, program: &Program<'_>, id: ParameterId) -> bool {
        let parameter = &program.parameters[id];
        let declaration = &parameter.declaration;
        let is_read =
            declaration.block == Block::Configuration || self.release.host_reads_config_block;
        let waits_for_value = self.stack.hidden_reason_for_unset_keys().is_some()
            && parameter.default.is_none()
            && program.parameter_alias(id).is_none();
        is_read && !self.shadows(declaration.spelling) && !waits_for_value
    }

    /// Returns the value of `${key.path}`, or the failure message if the path is invalid.
    pub fn read_natively(
        &self,
        key: &Key,
        path: &[Step],
        functions: &mut FunctionEvaluator,
    ) -> Result<DeliveredValue, String> {
        let stored = self.host_value(key);
        let value = functions.follow_path(&stored, path)?;
        Ok(if self.release.loses_nested_secrets {
            functions.with_secrets_lost(value)
        } else {
            value.with_secrecy_of(&stored)
        })
    }
}

impl Evaluation<'_> {
    /// Returns the value at `path` in a target, or the failure message if the path is invalid.
    /// `None` if there is no target, or it has not been evaluated.
    pub fn read_target(
        &self,
        target: Option<Target<'_>>,
        path: &[Step],
        functions: &mut FunctionEvaluator,
    ) -> Option<Result<DeliveredValue, String>> {
        let root = match target? {
            Target::Key(key) => return Some(self.config.read_natively(key, path, functions)),
            Target::Parameter(id) => self.parameters[id].clone()?,
            Target::Item(Item::Variable(id)) => self.variables[id].clone()?,
            Target::Item(Item::Resource(id)) if path.is_empty() => DeliveredValue::resource(id),
            Target::Item(Item::Resource(id)) => {
                DeliveredValue::resource(id).with_marks(Marks::DEFERRED)
            }
            Target::Pulumi => self.pulumi_variable(),
        };
        Some(functions.follow_path(&root, path).map(|value| value.with_secrecy_of(&root)))
    }

    /// Returns the value at `path` in a reference's target, or a `FAILED` value.
    pub fn read_reference(
        &self,
        reference: &Reference<'_>,
        path: &[Step],
        functions: &mut FunctionEvaluator,
    ) -> DeliveredValue {
        let read = self.read_target(
            self.config.resolve_reference(self.program, reference),
            path,
            functions,
        );
        read.and_then(Result::ok).unwrap_or_else(|| self.failed_read(reference, path, functions))
    }

    /// Returns the `FAILED` stand-in for a reference that cannot be read. Its fingerprint depends
    /// on the target's value, so the proof still notices an edit that changes the target.
    pub(super) fn failed_read(
        &self,
        reference: &Reference<'_>,
        path: &[Step],
        functions: &mut FunctionEvaluator,
    ) -> DeliveredValue {
        let target = self.config.resolve_reference(self.program, reference);
        let whole = match (target, reference.candidates.key()) {
            (None, Some(key)) => Some(self.config.host_value(key)),
            _ => self.read_target(target, &[], functions).and_then(Result::ok),
        };
        let part = whole.map(|whole| functions.follow_path_or_failed(&whole, path));
        match part {
            Some(part) if part.has_mark(Marks::FAILED) => part,
            _ => DeliveredValue::failed((reference.candidates.item().ok_or(&reference.name), path)),
        }
    }

    /// Returns the value of `${pulumi}`. Only the project and stack names can be known.
    pub(super) fn pulumi_variable(&self) -> DeliveredValue {
        if let Some(callers) = &self.callers_pulumi {
            return callers.clone();
        }
        let stack = self.config.stack;
        let entry = |name: &str| {
            let value = match (name, stack.name) {
                ("project", _) => DeliveredValue::string(self.config.project.name),
                ("stack", Some(name)) if !stack.is_inferred => DeliveredValue::string(name),
                _ => DeliveredValue::unknown(UnknownSource::Builtin(name), Some(Primitive::String)),
            };
            (name.into(), value)
        };
        DeliveredValue::map(PULUMI_FIELDS.into_iter().map(entry).collect())
            .with_marks(Marks::UNKNOWN)
    }
}

#[cfg(test)]
mod tests {
    use crate::config::Release;
    use crate::eval::Evaluation;

    #[test]
    fn config_wins_over_everything_else_of_its_name() {
        for (head, name, current, older) in [
            ("variables: {k: own}", "k", "1.5", "\"1.50\""),
            ("configuration: {k: {type: String}}", "k", "1.5", "\"1.50\""),
            ("configuration: {text: {name: k, type: String}}", "text", "\"1.50\"", "\"1.50\""),
            ("config: {'app:k': {type: string}}", "app:k", "\"1.50\"", "\"1.50\""),
            ("", "app:k", "1.5", "\"1.50\""),
            ("", "pulumi.stack", "\"dev\"", "\"dev\""),
            ("", "other", "`other` has no value", "`other` has no value"),
        ] {
            let body = format!("{head}\noutputs: {{it: '${{{name}}}'}}");
            let outcome = |release| Evaluation::sample(&body, "k: '1.50'", release).outcome();
            assert_eq!(
                [Release::CURRENT, Release::OLDEST_TESTED].map(outcome),
                [current, older],
                "{body}"
            );
        }
    }
}
