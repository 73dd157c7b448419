//! The places where values leave a program. Each leaf of a receiver's value is an input.

use super::{Expr, ExprKind, InputGroupId, Program, ResourceId, Slot};
use crate::config::{Step, path_text};
use crate::grammar::{FieldContent, OPTIONS, RESOURCE};
use crate::schema::{Token, TypedMember, TypedRecord};
use crate::text::{Text, shorten};

/// Owners are counted in the order of the file, which no edit changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    Resource(ResourceId),
    Function(usize),
    Output(usize),
    /// The project's settings, and the names of things.
    Project,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum InputGroupPart {
    /// A resource's properties, a function's arguments, or an output's value.
    Value,
    /// `get.state`
    State,
    /// `get.id`
    Id,
    Option(Text),
    /// A name, a type or a project setting. It is a receiver only when it holds a reference, or is no text.
    Label(Slot),
}

/// A leaf that leaves the program, or a structure of such leaves.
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
    /// What the grammar says of an option.
    pub fn holds(&self) -> Option<FieldContent> {
        let InputGroupPart::Option(name) = &self.part else { return None };
        Some(OPTIONS.field(name).or(RESOURCE.field(name))?.holds)
    }

    pub fn is_properties(&self) -> bool {
        self.part == InputGroupPart::Value && matches!(self.owner, Owner::Resource(_))
    }

    /// Whether its value goes to a provider, whose schema gives the types.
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

    /// Whether the host reads a resource that exists. With no `get.id` it creates one, and sends none of `get.state`.
    pub fn is_read(&self, owner: Owner) -> bool {
        let Owner::Resource(id) = owner else { return false };
        let get = self.resources[id].node.field("get");
        get.is_some_and(|get| get.field("id").is_some())
    }

    /// The fields that a receiver takes, where the schema has them.
    pub fn fields(&self, input_group: &InputGroup<'_>) -> Option<TypedRecord<'_>> {
        let token = input_group.token.as_ref()?;
        match input_group.part {
            InputGroupPart::Value => self.schema.member(token).map(TypedMember::inputs),
            InputGroupPart::State => self.schema.member(token).map(TypedMember::outputs),
            _ => None,
        }
    }

    /// The types of the provider's function that an expression calls.
    pub fn called(&self, call: &Expr<'_>) -> Option<TypedMember<'_>> {
        let ExprKind::Invoke(input_groups) = call.kind else { return None };
        self.schema.member(self.input_groups[input_groups.first()?].token.as_ref()?)
    }
}
