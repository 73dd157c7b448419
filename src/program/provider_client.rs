//! The resources and calls that need a provider, and which of them get the default provider.
//!
//! The host adds `provider: ${NAME}` to each resource, and to each call that is a variable's whole
//! value, unless it has that option already.

use super::{Expr, ExprKind, InputGroups, Item, Program, ResourceId};
use crate::ids::IdRange;
use crate::schema::Token;
use crate::text::Span;
use crate::yaml::{Value, nest_under, yaml_snippet};
use foldhash::HashMap;

/// How many parents are searched for a provider. The limit also ends a cycle of parents.
const MAX_PARENTS: usize = 64;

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

    /// Gives each client that has no `version` option the version of the provider resource that
    /// serves it, so that a pin there selects its types.
    pub(super) fn apply_versions_of_providers(&mut self) {
        if !self.tokens.iter().any(|token| token.is_provider() && token.version.is_some()) {
            return;
        }
        let defaults = self.default_providers();
        let clients = self.provider_clients().into_iter();
        let versions: HashMap<Span, &'a str> = clients
            .filter_map(|client| {
                let default = || defaults.get(client.token.package()).copied();
                let provider = self
                    .named_provider(client.input_groups, "provider", client.token.package())
                    .or_else(|| default().filter(|_| client.takes_default))
                    .or_else(|| self.inherited_provider(client))?;
                Some((client.token.node.span, self.resources[provider].token?.version?))
            })
            .collect();
        let of_resources = self.resources.iter_mut().filter_map(|it| it.token.as_mut());
        let of_groups = self.input_groups.iter_mut().filter_map(|it| it.token.as_mut());
        for token in self.tokens.iter_mut().chain(of_resources).chain(of_groups) {
            token.version = token.version.or(versions.get(&token.node.span).copied());
        }
    }

    /// Returns the provider of `package` that an option names, alone or in a list or map.
    fn named_provider(
        &self,
        input_groups: IdRange<InputGroups>,
        option: &str,
        package: &str,
    ) -> Option<ResourceId> {
        self.resources_in_option(input_groups, option)
            .find(|id| self.resources[*id].provider_package() == Some(package))
    }

    /// Returns the resources that an option refers to directly.
    fn resources_in_option(
        &self,
        input_groups: IdRange<InputGroups>,
        option: &str,
    ) -> impl Iterator<Item = ResourceId> {
        let value = self.option(input_groups, option).map(|id| &self.input_groups[id].expr);
        let values = value.into_iter().chain(value.into_iter().flat_map(Expr::children));
        let references = values.flat_map(|value| self.references_in(value));
        references.filter_map(|reference| match reference.candidates.item()? {
            Item::Resource(id) => Some(id),
            Item::Variable(_) => None,
        })
    }

    /// Returns the provider that a client takes from its own `providers`, or from its parents.
    fn inherited_provider(&self, client: ProviderClient<'a>) -> Option<ResourceId> {
        let parent = |groups: &IdRange<InputGroups>| {
            Some(self.resources[self.resources_in_option(*groups, "parent").next()?].input_groups)
        };
        let lineage = std::iter::successors(Some(client.input_groups), parent).take(MAX_PARENTS);
        let mut options = lineage.flat_map(|groups| [(groups, "provider"), (groups, "providers")]);
        options.find_map(|(groups, name)| self.named_provider(groups, name, client.token.package()))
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

    /// Returns the token and the input groups of an `fn::invoke`.
    pub fn as_call(&self, expr: &Expr<'_>) -> Option<(Token<'a>, IdRange<InputGroups>)> {
        let ExprKind::Invoke(input_groups) = expr.kind else { return None };
        Some((self.input_groups[input_groups.first()?].token?, input_groups))
    }
}
