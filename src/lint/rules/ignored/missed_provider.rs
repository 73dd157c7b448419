//! Reports a resource or a call that gets another provider than the program appears to give it.
//!
//! The provider is the first of these that belongs to the right package:
//!
//! 1. The `provider` option. Where there is none, the host puts the default provider there, but
//!    only for a resource and for a call that is a variable's whole value.
//! 2. One in the `providers` option.
//! 3. The one that the parent has, by the same steps.
//! 4. The ambient provider, which the stack's config sets up.

use crate::diagnostic::{Finding, Severity};
use crate::eval::{Content, DeliveredValue, Evaluation, evaluate};
use crate::ids::IdRange;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::program::{Expr, ExprKind, InputGroups, Item, Program, ProviderClient, ResourceId};
use crate::schema::TokenKind;
use crate::text::shorten;
use crate::yaml::{Value, nest_under, yaml_snippet};
use foldhash::{HashMap, HashSet};
use std::collections::BTreeSet;

pub(crate) const RULE: Rule = Rule {
    name: "missed-provider",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "A resource or a call gets another provider than it appears to.",
    explanation: r#"
A resource or a call goes to another provider than the program appears to give it, and so perhaps to
another region or account. Pulumi gives the provider with `defaultProvider: true` only to resources,
and to calls that are a variable's whole value. Any other call uses the stack's config instead, and so
do the resources in a local component, unless it gets the provider under `providers`.

```yaml Pulumi.yaml
resources:
  north: {type: "pulumi:providers:aws", defaultProvider: true, properties: {region: eu-north-1}}
outputs:
  region:
    fn::invoke: {function: "aws:getRegion", return: name}
```

The default provider also replaces one under `providers`, and only the last default provider of a
package counts. Two findings are warnings: the default provider replaces a parent's provider, or a
`provider` of another package is ignored and no default provider is missed.
"#,
};

/// The options through which a resource or a call can get a provider.
const PROVIDER_OPTIONS: [&str; 3] = ["provider", "providers", "parent"];

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let (program, analysis) = (context.program, context.analysis);
    if !program.resources.iter().any(|it| it.provider_package().is_some()) {
        return Vec::new();
    }
    let (mut clients, defaults) = (program.provider_clients(), program.default_providers());
    clients.retain(|client| !client.token.text.contains('$'));
    let mut findings = check_replaced_defaults(program, &clients, &defaults);
    let varies = clients.iter().any(|client| has_computed_option(program, client));
    let (mut seen, mut seen_components) = (HashSet::default(), HashSet::default());
    let mut inherited_packages = InheritedPackages::default();
    for stack in analysis.stacks.iter().take(if varies { usize::MAX } else { 1 }) {
        let fresh =
            analysis.evaluation.is_none().then(|| evaluate(program, stack, analysis.release));
        let Some(evaluation) = analysis.evaluation.as_ref().or(fresh.as_ref()) else { continue };
        let mut providers =
            Providers { evaluation, defaults: &defaults, passed_on: HashMap::default() };
        for (index, client) in clients.iter().enumerate() {
            findings.extend(
                providers
                    .check(client)
                    .filter(|it| seen.insert((index, it.severity == Severity::Error))),
            );
        }
        for (id, component) in &program.components {
            let missed = providers.check_component(*id, inherited_packages.of(component));
            findings.extend(missed.filter(|_| seen_components.insert(*id)));
        }
    }
    findings.into_iter().map(Lint::from).collect()
}

/// True if a provider or the parent is not named directly, and so may differ between stacks.
fn has_computed_option(program: &Program<'_>, client: &ProviderClient<'_>) -> bool {
    let is_resource = |expr: &Expr<'_>| {
        matches!(expr.kind, ExprKind::Reference(id)
            if matches!(program.references[id].candidates.item(), Some(Item::Resource(_))))
    };
    let options = PROVIDER_OPTIONS.map(|name| program.option(client.input_groups, name));
    options.into_iter().flatten().map(|id| &program.input_groups[id].expr).any(|expr| {
        match &expr.kind {
            ExprKind::List(items) => !items.iter().all(is_resource),
            _ => !is_resource(expr),
        }
    })
}

/// Reports each default provider that a later one of the same package replaces.
fn check_replaced_defaults(
    program: &Program<'_>,
    clients: &[ProviderClient<'_>],
    defaults: &HashMap<&str, ResourceId>,
) -> Vec<Finding> {
    let in_use: HashSet<&str> = clients
        .iter()
        .filter(|client| client.takes_default)
        .map(|client| client.token.package())
        .collect();
    let findings = program.resources.with_ids().filter_map(|(id, resource)| {
        let package = resource.default_provider_package()?;
        let last = *defaults.get(package).filter(|last| **last != id)?;
        let place = program.place(resource.node.field_entry("defaultProvider")?.key.span);
        let message =
            format!("`{}` is a default provider of this package too", name_of(program, last));
        let finding = RULE
            .finding(place, message)
            .with_severity(if in_use.contains(package) {
                Severity::Error
            } else {
                Severity::Warning
            })
            .label("Pulumi uses only the last one");
        Some(finding.help("delete `defaultProvider` from one of the two"))
    });
    findings.collect()
}

fn name_of(program: &Program<'_>, id: ResourceId) -> String {
    shorten(program.resources[id].name.text().unwrap_or_default()).to_string()
}

/// The packages whose provider each local component takes from the resource that uses it.
#[derive(Default)]
struct InheritedPackages<'a>(HashMap<*const Program<'a>, BTreeSet<&'a str>>);

impl<'a> InheritedPackages<'a> {
    fn of(&mut self, component: &Program<'a>) -> &BTreeSet<&'a str> {
        if !self.0.contains_key(&std::ptr::from_ref(component)) {
            let names_no_provider = |options: IdRange<InputGroups>| {
                PROVIDER_OPTIONS.iter().all(|name| component.option(options, name).is_none())
            };
            let own_defaults = component.default_providers();
            let clients = component.provider_clients().into_iter();
            let mut packages: BTreeSet<&str> = clients
                .filter(|client| names_no_provider(client.input_groups))
                .map(|client| client.token.package())
                .filter(|package| !own_defaults.contains_key(package))
                .collect();
            for (id, inner) in &component.components {
                if names_no_provider(component.resources[*id].input_groups) {
                    packages.extend(self.of(inner));
                }
            }
            self.0.insert(component, packages);
        }
        self.0.entry(component).or_default()
    }
}

/// Works out the providers on one stack.
struct Providers<'e, 'a> {
    evaluation: &'e Evaluation<'a>,
    defaults: &'e HashMap<&'a str, ResourceId>,
    /// The provider of a package that a resource passes on to its children.
    passed_on: HashMap<(ResourceId, &'a str), Option<ResourceId>>,
}

impl<'a> Providers<'_, 'a> {
    fn check(&mut self, client: &ProviderClient<'a>) -> Option<Finding> {
        let (program, package) = (self.evaluation.program, client.token.package());
        let (options, default) = (client.input_groups, self.defaults.get(package).copied());
        self.evaluation.group_value(options.first()?)?;
        let listed = self.provider_in(options, "providers", package);
        let inherited = self.inherited(options, package);
        let report = |message: String, label: &str, provider: ResourceId| {
            let lines = program.provider_option_snippet(provider);
            let is_call = client.token.kind == TokenKind::Function;
            let place = if is_call { " under `fn::invoke`" } else { "" };
            RULE.finding(program.place(client.token.node.span), message)
                .label(label)
                .help(format!("name the provider that you mean{place}:{lines}"))
        };
        if client.takes_default {
            let default = default?;
            let other = listed.or(inherited).filter(|other| *other != default)?;
            let message = format!(
                "the default provider `{}` is used here instead of `{}`",
                name_of(program, default),
                name_of(program, other)
            );
            return Some(match listed {
                Some(_) => report(message, "it replaces the one under `providers`", other),
                None => report(message, "it replaces the parent's provider", other)
                    .with_severity(Severity::Warning),
            });
        }
        if listed.or(inherited).or(self.provider_in(options, "provider", package)).is_some() {
            return None;
        }
        let has_option = program.option(options, "provider").is_some();
        // Other rules report an option that is not a provider.
        let foreign =
            self.resources_in(options, "provider").find(|id| self.package_of(*id).is_some());
        // A component hands a provider of another package on to its own resources.
        let is_component = program.schema.member(&client.token).map(|member| member.is_component());
        if has_option && (foreign.is_none() || is_component == Some(true)) {
            return None;
        }
        let Some(default) = default else {
            let message = format!(
                "`{}` is not a provider of the package `{}`",
                name_of(program, foreign.filter(|_| is_component.is_some())?),
                shorten(package)
            );
            let place = program
                .place(program.input_groups[program.option(options, "provider")?].expr.node.span);
            let finding = RULE.finding(place, message).with_severity(Severity::Warning);
            return Some(
                finding
                    .label("Pulumi uses the stack's config instead")
                    .help("name a provider of that package, or delete the option"),
            );
        };
        let message =
            format!("this does not use the default provider `{}`", name_of(program, default));
        let label = if has_option {
            "its `provider` is of another package, so Pulumi uses the stack's config"
        } else {
            "the call is not a variable's whole value, so Pulumi uses the stack's config"
        };
        Some(report(message, label, default))
    }

    /// Reports a default provider that a local component needs for one of `packages`, and that the
    /// resource `id` does not pass to it.
    fn check_component(&mut self, id: ResourceId, packages: &BTreeSet<&'a str>) -> Option<Finding> {
        let program = self.evaluation.program;
        let (options, token) = (program.resources[id].input_groups, program.resources[id].token?);
        let missed = packages.iter().filter(|it| **it != token.package()).find_map(|package| {
            let default = *self.defaults.get(package)?;
            let given = (self.provider_in(options, "provider", package))
                .or_else(|| self.provider_in(options, "providers", package))
                .or_else(|| self.inherited(options, package));
            given.is_none().then_some(default)
        })?;
        let name = name_of(program, missed);
        let message =
            format!("the resources in this component do not use the default provider `{name}`");
        let option = nest_under(&["options", "providers"], Value::Null);
        let lines = yaml_snippet(&option, &format!("[\"${{{name}}}\"]"));
        Some(
            RULE.finding(program.place(token.node.span), message)
                .label("Pulumi uses the stack's config for them")
                .help(format!("pass the provider to the component:{lines}")),
        )
    }

    /// Returns the provider of `package` that the owner of `options` inherits from its parent.
    fn inherited(&mut self, options: IdRange<InputGroups>, package: &'a str) -> Option<ResourceId> {
        let program = self.evaluation.program;
        let (mut ancestors, mut options, mut found) = (Vec::new(), options, None);
        // A parent is evaluated before its child, so the chain has no cycle.
        while found.is_none() {
            let Some(parent) = self.resources_in(options, "parent").next() else { break };
            if let Some(known) = self.passed_on.get(&(parent, package)) {
                found = *known;
                break;
            }
            ancestors.push(parent);
            options = program.resources[parent].input_groups;
            let client = program.provider_client(Item::Resource(parent));
            let takes_default =
                client.is_some_and(|it| it.takes_default && it.token.package() == package);
            found = (self.defaults.get(package).copied().filter(|_| takes_default))
                .or_else(|| self.provider_in(options, "provider", package))
                .or_else(|| self.provider_in(options, "providers", package));
        }
        self.passed_on.extend(ancestors.into_iter().map(|id| ((id, package), found)));
        found
    }

    fn provider_in(
        &self,
        options: IdRange<InputGroups>,
        name: &str,
        package: &str,
    ) -> Option<ResourceId> {
        self.resources_in(options, name).filter(|id| self.package_of(*id) == Some(package)).last()
    }

    /// Returns the package of a resource that is a provider.
    fn package_of(&self, id: ResourceId) -> Option<&'a str> {
        self.evaluation.program.resources[id].provider_package()
    }

    /// Returns the resources that an option names.
    fn resources_in(
        &self,
        options: IdRange<InputGroups>,
        name: &str,
    ) -> impl Iterator<Item = ResourceId> {
        let option = self.evaluation.program.option(options, name);
        let value = option.and_then(|id| self.evaluation.group_value(id));
        let values = value.into_iter().chain(value.into_iter().flat_map(DeliveredValue::parts));
        values.filter_map(|value| match value.content() {
            Content::Resource(id) => Some(*id),
            _ => None,
        })
    }
}
