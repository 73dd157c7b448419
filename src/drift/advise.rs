//! Adds advice to each change: what to write so that the diff goes away, or how to learn more.

use super::change::{Drift, DriftCause, Pattern};
use super::equivalence::Equivalence;
use super::input::Tool;
use super::kind::DriftKind;
use super::locate::{Locator, Provenance};
use super::pattern_advice::{self, IgnoreOption};
use crate::config::{Primitive, Type};
use crate::infer::{Analysis, Decimal};
use crate::program::{Program, escape};
use crate::text::Location;
use serde_json::Value as Json;

/// A change, with its location in the program and the advice for it.
pub(crate) struct AdvisedChange {
    pub change: Drift,
    pub provenance: Option<Provenance>,
    /// The block scalar whose last newline causes the change, or may cause it.
    pub block_scalar: Option<Location>,
    /// The text that should replace the expression at `provenance`.
    pub replacement: Option<String>,
    /// The provider's value, quoted and escaped so that the user can paste it.
    pub value_to_write: Option<String>,
    /// The `ignoreChanges` or `ignore_changes` line, in case the provider's value is unusable.
    pub ignore_option: Option<String>,
    /// The advice as a sentence.
    pub advice: Option<String>,
}

/// Masks the credentials in each change and adds advice. If a program is given, also traces each
/// change to the expression and the config key behind it.
pub(crate) fn advise<'a>(
    program: Option<&'a Program<'a>>,
    tool: Tool,
    changes: Vec<Drift>,
) -> Vec<AdvisedChange> {
    let analysis = program.map(|program| Analysis::for_named_or_all_stacks(program, None));
    let locator = analysis.as_ref().map(Locator::new);
    let advise_one = |change: Drift| {
        // An item that only the state has is at no index in the program.
        let path = change.list_with_extra_item().unwrap_or(&change.path);
        let provenance =
            locator.as_ref().and_then(|locator| locator.locate(&change.resource, path));
        let is_secret = provenance.as_ref().is_some_and(|provenance| provenance.is_secret);
        let may_differ_in_newline = change.pattern == Some(Pattern::DroppedNewline)
            || change.is_masked() && change.pattern.is_none();
        let block_scalar = locator
            .as_ref()
            .filter(|_| may_differ_in_newline && change.cause != DriftCause::Edit)
            .and_then(|locator| locator.find_block_with_newline(&change.resource, path));
        advise_change(change.mask_if_credential(is_secret), provenance, block_scalar, tool)
    };
    changes.into_iter().map(advise_one).collect()
}

fn advise_change(
    mut change: Drift,
    provenance: Option<Provenance>,
    block_scalar: Option<Location>,
    tool: Tool,
) -> AdvisedChange {
    let expected_type =
        provenance.as_ref().and_then(|provenance| provenance.expected_type?.primitive());
    if change.cause == DriftCause::Unknown
        && expected_type.is_some_and(|expected_type| is_corrected_type(&change, expected_type))
    {
        change.cause = DriftCause::Edit;
    }
    let is_in_stack_file =
        provenance.as_ref().is_some_and(|provenance| provenance.config_place.is_some());
    let literal =
        if is_in_stack_file { change.old.to_string() } else { escaped_literal(&change.old, tool) };
    let mut advised = AdvisedChange {
        change,
        provenance,
        block_scalar,
        replacement: None,
        value_to_write: None,
        ignore_option: None,
        advice: None,
    };
    match choose_remedy(&advised.change, advised.block_scalar.is_some()) {
        Remedy::None => {}
        Remedy::RemoveNewline => advised.advise_removing_newline(literal, tool),
        Remedy::AddOrIgnore => advised.advise_adding_or_ignoring(literal, tool),
        Remedy::MatchSpelling => advised.advise_matching_spelling(literal),
        Remedy::TestForEquality => advised.advise_testing_for_equality(literal, tool),
        Remedy::AdoptOrIgnore => advised.advise_adopting_or_ignoring(literal, tool),
        Remedy::RunPreview => {
            advised.advice = Some(
                "to see it, run `pulumi preview --refresh --json | pyamlfix drift`".to_owned(),
            );
        }
    }
    advised
}

/// True if the change only gives the input its expected type, as in `1.3` -> `"1.30"`. A provider
/// reads values back in the expected type, so an old value of another type must have been sent by
/// the program before the user fixed it.
fn is_corrected_type(change: &Drift, expected_type: Primitive) -> bool {
    let has_expected_type = |value: &Json| match expected_type {
        Primitive::String => value.is_string(),
        Primitive::Number => value.is_number(),
        Primitive::Boolean => value.is_boolean(),
    };
    !change.is_masked() && has_expected_type(&change.new) && !has_expected_type(&change.old)
}

/// The kind of advice that a change gets.
#[derive(Debug, PartialEq, Eq)]
enum Remedy {
    None,
    /// The values are equal: write the value in the provider's spelling.
    MatchSpelling,
    /// The values may be equal: deploy, and see whether the diff returns.
    TestForEquality,
    /// The values differ: write the provider's value, or else ignore the input.
    AdoptOrIgnore,
    /// The text ends in a newline that the provider drops, or may drop: send it without.
    RemoveNewline,
    /// Only the state has the field or item: write it too, or else ignore it.
    AddOrIgnore,
    /// The input does not show the values: run a preview, which does.
    RunPreview,
}

fn choose_remedy(change: &Drift, has_block_scalar: bool) -> Remedy {
    // A replacement resets every top-level field that the program leaves unset.
    let may_be_added = change.classification.equivalence == Equivalence::None
        && (change.path.len() > 1 || change.forces_replacement);
    match (change.cause, change.classification.equivalence) {
        (_, Equivalence::NotShown) => Remedy::RunPreview,
        (DriftCause::Edit, _) => Remedy::None,
        _ if change.path.is_empty() => Remedy::None,
        _ if has_block_scalar => Remedy::RemoveNewline,
        _ if !change.is_real() => Remedy::MatchSpelling,
        _ if change.pattern == Some(Pattern::DroppedNewline) => Remedy::RemoveNewline,
        (cause, _)
            if change.is_only_in_state() && (cause == DriftCause::ReadBack || may_be_added) =>
        {
            Remedy::AddOrIgnore
        }
        (_, Equivalence::Rounded) | (DriftCause::ReadBack, Equivalence::None) => {
            Remedy::AdoptOrIgnore
        }
        (_, Equivalence::None) => Remedy::None,
        _ => Remedy::TestForEquality,
    }
}

/// Returns `value` as a literal in the tool's language, escaping interpolations such as `${a}`.
fn escaped_literal(value: &Json, tool: Tool) -> String {
    let text = value.to_string();
    match tool {
        Tool::Pulumi => escape(&text).to_string(),
        Tool::Terraform => text.replace("${", "$${").replace("%{", "%%{"),
    }
}

impl AdvisedChange {
    /// True if the change comes back unless the user's edit caused it, which the input does not show.
    pub fn may_come_back(&self) -> bool {
        let has_newline =
            self.block_scalar.is_some() || self.change.pattern == Some(Pattern::DroppedNewline);
        self.change.cause == DriftCause::Unknown && (!self.change.is_real() || has_newline)
    }

    /// Advises the most specific edit that sends the provider's spelling: a typed placeholder, a
    /// new config value, or a new literal in the program.
    fn advise_matching_spelling(&mut self, literal: String) {
        let ty = matching_placeholder_type(&self.change);
        let general = format!("write {literal}, as the provider reads it back");
        self.advice = Some(match &self.provenance {
            Some(Provenance { key: Some(key), accepts_placeholder: true, .. }) if ty.is_some() => {
                self.replacement = ty.map(|ty| format!("$<config:{key}|{ty}>"));
                format!("write {}", self.replacement.as_deref().unwrap_or_default())
            }
            Some(provenance @ Provenance { key: Some(key), is_whole_input: true, .. }) => {
                describe_config_edit(key, provenance, &self.change.old, ty)
            }
            Some(Provenance { key: None, is_whole_input: true, .. }) => {
                self.replacement = Some(literal.clone());
                format!("write {literal}")
            }
            _ => general,
        });
        self.value_to_write = Some(literal);
    }

    fn advise_testing_for_equality(&mut self, literal: String, tool: Tool) {
        let test_steps = match tool {
            Tool::Pulumi => "deploy, and run `pulumi preview --refresh`",
            Tool::Terraform => "apply, and plan again",
        };
        let help = self.describe_edit(&literal);
        self.advice = Some(format!(
            "to find out, {test_steps}; if it comes back, the provider treats them as equal, so {help}"
        ));
        self.value_to_write = Some(literal);
    }

    fn advise_removing_newline(&mut self, literal: String, tool: Tool) {
        let change = &mut self.change;
        if pattern_advice::takes_base64(&change.resource, &change.path) {
            (change.cause, change.outlasts_deployment) = (DriftCause::ReadBack, true);
        }
        let note = pattern_advice::newline_note(change, self.block_scalar.is_some());
        change.classification.note = Some(note.to_owned());
        let edit = pattern_advice::newline_edit(self.block_scalar.is_some(), tool);
        self.advice = Some(match change.cause {
            _ if !change.is_real() => edit.to_owned(),
            DriftCause::ReadBack => format!("to settle it, {edit}"),
            _ => format!("if you changed this input, it happens once; if not, {edit}"),
        });
        self.value_to_write = (!change.is_masked()).then_some(literal);
    }

    fn advise_adding_or_ignoring(&mut self, literal: String, tool: Tool) {
        let change = &mut self.change;
        let ignore = IgnoreOption::new(change.list_with_extra_item().unwrap_or(&change.path), tool);
        self.value_to_write = (!change.is_masked()).then_some(literal);
        let edit = pattern_advice::addition_edit(change, self.value_to_write.as_deref());
        self.advice = Some(format!("{edit}; if you cannot, {}", ignore.advice));
        self.ignore_option = Some(ignore.line);
        if change.cause == DriftCause::ReadBack && change.classification.note.is_none() {
            let part = if change.list_with_extra_item().is_some() { "item" } else { "field" };
            change.classification.note =
                Some(format!("the provider has this {part}, and the program does not"));
        }
    }

    /// Describes the edit that makes the program send the provider's value.
    fn describe_edit(&self, literal: &str) -> String {
        match &self.change {
            change if change.old.is_null() => "leave it out".to_owned(),
            change if change.classification.json_differences.is_empty() => {
                format!("write {literal}")
            }
            _ => "write the values shown left of `->`".to_owned(),
        }
    }

    /// Advises writing the provider's value, and for a scalar also offers to ignore the input. JSON
    /// text gets no such offer: an option cannot ignore part of a string, and ignoring a whole
    /// policy would hide too much.
    fn advise_adopting_or_ignoring(&mut self, literal: String, tool: Tool) {
        let reason = match self.change.classification.equivalence {
            Equivalence::Rounded => "the provider may be rounding",
            _ => "something else changed it, or the provider does not keep it",
        };
        let mut advice = format!(
            "{reason}; if it comes back, {} as the provider has it",
            self.describe_edit(&literal)
        );
        let is_scalar = |value: &Json| !value.is_object() && !value.is_array();
        if self.change.classification.json_differences.is_empty()
            && is_scalar(&self.change.old)
            && is_scalar(&self.change.new)
        {
            let ignore = IgnoreOption::new(&self.change.path, tool);
            advice += &format!("; if you cannot use that value, {}", ignore.advice);
            self.ignore_option = Some(ignore.line);
        }
        (self.advice, self.value_to_write) = (Some(advice), Some(literal));
    }
}

/// Describes how to set `key` to the provider's `value` in the stack file. Also suggests declaring
/// a type if none is expected yet, and `placeholder_type` if it would respell the value.
fn describe_config_edit(
    key: &str,
    provenance: &Provenance,
    value: &Json,
    placeholder_type: Option<Type>,
) -> String {
    let declare = match (provenance.expected_type, value) {
        (Some(_), _) | (_, Json::Array(_) | Json::Object(_)) => "",
        (None, Json::Number(_)) => ", declare it `number`",
        (None, Json::Bool(_)) => ", declare it `boolean`",
        (None, _) => ", declare it `string`",
    };
    let alternative = placeholder_type.filter(|ty| ty.changes_spelling());
    let alternative = alternative
        .map(|ty| format!(", or in a hooked or rendered project use `$<config:{key}|{ty}>`"));
    format!(
        "set `{key}` to {value} in the stack file{declare} and run `pyamlfix`{}",
        alternative.unwrap_or_default()
    )
}

/// Returns the placeholder type that turns the program's value into the provider's. For example,
/// `decimal(1)` turns `0` into `"0.0"`.
fn matching_placeholder_type(change: &Drift) -> Option<Type> {
    let length = |json: &Json| json.to_string().len();
    match &change.old {
        Json::Number(_) if change.classification.kind == DriftKind::Float32 => {
            (length(&change.old) > length(&change.new)).then_some(Type::Float32)
        }
        Json::Number(_) => Some(Type::Number),
        Json::Bool(flag) => change
            .new
            .as_str()
            .is_some_and(|text| text.eq_ignore_ascii_case(&flag.to_string()))
            .then_some(Type::Boolean),
        Json::String(text)
            if change.classification.kind == DriftKind::Type && !text.contains('.') =>
        {
            let printed = change.new.to_string();
            (printed == *text).then_some(Type::String)
        }
        Json::String(text) if change.classification.kind != DriftKind::Float32 => {
            let places =
                u8::try_from(text.split_once('.').map_or(0, |(_, fraction)| fraction.len()))
                    .ok()?;
            let new = change.new.as_str().map_or(change.new.to_string(), str::to_owned);
            (Decimal::parse(&new)?.to_fixed(places)? == *text).then_some(Type::Decimal(places))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_in_a_literal_are_escaped() {
        let value = Json::from("${a} %{b}");
        assert_eq!(escaped_literal(&value, Tool::Pulumi), r#""$${a} %{b}""#);
        assert_eq!(escaped_literal(&value, Tool::Terraform), r#""$${a} %%{b}""#);
    }
}
