//! What a project or component exports, in a form that outlives its program, so that it is
//! evaluated once for all of its readers.

use super::provider_output::ProviderOutput;
use super::{Analysis, Assumptions, IntendedInputs, ReferencedStack, TypeResolver};
use crate::config::{OtherProject, Primitive, Shape, Stack, Step, Type, literal_value};
use crate::eval::{Content, DeliveredValue, Evaluation, Marks, Origin, OriginId};
use crate::grammar::PulumiReaction;
use crate::memo::get_or_compute;
use crate::program::{Function, Item, Owner, Program, Reference, ReferenceId, Target};
use crate::schema::Schema;
use crate::text::{Location, OrderedMap, Span, Text};
use crate::yaml::{MAX_DEPTH, Node, Value};
use foldhash::{HashMap, HashSet};
use std::sync::Arc;

/// The outputs of a project on all its stacks, or of a component.
pub(crate) struct Exports {
    /// The key of each output. Like `block`, it points into a copy of the file without its secrets.
    pub places: OrderedMap<String, Location>,
    /// The key `outputs`, or else the start of the program.
    pub block: Location,
    pub(super) schema: Arc<Schema>,
    stacks: Vec<StackExports>,
    stack_indexes: HashMap<String, usize>,
}

impl Exports {
    /// Returns the exports of another project. `None` if it is not a valid YAML program. Cached.
    pub fn of_project(other: &OtherProject) -> Option<Arc<Self>> {
        let cached = get_or_compute(&other.exports, || {
            let program = Program::from_files(&other.files);
            let mut reactions = program.structure_errors.iter().map(|error| &error.reaction);
            let is_readable = program.project.shape != Shape::Foreign
                && reactions.all(|reaction| *reaction == PulumiReaction::Accepts);
            is_readable.then(|| Arc::new(Self::evaluate(&program)) as _)
        });
        cached.clone()?.downcast().ok()
    }

    pub(super) fn evaluate(program: &Program<'_>) -> Self {
        let mut excerpts = program.excerpts();
        let mut masked = |span| {
            let place = program.place(span);
            excerpts.masked_location(&place).unwrap_or(place)
        };
        let (project, stacks) = (&program.project, program.project.stacks.iter());
        let outputs = project.section("outputs").into_iter().flat_map(Node::entries);
        let block = project.program.root().field_entry("outputs");
        let named = stacks.clone().enumerate();
        Self {
            places: outputs.map(|(name, it)| (name.to_owned(), masked(it.key.span))).collect(),
            block: masked(block.map_or(Span::at(0), |block| block.key.span)),
            schema: program.schema.clone(),
            stack_indexes: named.filter_map(|(at, it)| Some((it.name?.to_owned(), at))).collect(),
            stacks: stacks.map(|stack| StackExports::evaluate(program, stack)).collect(),
        }
    }

    /// Returns the named stack, or all stacks if it is unknown or has no file.
    pub(super) fn stacks(&self, name: Option<&str>) -> &[StackExports] {
        let index = name.and_then(|name| self.stack_indexes.get(name));
        index.and_then(|&index| self.stacks.get(index..=index)).unwrap_or(&self.stacks)
    }
}

/// Where an exported value comes from. It is the part of an `Origin` that a reader needs.
pub(super) enum Source {
    /// The part of another value at this path, as for a variable or `fn::secret`.
    Part(DeliveredValue, Vec<Step>),
    Literal {
        has_lost_digits: bool,
    },
    Key {
        has_lost_digits: bool,
    },
    /// An input of a component.
    Input {
        name: Text,
        is_integer: bool,
    },
    /// The outputs of a resource, at this path.
    Resource {
        token: String,
        inputs: Option<DeliveredValue>,
        path: Vec<Step>,
    },
    /// The result of a provider's function, at this path.
    Invoke {
        token: String,
        path: Vec<Step>,
    },
    /// The outputs of another stack, at this path.
    Stack(ReferencedStack, Vec<Step>),
}

/// One output, or a part of one, on one stack.
pub(super) struct Export<'e> {
    /// The value. An unknown structure stands for its parts.
    pub value: &'e DeliveredValue,
    pub source: Option<&'e Source>,
    /// The path that is still to be applied to `source`.
    pub rest: Vec<Step>,
}

#[derive(Default)]
pub(super) struct StackExports {
    /// Each output as Pulumi evaluates it, and as it is deployed once `render` or the hook has run.
    outputs: HashMap<String, [DeliveredValue; 2]>,
    sources: HashMap<OriginId, Source>,
}

impl StackExports {
    fn evaluate<'a>(program: &'a Program<'a>, stack: &'a Stack<'a>) -> Self {
        let analysis = Analysis::for_release(program, vec![stack], program.display_release());
        let Some(evaluation) = &analysis.evaluation else { return Self::default() };
        let intended = program.project.shape.is_preprocessed().then(|| {
            let assumptions = Assumptions::binding_unseen_values(&analysis);
            IntendedInputs::compute(evaluation, &TypeResolver::new(&program.project), &assumptions)
        });
        let outputs = program.input_groups.with_ids().filter_map(|(id, group)| {
            let Owner::Output(_) = group.owner else { return None };
            let sent = evaluation.group_value(id)?;
            let deployed = intended.as_ref().map_or(Some(sent), |it| it.received[id].as_ref())?;
            Some((group.name.to_owned(), [sent.clone(), deployed.clone()]))
        });
        let lossy = references_that_lose_digits(&analysis);
        let sources = evaluation.origins.with_ids();
        let sources = sources.filter_map(|(id, it)| Some((id, source_of(evaluation, it, &lossy)?)));
        Self { outputs: outputs.collect(), sources: sources.collect() }
    }

    /// Returns the export at `path`, whose first step is the output's name.
    pub fn find(&self, path: &[Step]) -> Option<Export<'_>> {
        let (Step::Field(name), path) = path.split_first()? else { return None };
        let [sent, deployed] = self.outputs.get(&**name)?;
        let value = path.iter().try_fold(deployed, |value, step| match value.content() {
            Content::Unknown(_) | Content::Resource(_) => Some(value),
            _ => value.part(step),
        })?;
        let (mut sent, mut rest) = (sent, path.to_vec());
        for _ in 0..2 * MAX_DEPTH {
            match sent.origin().and_then(|origin| self.sources.get(&origin)) {
                Some(Source::Part(whole, path)) => {
                    rest.splice(..0, path.iter().cloned());
                    sent = whole;
                }
                source @ Some(_) => return Some(Export { value, source, rest }),
                None => {
                    let Some(part) = rest.first().and_then(|step| sent.part(step)) else { break };
                    rest.remove(0);
                    sent = part;
                }
            }
        }
        Some(Export { value, source: None, rest })
    }
}

fn source_of(
    evaluation: &Evaluation<'_>,
    origin: &Origin<'_>,
    lossy: &HashSet<ReferenceId>,
) -> Option<Source> {
    let program = evaluation.program;
    Some(match origin {
        Origin::Literal(node) => Source::Literal { has_lost_digits: is_rounded_integer(node) },
        Origin::Reference(id) => {
            source_of_reference(evaluation, &program.references[*id], lossy.contains(id))?
        }
        Origin::Variable { reference, whole } => {
            Source::Part(whole.clone(), program.references[*reference].path.clone())
        }
        Origin::Invoke(call) => {
            let (token, _) = program.as_call(call)?;
            Source::Invoke {
                token: token.text.to_owned(),
                path: call.path_in_outputs(&[]).to_vec(),
            }
        }
        Origin::Call(function, arguments) => match (function, &arguments[..]) {
            (Function::Secret | Function::Unsecret, [value]) => Source::Part(value.clone(), vec![]),
            (Function::Select, [index, choices]) => {
                let Content::Number(index) = *index.content() else { return None };
                Source::Part(choices.clone(), vec![Step::Index(index as usize)])
            }
            (Function::StackReference, _) => {
                let (target, output) = ReferencedStack::from_call(evaluation, arguments)?;
                Source::Stack(target, vec![Step::Field(output)])
            }
            _ => return None,
        },
        Origin::Text(_) | Origin::Entries(_) => return None,
    })
}

fn source_of_reference(
    evaluation: &Evaluation<'_>,
    reference: &Reference<'_>,
    has_lost_digits: bool,
) -> Option<Source> {
    let program = evaluation.program;
    let resource = match evaluation.config.resolve_reference(program, reference)? {
        Target::Item(Item::Resource(resource)) => &program.resources[resource],
        Target::Key(_) | Target::Parameter(_) if program.project.files.is_plugin() => {
            let input = program.project.program.root().field("inputs")?.field(&reference.name)?;
            let is_integer = input.field("type").and_then(Node::text) == Some("integer");
            return Some(Source::Input { name: reference.name.clone(), is_integer });
        }
        Target::Key(_) | Target::Parameter(_) => return Some(Source::Key { has_lost_digits }),
        _ => return None,
    };
    Some(match (ReferencedStack::from_resource(evaluation, resource), &reference.path[..]) {
        (Some(target), [Step::Field(outputs), path @ ..]) if outputs == "outputs" => {
            Source::Stack(target, path.to_vec())
        }
        _ => Source::Resource {
            token: resource.token?.text.to_owned(),
            inputs: super::stack_reference::properties_of(evaluation, resource).cloned(),
            path: reference.path.clone(),
        },
    })
}

/// True if `node` is a whole number with more digits than a float holds.
fn is_rounded_integer(node: &Node) -> bool {
    let digits = node.text().unwrap_or_default().trim_start_matches(['-', '0']);
    digits.bytes().all(|byte| byte.is_ascii_digit())
        && digits.parse::<f64>().is_ok_and(|number| number.to_string() != digits)
}

/// Returns the references that deliver a number with other digits than the config value has. A
/// value that is written or typed as a number has no spelling to lose, unless it is rounded.
fn references_that_lose_digits(analysis: &Analysis<'_>) -> HashSet<ReferenceId> {
    let lossy = analysis.uses.iter().filter(|used| {
        let may_be_text = used.trusted_type().is_none_or(|expected| expected.ty == Type::String);
        used.stack_uses.iter().any(|on_stack| {
            let (Some(written), Content::Number(number)) =
                (on_stack.lookup.written_value(), on_stack.delivered.content())
            else {
                return false;
            };
            let is_respelled = matches!(literal_value(&written.node), Value::String(_))
                && written.node.text() != Some(&number.to_string());
            !on_stack.delivered.has_mark(Marks::OVERRIDABLE)
                && (is_rounded_integer(&written.node) || may_be_text && is_respelled)
        })
    });
    lossy.map(|used| used.key_reference.id).collect()
}

/// Returns the type at `path` in the outputs of a resource or function, and whether it may be null.
pub(super) fn provider_type(
    schema: &Schema,
    source: &Source,
    path: &[Step],
) -> Option<(Primitive, bool)> {
    let output = match source {
        Source::Resource { token, .. } => {
            ProviderOutput::in_resource(schema.resource(token)?, path, schema)
        }
        Source::Invoke { token, .. } => {
            ProviderOutput::in_result(schema.function(token)?, path, schema)
        }
        _ => None,
    }?;
    Some((output.typed.ty.ty()?.primitive()?, output.is_optional))
}
