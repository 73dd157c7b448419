//! Converts a config value to its target type.

use super::need::Need;
use super::number::{self, Fault};
use super::target::Target;
use super::{Decimal, Reason, Type};
use crate::pulumi::host::{self, Era};
use crate::pulumi::{Found, Reading, cli, is_secret, read};
use crate::schema::Schema;
use crate::text::{Span, shorten};
use crate::yaml::{EmitStyle, Entry, Kind, Node, Scalar, Style, Tag, Value, flow};

/// Why a value cannot have the type.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    /// The part of the value that is at fault.
    pub span: Span,
    pub message: String,
    pub mend: String,
}

pub(super) struct Converter<'a> {
    pub schema: &'a Schema,
    pub found: Found<'a>,
    /// A native reference keeps Pulumi's reading wherever no type is stated.
    pub native: bool,
}

impl<'a> Converter<'a> {
    /// `None` means that a native reference has no value other than the one Pulumi gives.
    pub fn convert(&self, target: &Target<'a>) -> Result<Option<Value>, Problem> {
        let node = self.found.node;
        let no_opinion = match (node.scalar(), target.ty) {
            (Some(scalar), ty) => ty.is_none() || read(scalar) == Reading::Null,
            (None, Some((_, reason))) => matches!(reason, Reason::Text | Reason::Convention(_)),
            (None, None) => false,
        };
        let pair =
            node.mapping().is_some() && matches!(target.ty, Some((_, Reason::Convention(_))));
        if self.native && no_opinion && !pair {
            return Ok(None);
        }
        self.value(node, target.ty, target.need).map(Some)
    }

    fn value(
        &self,
        node: &Node,
        ty: Option<(Type, Reason)>,
        need: Need<'a>,
    ) -> Result<Value, Problem> {
        let problem = |(fault, mend): Fault| {
            let message = format!("{} {fault}", Found { node, ..self.found }.written());
            Problem { span: node.span, message, mend }
        };
        // A convention speaks only of scalars.
        let ty =
            ty.filter(|(_, why)| node.scalar().is_some() || !matches!(why, Reason::Convention(_)));
        match (node.scalar(), ty.map(|(ty, _)| ty)) {
            _ if is_secret(node) => Ok(Value::string(cli::MASK)),
            (Some(scalar), Some(ty @ (Type::Object | Type::Array))) => {
                match parse_structure(scalar, node.span) {
                    Some(parsed) => self.value(&parsed, Some((ty, Reason::Declared)), need),
                    None => Err(problem((
                        format!("is not {}", ty.with_article()),
                        "write it as YAML or JSON".into(),
                    ))),
                }
            }
            (Some(scalar), Some(ty)) => convert(scalar, ty)
                .or_else(|fault| self.tolerate(node, ty).ok_or(fault))
                .map_err(problem),
            (Some(_), None) if self.native => {
                Ok(cli::nested(node, self.found.file.json).unwrap_or(Value::Null))
            }
            (Some(scalar), None) => as_written(scalar).map_err(problem),
            (None, Some(Type::Json)) => {
                let structure =
                    Self { native: false, ..*self }.value(node, None, Need::default())?;
                Ok(Value::string(flow(&structure, EmitStyle::Compact)))
            }
            (None, ty) => {
                let own = if node.mapping().is_some() { Type::Object } else { Type::Array };
                match ty.filter(|&ty| ty != own) {
                    None => self.structure(node, need),
                    Some(ty) => Err(problem((
                        format!("is {}, not {}", own.with_article(), ty.with_article()),
                        "name one value in it, or use the type `json` for its JSON text".to_owned(),
                    ))),
                }
            }
        }
    }

    fn structure(&self, node: &Node, need: Need<'a>) -> Result<Value, Problem> {
        let part = |node: &Node, need: Need<'a>| match node.scalar().map(read) {
            Some(Reading::Null) => Ok(Value::Null),
            _ => self.value(node, need.ty(), need),
        };
        if node.mapping().is_none() {
            let items = node.items().iter().map(|item| part(item, need.item()));
            return items.collect::<Result<_, _>>().map(Value::List);
        }
        let entry = |(name, entry): (&str, &Entry)| {
            Ok((name.to_owned(), part(&entry.value, need.field(name, node, self.schema))?))
        };
        node.entries().map(entry).collect::<Result<Vec<_>, _>>().map(Value::map)
    }

    /// `0x1F` or `t` is no spelling of ours, but a native reference to it arrives in the right type.
    fn tolerate(&self, node: &Node, ty: Type) -> Option<Value> {
        let foreign_spelling =
            self.native && !ty.respells() && Decimal::parse(node.text()?).is_none();
        let guessed = match std::ptr::eq(node, self.found.node) {
            true => self.found.guessed(Era::Current)?,
            false => cli::nested(node, self.found.file.json)?,
        };
        let finite = !matches!(guessed, Value::Number(number) if !number.is_finite());
        (foreign_spelling && finite && Type::of(&guessed)?.raw() == ty.raw()).then_some(guessed)
    }
}

fn convert(scalar: &Scalar, ty: Type) -> Result<Value, Fault> {
    match ty {
        Type::String => Ok(match (scalar.tag, read(scalar)) {
            (Tag::Binary, Reading::Binary(text)) => Value::String(text),
            _ => Value::String(scalar.text.clone()),
        }),
        Type::Boolean => match scalar.text.trim().to_ascii_lowercase().parse() {
            Ok(flag) => Ok(Value::Bool(flag)),
            Err(_) => Err(("is not a boolean".to_owned(), "write true or false".to_owned())),
        },
        Type::Json if host::parse_json(&scalar.text).is_some_and(|it| it.is_structure()) => {
            Ok(Value::String(scalar.text.clone()))
        }
        Type::Json => {
            as_written(scalar).map(|value| Value::string(flow(&value, EmitStyle::Compact)))
        }
        _ => number::convert(scalar, ty),
    }
}

/// The type that a scalar looks like, unless its spelling and its YAML value tell two stories.
fn as_written(scalar: &Scalar) -> Result<Value, Fault> {
    let two_readings = |other: String| {
        let text = shorten(&crate::yaml::quote(&scalar.text));
        let mend = "quote it, or give the placeholder a type such as `|string` or `|number`";
        Err((format!("has two readings: the string {text} and {other}"), mend.to_owned()))
    };
    match read(scalar) {
        Reading::Bool(flag) => Ok(Value::Bool(flag)),
        Reading::Null if scalar.text.is_empty() => Ok(Value::string("")),
        Reading::Null => two_readings("no value".to_owned()),
        Reading::Int(_) | Reading::Float(_) => {
            let number = number::convert(scalar, Type::Number);
            let yaml = flow(
                &crate::pulumi::literal(&bare(scalar.clone(), Span::default())),
                EmitStyle::Compact,
            );
            match number {
                Ok(number) if scalar.tag != Tag::None || is_canonical(&scalar.text) => Ok(number),
                Err(fault) if scalar.tag != Tag::None => Err(fault),
                _ => two_readings(format!("the number {yaml}")),
            }
        }
        _ => convert(scalar, Type::String),
    }
}

/// Digits as a number is ordinarily written, with no zero or sign that a number would drop.
fn is_canonical(text: &str) -> bool {
    let exact = Decimal::parse(text);
    let shortest = exact.and_then(|it| it.fixed(u8::try_from(it.places()).ok()?));
    shortest.is_some_and(|shortest| shortest == text)
        && text.trim_start_matches('-').split('.').next().is_some_and(|it| it.len() < 17)
}

fn bare(scalar: Scalar, span: Span) -> Node {
    Node { span, kind: Kind::Scalar(scalar), flow: false }
}

/// JSON text that holds an object or array, as a tree in which every type is explicit.
fn parse_structure(scalar: &Scalar, span: Span) -> Option<Node> {
    fn node(json: &serde_json::Value, span: Span) -> Node {
        use serde_json::Value as Json;
        let leaf = |text: &str, style, tag| bare(Scalar { text: text.into(), style, tag }, span);
        let kind = match json {
            Json::String(text) => return leaf(text, Style::Double, Tag::None),
            Json::Number(number) => return leaf(number.as_str(), Style::Plain, Tag::Float),
            Json::Null | Json::Bool(_) => return leaf(&json.to_string(), Style::Plain, Tag::None),
            Json::Array(items) => Kind::Sequence(items.iter().map(|it| node(it, span)).collect()),
            Json::Object(entries) => {
                let entry = |(name, value): (&String, _)| {
                    let key = leaf(name, Style::Double, Tag::None);
                    (name.into(), Entry { key, value: node(value, span) })
                };
                Kind::Mapping(std::rc::Rc::new(entries.iter().map(entry).collect()))
            }
        };
        Node { span, kind, flow: true }
    }
    let parsed = node(&serde_json::from_str(&scalar.text).ok()?, span);
    // In JSON text, `{"secure": ...}` is data, and must not be taken for a secret and masked.
    (parsed.scalar().is_none() && !parsed.holds(&is_secret)).then_some(parsed)
}
