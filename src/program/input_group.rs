//! Input groups: the places where values leave a program, such as a resource's properties, one of
//! its options, or a stack output. Each leaf of a group's value is an input.

use super::{Expr, ExprKind, InputGroupId, Program, ResourceId, Slot};
use crate::config::{Step, path_text};
use crate::grammar::{FieldContent, OPTIONS, RESOURCE};
use crate::schema::{Token, TypedMember, TypedRecord};
use crate::text::{Text, shorten};

/// The resource, function call or output that an input group belongs to. Owners are numbered in
/// file order, which no edit changes, so an `Owner` means the same before and after an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    Resource(ResourceId),
    Function(usize),
    Output(usize),
    /// Project settings, and labels such as a resource's name or type.
    Project,
}

/// Which field of its owner an input group is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum InputGroupPart {
    /// A resource's properties, a function's arguments, or an output's value.
    Value,
    /// `get.state`
    State,
    /// `get.id`
    Id,
    Option(Text),
    /// A name, type or project setting. It is an input group only if it contains a reference, or is
    /// a number or boolean where a string is required.
    Label(Slot),
}

/// One input, or a structure of inputs, identified by its group and its path in the group's value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Input {
    pub input_group: InputGroupId,
    pub path: Vec<Step>,
}

pub(crate) struct InputGroup<'a> {
    pub owner: Owner,
    pub part: InputGroupPart,
    /// The name of the resource, function or output.
    pub name: &'a str,
    pub token: Option<Token<'a>>,
    pub expr: Expr<'a>,
}

impl InputGroup<'_> {
    /// Returns the kind of content that the grammar allows, if this group is an option.
    pub fn option_content(&self) -> Option<FieldContent> {
        let InputGroupPart::Option(name) = &self.part else { return None };
        Some(OPTIONS.field(name).or(RESOURCE.field(name))?.content)
    }

    pub fn is_properties(&self) -> bool {
        self.part == InputGroupPart::Value && matches!(self.owner, Owner::Resource(_))
    }

    /// True if the value is sent to a provider, so that the provider's schema defines its types.
    pub fn goes_to_provider(&self) -> bool {
        matches!(self.part, InputGroupPart::Value | InputGroupPart::State)
            && matches!(self.owner, Owner::Resource(_) | Owner::Function(_))
    }

    /// Names an input for a message, such as `` `spec.replicas` of resource `web` ``.
    pub fn describe(&self, path: &[Step]) -> String {
        let prefix = match &self.part {
            InputGroupPart::Value | InputGroupPart::Label(_) => vec![],
            InputGroupPart::State => vec!["get", "state"],
            InputGroupPart::Id => vec!["get", "id"],
            InputGroupPart::Option(name) => vec!["options", name],
        };
        let prefix: Vec<Step> = prefix.into_iter().map(|name| Step::Field(name.into())).collect();
        let kind = match self.owner {
            Owner::Resource(_) => "resource",
            Owner::Function(_) => "function",
            Owner::Output(_) => "output",
            Owner::Project => "setting",
        };
        let owner = format!("{kind} `{}`", shorten(self.name));
        match path_text(prefix.iter().chain(path)).as_str() {
            "" => owner,
            path => format!("`{}` of {owner}", shorten(path)),
        }
    }
}

impl Program<'_> {
    pub fn describe(&self, input: &Input) -> String {
        self.input_groups[input.input_group].describe(&input.path)
    }

    /// True if the owner is a resource with `get.id`, which Pulumi reads instead of creating.
    /// Without `get.id`, Pulumi creates the resource and sends none of `get.state`.
    pub fn reads_existing_resource(&self, owner: Owner) -> bool {
        let Owner::Resource(id) = owner else { return false };
        let get = self.resources[id].node.field("get");
        get.is_some_and(|get| get.field("id").is_some())
    }

    /// Returns the fields that the provider's schema defines for an input group, if they are known.
    pub fn schema_fields(&self, input_group: &InputGroup<'_>) -> Option<TypedRecord<'_>> {
        let token = input_group.token.as_ref()?;
        match input_group.part {
            InputGroupPart::Value => self.schema.member(token).map(TypedMember::inputs),
            InputGroupPart::State => self.schema.member(token).map(TypedMember::outputs),
            _ => None,
        }
    }

    /// Returns the schema of the provider function that `call` invokes, if it is known.
    pub fn invoked_function(&self, call: &Expr<'_>) -> Option<TypedMember<'_>> {
        let ExprKind::Invoke(input_groups) = call.kind else { return None };
        self.schema.member(self.input_groups[input_groups.first()?].token.as_ref()?)
    }
}
