//! A Pulumi YAML program as a typed tree of expressions, the same for every stack and release.
//!
//! `read` and `parse` build the [`Program`], `names` resolves its references, and `structure`
//! checks it against the grammar. "The host" is Pulumi's YAML language host, which runs the
//! program.

mod alias;
mod binding;
mod build;
mod checked_value;
mod components;
mod data_flow;
mod encrypted;
mod expr;
mod function;
mod ids;
mod input_group;
mod names;
mod nesting;
mod parse;
mod preserved_text;
mod provider_client;
mod read;
mod reference;
mod resource;
mod scope;
mod secrecy_reference;
mod secrets;
mod shared_secrets;
mod structure;
mod template;

pub(crate) use alias::Alias;
pub(crate) use binding::{Binding, RAW_SUFFIX, TypeChoice};
pub(crate) use build::{call, piece, select, split};
pub(crate) use checked_value::{checked_expression, exempt_stacks_of};
pub(crate) use components::OmittedInput;
pub(crate) use data_flow::{DataFlow, KeyFlow, Protection};
pub(crate) use expr::{Expr, ExprKind, Piece};
pub(crate) use function::{ArgumentType, Function, ReturnType, function_name};
pub(crate) use ids::{
    InputGroupId, InputGroups, ParameterId, Parameters, ReferenceId, References, ResourceId,
    Resources, VariableId, Variables,
};
pub(crate) use input_group::{Input, InputGroup, InputGroupPart, Owner};
pub(crate) use names::{Candidate, Candidates, Target};
pub(crate) use nesting::check_nesting;
pub(crate) use preserved_text::{is_guessed_value_reference, preserving_expression};
pub(crate) use provider_client::ProviderClient;
pub(crate) use read::find_program_section;
pub(crate) use reference::{Reference, Slot, Syntax};
pub(crate) use resource::Resource;
pub(crate) use scope::Item;
pub(crate) use structure::{
    Repair, StructureError, StructureErrorKind, check_stack_file as structure_errors_in_stack_file,
};
pub(crate) use template::{PLACEHOLDER_PREFIX, TemplatePart, escape, template_parts};

use crate::config::{Declaration, Key, Project, Release};
use crate::ids::{IdList, IdRange};
use crate::memo::Memo;
use crate::schema::{Schema, Token};
use crate::secrecy::Secrets;
use crate::text::{Location, OrderedMap, Span};
use crate::yaml::Node;
use std::sync::{Arc, OnceLock};

/// Whether `$<config:KEY>` is parsed as a placeholder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// It is plain text, as it is for Pulumi.
    Native,
    /// It is a placeholder, which pyamlfix has yet to replace with a value.
    WithPlaceholders,
}

pub(crate) struct Program<'a> {
    pub project: Project<'a>,
    pub schema: Arc<Schema>,
    /// The config declarations in the program's own file, which are the ones that the host sees.
    pub parameters: IdList<Parameters, Parameter<'a>>,
    pub variables: IdList<Variables, Variable<'a>>,
    pub resources: IdList<Resources, Resource<'a>>,
    pub input_groups: IdList<InputGroups, InputGroup<'a>>,
    /// Every reference and placeholder.
    pub references: IdList<References, Reference<'a>>,
    /// The provider types in use, except Pulumi's own and any that contain a placeholder.
    pub tokens: Vec<Token<'a>>,
    /// The built-in functions in use, each once.
    pub functions: Vec<Function>,
    /// Placeholders that do not parse.
    pub malformed_placeholders: Vec<MalformedPlaceholder>,
    /// The structure errors in the program and the project file, but not in stack files.
    pub structure_errors: Vec<StructureError<'a>>,
    /// Each resource whose type is a local YAML component, with that component's program.
    pub components: Vec<(ResourceId, Arc<Program<'a>>)>,
    /// The inputs of those components, at any depth, that may read this project's config keys.
    pub omitted_inputs: OrderedMap<Key, Vec<OmittedInput<'a>>>,
    /// The packages that the program and those components use, at any depth.
    packages: foldhash::HashSet<&'a str>,
    /// The first reference with each name, since all references with one name resolve alike.
    pub distinct_references: Vec<ReferenceId>,
    /// The evaluator's cache: the order of evaluation, for each view of the config on which the
    /// program has passed the host's static checks.
    pub checked_orders: Memo<u64, Arc<[Item]>>,
    /// The cache of `infer` for the JSON text at inputs that hold a document, in the order in which
    /// it finds them. An error says why the text is not JSON.
    pub parsed_documents: OnceLock<Vec<Result<Option<Node>, String>>>,
    scope: scope::Scope<'a>,
    secrets: OnceLock<Secrets>,
}

/// A declaration under `config:` or `configuration:`, with its default parsed as an expression.
pub(crate) struct Parameter<'a> {
    pub declaration: Declaration<'a>,
    pub default: Option<Expr<'a>>,
}

pub(crate) struct Variable<'a> {
    pub name: &'a Node,
    pub value: Expr<'a>,
    pub references: IdRange<References>,
    /// The alias that the variable reads, if it is a text-preserving or checked binding (see
    /// `preserved_text` and `checked_value`).
    preserved_alias: Option<ParameterId>,
}

/// Text that was intended as a placeholder but does not parse, such as `$<confg:port>`.
pub(crate) struct MalformedPlaceholder {
    pub span: Span,
    /// The offset of the YAML scalar that contains the placeholder.
    pub scalar_start: usize,
    pub reason: String,
}

impl<'a> Program<'a> {
    /// Converts a span in the program's text to a location in a file.
    pub fn place(&self, span: Span) -> Location {
        self.project.program.locate(span)
    }

    /// True if the program has no references, built-in functions or declarations, so that every
    /// release delivers the same values.
    pub fn is_constant(&self) -> bool {
        self.references.iter().next().is_none()
            && self.functions.is_empty()
            && self.components.is_empty()
            && self.project.declarations.is_empty()
    }

    /// True if the key is in a provider's namespace and not the project's, as `aws:region` is.
    pub fn is_provider_setting(&self, key: &Key) -> bool {
        let namespace = key.namespace();
        !key.is_in_project(self.project.name)
            && (self.schema.provider(namespace).is_some() || self.uses_package(namespace))
    }

    /// True if the program, or a component inside it, has a resource or call of this package.
    fn uses_package(&self, package: &str) -> bool {
        self.packages.contains(package)
    }

    /// True if a provider or Pulumi itself may read the key. This includes the project's own keys
    /// when it is named after a provider that it uses: in a project `gcp`, `zone` means `gcp:zone`
    /// and so configures the provider, unless the provider's schema has no such setting.
    pub fn may_configure_provider(&self, key: &Key) -> bool {
        let is_setting_of_same_named_provider = || {
            self.uses_package(key.namespace())
                && self
                    .schema
                    .provider(key.namespace())
                    .is_none_or(|provider| !provider.lacks_setting(key.name()))
        };
        self.is_provider_setting(key)
            || key.namespace() == "pulumi"
            || key.is_in_project(self.project.name) && is_setting_of_same_named_provider()
    }

    /// True if the release has every built-in function that the program calls. A program that needs
    /// a newer host cannot have been deployed with an older one.
    pub fn runs_on(&self, release: Release) -> bool {
        self.functions.iter().all(|function| function.is_available_in(release))
    }

    /// Returns the release whose values appear in `values`, `explain` and snapshots.
    pub fn display_release(&self) -> Release {
        let needed = self.functions.iter().map(|function| function.signature().since_minor).max();
        self.project.releases.display_release(needed.unwrap_or_default())
    }

    /// Returns the references in a scalar expression. It does not descend into lists, maps or
    /// calls.
    pub fn references_in<'p>(&'p self, expr: &Expr<'_>) -> impl Iterator<Item = &'p Reference<'a>> {
        expr.direct_references().map(|id| &self.references[id])
    }

    /// Returns the value of the variable that a reference names, before its path is followed.
    pub fn variable_named_by(&self, reference: &Reference<'_>) -> Option<&Expr<'a>> {
        let Item::Variable(id) = reference.candidates.item()? else { return None };
        Some(&self.variables[id].value)
    }

    /// Returns the root expression of every variable and input group.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr<'a>> {
        let variables = self.variables.iter().map(|variable| &variable.value);
        variables.chain(self.input_groups.iter().map(|input_group| &input_group.expr))
    }
}
