//! A written config value in the type that its position needs.

use super::loss::converted_config_digits;
use super::number::{Fault, octal_reading};
use super::{
    Assumptions, ConfigLeaf, Decimal, Evidence, ExpectedType, IntendedValue, Problem, ScalarId,
    TypeContext, Uncertainty, is_respelled, scalar,
};
use crate::config::{
    KeyPath, Placement, Primitive, ResolvedScalar, Step, Type, TypeGuessing, WrittenValue,
    is_secret, read,
};
use crate::eval::{Access, Config, Content, DeliveredValue, Marks, guess, printed, read_scalar};
use crate::program::{Reference, ReferenceId, Syntax};
use crate::schema::Schema;
use crate::text::Text;
use crate::yaml::{EmitStyle, Node, Scalar, Value, flow};

pub(super) struct Converter<'c, 'a> {
    config: &'c Config<'a>,
    schema: &'a Schema,
    assumptions: &'c Assumptions,
    /// A native reference keeps Pulumi's reading wherever nothing is needed.
    syntax: Syntax,
    reference: Option<ReferenceId>,
    /// The place that is being converted.
    key_path: KeyPath,
    leaves: &'c mut Vec<ConfigLeaf<'a>>,
    problem: Option<Problem>,
    doubt: Option<Uncertainty>,
}

impl<'c, 'a> Converter<'c, 'a> {
    /// For a value that no reference reads. It adds the leaves that it meets to `leaves`.
    pub fn new(
        config: &'c Config<'a>,
        schema: &'a Schema,
        assumptions: &'c Assumptions,
        key_path: KeyPath,
        leaves: &'c mut Vec<ConfigLeaf<'a>>,
    ) -> Self {
        let (syntax, reference, problem, doubt) = (Syntax::Native, None, None, None);
        Self { config, schema, assumptions, syntax, reference, key_path, leaves, problem, doubt }
    }

    pub fn read_by(self, reference: &Reference<'_>) -> Self {
        Self { syntax: reference.syntax, reference: Some(reference.id), ..self }
    }

    pub fn run(mut self, written: &WrittenValue<'a>, position: TypeContext<'a>) -> IntendedValue {
        let is_left_alone = written.node.scalar().is_none()
            && self.syntax == Syntax::Native
            && position.is_in_text();
        let value = if is_left_alone { None } else { self.value(written, position) };
        let value = match value {
            Some(value) if position.is_in_text() => self.in_text(value, written),
            other => other,
        };
        match (self.problem, value, self.doubt) {
            (Some(problem), ..) => IntendedValue::Impossible(Box::new(problem)),
            (None, None, _) => IntendedValue::AsSent,
            (None, Some(value), None) => IntendedValue::Value(value),
            (None, Some(value), Some(doubt)) => IntendedValue::Doubtful(value, doubt),
        }
    }

    /// A converted value as it should read inside a longer string: a number has no exponent there.
    fn in_text(
        &mut self,
        value: DeliveredValue,
        written: &WrittenValue<'_>,
    ) -> Option<DeliveredValue> {
        match value.content() {
            Content::Number(number) => {
                Some(DeliveredValue::string(number.to_string()).masked_if(value.is(Marks::MASKED)))
            }
            Content::Bool(flag) => {
                Some(DeliveredValue::string(flag.to_string()).masked_if(value.is(Marks::MASKED)))
            }
            Content::List(_) | Content::Map(_) => {
                let fault = "is a structure, and cannot stand inside text".to_owned();
                self.note(
                    (fault, "use the type `json`, or name one value in it".to_owned()),
                    written,
                    None,
                );
                None
            }
            _ => Some(value),
        }
    }

    /// `None` when nothing is needed but what Pulumi sends.
    fn value(
        &mut self,
        written: &WrittenValue<'a>,
        position: TypeContext<'a>,
    ) -> Option<DeliveredValue> {
        let expected_type = position.expected_type();
        match written.node.scalar() {
            _ if is_secret(&written.node) => None,
            Some(_)
                if expected_type
                    .is_some_and(|expected_type| expected_type.ty.primitive().is_none())
                    && !is_null(&written.node) =>
            {
                match self.config.json_text(&self.key_path, written) {
                    Some(parsed) => self.structure(&parsed, position),
                    None => {
                        self.refuse(written, expected_type?, "is not", "write it as YAML or JSON")
                    }
                }
            }
            Some(scalar) => match self.structure_in_text(written, position) {
                Some(parsed) => self.structure(&parsed, position),
                None => self.leaf(written, scalar, position),
            },
            None => self.structure(written, position),
        }
    }

    /// Pulumi parses the JSON text of a key, and a name such as `labels` says what its parts need.
    fn structure_in_text(
        &self,
        written: &WrittenValue<'a>,
        position: TypeContext<'a>,
    ) -> Option<WrittenValue<'a>> {
        let is_parsed = self.syntax == Syntax::Native && written.placement == Placement::Top;
        let takes_structure = position.expected_type().is_none() && position.is_known();
        if is_parsed && takes_structure {
            self.config.json_text(&self.key_path, written)
        } else {
            None
        }
    }

    fn refuse(
        &mut self,
        written: &WrittenValue<'_>,
        expected_type: ExpectedType,
        is: &str,
        help: &str,
    ) -> Option<DeliveredValue> {
        self.note(
            (format!("{is} {}", expected_type.ty.with_article()), help.to_owned()),
            written,
            Some(expected_type),
        );
        None
    }

    fn note(
        &mut self,
        (fault, help): Fault,
        written: &WrittenValue<'_>,
        expected_type: Option<ExpectedType>,
    ) {
        if expected_type
            .is_none_or(|expected_type| expected_type.evidence != Evidence::DeclaredOnly)
        {
            let shown = self.config.secrets.show(written);
            // The details of a fault, such as the number that Pulumi would hold, repeat the value.
            let (message, help) = match expected_type {
 _ if !self.config.secrets.hides(written.file, written.node.span) => (format!("{shown} {fault}"), help.into()),
 Some(expected_type) => (format!("{shown} cannot be read as {}", expected_type.ty.with_article()), "write it plainly in that type, with no separator, extra digit or zero in front".into()),
 None => (format!("{shown} may be text or a number"), "quote it, or give the placeholder a type such as `|string`".into()),
 };
            self.problem.get_or_insert(Problem { span: written.node.span, message, help });
        }
    }

    fn structure(
        &mut self,
        written: &WrittenValue<'a>,
        position: TypeContext<'a>,
    ) -> Option<DeliveredValue> {
        let own = if written.node.mapping().is_some() { Type::Object } else { Type::Array };
        match position
            .expected_type()
            .filter(|expected_type| expected_type.ty != own && !expected_type.is_only_for_scalars())
        {
            None => Some(self.parts(written, position)),
            Some(expected_type) if expected_type.ty == Type::Json => Some(self.json(written)),
            Some(expected_type) => {
                let help = "name one value in it, or use the type `json` for its JSON text";
                self.refuse(
                    written,
                    expected_type,
                    &format!("is {}, not", own.with_article()),
                    help,
                )
            }
        }
    }

    fn json(&mut self, written: &WrittenValue<'a>) -> DeliveredValue {
        let syntax = std::mem::replace(&mut self.syntax, Syntax::Placeholder(None));
        let structure = self.parts(written, TypeContext::default());
        self.syntax = syntax;
        let text = flow(&structure.unmasked(), EmitStyle::Compact);
        DeliveredValue::string(text)
            .with_secrecy_of(&structure)
            .masked_if(structure.holds(Marks::MASKED))
    }

    fn parts(&mut self, written: &WrittenValue<'a>, position: TypeContext<'a>) -> DeliveredValue {
        let node = &written.node;
        if node.mapping().is_none() {
            let items = node.items().iter().enumerate();
            return DeliveredValue::list(
                items.map(|(index, item)| self.item(written.part(item), index, position)).collect(),
            );
        }
        let map = position.of_map(node);
        let entries = node.entries().map(|(name, entry)| {
            let position = map.field(name, self.schema);
            let value = self.part(written.part(&entry.value), Step::Field(name.into()), position);
            (Text::new(name), value)
        });
        DeliveredValue::map(entries.collect())
    }

    fn item(
        &mut self,
        written: WrittenValue<'a>,
        index: usize,
        list: TypeContext<'a>,
    ) -> DeliveredValue {
        let step = Step::Index(index);
        if self.syntax == Syntax::Native && list.passes_over(index) {
            return self.config.convert(&written, &mut self.key_path.clone().join(&[step]));
        }
        if self.syntax != Syntax::Native || !list.item().is_in_text() {
            return self.part(written, step, list.item());
        }
        let mut key_path = self.key_path.clone().join(std::slice::from_ref(&step));
        let wanted = self.part(written.clone(), step, list.item());
        // An item that is printed into text is right in any type that prints alike.
        let sent = self.config.convert(&written, &mut key_path);
        if printed(&sent) == wanted { sent } else { wanted }
    }

    fn part(
        &mut self,
        written: WrittenValue<'a>,
        step: Step,
        position: TypeContext<'a>,
    ) -> DeliveredValue {
        self.key_path.path.push(step);
        let pin = self.config.project.pinned.types.get(&self.key_path);
        let position = match pin {
            Some(pin) if position.expected_type().is_none() => {
                position.stating(ExpectedType { ty: pin.ty, evidence: Evidence::Pinned })
            }
            _ => position,
        };
        let value = if is_null(&written.node) { None } else { self.value(&written, position) };
        let value = value.unwrap_or_else(|| self.config.convert(&written, &mut self.key_path));
        self.key_path.path.pop();
        value
    }

    fn leaf(
        &mut self,
        written: &WrittenValue<'a>,
        scalar: &Scalar,
        position: TypeContext<'a>,
    ) -> Option<DeliveredValue> {
        let is_native = self.syntax == Syntax::Native;
        let quoted = &self.assumptions.quoted;
        let is_assumed = !quoted.is_empty() && quoted.contains(&ScalarId::of(written));
        let expected_type = position.expected_type();
        let ty = expected_type
            .map(|expected_type| expected_type.ty)
            .or(is_assumed.then_some(Type::String));
        let mode = if scalar.is_bare() { position.meaning().octal(&scalar.text) } else { None };
        let converted = match ty {
            None | Some(Type::Integer | Type::Number) if mode.is_some() => {
                mode.map(|mode| Ok(Value::Number(mode.into())))
            }
            _ if read(scalar) == ResolvedScalar::Null && is_native && !is_assumed => None,
            _ if is_native && converted_config_digits(written, expected_type).is_some() => None,
            Some(ty) if ty.primitive().is_none() => Some(Err((
                format!("is not {}", ty.with_article()),
                "write it as YAML or JSON".to_owned(),
            ))),
            Some(ty) => Some(
                scalar::convert(scalar, ty)
                    .or_else(|fault| self.tolerate(written, ty).ok_or(fault)),
            ),
            None if is_native => None,
            None => Some(scalar::as_written(scalar)),
        };
        let wanted = converted.and_then(|result| {
            result.map_err(|fault| self.note(fault, written, expected_type)).ok()
        });
        if let (Some(expected_type), Some(wanted), None) = (expected_type, &wanted, mode) {
            self.doubt = self.doubt.or(doubt(expected_type, scalar, wanted));
        }
        let is_secret = self.config.masks(written, &self.key_path);
        let wanted = wanted.map(|value| DeliveredValue::from(&value).masked_if(is_secret));
        if may_be_edited(written, scalar) {
            let (written, key_path) = (written.clone(), self.key_path.clone());
            let (stack, reference) = (self.config.stack, self.reference);
            self.leaves.push(ConfigLeaf {
                written,
                key_path,
                stack,
                type_context: position,
                wanted: wanted.clone(),
                reference,
            });
        }
        let is_open = self.config.stack.environment && written.is_default();
        wanted.map(|value| if is_open { value.marked(Marks::TENTATIVE) } else { value })
    }

    /// `0x1F` or `t` is no spelling of ours, but a native reference to it arrives in the right type.
    fn tolerate(&self, written: &WrittenValue<'_>, ty: Type) -> Option<Value> {
        let is_foreign_spelling = self.syntax == Syntax::Native
            && !ty.respells()
            && Decimal::parse(written.node.text()?).is_none();
        let guessed = read_scalar(written, Access::Native, TypeGuessing::ByHost)?;
        let is_finite = !matches!(guessed, Value::Number(number) if !number.is_finite());
        (is_foreign_spelling && is_finite && Primitive::of(&guessed) == ty.primitive())
            .then_some(guessed)
    }
}

fn is_null(node: &Node) -> bool {
    node.scalar().map(read) == Some(ResolvedScalar::Null)
}

fn doubt(expected_type: ExpectedType, scalar: &Scalar, wanted: &Value) -> Option<Uncertainty> {
    match wanted {
        _ if expected_type.evidence == Evidence::DeclaredOnly => Some(Uncertainty::DeclaredOnly),
        Value::Number(_) => {
            octal_reading(&scalar.text).map(|octal| Uncertainty::TwoReadings { octal })
        }
        _ => None,
    }
}

/// Whether a fix could add or remove quotes here. At the top, quotes matter only to the spelling.
fn may_be_edited(written: &WrittenValue<'_>, scalar: &Scalar) -> bool {
    let looks_typed = || {
        let text = scalar.text.trim().to_ascii_lowercase();
        Decimal::parse(&text).is_some()
            || matches!(guess(&text, TypeGuessing::ByCli), Value::Bool(_))
    };
    is_respelled(written) || written.placement != Placement::Top && looks_typed()
}

#[cfg(test)]
mod tests {
    use crate::infer::{Analysis, IntendedValue};

    /// What should arrive for `k`, with this value, at this output.
    fn wanted(output: &str, value: &str) -> String {
        let analysis =
            Analysis::sample(&format!("outputs: {{it: {output}}}"), &format!("k: {value}"));
        match &analysis.uses[0].stack_uses[0].intended {
            IntendedValue::AsSent => "as sent".to_owned(),
            IntendedValue::Value(value) => value.show(),
            IntendedValue::Doubtful(value, _) => format!("perhaps {}", value.show()),
            IntendedValue::Impossible(problem) => problem.message.clone(),
        }
    }

    #[test]
    fn a_scalar_takes_the_type_that_is_needed() {
        for (output, value, expected) in [
            ("'${k}'", "'1.10'", "as sent"),
            ("{tags: {a: '${k}'}}", "1.10", r#""1.10""#),
            ("'$<config:k|integer>'", "'42'", "42"),
            ("'$<config:k|integer>'", "'0400'", "perhaps 400"),
            ("'$<config:k|integer>'", "'1.5'", r#""1.5" is not an integer"#),
            ("{mode: '$<config:k>'}", "0644", "420"),
        ] {
            assert_eq!(wanted(output, value), expected, "{output} {value}");
        }
    }

    #[test]
    fn a_need_reaches_into_a_structure_and_into_json_text() {
        assert_eq!(wanted("{tags: '${k}'}", "{a: 1.10}"), r#"{a: "1.10"}"#);
        assert_eq!(wanted("'$<config:k|array>'", "'[1, \"2\"]'"), r#"[1, "2"]"#);
        assert_eq!(wanted("'$<config:k|string>'", "[1]"), "[1] is an array, not a string");
    }
}
