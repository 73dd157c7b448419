//! Warns about a resource that lists its rules or routes inline, while a separate resource adds one
//! more. The provider treats the inline list as complete, and deletes the other item.

use crate::config::{Step, parse_path};
use crate::diagnostic::Severity;
use crate::eval::{
    Content, DeliveredValue, Evaluation, Fingerprint, FunctionEvaluator, Marks, evaluate,
};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::program::{Item, Program, ResourceId, Target};
use crate::schema::token_parts;
use crate::text::{OrderedMap, OrderedSet, join_names, shorten};
use foldhash::HashMap;

pub(crate) const RULE: Rule = Rule {
    name: "mixed-inline-rules",
    severity: Severity::Warning,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "Inline rules or routes and a separate resource undo each other.",
    explanation: r#"
A resource lists its rules, routes or subnets inline, and a separate resource adds another. The two
undo each other, so the diff never settles.

```yaml Pulumi.yaml
resources:
  table: {type: "aws:ec2:RouteTable", properties: {vpcId: vpc-1, routes: []}}
  out: {type: "aws:ec2:Route", properties: {routeTableId: "${table.id}"}}
```
"#,
};

/// A list that can be written inside its parent, or as one separate resource for each item.
struct InlineList {
    parent_types: &'static [&'static str],
    /// The parent's input that holds the list.
    field: &'static str,
    item_type: &'static str,
    /// The separate resource's input that names the parent.
    link: &'static str,
}

const fn row(
    parent_types: &'static [&'static str],
    field: &'static str,
    item_type: &'static str,
    link: &'static str,
) -> InlineList {
    InlineList { parent_types, field, item_type, link }
}

const GROUPS: &[&str] = &["aws:ec2:SecurityGroup", "aws:ec2:DefaultSecurityGroup"];
const ACLS: &[&str] = &["aws:ec2:NetworkAcl", "aws:ec2:DefaultNetworkAcl"];
const TABLES: &[&str] = &["aws:ec2:RouteTable", "aws:ec2:DefaultRouteTable"];

#[rustfmt::skip]
const INLINE_LISTS: &[InlineList] = &[
    row(GROUPS, "ingress", "aws:ec2:SecurityGroupRule", "securityGroupId"),
    row(GROUPS, "egress", "aws:ec2:SecurityGroupRule", "securityGroupId"),
    row(GROUPS, "ingress", "aws:vpc:SecurityGroupIngressRule", "securityGroupId"),
    row(GROUPS, "egress", "aws:vpc:SecurityGroupEgressRule", "securityGroupId"),
    row(ACLS, "ingress", "aws:ec2:NetworkAclRule", "networkAclId"),
    row(ACLS, "egress", "aws:ec2:NetworkAclRule", "networkAclId"),
    row(ACLS, "subnetIds", "aws:ec2:NetworkAclAssociation", "networkAclId"),
    row(TABLES, "routes", "aws:ec2:Route", "routeTableId"),
    row(TABLES, "propagatingVgws", "aws:ec2:VpnGatewayRoutePropagation", "routeTableId"),
    row(&["aws:iam:Role"], "inlinePolicies", "aws:iam:RolePolicy", "role"),
    row(&["aws:iam:Role"], "managedPolicyArns", "aws:iam:RolePolicyAttachment", "role"),
    row(&["azure:network:NetworkSecurityGroup"], "securityRules", "azure:network:NetworkSecurityRule", "networkSecurityGroupName"),
    row(&["azure:network:RouteTable"], "routes", "azure:network:Route", "routeTableName"),
    row(&["azure:network:VirtualNetwork"], "subnets", "azure:network:Subnet", "virtualNetworkName"),
    row(&["azure-native:network:NetworkSecurityGroup"], "securityRules", "azure-native:network:SecurityRule", "networkSecurityGroupName"),
    row(&["azure-native:network:RouteTable"], "routes", "azure-native:network:Route", "routeTableName"),
    row(&["azure-native:network:VirtualNetwork"], "subnets", "azure-native:network:Subnet", "virtualNetworkName"),
    row(&["azure-native:network:VirtualNetwork"], "virtualNetworkPeerings", "azure-native:network:VirtualNetworkPeering", "virtualNetworkName"),
];

/// Inputs of a parent whose value a separate resource may repeat, instead of reading an output.
const NAME_INPUTS: [&str; 3] = ["name", "defaultRouteTableId", "defaultNetworkAclId"];

/// A way in which a separate resource names its parent.
#[derive(PartialEq, Eq, Hash)]
enum ParentName {
    /// The parent itself or one of its outputs, as in `${group.id}`.
    Output(Fingerprint),
    /// A name, which is unique only within its resource group and provider.
    Input { name: Fingerprint, resource_group: Option<Fingerprint>, provider: Option<Fingerprint> },
}

/// The resources of a program, by their type in lower case.
type ResourcesByType = HashMap<String, Vec<ResourceId>>;

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let (program, analysis) = (context.program, context.analysis);
    let by_type = resources_by_type(program);
    let has_both_types = |list: &&InlineList| {
        !of_type(&by_type, list.item_type).is_empty()
            && list.parent_types.iter().any(|ty| !of_type(&by_type, ty).is_empty())
    };
    let lists: Vec<&InlineList> = INLINE_LISTS.iter().filter(has_both_types).collect();
    let mut conflicts: OrderedMap<(ResourceId, &str), OrderedSet<ResourceId>> = Default::default();
    for stack in analysis.stacks.iter().filter(|_| !lists.is_empty()) {
        let evaluation = evaluate(program, stack, analysis.release);
        let mut functions = FunctionEvaluator::new(analysis.release);
        for list in &lists {
            for (parent, item) in find_conflicts(&evaluation, list, &by_type, &mut functions) {
                conflicts.entry((parent, list.field)).or_default().insert(item);
            }
        }
    }
    let lints = conflicts.iter();
    lints.filter_map(|(&(parent, field), items)| report(program, parent, field, items)).collect()
}

fn resources_by_type(program: &Program<'_>) -> ResourcesByType {
    let mut by_type = ResourcesByType::default();
    for (id, resource) in program.resources.with_ids() {
        if let Some(ty) = resource.token.and_then(|token| normalised_type(token.text)) {
            by_type.entry(ty).or_default().push(id);
        }
    }
    by_type
}

/// Spells a type as the table does, but in lower case. This drops the `/route` of
/// `aws:ec2/route:Route`, and the date of an Azure API version.
fn normalised_type(token: &str) -> Option<String> {
    let [package, module, name] = token_parts(token)?;
    Some(format!("{package}:{}:{name}", module.split('/').next()?).to_lowercase())
}

fn of_type<'r>(by_type: &'r ResourcesByType, ty: &str) -> &'r [ResourceId] {
    by_type.get(&ty.to_lowercase()).map_or(&[], Vec::as_slice)
}

/// Returns each parent that has `list` inline on one stack, with a separate resource that adds to it.
fn find_conflicts(
    evaluation: &Evaluation<'_>,
    list: &InlineList,
    by_type: &ResourcesByType,
    functions: &mut FunctionEvaluator,
) -> Vec<(ResourceId, ResourceId)> {
    let mut parents: HashMap<ParentName, ResourceId> = HashMap::default();
    for &id in list.parent_types.iter().flat_map(|ty| of_type(by_type, ty)) {
        if input(evaluation, id, list.field).is_none() || may_ignore(evaluation, id, list.field) {
            continue;
        }
        let paths = [vec![], vec![Step::Field("id".into())], vec![Step::Field("name".into())]];
        let target = Some(Target::Item(Item::Resource(id)));
        let outputs =
            paths.iter().filter_map(|path| evaluation.read_target(target, path, functions)?.ok());
        parents.extend(outputs.map(|output| (ParentName::Output(output.fingerprint()), id)));
        let names = NAME_INPUTS.iter().chain([&list.link]);
        parents.extend(names.filter_map(|name| Some((scoped_name(evaluation, id, name)?, id))));
    }
    let conflict = |&id: &ResourceId| {
        let as_output = ParentName::Output(input(evaluation, id, list.link)?.fingerprint());
        let by_name = || parents.get(&scoped_name(evaluation, id, list.link)?);
        let parent = *parents.get(&as_output).or_else(by_name)?;
        adds_to_field(evaluation, id, list)?.then_some((parent, id))
    };
    of_type(by_type, list.item_type).iter().filter_map(conflict).collect()
}

/// Returns a top-level input of a resource, unless it is unset, null or cannot be evaluated.
fn input<'e>(
    evaluation: &'e Evaluation<'_>,
    id: ResourceId,
    name: &str,
) -> Option<&'e DeliveredValue> {
    let value = evaluation.properties_of(id)?.part(&Step::Field(name.into()))?;
    (!matches!(value.content(), Content::Null) && !value.has_mark(Marks::FAILED)).then_some(value)
}

fn option<'e>(
    evaluation: &'e Evaluation<'_>,
    id: ResourceId,
    name: &str,
) -> Option<&'e DeliveredValue> {
    let program = evaluation.program;
    evaluation.group_value(program.option(program.resources[id].input_groups, name)?)
}

fn scoped_name(evaluation: &Evaluation<'_>, id: ResourceId, name: &str) -> Option<ParentName> {
    Some(ParentName::Input {
        name: input(evaluation, id, name)?.fingerprint(),
        resource_group: input(evaluation, id, "resourceGroupName").map(DeliveredValue::fingerprint),
        provider: option(evaluation, id, "provider").map(DeliveredValue::fingerprint),
    })
}

/// True if the separate resource `id` adds to the field of `list`, and not to the opposite
/// direction. `None` if its direction is not known.
fn adds_to_field(evaluation: &Evaluation<'_>, id: ResourceId, list: &InlineList) -> Option<bool> {
    let direction = match list.item_type {
        "aws:ec2:SecurityGroupRule" => input(evaluation, id, "type")?.text()?,
        "aws:ec2:NetworkAclRule" => {
            match input(evaluation, id, "egress").map(DeliveredValue::content) {
                Some(Content::Bool(true)) => "egress",
                Some(Content::Bool(false)) | None => "ingress",
                Some(_) => return None,
            }
        }
        _ => list.field,
    };
    Some(direction == list.field)
}

/// True if the resource's `ignoreChanges` covers all of `field`, or is not known.
fn may_ignore(evaluation: &Evaluation<'_>, id: ResourceId, field: &str) -> bool {
    option(evaluation, id, "ignoreChanges").is_some_and(|paths| {
        paths.contains_mark(Marks::UNKNOWN)
            || paths.parts().filter_map(DeliveredValue::text).any(|path| covers(path, field))
    })
}

/// True if a property path, which may have wildcards, stands for a whole top-level field.
fn covers(path: &str, field: &str) -> bool {
    let is_wildcard = |step: &Step| matches!(step, Step::Field(name) if name == "*");
    parse_path(&path.replace("[*]", ".*")).is_some_and(|(path, _)| {
        (path.root == field || path.root == "*") && path.steps.iter().all(is_wildcard)
    })
}

fn report<'a>(
    program: &Program<'a>,
    parent: ResourceId,
    field: &str,
    items: &OrderedSet<ResourceId>,
) -> Option<Lint<'a>> {
    let (parent, first_item) = (&program.resources[parent], &program.resources[*items.first()?]);
    let entry = parent.node.field("properties").and_then(|node| node.field_entry(field));
    let names = items.iter().filter_map(|id| program.resources[*id].name.text());
    let names = Vec::from_iter(names.map(|name| format!("`{}`", shorten(name))));
    let message = format!(
        "`{}` lists its `{field}` inline, but {} {} to that list separately",
        shorten(parent.name.text()?),
        join_names(&names),
        if names.len() == 1 { "adds" } else { "add" }
    );
    let finding = RULE
        .finding(program.place(entry.map_or(parent.name, |entry| &entry.key).span), message)
        .label("the provider deletes whatever this list lacks, so the diff never settles")
        .related(program.place(first_item.name.span), "this adds to the same list")
        .help(format!("declare all items under `{field}`, or all as separate resources"));
    Some(finding.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_path_for_the_whole_field_covers_it() {
        for path in ["ingress", "ingress[*]", "[\"ingress\"]", "*"] {
            assert!(covers(path, "ingress"), "{path}");
        }
        for path in ["egress", "ingress[0]", "ingress[*].description", ""] {
            assert!(!covers(path, "ingress"), "{path}");
        }
    }

    #[test]
    fn every_spelling_of_a_type_finds_its_row() {
        for token in ["a:net:Route", "a:net/route:Route", "a:net/v20240101:Route"] {
            assert_eq!(normalised_type(token).as_deref(), Some("a:net:route"));
        }
    }
}
