//! The failures that occur when the host hands a resource or a call to the engine: a default
//! provider that it cannot read, and two resources with one URN.

use super::{Content, DeliveredValue, Evaluation, Failure, FailureCause, print_as_text};
use crate::program::{
    Expr, ExprKind, InputGroupPart, Item, Piece, Program, ReferenceId, Resource, ResourceId, Slot,
    StructureErrorKind,
};
use crate::schema::short_spelling;
use crate::text::shorten;
use foldhash::{HashMap, HashSet};

pub(super) fn check(evaluation: &Evaluation<'_>, order: &[Item]) -> Vec<Failure> {
    let mut failures = check_default_providers(evaluation, order);
    failures.extend(check_urns(evaluation, order));
    failures
}

/// The host gives a client the default provider by adding `provider: ${NAME}`. It does so after
/// sorting, so a call does not wait for the provider, and it does not quote the name.
fn check_default_providers(evaluation: &Evaluation<'_>, order: &[Item]) -> Vec<Failure> {
    let program = evaluation.program;
    let (providers, mut failures) = (program.default_providers(), Vec::new());
    if providers.is_empty() {
        return failures;
    }
    let (mut registered, mut used) = (HashSet::default(), HashSet::default());
    for &item in order {
        registered.insert(item);
        let Some(client) = program.provider_client(item) else { continue };
        let Some(&id) = providers.get(client.token.package()) else { continue };
        let provider = program.resources[id].name;
        let name = provider.text().unwrap_or_default();
        if !client.takes_default || evaluation.config.shadows(name) {
            continue;
        }
        if name.contains(['.', '[']) {
            let reason = "the language host reads the name of a default provider as a path";
            let failure =
                Failure::new(FailureCause::Expression, program.place(provider.span), reason)
                    .with_help(
                        "use a key with no `.` or `[`, and keep this one as the provider's `name`",
                    );
            failures.extend(used.insert(id).then_some(failure));
        } else if matches!(item, Item::Variable(_)) && !registered.contains(&Item::Resource(id)) {
            let reason = format!(
                "the language host crashes, since this call runs before its default provider `{}`",
                shorten(name)
            );
            let help = format!(
                "name the provider under `fn::invoke`, or another if this one needs the result:{}",
                program.provider_option_snippet(id)
            );
            let place = program.place(client.token.node.span);
            failures.push(Failure::new(FailureCause::Expression, place, reason).with_help(help));
        }
    }
    failures
}

/// Reports resources that get the same URN, which consists of the types of all ancestors, the
/// resource's own type, and its name. Keys under `resources:` are unique, so this can happen only
/// through a `name` field.
fn check_urns(evaluation: &Evaluation<'_>, order: &[Item]) -> Vec<Failure> {
    let program = evaluation.program;
    if program.resources.iter().all(|resource| resource.node.field("name").is_none()) {
        return Vec::new();
    }
    let lineages = number_lineages(evaluation, order);
    let labels =
        program.input_groups.iter().filter(|it| it.part == InputGroupPart::Label(Slot::Literal));
    let names_from_config: HashMap<_, String> = labels
        .filter_map(|label| {
            Some((label.expr.node.span, fill_placeholders(evaluation, &label.expr)?))
        })
        .collect();
    let (mut first_by_urn, mut failures) = (HashMap::default(), Vec::new());
    for (id, resource) in program.resources.with_ids() {
        let name = resource.urn_name();
        let (Some(lineage), Some(text)) = (lineages.get(&id), name.text()) else { continue };
        let text = names_from_config.get(&name.span).map_or(text, String::as_str);
        let first = *first_by_urn.entry((lineage, text)).or_insert(id);
        if first == id {
            continue;
        }
        let reason = format!(
            "the resource `{}` has this type and name too",
            shorten(program.resources[first].name.text().unwrap_or_default())
        );
        let help = match program.option(resource.input_groups, "parent") {
            Some(_) => {
                "give one of the two another `name`; parents of one type do not tell them apart"
            }
            None => "give one of the two another `name`",
        };
        let cause = FailureCause::StructureError(StructureErrorKind::DuplicateName);
        failures.push(Failure::new(cause, program.place(name.span), reason).with_help(help));
    }
    failures
}

/// Returns the text that a name with placeholders has on this stack, if all of it is known.
fn fill_placeholders(evaluation: &Evaluation<'_>, name: &Expr<'_>) -> Option<String> {
    let fill = |id: ReferenceId| {
        let reference = &evaluation.program.references[id];
        let key = reference.candidates.key().filter(|_| reference.is_placeholder())?;
        let whole = evaluation.config.provider_value(key);
        let value = reference.path.iter().try_fold(&whole, DeliveredValue::part)?;
        print_as_text(value).text().map(str::to_owned)
    };
    match &name.kind {
        ExprKind::Reference(id) => fill(*id),
        ExprKind::Text(pieces) => pieces
            .iter()
            .map(|piece| match piece {
                Piece::Text(text) => Some(text.to_string()),
                Piece::Reference(id) => fill(*id),
            })
            .collect(),
        _ => None,
    }
}

/// Gives each resource a number that stands for its type and the types of all its ancestors. A
/// resource whose type or parent is not known gets none.
fn number_lineages(evaluation: &Evaluation<'_>, order: &[Item]) -> HashMap<ResourceId, usize> {
    let program = evaluation.program;
    let (mut numbers, mut lineages) = (HashMap::default(), HashMap::default());
    for item in order {
        let Item::Resource(id) = *item else { continue };
        let resource = &program.resources[id];
        let parent = program.option(resource.input_groups, "parent").map(|option| {
            let Content::Resource(parent) = evaluation.group_value(option)?.content() else {
                return None;
            };
            lineages.get(parent).copied()
        });
        if let (None | Some(Some(_)), Some(ty)) = (parent, canonical_type(program, resource)) {
            let next = numbers.len();
            lineages.insert(id, *numbers.entry((parent, ty)).or_insert(next));
        }
    }
    lineages
}

/// Returns one text for all the spellings of a resource's type.
fn canonical_type(program: &Program<'_>, resource: &Resource<'_>) -> Option<String> {
    let token = resource.token?;
    let member =
        program.schema.member(&token).filter(|member| !member.is_dated() && !token.is_provider());
    Some(member.map_or_else(|| short_spelling(token.text), |member| member.token.to_owned()))
}
