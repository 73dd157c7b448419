//! Tracks which type a place in the program expects, while descending into lists and maps.
//!
//! For example, start at the properties of a resource with no schema. `.field("labels")` gives a
//! context for a map of strings, because of the name, and `.field("version")` on that expects a
//! string.

use super::names::{self, NameHint};
use super::{Evidence, ExpectedType, NumberMeaning};
use crate::config::{KeyPath, Step, Type, is_secret};
use crate::grammar::FieldContent;
use crate::program::{
    ArgumentType, ExprKind, Function, Input, InputGroup, InputGroupPart, Program, Slot,
};
use crate::schema::{
    Choices, Document, FieldType, Schema, SchemaSource, TypeCursor, Typed, TypedRecord,
};
use crate::yaml::{Entry, Node};

/// What is known about the type of a place, ignoring any lists around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Base<'a> {
    #[default]
    Unknown,
    /// The direct argument of `fn::toJSON`, where a program may depend on Pulumi's guess.
    ToJsonArgument,
    Scalar(ExpectedType),
    /// A map whose values all have this expected type.
    MapOf(ExpectedType),
    FieldType(&'a FieldType),
    Record(TypedRecord<'a>),
    NameHint(NameHint),
    /// An item of a list whose name, such as `env`, implies strings or name/value pairs.
    StringOrPair(&'static str),
}

/// How well a provider's schema covers a place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Coverage {
    /// The schema is known, or no provider is involved, as in a stack output.
    #[default]
    Complete,
    /// The provider has a type for the place, but we do not know it.
    Missing,
    /// The schema allows any value, as it does for a Helm chart's values.
    FreeForm,
    /// The place is inside JSON text for a provider, which no schema describes.
    JsonText,
}

/// Everything that is known about the type expected at one place in a program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct TypeContext<'a> {
    base: Base<'a>,
    /// How many levels of lists enclose `base`.
    list_depth: u8,
    coverage: Coverage,
    /// The schema that `base` comes from.
    schema_source: SchemaSource,
    meaning: NumberMeaning,
    /// The type given for the key that is read here, by a placeholder, alias or declaration. It
    /// does not apply to the value's parts.
    key_type: Option<ExpectedType>,
    /// For the list of an `fn::select`, the index of the only item that reaches the input.
    selected_index: Option<u16>,
    /// True for a policy whose type is a union of strings and maps, which `base` cannot express.
    is_policy_union: bool,
    /// In a chart's values, what this place's name implies for the fields that the chart leaves
    /// without a type.
    hint_for_fields: Option<NameHint>,
}

const STRING_ARGUMENT: ExpectedType =
    ExpectedType { ty: Type::String, evidence: Evidence::Argument };

impl<'a> TypeContext<'a> {
    /// The context of an interpolated value.
    pub(super) const TEXT: Self =
        Self::expecting(ExpectedType { ty: Type::String, evidence: Evidence::Text });
    /// The context of a string argument or option.
    pub(super) const STRING: Self = Self::expecting(STRING_ARGUMENT);

    const fn from_base(base: Base<'a>) -> Self {
        Self {
            base,
            list_depth: 0,
            coverage: Coverage::Complete,
            schema_source: SchemaSource::NONE,
            meaning: NumberMeaning::Unknown,
            key_type: None,
            selected_index: None,
            is_policy_union: false,
            hint_for_fields: None,
        }
    }

    pub(super) const fn expecting(expected_type: ExpectedType) -> Self {
        Self::from_base(Base::Scalar(expected_type))
    }

    fn for_record(record: TypedRecord<'a>) -> Self {
        Self { schema_source: record.schema_source, ..Self::from_base(Base::Record(record)) }
    }

    /// Returns the context at the root of an input group, such as a resource's properties.
    pub(super) fn for_input_group(program: &'a Program<'a>, input_group: &InputGroup<'a>) -> Self {
        let argument = |ty| Self::expecting(ExpectedType { ty, evidence: Evidence::Argument });
        match (&input_group.part, program.schema_fields(input_group)) {
            (_, Some(record)) => Self::for_record(record),
            _ if input_group.goes_to_provider() => {
                Self { coverage: Coverage::Missing, ..Self::default() }
            }
            (InputGroupPart::Option(_), ..) => match input_group.option_content() {
                Some(FieldContent::TextList) => Self::STRING.list_of(),
                Some(FieldContent::Record(_) | FieldContent::ComputedTextMap) => {
                    Self::from_base(Base::MapOf(STRING_ARGUMENT))
                }
                Some(FieldContent::Text | FieldContent::Version) => Self::STRING,
                Some(FieldContent::Boolean | FieldContent::ComputedBoolean) => {
                    argument(Type::Boolean)
                }
                _ => Self::default(),
            },
            (InputGroupPart::Id | InputGroupPart::Label(Slot::Literal | Slot::Expression), ..) => {
                Self::STRING
            }
            // A stack output's name is a hint too, as in `labels: ${labels}`.
            (InputGroupPart::Value, ..) => Self {
                meaning: NumberMeaning::from_name(input_group.name),
                ..Self::from_base(Self::default().base_from_name(input_group.name))
            },
            _ => Self::default(),
        }
    }

    /// Returns the context of a key that is read without a reference. `aws:region` is an input of
    /// the provider that its namespace names, and `size` stands in for a component's omitted input
    /// of that name. Any other key gets an unknown context.
    pub(super) fn for_implicit_read(program: &'a Program<'a>, key_path: &KeyPath) -> Self {
        let (key, schema) = (&key_path.key, &*program.schema);
        let reader = match program.omitted_inputs.get(key).and_then(|inputs| inputs.first()) {
            _ if !key_path.path.is_empty() => None,
            Some(input) => schema.resource(input.token),
            None if key.is_in_project(program.project.name) => None,
            None => schema.provider(key.namespace()),
        };
        reader.map(|it| Self::for_record(it.inputs()).field(key.name(), schema)).unwrap_or_default()
    }

    /// Returns the context of `input`. The program's list and map literals are consulted as far as
    /// the path runs through them.
    pub fn at_input(program: &'a Program<'a>, input: &Input) -> Self {
        let input_group = &program.input_groups[input.input_group];
        let (mut context, mut expr) =
            (Self::for_input_group(program, input_group), &input_group.expr);
        for step in &input.path {
            context = match step {
                Step::Field(name) => context.for_map(expr.node).field(name, &program.schema),
                Step::Index(_) => context.item(),
            };
            expr = expr.child_at(step).unwrap_or(expr);
        }
        context
    }

    /// Returns the context of `input` if it is an interpolated string or a reference, and the path
    /// to it runs only through list and map literals.
    pub fn at_reference_input(program: &'a Program<'a>, input: &Input) -> Option<Self> {
        let expr = input
            .path
            .iter()
            .try_fold(&program.input_groups[input.input_group].expr, |expr, step| {
                expr.child_at(step)
            })?;
        matches!(expr.kind, ExprKind::Text(_) | ExprKind::Reference(_))
            .then(|| Self::at_input(program, input))
    }

    /// Returns the context of argument `index`, for a call of `function` in this context.
    pub(super) fn argument(self, function: Function, index: usize) -> Self {
        match function.signature().argument_types.get(index).unwrap_or(&ArgumentType::Anything) {
            ArgumentType::Text => Self::STRING,
            ArgumentType::Texts => Self::STRING.list_of(),
            ArgumentType::Integer => {
                Self::expecting(ExpectedType { ty: Type::Integer, evidence: Evidence::Argument })
            }
            ArgumentType::Result => self,
            ArgumentType::Results => self.list_of(),
            ArgumentType::Data if self.for_json_text().is_some() => {
                self.for_json_text().unwrap_or(self)
            }
            ArgumentType::Data if self.lacks_schema() || self.is_built_in() => {
                Self { coverage: Coverage::JsonText, ..Self::from_base(Base::ToJsonArgument) }
            }
            ArgumentType::Data => Self::from_base(Base::ToJsonArgument),
            ArgumentType::Countable => {
                Self::expecting(ExpectedType { ty: Type::String, evidence: Evidence::Length })
            }
            ArgumentType::Anything => Self::default(),
        }
    }

    /// Returns the position in a provider's types, if this place has one.
    fn cursor(self) -> Option<TypeCursor<'a>> {
        match self.base {
            _ if self.list_depth > 0 => None,
            Base::Record(record) => Some(record.into()),
            Base::FieldType(ty) => Some(Typed { ty, schema_source: self.schema_source }.into()),
            _ => None,
        }
    }

    fn at_document(Typed { ty, schema_source }: Typed<'a>, coverage: Coverage) -> Self {
        Self { coverage, schema_source, ..Self::from_base(Base::FieldType(ty)) }
    }

    /// Returns the context of the data in JSON text, if this input takes a document as text.
    pub(super) fn for_json_text(self) -> Option<Self> {
        Some(Self::at_document(self.cursor()?.for_json_text()?, Coverage::JsonText))
    }

    /// Returns the context of a list or map here, which differs at an input that holds a document.
    fn for_structure(self) -> Self {
        let root = self.cursor().and_then(TypeCursor::for_structure);
        root.map_or(self, |root| Self::at_document(root, Coverage::FreeForm))
    }

    /// Returns the document that this place is a part of.
    pub(super) fn document(self) -> Option<Document> {
        self.schema_source.inside
    }

    /// True if this place is a part of a document, holds one, or encloses an input that does.
    pub(super) fn involves_document(self) -> bool {
        self.document().is_some()
            || self.cursor().is_some_and(|cursor| cursor.schema_source().involves_document())
    }

    pub(super) fn schema_source(self) -> SchemaSource {
        self.schema_source
    }

    /// True for a principal in a policy, which is a string or else a list or map of strings.
    pub(super) fn is_principal(self) -> bool {
        self.document() == Some(Document::Policy)
            && self
                .cursor()
                .and_then(TypeCursor::typed)
                .is_some_and(|typed| typed.members().any(|member| *member.ty == FieldType::String))
    }

    /// Returns the context of a list whose items have this context.
    pub(super) fn list_of(self) -> Self {
        Self {
            list_depth: self.list_depth.saturating_add(1),
            key_type: None,
            selected_index: None,
            ..self
        }
    }

    /// Marks this as the list of an `fn::select`. `index` is `None` unless it is a literal.
    pub(super) fn with_selected_index(self, index: Option<u16>) -> Self {
        Self { selected_index: index, ..self }
    }

    /// True if `fn::select` is known not to choose the item at `index`.
    pub(super) fn skips_item(self, index: usize) -> bool {
        self.selected_index.is_some_and(|selected_index| usize::from(selected_index) != index)
    }

    pub(super) fn with_key_type(self, expected_type: ExpectedType) -> Self {
        Self { key_type: Some(expected_type), ..self }
    }

    pub(super) fn without_key_type(self) -> Self {
        Self { key_type: None, ..self }
    }

    /// True for the direct argument of `fn::toJSON`.
    pub fn is_to_json_argument(self) -> bool {
        self.base == Base::ToJsonArgument && self.list_depth == 0
    }

    /// True if the provider has a type for this place that we lack. `pyamlfix schema` would save
    /// it.
    pub fn lacks_schema(self) -> bool {
        self.coverage == Coverage::Missing
    }

    /// True if the provider may well accept the number or boolean that Pulumi guesses here. The
    /// built-in schemas mark a place as free-form if it accepts a number or a string, as a port
    /// does.
    pub fn may_rely_on_the_guess(self) -> bool {
        match self.coverage {
            Coverage::Missing | Coverage::JsonText => true,
            Coverage::FreeForm => self.is_built_in(),
            Coverage::Complete => false,
        }
    }

    fn is_built_in(self) -> bool {
        self.schema_source.is_built_in() || self.document().is_some()
    }

    pub fn meaning(self) -> NumberMeaning {
        self.meaning
    }

    /// True if the value is interpolated into a longer string.
    pub fn is_interpolated(self) -> bool {
        self.base == Self::TEXT.base && self.list_depth == 0
    }

    /// True if the place accepts a list or map as well as a string, as `fn::length` does.
    pub fn also_accepts_structures(self) -> bool {
        let is_item_of_pairs = matches!(self.base, Base::StringOrPair(_)) && self.list_depth == 0;
        is_item_of_pairs
            || self.is_principal()
            || self
                .own_expected_type()
                .is_some_and(|expected_type| expected_type.evidence == Evidence::Length)
    }

    /// True if the context says anything about the type of the value or its parts.
    pub(super) fn is_known(self) -> bool {
        match self.base {
            Base::Unknown | Base::ToJsonArgument => false,
            Base::FieldType(ty) => ty.ty().is_some() || ty.is_union() && self.document().is_some(),
            _ => true,
        }
    }

    /// Returns the schema's object type for a map in this place.
    pub(super) fn record(self, schema: &'a Schema) -> Option<TypedRecord<'a>> {
        self.cursor()?.record(schema)
    }

    /// True if a complete schema may restrict the property names or enum values used here.
    pub(super) fn has_checkable_names(self) -> bool {
        let has_names = |ty: &FieldType| {
            matches!(ty, FieldType::Enum(_)) || ty.ty().is_none_or(|ty| ty.primitive().is_none())
        };
        self.schema_source.is_complete
            && (matches!(self.base, Base::Record(_))
                || matches!(self.base, Base::FieldType(ty) if has_names(ty)))
    }

    /// Returns this place's enum if it does not allow `value`.
    pub(super) fn enum_rejecting(self, value: &Node) -> Option<(&'a Choices, SchemaSource)> {
        let (Base::FieldType(FieldType::Enum(choices)), 0) = (self.base, self.list_depth) else {
            return None;
        };
        let is_rejected =
            self.schema_source.is_complete && !value.is_null() && !choices.allows(value.text()?);
        is_rejected.then_some((choices, self.schema_source))
    }

    /// True if the host's type check might reject `value` once it is inlined, because of an unknown
    /// field, a missing field or a value outside an enum. The check does not look inside config.
    pub fn may_refuse_as_literal(self, value: &Node, schema: &'a Schema) -> bool {
        let lacks_a_field = || {
            let record = self.record(schema).filter(|_| value.mapping().is_some());
            record.is_some_and(|record| {
                record.required().iter().any(|name| value.get(name).is_none())
            })
        };
        let is_refused = |(name, entry): (&str, &Entry)| {
            let field = self.for_map(value).field(name, schema);
            let is_name_of_pair = matches!(self.base, Base::StringOrPair(_)) && name == "name";
            let is_accepted =
                field.is_known() || is_name_of_pair || field.coverage == Coverage::FreeForm;
            !is_accepted || field.may_refuse_as_literal(&entry.value, schema)
        };
        self.coverage != Coverage::FreeForm
            && self.document().is_none()
            && !is_secret(value)
            && (lacks_a_field()
                || self.enum_rejecting(value).is_some()
                || value.entries().any(is_refused)
                || value.items().iter().any(|item| self.item().may_refuse_as_literal(item, schema)))
    }

    /// Returns the expected type of the whole value: the key's type if set, or else the place's.
    pub fn expected_type(self) -> Option<ExpectedType> {
        self.key_type.or(self.own_expected_type())
    }

    /// Returns the expected type if it is a string, however weak the evidence.
    pub fn expected_string(self) -> Option<ExpectedType> {
        self.expected_type().filter(|expected_type| expected_type.ty == Type::String)
    }

    /// Returns the expected type that a list or map of the type `actual` does not have, if any.
    pub(super) fn type_unmet_by(self, actual: Type) -> Option<ExpectedType> {
        let unmet = self.expected_type().filter(|expected| !expected.accepts_structure(actual));
        let string =
            ExpectedType { ty: Type::String, evidence: Evidence::Schema(self.schema_source) };
        unmet.or((self.refuses_list() && actual == Type::Array).then_some(string))
    }

    /// True if the place has no single expected type, but a list is certainly wrong there.
    pub(super) fn refuses_list(self) -> bool {
        self.is_policy_union && self.list_depth == 0
    }

    /// Returns the expected type if its evidence is strong enough to act on.
    pub fn trusted_type(self) -> Option<ExpectedType> {
        self.expected_type()
            .filter(|expected_type| expected_type.evidence != Evidence::DeclaredOnly)
    }

    /// Returns the type that the place itself expects, whichever key is read there.
    pub fn own_expected_type(self) -> Option<ExpectedType> {
        let (ty, evidence) = match self.base {
            _ if self.list_depth > 0 => (Type::Array, Evidence::Argument),
            Base::Scalar(expected_type) => return Some(expected_type),
            Base::StringOrPair(name) => (Type::String, Evidence::Name(name)),
            _ if self.is_principal() => (Type::String, Evidence::Schema(self.schema_source)),
            Base::FieldType(FieldType::Ref(_)) if self.schema_source.is_suggestion() => {
                return None;
            }
            Base::FieldType(ty) => (ty.ty()?, Evidence::Schema(self.schema_source)),
            Base::Record(_) => (Type::Object, Evidence::Schema(self.schema_source)),
            _ => return None,
        };
        Some(ExpectedType { ty, evidence })
    }

    /// Returns the context of an item or field whose type is `base`, which no schema gives. It
    /// inherits the schema source and coverage.
    fn child(self, base: Base<'a>) -> Self {
        Self { coverage: self.coverage, schema_source: self.schema_source, ..Self::from_base(base) }
    }

    /// Returns the context of an item or field that has a type in the schema.
    fn typed_child(self, Typed { ty, schema_source }: Typed<'a>) -> Self {
        let coverage = match ty {
            FieldType::PerMajor(_) => Coverage::Missing,
            _ if ty.ty().is_none() => Coverage::FreeForm,
            _ => self.coverage,
        };
        let is_policy_union = schema_source.is_policy() && ty.is_union() && ty.is_string_or_map();
        Self { coverage, schema_source, is_policy_union, ..Self::from_base(Base::FieldType(ty)) }
    }

    /// Returns the context of an item of a list in this place.
    pub(super) fn item(self) -> Self {
        let list = self.for_structure();
        match (list.base, list.cursor().and_then(TypeCursor::item)) {
            _ if self.list_depth > 0 => Self {
                list_depth: self.list_depth - 1,
                key_type: None,
                selected_index: None,
                ..self
            },
            (_, Some(item)) if !item.schema_source.is_disputed => list.typed_child(item),
            (Base::NameHint(NameHint::Strings(name) | NameHint::Pairs(name)), _) => {
                list.child(Base::StringOrPair(name))
            }
            _ => list.child(Base::Unknown),
        }
    }

    /// Narrows the context by a map's entries. `text_of` gives an entry's text, which is empty for
    /// any other kind of value. A map counts as a name/value pair only if it has a `name` or `key`,
    /// and a Kubernetes object has the type that its `apiVersion` and `kind` name.
    pub(super) fn for_map_with<'t>(self, text_of: impl Fn(&str) -> Option<&'t str>) -> Self {
        let map = self.for_structure();
        match (map.base, map.cursor().and_then(|cursor| cursor.for_kind(&text_of))) {
            (_, Some(record)) => Self { base: Base::Record(record), ..map },
            (Base::StringOrPair(_), _) if text_of("name").or(text_of("key")).is_none() => {
                Self { base: Base::Unknown, ..map }
            }
            _ => map,
        }
    }

    pub(super) fn for_map(self, map: &Node) -> Self {
        self.for_map_with(|name| Some(map.get(name)?.text().unwrap_or_default()))
    }

    /// Returns the context of the entry `name` of a map in this place.
    pub(super) fn field(self, name: &str, schema: &'a Schema) -> Self {
        Self {
            meaning: NumberMeaning::from_name(name),
            ..self.for_structure().field_type(name, schema)
        }
    }

    /// Does the work of `field`, apart from setting `meaning`. Names decide where the schema has no
    /// single type for the field, since it may be newer than the schema or differ between releases.
    fn field_type(self, name: &str, schema: &'a Schema) -> Self {
        let typed = self.cursor().and_then(|cursor| cursor.field(name, schema));
        let Some(typed) = typed.filter(|typed| !typed.schema_source.is_disputed) else {
            let is_record =
                matches!(self.base, Base::Record(_) | Base::FieldType(FieldType::Ref(_)));
            if is_record && self.list_depth == 0 && self.document().is_none() {
                return Self {
                    coverage: Coverage::Missing,
                    ..Self::from_base(self.base_from_name(name))
                };
            }
            return self.child(self.field_by_name(name));
        };
        let field = self.typed_child(typed);
        let is_in_chart = self.document() == Some(Document::ChartValues);
        let is_vague = match typed.ty {
            FieldType::Array(inner) | FieldType::Map(inner) => is_in_chart && inner.ty().is_none(),
            ty => ty.ty().is_none() && typed.schema_source.document().is_none(),
        };
        if !is_vague && !is_in_chart {
            return field;
        }
        match (Self { coverage: field.coverage, ..self }.field_by_name(name), typed.ty) {
            (Base::NameHint(hint), FieldType::Ref(_)) => {
                Self { hint_for_fields: Some(hint), ..field }
            }
            (Base::Unknown, _) => field,
            (base @ Base::Scalar(_), _) if typed.schema_source.is_suggestion() => field.child(base),
            (base, _) if is_vague => field.child(base),
            _ => field,
        }
    }

    /// Returns what the names of this place and of its field imply about the field.
    fn field_by_name(self, name: &str) -> Base<'a> {
        let string = |collection| {
            Base::Scalar(ExpectedType { ty: Type::String, evidence: Evidence::Name(collection) })
        };
        match self.hint_for_fields.map_or(self.base, Base::NameHint) {
            _ if self.list_depth > 0 => self.base_from_name(name),
            Base::MapOf(expected_type) => Base::Scalar(expected_type),
            // `environment` is often a record of settings, such as a build's `privilegedMode`.
            Base::NameHint(NameHint::Strings("environment")) if name == "variables" => {
                Base::NameHint(NameHint::Strings("environment.variables"))
            }
            Base::NameHint(NameHint::Strings("environment"))
                if name.contains(char::is_lowercase) =>
            {
                self.base_from_name(name)
            }
            Base::NameHint(NameHint::Strings(collection)) => string(collection),
            Base::NameHint(NameHint::KubernetesObject) => names::kubernetes_object_hint(name)
                .map_or(self.base_from_name(name), Base::NameHint),
            Base::NameHint(NameHint::Image) if name == "tag" => string(names::IMAGE_TAG),
            Base::StringOrPair(collection) if name == "value" => string(collection),
            _ => self.base_from_name(name),
        }
    }

    fn base_from_name(self, name: &str) -> Base<'a> {
        let is_in_chart = self.document() == Some(Document::ChartValues);
        let named = match self.coverage {
            _ if is_in_chart && names::names_an_image(name) => Some(NameHint::Image),
            Coverage::FreeForm => names::free_form_hint(name),
            _ => names::default_hint(name),
        };
        named.map_or(Base::Unknown, Base::NameHint)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the evidence for the expected type at a dotted path, in which `0` is a list item.
    fn expected_type_at(coverage: Coverage, path: &str) -> Option<Evidence> {
        let schema = Schema::default();
        let start = TypeContext { coverage, ..TypeContext::default() };
        let end = path.split('.').fold(start, |context, name| match name {
            "0" => context.item(),
            _ => context.field(name, &schema),
        });
        end.expected_type().map(|expected_type| expected_type.evidence)
    }

    #[test]
    fn names_are_evidence_except_for_maps_in_a_free_form_property() {
        for (path, without_schema, free_form) in [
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
                expected_type_at(Coverage::Missing, path),
                without_schema.map(Evidence::Name),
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
