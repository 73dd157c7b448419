//! What a place in a program needs, and how that carries down into structures.

use super::names::{self, NameHint};
use super::{Evidence, ExpectedType, Meaning};
use crate::config::{KeyPath, Step, Type, is_secret};
use crate::grammar::FieldContent;
use crate::program::{ExprKind, Function, Input, InputGroup, InputGroupPart, Program, Slot, Takes};
use crate::schema::{Choices, FieldType, Schema, SchemaSource, Typed, TypedRecord};
use crate::yaml::{Entry, Node};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Base<'a> {
    #[default]
    Unknown,
    /// The direct argument of `fn::toJSON`, where a program may depend on Pulumi's guess.
    Untouched,
    Scalar(ExpectedType),
    /// A map whose values all have this need.
    MapOf(ExpectedType),
    FieldType(&'a FieldType),
    Record(TypedRecord<'a>),
    NameHint(NameHint),
    /// An item of a list that its name says holds strings, or name and value pairs.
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
    /// It is inside JSON text for a provider, and no schema goes on into that.
    JsonText,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct TypeContext<'a> {
    base: Base<'a>,
    /// How many lists stand around `base`.
    lists: u8,
    coverage: Coverage,
    /// Whose types it lies among.
    schema_source: SchemaSource,
    meaning: Meaning,
    /// What is stated of the key that is read here. It says nothing of the value's parts.
    stated: Option<ExpectedType>,
    /// The only item of a list here that goes on to the input.
    selected: Option<u16>,
}

const STRING_ARGUMENT: ExpectedType =
    ExpectedType { ty: Type::String, evidence: Evidence::Argument };

impl<'a> TypeContext<'a> {
    pub(super) const TEXT: Self =
        Self::needing(ExpectedType { ty: Type::String, evidence: Evidence::Text });
    pub(super) const STRING: Self = Self::needing(STRING_ARGUMENT);

    const fn of(base: Base<'a>) -> Self {
        Self {
            base,
            lists: 0,
            coverage: Coverage::Complete,
            schema_source: SchemaSource::NONE,
            meaning: Meaning::Unknown,
            stated: None,
            selected: None,
        }
    }

    pub(super) const fn needing(expected_type: ExpectedType) -> Self {
        Self::of(Base::Scalar(expected_type))
    }

    fn of_record(record: TypedRecord<'a>) -> Self {
        Self { schema_source: record.schema_source, ..Self::of(Base::Record(record)) }
    }

    pub(super) fn of_input_group(program: &'a Program<'a>, input_group: &InputGroup<'a>) -> Self {
        let language = |ty| Self::needing(ExpectedType { ty, evidence: Evidence::Argument });
        match (&input_group.part, program.fields(input_group)) {
            (_, Some(record)) => Self::of_record(record),
            _ if input_group.goes_to_provider() => {
                Self { coverage: Coverage::Lacking, ..Self::default() }
            }
            (InputGroupPart::Option(_), ..) => match input_group.holds() {
                Some(FieldContent::Texts) => Self::STRING.listed(),
                Some(FieldContent::Record(_) | FieldContent::ComputedTextMap) => {
                    Self::of(Base::MapOf(STRING_ARGUMENT))
                }
                Some(FieldContent::Text | FieldContent::Version) => Self::STRING,
                Some(FieldContent::Boolean | FieldContent::ComputedBoolean) => {
                    language(Type::Boolean)
                }
                _ => Self::default(),
            },
            (InputGroupPart::Id | InputGroupPart::Label(Slot::Literal | Slot::Expression), ..) => {
                Self::STRING
            }
            // An output's own name counts, as in `labels: ${labels}`.
            (InputGroupPart::Value, ..) => Self::of(Self::default().by_name(input_group.name)),
            _ => Self::default(),
        }
    }

    /// A key such as `aws:region` goes to the provider that its namespace names.
    pub(super) fn of_setting(program: &'a Program<'a>, key_path: &KeyPath) -> Self {
        let (key, schema) = (&key_path.key, &*program.schema);

        let is_setting = !key.is_of(program.project.name) && key_path.path.is_empty();
        match is_setting.then(|| schema.provider(key.namespace())).flatten() {
            Some(provider) => Self::of_record(provider.inputs()).field(key.name(), schema),
            None => Self::default(),
        }
    }

    /// Follows the program's own lists and maps as far as they are written out.
    pub fn at(program: &'a Program<'a>, input: &Input) -> Self {
        let input_group = &program.input_groups[input.input_group];
        let (mut position, mut expr) =
            (Self::of_input_group(program, input_group), &input_group.expr);
        for step in &input.path {
            position = match step {
                Step::Field(name) => position.of_map(expr.node).field(name, &program.schema),
                Step::Index(_) => position.item(),
            };
            expr = expr.part(step).unwrap_or(expr);
        }
        position
    }

    /// `None` unless the way to the input is written out, in lists and maps alone.
    pub fn of_input(program: &'a Program<'a>, input: &Input) -> Option<Self> {
        let expr = input
            .path
            .iter()
            .try_fold(&program.input_groups[input.input_group].expr, |expr, step| {
                expr.part(step)
            })?;
        matches!(expr.kind, ExprKind::Text(_) | ExprKind::Reference(_))
            .then(|| Self::at(program, input))
    }

    /// The position of a built-in function's argument, for a call that stands here.
    pub(super) fn argument(self, function: Function, index: usize) -> Self {
        match function.signature().takes.get(index).unwrap_or(&Takes::Anything) {
            Takes::Text => Self::STRING,
            Takes::Texts => Self::STRING.listed(),
            Takes::Integer => {
                Self::needing(ExpectedType { ty: Type::Integer, evidence: Evidence::Argument })
            }
            Takes::Result => self,
            Takes::Results => self.listed(),
            Takes::Data if self.is_lacking() || self.is_built_in() => {
                Self { coverage: Coverage::JsonText, ..Self::of(Base::Untouched) }
            }
            Takes::Data => Self::of(Base::Untouched),
            Takes::Countable => {
                Self::needing(ExpectedType { ty: Type::String, evidence: Evidence::Length })
            }
            Takes::Anything => Self::default(),
        }
    }

    pub(super) fn listed(self) -> Self {
        Self { lists: self.lists.saturating_add(1), stated: None, selected: None, ..self }
    }

    /// For the list of an `fn::select` whose index is written out.
    pub(super) fn selecting(self, index: Option<u16>) -> Self {
        Self { selected: index, ..self }
    }

    pub(super) fn passes_over(self, index: usize) -> bool {
        self.selected.is_some_and(|selected| usize::from(selected) != index)
    }

    pub(super) fn stating(self, expected_type: ExpectedType) -> Self {
        Self { stated: Some(expected_type), ..self }
    }

    pub(super) fn unstated(self) -> Self {
        Self { stated: None, ..self }
    }

    pub fn is_untouched(self) -> bool {
        self.base == Base::Untouched && self.lists == 0
    }

    /// Whether the provider has a type for this place, which `pyamlfix schema` would save.
    pub fn is_lacking(self) -> bool {
        self.coverage == Coverage::Lacking
    }

    /// Whether the provider may well take the number or boolean that Pulumi's guess gives here.
    /// Built-in types leave a place open where it takes a number or a string, as a port does.
    pub fn may_rely_on_the_guess(self) -> bool {
        match self.coverage {
            Coverage::Lacking | Coverage::JsonText => true,
            Coverage::FreeForm => self.is_built_in(),
            Coverage::Complete => false,
        }
    }

    fn is_built_in(self) -> bool {
        self.schema_source.is_built_in()
    }

    pub fn meaning(self) -> Meaning {
        self.meaning
    }

    /// Whether the value is printed into a longer string.
    pub fn is_in_text(self) -> bool {
        self.base == Self::TEXT.base && self.lists == 0
    }

    /// Whether the place takes a list or a map as readily as a string, as `fn::length` does.
    pub fn takes_structures_too(self) -> bool {
        let is_item_of_pairs = matches!(self.base, Base::Pair(_)) && self.lists == 0;
        is_item_of_pairs
            || self
                .own_expected_type()
                .is_some_and(|expected_type| expected_type.evidence == Evidence::Length)
    }

    /// Whether it says anything about a value or its parts.
    pub(super) fn is_known(self) -> bool {
        !matches!(self.base, Base::Unknown | Base::Untouched)
    }

    /// The record that a map here fills.
    pub(super) fn record(self, schema: &'a Schema) -> Option<TypedRecord<'a>> {
        match self.base {
            _ if self.lists > 0 => None,
            Base::Record(record) => Some(record),
            Base::FieldType(ty) => schema.object(Typed { ty, schema_source: self.schema_source }),
            _ => None,
        }
    }

    /// Whether a provider's types could say which names or values a value here may have.
    pub(super) fn may_have_names(self) -> bool {
        let has_names = |ty: &FieldType| {
            matches!(
                ty,
                FieldType::Array(_) | FieldType::Map(_) | FieldType::Ref(_) | FieldType::Enum(_)
            )
        };
        self.schema_source.is_complete
            && (matches!(self.base, Base::Record(_))
                || matches!(self.base, Base::FieldType(ty) if has_names(ty)))
    }

    /// The enum of this place, if it lacks the scalar.
    pub(super) fn choices_without(self, value: &Node) -> Option<(&'a Choices, SchemaSource)> {
        let (Base::FieldType(FieldType::Enum(choices)), 0) = (self.base, self.lists) else {
            return None;
        };
        let is_lacking =
            self.schema_source.is_complete && !value.is_blank() && !choices.allows(value.text()?);
        is_lacking.then_some((choices, self.schema_source))
    }

    /// Whether the host's type check might refuse the value as a literal, for a field that is unknown
    /// or missing or for a value outside an enum. It does not look inside config.
    pub fn may_refuse_as_literal(self, value: &Node, schema: &'a Schema) -> bool {
        let lacks_a_field = || {
            let record = self.record(schema).filter(|_| value.mapping().is_some());
            record.is_some_and(|record| {
                record.required().iter().any(|name| value.get(name).is_none())
            })
        };
        let is_unknown = |(name, entry): (&str, &Entry)| {
            let field = self.of_map(value).field(name, schema);
            let is_name_of_pair = matches!(self.base, Base::Pair(_)) && name == "name";
            let is_accepted =
                field.is_known() || is_name_of_pair || field.coverage == Coverage::FreeForm;
            !is_accepted || field.may_refuse_as_literal(&entry.value, schema)
        };
        self.coverage != Coverage::FreeForm
            && !is_secret(value)
            && (lacks_a_field()
                || self.choices_without(value).is_some()
                || value.entries().any(is_unknown)
                || value.items().iter().any(|item| self.item().may_refuse_as_literal(item, schema)))
    }

    /// The need of the value as a whole.
    pub fn expected_type(self) -> Option<ExpectedType> {
        self.stated.or(self.own_expected_type())
    }

    /// The need, when its evidence is enough to act on.
    pub fn firm_need(self) -> Option<ExpectedType> {
        self.expected_type()
            .filter(|expected_type| expected_type.evidence != Evidence::DeclaredOnly)
    }

    /// The need that the place has, whatever is read in it.
    pub fn own_expected_type(self) -> Option<ExpectedType> {
        let (ty, evidence) = match self.base {
            _ if self.lists > 0 => (Type::Array, Evidence::Argument),
            Base::Scalar(expected_type) => return Some(expected_type),
            Base::Pair(name) => (Type::String, Evidence::Name(name)),
            Base::FieldType(shape) => (shape.ty()?, Evidence::Schema(self.schema_source)),
            Base::Record(_) => (Type::Object, Evidence::Schema(self.schema_source)),
            _ => return None,
        };
        Some(ExpectedType { ty, evidence })
    }

    fn inside(self, base: Base<'a>) -> Self {
        match base {
            Base::FieldType(FieldType::Disputed(_)) => {
                Self { coverage: Coverage::Lacking, ..Self::default() }
            }
            Base::FieldType(ty) if ty.ty().is_none() => {
                Self { coverage: Coverage::FreeForm, ..self }.inside(Base::Unknown)
            }
            _ => Self {
                coverage: self.coverage,
                schema_source: self.schema_source,
                ..Self::of(base)
            },
        }
    }

    pub(super) fn item(self) -> Self {
        match self.base {
            _ if self.lists > 0 => {
                Self { lists: self.lists - 1, stated: None, selected: None, ..self }
            }
            Base::FieldType(FieldType::Array(item)) => self.inside(Base::FieldType(item)),
            Base::NameHint(NameHint::Strings(name) | NameHint::Pairs(name)) => {
                self.inside(Base::Pair(name))
            }
            _ => self.inside(Base::Unknown),
        }
    }

    /// For a map that stands here. It is a pair of name and value only if it has the name.
    pub(super) fn of_map_with(self, has_entry: impl Fn(&str) -> bool) -> Self {
        match self.base {
            Base::Pair(_) if !has_entry("name") && !has_entry("key") => {
                Self { base: Base::Unknown, ..self }
            }
            _ => self,
        }
    }

    pub(super) fn of_map(self, map: &Node) -> Self {
        self.of_map_with(|name| map.get(name).is_some())
    }

    /// The position of a map's entry.
    pub(super) fn field(self, name: &str, schema: &'a Schema) -> Self {
        Self { meaning: Meaning::of(name), ..self.entry(name, schema) }
    }

    fn entry(self, name: &str, schema: &'a Schema) -> Self {
        let string = |within| {
            Base::Scalar(ExpectedType { ty: Type::String, evidence: Evidence::Name(within) })
        };

        self.inside(match self.base {
            _ if self.lists > 0 => self.by_name(name),
            Base::Record(record) => return self.in_record(Some(record), name),
            Base::FieldType(FieldType::Ref(_)) => return self.in_record(self.record(schema), name),
            Base::FieldType(FieldType::Map(value)) if value.ty().is_none() => {
                return self.inside(Base::FieldType(value)).entry(name, schema);
            }
            Base::FieldType(FieldType::Map(value)) => Base::FieldType(value),
            Base::MapOf(expected_type) => Base::Scalar(expected_type),
            // `environment` is often a record of settings, such as a build's `privilegedMode`.
            Base::NameHint(NameHint::Strings("environment")) if name == "variables" => {
                Base::NameHint(NameHint::Strings("environment.variables"))
            }
            Base::NameHint(NameHint::Strings("environment"))
                if name.contains(char::is_lowercase) =>
            {
                self.by_name(name)
            }
            Base::NameHint(NameHint::Strings(within)) => string(within),
            Base::NameHint(NameHint::KubernetesObject) => {
                names::in_kubernetes_object(name).map_or(Base::Unknown, Base::NameHint)
            }
            Base::Pair(within) if name == "value" => string(within),
            _ => self.by_name(name),
        })
    }

    /// A field that the types lack may be newer than they are, or differ between releases.
    fn in_record(self, record: Option<TypedRecord<'a>>, name: &str) -> Self {
        match record.and_then(|record| record.field(name)) {
            Some(Typed { ty, schema_source }) if !matches!(ty, FieldType::Disputed(_)) => {
                Self { schema_source, ..self }.inside(Base::FieldType(ty))
            }
            _ => Self { coverage: Coverage::Lacking, ..Self::of(self.by_name(name)) },
        }
    }

    fn by_name(self, name: &str) -> Base<'a> {
        let named = match self.coverage {
            Coverage::FreeForm => names::in_free_form(name),
            _ => names::anywhere(name),
        };
        named.map_or(Base::Unknown, Base::NameHint)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The need at a path of names, in which `0` stands for an item of a list.
    fn expected_type_at(coverage: Coverage, path: &str) -> Option<Evidence> {
        let schema = Schema::default();
        let start = TypeContext { coverage, ..TypeContext::default() };
        let end = path.split('.').fold(start, |position, name| match name {
            "0" => position.item(),
            _ => position.field(name, &schema),
        });
        end.expected_type().map(|expected_type| expected_type.evidence)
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
            ("extraEnv.0.value", None, Some("extraEnv")),
            ("extraEnv.A", None, None),
            ("ingress.annotations.a", Some("annotations"), Some("annotations")),
            ("replicas", None, None),
        ] {
            assert_eq!(
                expected_type_at(Coverage::Lacking, path),
                lacking.map(Evidence::Name),
                "{path}"
            );
            assert_eq!(
                expected_type_at(Coverage::FreeForm, path),
                free_form.map(Evidence::Name),
                "{path}"
            );
        }
    }
}
