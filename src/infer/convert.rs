//! Converts a config value to its expected type, which gives the intended value.
//!
//! At a `labels` input, `{version: 1.10}` converts to `{version: "1.10"}`. At an integer input,
//! `"1.5"` gives a `ConversionError`.

use super::number::{ErrorText, octal_value};
use super::spelling::converted_config_digits;
use super::{
    Assumptions, ConfigLeaf, ConversionError, Decimal, Evidence, ExpectedType, IntendedValue,
    ScalarId, TypeContext, Uncertainty, is_respelled_by_cli, scalar,
};
use crate::config::{
    KeyPath, Placement, Primitive, ResolvedScalar, Step, Type, TypeGuessing, WrittenValue,
    is_secret, resolve_scalar,
};
use crate::eval::{
    Access, Config, Content, DeliveredValue, Marks, guess_type, print_as_text, read_scalar,
};
use crate::program::{Reference, ReferenceId, Syntax};
use crate::schema::Schema;
use crate::text::Text;
use crate::yaml::{EmitStyle, Node, Scalar, Value, to_flow_yaml};

impl ConversionError {
    /// Returns why the value at `key_path` does not fit `ty`, its type under `pyamlfix.types`.
    /// `syntax` decides whether Pulumi's own spellings, such as `0x1F`, are accepted.
    ///
    /// Only the kind of value counts. Whether a number keeps its digits depends on where it is
    /// read, and each part of a structure has a declaration of its own.
    pub fn against_declared_type<'a>(
        config: &Config<'a>,
        schema: &'a Schema,
        key_path: &KeyPath,
        ty: Type,
        syntax: Syntax,
    ) -> Option<Self> {
        let lookup = config.lookup(key_path);
        let written = lookup.written_value()?;
        let number = || Decimal::parse(written.node.text()?.trim());
        let fits = match ty {
            Type::Json => true,
            Type::Number => number().is_some(),
            Type::Integer => number().is_some_and(|number| number.places() <= 0),
            Type::Object | Type::Array => {
                let parsed = config.parse_json_text(key_path, written);
                let node = &parsed.as_ref().unwrap_or(written).node;
                node.scalar().is_none() && node.mapping().is_some() == (ty == Type::Object)
            }
            _ => false,
        };
        if fits {
            return None;
        }
        let (assumptions, mut leaves) = (Assumptions::default(), Vec::new());
        let converter = Converter::new(config, schema, &assumptions, key_path.clone(), &mut leaves);
        let mut converter = Converter { syntax, ..converter };
        let expected_type = ExpectedType { ty, evidence: Evidence::Pinned };
        converter.convert_value(written, TypeContext::expecting(expected_type));
        converter.error
    }
}

/// Converts one config value, recursing into its lists and maps.
pub(super) struct Converter<'c, 'a> {
    config: &'c Config<'a>,
    schema: &'a Schema,
    assumptions: &'c Assumptions,
    /// How the program reads the value. Where no type is expected, a native reference keeps
    /// Pulumi's guess, while a placeholder takes the value as written.
    syntax: Syntax,
    reference: Option<ReferenceId>,
    /// The path to the part that is being converted.
    key_path: KeyPath,
    leaves: &'c mut Vec<ConfigLeaf<'a>>,
    /// The first error found.
    error: Option<ConversionError>,
    uncertainty: Option<Uncertainty>,
}

impl<'c, 'a> Converter<'c, 'a> {
    /// Creates a converter that appends to `leaves` each scalar whose quoting matters.
    pub fn new(
        config: &'c Config<'a>,
        schema: &'a Schema,
        assumptions: &'c Assumptions,
        key_path: KeyPath,
        leaves: &'c mut Vec<ConfigLeaf<'a>>,
    ) -> Self {
        let (syntax, reference, error, uncertainty) = (Syntax::Native, None, None, None);
        Self {
            config,
            schema,
            assumptions,
            syntax,
            reference,
            key_path,
            leaves,
            error,
            uncertainty,
        }
    }

    /// Sets the reference or placeholder that reads the value.
    pub fn read_by(self, reference: &Reference<'_>) -> Self {
        Self { syntax: reference.syntax, reference: Some(reference.id), ..self }
    }

    pub fn convert(
        mut self,
        written: &WrittenValue<'a>,
        context: TypeContext<'a>,
    ) -> IntendedValue {
        let is_left_alone = written.node.scalar().is_none()
            && self.syntax == Syntax::Native
            && context.is_interpolated();
        let value = if is_left_alone { None } else { self.convert_value(written, context) };
        let value = match value {
            Some(value) if context.is_interpolated() => self.format_for_text(value, written),
            other => other,
        };
        match (self.error, value, self.uncertainty) {
            (Some(error), ..) => IntendedValue::Impossible(Box::new(error)),
            (None, None, _) => IntendedValue::AsSent,
            (None, Some(value), None) => IntendedValue::Value(value),
            (None, Some(value), Some(uncertainty)) => IntendedValue::Uncertain(value, uncertainty),
        }
    }

    /// Formats a converted value for interpolation. Numbers are written without an exponent, and a
    /// list or map is an error.
    fn format_for_text(
        &mut self,
        value: DeliveredValue,
        written: &WrittenValue<'_>,
    ) -> Option<DeliveredValue> {
        match value.content() {
            Content::Number(number) => Some(
                DeliveredValue::string(number.to_string()).masked_if(value.has_mark(Marks::MASKED)),
            ),
            Content::Bool(flag) => Some(
                DeliveredValue::string(flag.to_string()).masked_if(value.has_mark(Marks::MASKED)),
            ),
            Content::List(_) | Content::Map(_) => {
                let error = "is a structure, and cannot stand inside text".to_owned();
                self.record_error(
                    (error, "use the type `json`, or read a single value from it".to_owned()),
                    written,
                    None,
                );
                None
            }
            _ => Some(value),
        }
    }

    /// Returns the converted value, or `None` if Pulumi's own value should stay or conversion
    /// fails.
    fn convert_value(
        &mut self,
        written: &WrittenValue<'a>,
        context: TypeContext<'a>,
    ) -> Option<DeliveredValue> {
        let expected_type = context.expected_type();
        match written.node.scalar() {
            _ if is_secret(&written.node) => None,
            Some(_)
                if expected_type
                    .is_some_and(|expected_type| expected_type.ty.primitive().is_none())
                    && !is_null(&written.node) =>
            {
                match self.config.parse_json_text(&self.key_path, written) {
                    Some(parsed) => self.convert_structure(&parsed, context),
                    None => self.record_wrong_kind(
                        written,
                        expected_type?,
                        "is not",
                        "write it as YAML or JSON",
                    ),
                }
            }
            Some(scalar) => match self.parse_json_for_hints(written, context) {
                Some(parsed) => self.convert_structure(&parsed, context),
                None => self.convert_scalar(written, scalar, context),
            },
            None => self.convert_structure(written, context),
        }
    }

    /// Parses a key's JSON text, as Pulumi does for a native reference, if the context has types
    /// for the parts. For example, at `labels` the values in `'{"a": 1}'` must be strings.
    fn parse_json_for_hints(
        &self,
        written: &WrittenValue<'a>,
        context: TypeContext<'a>,
    ) -> Option<WrittenValue<'a>> {
        let is_parsed = self.syntax == Syntax::Native && written.placement == Placement::Top;
        let takes_structure =
            context.expected_type().is_none() && context.is_known() || context.is_principal();
        if is_parsed && takes_structure {
            self.config.parse_json_text(&self.key_path, written)
        } else {
            None
        }
    }

    /// Records an error such as `[1] is an array, not a string`. Always returns `None`.
    fn record_wrong_kind(
        &mut self,
        written: &WrittenValue<'_>,
        expected_type: ExpectedType,
        verb: &str,
        help: &str,
    ) -> Option<DeliveredValue> {
        self.record_error(
            (format!("{verb} {}", expected_type.ty.with_article()), help.to_owned()),
            written,
            Some(expected_type),
        );
        None
    }

    /// Records an error unless there already is one, or the expected type is too uncertain.
    fn record_error(
        &mut self,
        (error, help): ErrorText,
        written: &WrittenValue<'_>,
        expected_type: Option<ExpectedType>,
    ) {
        if expected_type.is_none_or(|expected_type| {
            expected_type.evidence != Evidence::DeclaredOnly && !expected_type.is_suggestion()
        }) {
            let shown = self.config.secrets.display_as_written(written);
            // Details such as the rounded number would reveal a secret, so secrets get generic
            // text.
            let (message, help) = match expected_type {
                _ if !self.config.secrets.is_secret_at(written.file, written.node.span) => {
                    (format!("{shown} {error}"), help.into())
                }
                Some(expected_type) => {
                    let help = "write it plainly in that type, with no separator, extra digit \
                        or leading zero";
                    let ty = expected_type.ty.with_article();
                    (format!("{shown} cannot be read as {ty}"), help.into())
                }
                None => {
                    let help = "quote it, or give the placeholder a type such as `|string`";
                    (format!("{shown} may be text or a number"), help.into())
                }
            };
            self.error.get_or_insert(ConversionError { span: written.node.span, message, help });
        }
    }

    /// Converts a list or map, or records an error if another type is expected.
    fn convert_structure(
        &mut self,
        written: &WrittenValue<'a>,
        context: TypeContext<'a>,
    ) -> Option<DeliveredValue> {
        let actual = if written.node.mapping().is_some() { Type::Object } else { Type::Array };
        match context.type_unmet_by(actual) {
            None => Some(self.convert_children(written, context)),
            Some(expected_type) if expected_type.ty == Type::Json => {
                Some(self.convert_to_json_text(written))
            }
            Some(expected_type) => {
                let help = "read a single value from it, or use the type `json` for its JSON text";
                self.record_wrong_kind(
                    written,
                    expected_type,
                    &format!("is {}, not", actual.with_article()),
                    help,
                )
            }
        }
    }

    /// Serialises a list or map for the type `json`, keeping each scalar as written.
    fn convert_to_json_text(&mut self, written: &WrittenValue<'a>) -> DeliveredValue {
        let syntax = std::mem::replace(&mut self.syntax, Syntax::Placeholder(None));
        let structure = self.convert_children(written, TypeContext::default());
        self.syntax = syntax;
        let text = to_flow_yaml(&structure.to_writable_value(), EmitStyle::Compact);
        DeliveredValue::string(text)
            .with_secrecy_of(&structure)
            .masked_if(structure.contains_mark(Marks::MASKED))
    }

    fn convert_children(
        &mut self,
        written: &WrittenValue<'a>,
        context: TypeContext<'a>,
    ) -> DeliveredValue {
        let node = &written.node;
        if node.mapping().is_none() {
            let items = node.items().iter().enumerate();
            return DeliveredValue::list(
                items
                    .map(|(index, item)| self.convert_item(written.nested(item), index, context))
                    .collect(),
            );
        }
        let map = context.for_map(node);
        let entries = node.entries().map(|(name, entry)| {
            let context = map.field(name, self.schema);
            let value =
                self.convert_child(written.nested(&entry.value), Step::Field(name.into()), context);
            (Text::new(name), value)
        });
        DeliveredValue::map(entries.collect())
    }

    /// Converts one item of a list. An item that `fn::select` skips stays as Pulumi sends it.
    fn convert_item(
        &mut self,
        written: WrittenValue<'a>,
        index: usize,
        list: TypeContext<'a>,
    ) -> DeliveredValue {
        let step = Step::Index(index);
        if self.syntax == Syntax::Native && list.skips_item(index) {
            return self.config.to_host_value(&written, &mut self.key_path.clone().join(&[step]));
        }
        if self.syntax != Syntax::Native || !list.item().is_interpolated() {
            return self.convert_child(written, step, list.item());
        }
        let mut key_path = self.key_path.clone().join(std::slice::from_ref(&step));
        let intended = self.convert_child(written.clone(), step, list.item());
        // An interpolated item may keep its type if it prints the same.
        let sent = self.config.to_host_value(&written, &mut key_path);
        if print_as_text(&sent) == intended { sent } else { intended }
    }

    /// Converts the child at `step`, applying any `pyamlfix.types` entry for its path. Falls back
    /// to the value that Pulumi sends.
    fn convert_child(
        &mut self,
        written: WrittenValue<'a>,
        step: Step,
        context: TypeContext<'a>,
    ) -> DeliveredValue {
        self.key_path.path.push(step);
        let pin = self.config.project.pinned.types.get(&self.key_path);
        let context = match pin {
            Some(pin) if context.expected_type().is_none() => {
                context.with_key_type(ExpectedType { ty: pin.ty, evidence: Evidence::Pinned })
            }
            _ => context,
        };
        let value =
            if is_null(&written.node) { None } else { self.convert_value(&written, context) };
        let value =
            value.unwrap_or_else(|| self.config.to_host_value(&written, &mut self.key_path));
        self.key_path.path.pop();
        value
    }

    /// Converts one scalar, and records it as a `ConfigLeaf` if its quoting matters. Returns `None`
    /// if Pulumi's own value should stay or conversion fails.
    fn convert_scalar(
        &mut self,
        written: &WrittenValue<'a>,
        scalar: &Scalar,
        context: TypeContext<'a>,
    ) -> Option<DeliveredValue> {
        let is_native = self.syntax == Syntax::Native;
        let quoted = &self.assumptions.assumed_strings;
        let is_assumed = !quoted.is_empty() && quoted.contains(&ScalarId::from_written(written));
        let expected_type = context.expected_type();
        let ty = expected_type
            .map(|expected_type| expected_type.ty)
            .or(is_assumed.then_some(Type::String));
        let mode =
            if scalar.is_bare() { context.meaning().parse_file_mode(&scalar.text) } else { None };
        let converted = match ty {
            None | Some(Type::Integer | Type::Number) if mode.is_some() => {
                mode.map(|mode| Ok(Value::Number(mode.into())))
            }
            _ if resolve_scalar(scalar) == ResolvedScalar::Null && is_native && !is_assumed => None,
            _ if is_native && converted_config_digits(written, expected_type).is_some() => None,
            Some(ty) if ty.primitive().is_none() => Some(Err((
                format!("is not {}", ty.with_article()),
                "write it as YAML or JSON".to_owned(),
            ))),
            Some(ty) => Some(
                scalar::convert(scalar, ty)
                    .or_else(|error| self.accept_pulumi_reading(written, ty).ok_or(error)),
            ),
            None if is_native => None,
            None => Some(scalar::convert_untyped(scalar)),
        };
        let intended = converted.and_then(|result| {
            result.map_err(|error| self.record_error(error, written, expected_type)).ok()
        });
        if let (Some(expected_type), Some(intended), None) = (expected_type, &intended, mode) {
            self.uncertainty =
                self.uncertainty.or(find_uncertainty(expected_type, scalar, intended));
        }
        let is_secret = self.config.is_masked(written, &self.key_path);
        let intended = intended.map(|value| DeliveredValue::from(&value).masked_if(is_secret));
        if quotes_may_matter(written, scalar) {
            let (written, key_path) = (written.clone(), self.key_path.clone());
            let (stack, reference) = (self.config.stack, self.reference);
            self.leaves.push(ConfigLeaf {
                written,
                key_path,
                stack,
                type_context: context,
                intended: intended.clone(),
                reference,
            });
        }
        let may_be_overridden = self.config.stack.may_have_esc_values && written.is_default();
        intended.map(
            |value| if may_be_overridden { value.with_marks(Marks::OVERRIDABLE) } else { value },
        )
    }

    /// Returns Pulumi's guess for a spelling that our conversion rejects, such as `0x1F` or `t`, if
    /// a native reference delivers it in the expected type anyway.
    fn accept_pulumi_reading(&self, written: &WrittenValue<'_>, ty: Type) -> Option<Value> {
        let is_non_decimal = self.syntax == Syntax::Native
            && !ty.changes_spelling()
            && Decimal::parse(written.node.text()?).is_none();
        let guessed = read_scalar(written, Access::Native, TypeGuessing::ByHost)?;
        let is_finite = !matches!(guessed, Value::Number(number) if !number.is_finite());
        (is_non_decimal && is_finite && Primitive::of_value(&guessed) == ty.primitive())
            .then_some(guessed)
    }
}

fn is_null(node: &Node) -> bool {
    node.scalar().map(resolve_scalar) == Some(ResolvedScalar::Null)
}

/// Returns the reason, if any, why `intended` may not be what the author meant.
fn find_uncertainty(
    expected_type: ExpectedType,
    scalar: &Scalar,
    intended: &Value,
) -> Option<Uncertainty> {
    match intended {
        _ if expected_type.evidence == Evidence::DeclaredOnly => Some(Uncertainty::DeclaredOnly),
        Value::Number(_) => {
            octal_value(&scalar.text).map(|octal| Uncertainty::MaybeOctal { octal })
        }
        _ => None,
    }
}

/// True if a fix might add or remove quotes on this scalar. On a top-level value, quotes protect
/// only the spelling. Inside a structure they also decide the type.
fn quotes_may_matter(written: &WrittenValue<'_>, scalar: &Scalar) -> bool {
    let looks_typed = || {
        let text = scalar.text.trim().to_ascii_lowercase();
        Decimal::parse(&text).is_some()
            || matches!(guess_type(&text, TypeGuessing::ByCli), Value::Bool(_))
    };
    is_respelled_by_cli(written) || written.placement != Placement::Top && looks_typed()
}

#[cfg(test)]
mod tests {
    use crate::infer::{Analysis, IntendedValue};

    /// Describes the intended value of the key `k`, when it is set to `value` and read by `output`.
    fn describe_intended(output: &str, value: &str) -> String {
        let analysis =
            Analysis::sample(&format!("outputs: {{it: {output}}}"), &format!("k: {value}"));
        match &analysis.uses[0].stack_uses[0].intended {
            IntendedValue::AsSent => "as sent".to_owned(),
            IntendedValue::Value(value) => value.to_short_text(),
            IntendedValue::Uncertain(value, _) => format!("perhaps {}", value.to_short_text()),
            IntendedValue::Impossible(error) => error.message.clone(),
        }
    }

    #[test]
    fn a_scalar_is_converted_to_the_expected_type() {
        for (output, value, expected) in [
            ("'${k}'", "'1.10'", "as sent"),
            ("{tags: {a: '${k}'}}", "1.10", r#""1.10""#),
            ("'$<config:k|integer>'", "'42'", "42"),
            ("'$<config:k|integer>'", "'0400'", "perhaps 400"),
            ("'$<config:k|integer>'", "'1.5'", r#""1.5" is not an integer"#),
            ("{mode: '$<config:k>'}", "0644", "420"),
        ] {
            assert_eq!(describe_intended(output, value), expected, "{output} {value}");
        }
    }

    #[test]
    fn expected_types_apply_inside_structures_and_json_text() {
        assert_eq!(describe_intended("{tags: '${k}'}", "{a: 1.10}"), r#"{a: "1.10"}"#);
        assert_eq!(describe_intended("'$<config:k|array>'", "'[1, \"2\"]'"), r#"[1, "2"]"#);
        assert_eq!(
            describe_intended("'$<config:k|string>'", "[1]"),
            "[1] is an array, not a string"
        );
    }
}
