//! What a place in a program needs, and how that carries down into structures.

use super::{Evidence, Need};
use crate::config::{Step, Type};
use crate::program::{
    ExprKind, Function, Input, Program, Receiver, ReceiverPart, Slot, option_type,
};
use crate::schema::{Fields, Schema, Shape};
use crate::yaml::Node;

/// Maps and lists that hold strings in every cloud.
const STRING_COLLECTIONS: [&str; 4] = ["tags", "labels", "matchLabels", "annotations"];
/// The same, for environment variables. As lists of names and values they count everywhere.
const ENVIRONMENTS: [&str; 5] = ["env", "envs", "envVars", "environment", "environmentVariables"];
/// The values of a Helm chart that always end up in Kubernetes strings.
const HELM_STRINGS: [&str; 3] = ["podAnnotations", "podLabels", "nodeSelector"];

/// The inputs of one resource type or function.
#[derive(Clone, Copy, Debug)]
struct Record<'a> {
    token: &'a str,
    is_state: bool,
    fields: &'a Fields,
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.token, self.is_state) == (other.token, other.is_state)
    }
}

impl Eq for Record<'_> {}

impl std::hash::Hash for Record<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.token, self.is_state).hash(state);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Base<'a> {
    #[default]
    Unknown,
    /// The direct argument of `fn::toJSON`, where a program may depend on Pulumi's guess.
    Untouched,
    Scalar(Need),
    /// A map whose values all have this need.
    MapOf(Need),
    Shape(&'a Shape),
    Record(Record<'a>),
    /// By its name: a map or list of strings, or a list of name and value pairs.
    Strings(&'static str),
    /// By its name: a list of name and value pairs, but not a map.
    Pairs(&'static str),
    /// An item of one of those two.
    Pair(&'static str),
}

/// How much a provider's schema could say about a place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Coverage {
    /// It has said all there is, or no provider is involved, as in an output.
    #[default]
    Complete,
    /// The provider has a type for it, which we do not know.
    Lacking,
    /// The schema leaves it open, as it does a Helm chart's values.
    FreeForm,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Position<'a> {
    base: Base<'a>,
    /// How many lists stand around `base`.
    lists: u8,
    coverage: Coverage,
    /// What is stated of the key that is read here. It says nothing of the value's parts.
    stated: Option<Need>,
}

const STRING_ARGUMENT: Need = Need { ty: Type::String, evidence: Evidence::Argument };

impl<'a> Position<'a> {
    pub(super) const TEXT: Self =
        Self::needing(Need { ty: Type::String, evidence: Evidence::Text });
    pub(super) const STRING: Self = Self::needing(STRING_ARGUMENT);

    const fn of(base: Base<'a>) -> Self {
        Self { base, lists: 0, coverage: Coverage::Complete, stated: None }
    }

    pub(super) const fn needing(need: Need) -> Self {
        Self::of(Base::Scalar(need))
    }

    pub(super) fn of_receiver(program: &'a Program<'a>, receiver: &Receiver<'a>) -> Self {
        let language = |ty| Self::needing(Need { ty, evidence: Evidence::Argument });
        match (&receiver.part, program.fields(receiver), receiver.token) {
            (part, Some(fields), Some(token)) => {
                let is_state = *part == ReceiverPart::State;
                Self::of(Base::Record(Record { token: token.text, is_state, fields }))
            }
            _ if receiver.goes_to_provider() => {
                Self { coverage: Coverage::Lacking, ..Self::default() }
            }
            (ReceiverPart::Option(name), ..) => match option_type(name) {
                Some(Type::Array) => Self::STRING.listed(),
                Some(Type::Object) => Self::of(Base::MapOf(STRING_ARGUMENT)),
                ty => ty.map_or(Self::default(), language),
            },
            (ReceiverPart::Id | ReceiverPart::Label(Slot::Literal), ..) => Self::STRING,
            // An output's own name counts, as in `labels: ${labels}`.
            (ReceiverPart::Value, ..) => Self::of(Self::default().by_name(receiver.name)),
            _ => Self::default(),
        }
    }

    /// `None` unless the way to the input is written out, in lists and maps alone.
    pub fn of_input(program: &'a Program<'a>, input: &Input) -> Option<Self> {
        let receiver = program.receivers.get(input.receiver)?;
        let (mut position, mut expr) = (Self::of_receiver(program, receiver), &receiver.expr);
        for step in &input.path {
            position = match step {
                Step::Field(name) => position.field(name, expr.node, &program.schema),
                Step::Index(_) => position.item(),
            };
            expr = expr.part(step)?;
        }
        matches!(expr.kind, ExprKind::Text(_) | ExprKind::Reference(_)).then_some(position)
    }

    /// The position of a built-in function's argument, for a call that stands here.
    pub(super) fn argument(self, function: Function, index: usize) -> Self {
        match (function, index) {
            (Function::Select, 0) => {
                Self::needing(Need { ty: Type::Integer, evidence: Evidence::Argument })
            }
            (Function::Select | Function::SingleOrNone, _) => self.listed(),
            (Function::Secret | Function::Unsecret, _) => self,
            (Function::Join, 1) => Self::STRING.listed(),
            (Function::ToJson, _) if self.is_lacking() => {
                Self { coverage: self.coverage, ..Self::of(Base::Untouched) }
            }
            (Function::ToJson, _) => Self::of(Base::Untouched),
            (Function::Length, _) => {
                Self::needing(Need { ty: Type::String, evidence: Evidence::Length })
            }
            (Function::ResourceName | Function::ResourceType | Function::AssetArchive, _) => {
                Self::default()
            }
            _ => Self::STRING,
        }
    }

    pub(super) fn listed(self) -> Self {
        Self { lists: self.lists.saturating_add(1), stated: None, ..self }
    }

    pub(super) fn stating(self, need: Need) -> Self {
        Self { stated: Some(need), ..self }
    }

    pub(super) fn unstated(self) -> Self {
        Self { stated: None, ..self }
    }

    /// A list that holds a string is no list of numbers, so its items may all be strings.
    pub(super) fn beside_a_string(self) -> Self {
        if self.is_lacking() { Self { coverage: Coverage::Complete, ..self } } else { self }
    }

    pub fn is_untouched(self) -> bool {
        self.base == Base::Untouched && self.lists == 0
    }

    /// Whether the provider has a type for this place, which `pyamlfix schema` would save.
    pub fn is_lacking(self) -> bool {
        self.coverage == Coverage::Lacking
    }

    /// Whether the value is printed into a longer string.
    pub fn is_in_text(self) -> bool {
        self.base == Self::TEXT.base && self.lists == 0
    }

    /// Whether it says anything about a value or its parts.
    pub(super) fn is_known(self) -> bool {
        !matches!(self.base, Base::Unknown | Base::Untouched)
    }

    /// The need of the value as a whole.
    pub fn need(self) -> Option<Need> {
        self.stated.or(self.own_need())
    }

    /// The need, when its evidence is enough to act on.
    pub fn firm_need(self) -> Option<Need> {
        self.need().filter(|need| need.evidence != Evidence::DeclaredOnly)
    }

    /// The need that the place has, whatever is read in it.
    pub fn own_need(self) -> Option<Need> {
        let (ty, evidence) = match self.base {
            _ if self.lists > 0 => (Type::Array, Evidence::Argument),
            Base::Scalar(need) => return Some(need),
            Base::Pair(name) => (Type::String, Evidence::Name(name)),
            Base::Shape(shape) => (shape.ty()?, Evidence::Schema),
            Base::Record(_) => (Type::Object, Evidence::Schema),
            _ => return None,
        };
        Some(Need { ty, evidence })
    }

    fn inside(self, base: Base<'a>) -> Self {
        match base {
            Base::Shape(Shape::Unknown) => Self { coverage: Coverage::FreeForm, ..Self::default() },
            _ => Self { coverage: self.coverage, ..Self::of(base) },
        }
    }

    pub(super) fn item(self) -> Self {
        match self.base {
            _ if self.lists > 0 => Self { lists: self.lists - 1, stated: None, ..self },
            Base::Shape(Shape::Array(item)) => self.inside(Base::Shape(item)),
            Base::Strings(name) | Base::Pairs(name) => self.inside(Base::Pair(name)),
            _ => self.inside(Base::Unknown),
        }
    }

    /// The position of `mapping`'s entry `name`.
    pub(super) fn field(self, name: &str, mapping: &Node, schema: &'a Schema) -> Self {
        let string =
            |within| Base::Scalar(Need { ty: Type::String, evidence: Evidence::Name(within) });
        let is_pair = || mapping.get("name").or(mapping.get("key")).is_some();
        self.inside(match self.base {
            _ if self.lists > 0 => self.by_name(name),
            Base::Record(record) => return self.in_record(Some(record.fields), name),
            Base::Shape(Shape::Ref(token)) => return self.in_record(schema.types.get(token), name),
            Base::Shape(Shape::Map(value)) => Base::Shape(value),
            Base::MapOf(need) => Base::Scalar(need),
            // `environment` is often a record of settings, such as a build's `privilegedMode`.
            Base::Strings("environment") if name == "variables" => {
                Base::Strings("environment.variables")
            }
            Base::Strings("environment") if name.contains(char::is_lowercase) => self.by_name(name),
            Base::Strings(within) => string(within),
            Base::Pair(within) if name == "value" && is_pair() => string(within),
            _ => self.by_name(name),
        })
    }

    /// A field that the saved schema lacks may be newer than it.
    fn in_record(self, fields: Option<&'a Fields>, name: &str) -> Self {
        match fields.and_then(|fields| fields.get(name)) {
            Some(shape) => self.inside(Base::Shape(shape)),
            None => Self { coverage: Coverage::Lacking, ..Self::of(self.by_name(name)) },
        }
    }

    fn by_name(self, name: &str) -> Base<'a> {
        let among = |names: &[&'static str]| names.iter().copied().find(|it| *it == name);
        let base = match self.coverage {
            Coverage::FreeForm => {
                among(&HELM_STRINGS).map(Base::Strings).or(among(&ENVIRONMENTS).map(Base::Pairs))
            }
            _ => among(&STRING_COLLECTIONS).or(among(&ENVIRONMENTS)).map(Base::Strings),
        };
        base.unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The need at a path of names, in which `0` stands for an item of a list.
    fn need_at(coverage: Coverage, path: &str) -> Option<Evidence> {
        let (pair, schema) = (crate::yaml::load("name: A", false).unwrap().root, Schema::default());
        let start = Position { coverage, ..Position::default() };
        let end = path.split('.').fold(start, |position, name| match name {
            "0" => position.item(),
            _ => position.field(name, &pair, &schema),
        });
        end.need().map(|need| need.evidence)
    }

    #[test]
    fn names_are_evidence_except_for_maps_in_a_free_form_property() {
        for (path, lacking, free_form) in [
            ("tags.a", Some("tags"), None),
            ("spec.labels.a", Some("labels"), None),
            ("env.A", Some("env"), None),
            ("env.0.value", Some("env"), Some("env")),
            ("podLabels.a", None, Some("podLabels")),
            ("environment.privilegedMode", None, None),
            ("replicas", None, None),
        ] {
            assert_eq!(need_at(Coverage::Lacking, path), lacking.map(Evidence::Name), "{path}");
            assert_eq!(need_at(Coverage::FreeForm, path), free_form.map(Evidence::Name), "{path}");
        }
    }
}
