//! The resources and calls that need a provider, and which of them get the default provider.
//!
//! The host adds `provider: ${NAME}` to each resource, and to each call that is a variable's whole
//! value, unless it has that option already.

use super::{Expr, ExprKind, InputGroups, Item, Program, ResourceId};
use crate::ids::IdRange;
use crate::schema::Token;
use crate::yaml::{Value, nest_under, yaml_snippet};

/// A call, or a resource that is not itself a provider.
#[derive(Clone, Copy)]
pub(crate) struct ProviderClient<'a> {
    pub token: Token<'a>,
    pub input_groups: IdRange<InputGroups>,
    /// True if the host gives it the default provider of its package, where there is one.
    pub takes_default: bool,
}

impl<'a> Program<'a> {
    /// Returns the client that is this resource, or this variable's whole value.
    pub fn provider_client(&self, item: Item) -> Option<ProviderClient<'a>> {
        let (token, input_groups) = match item {
            Item::Resource(id) => {
                let resource = &self.resources[id];
                (resource.token.filter(|token| !token.is_provider())?, resource.input_groups)
            }
            Item::Variable(id) => self.as_call(&self.variables[id].value)?,
        };
        let takes_default = self.option(input_groups, "provider").is_none();
        Some(ProviderClient { token, input_groups, takes_default })
    }

    /// Returns every client, including the calls inside other values.
    pub fn provider_clients(&self) -> Vec<ProviderClient<'a>> {
        let resources = self.resources.all().iter().map(Item::Resource);
        let mut clients = Vec::from_iter(resources.filter_map(|item| self.provider_client(item)));
        for (id, variable) in self.variables.with_ids() {
            clients.extend(self.provider_client(Item::Variable(id)));
            variable.value.children().for_each(|child| self.add_inner_calls(child, &mut clients));
        }
        self.input_groups.iter().for_each(|group| self.add_inner_calls(&group.expr, &mut clients));
        clients
    }

    /// Returns the lines that give a client this provider, to follow a colon in a help text.
    pub fn provider_option_snippet(&self, provider: ResourceId) -> String {
        let name = self.resources[provider].name.text().unwrap_or_default();
        yaml_snippet(&nest_under(&["options", "provider"], Value::Null), &format!("${{{name}}}"))
    }

    fn add_inner_calls(&self, expr: &Expr<'_>, clients: &mut Vec<ProviderClient<'a>>) {
        if let Some((token, input_groups)) = self.as_call(expr) {
            clients.push(ProviderClient { token, input_groups, takes_default: false });
        }
        expr.children().for_each(|child| self.add_inner_calls(child, clients));
    }

    fn as_call(&self, expr: &Expr<'_>) -> Option<(Token<'a>, IdRange<InputGroups>)> {
        let ExprKind::Invoke(input_groups) = expr.kind else { return None };
        Some((self.input_groups[input_groups.first()?].token?, input_groups))
    }
}
