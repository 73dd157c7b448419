//! Proposes the edits that would give a site its intended value, best first.
//!
//! The options are to inline the value, to bind the key at the site, to make a string of the value
//! where a variable is read, or to bind the key inside the variable.

use super::inline::{
    hide_from_type_check_if_needed, inline_value, keep_secret_if, may_inline_secret,
    reference_each_part,
};
use super::{Inlined, Proposal};
use crate::bind::{AccessChooser, Change, Purpose, Replacement, apparent_type};
use crate::config::{Placement, Primitive, Type, WrittenValue};
use crate::eval::{Access, Marks, print_as_text};
use crate::infer::{
    Analysis, IntendedValue, StackUse, Uncertainty, Use, UseId, UseSite, is_respelled_by_cli,
};
use foldhash::HashMap;
use std::cell::OnceCell;

pub(crate) struct Planner<'s, 'a> {
    pub analysis: &'s Analysis<'a>,
    /// Where the result goes: the user's source, a generated file, or the hook's output.
    pub purpose: Purpose,
    /// True if the result is for a single stack, whose values may then be written into it.
    pub may_inline: bool,
    chooser: AccessChooser<'a>,
    /// Cache for `type_on_other_stacks`.
    types_on_all_stacks: OnceCell<HashMap<UseId, Type>>,
}

impl<'s, 'a> Planner<'s, 'a> {
    pub fn new(analysis: &'s Analysis<'a>, purpose: Purpose) -> Self {
        let chooser = AccessChooser::new(analysis.program, purpose);
        Self { analysis, purpose, may_inline: false, chooser, types_on_all_stacks: OnceCell::new() }
    }

    pub fn with_inlining(self) -> Self {
        Self { may_inline: true, ..self }
    }

    /// Proposes fixes, best first, for a site that gets a wrong value or is a placeholder. The
    /// error explains why there is none.
    pub fn propose_fixes(&self, site: UseSite<'_, 'a>) -> Result<Vec<Proposal<'a>>, String> {
        let inlined = self.propose_inline(site);
        // Prefer a binding to inlining if the value is secret or goes to a secret input.
        let is_sensitive =
            self.analysis.program.secrets().reaches_secret_input(&site.first.key_path.key)
                || site.has_masked_value();
        if inlined.is_some() && !is_sensitive {
            return Ok(Vec::from_iter(inlined));
        }
        let (as_text, access) = (self.stringify_at_readers(site), self.choose_access(site));
        let proposals: Vec<Proposal> = match access {
            Ok(access) => {
                let at_site = self.bind_at_site(site, access);
                let keeping_secrecy = self.bind_keeping_secrecy(site, access);
                [at_site, inlined, as_text, keeping_secrecy, self.bind_in_variable(site, access)]
                    .into_iter()
                    .flatten()
                    .collect()
            }
            Err(_) => inlined.into_iter().chain(as_text).collect(),
        };
        if proposals.is_empty() {
            return Err(access.err().unwrap_or_else(|| self.explain_unreachable_key().to_owned()));
        }
        Ok(proposals)
    }

    /// Proposes edits that keep a currently correct site correct for any future value. Prefers
    /// bindings, and falls back to inlining.
    pub fn propose_precautions(&self, site: UseSite<'_, 'a>) -> Result<Vec<Proposal<'a>>, String> {
        let bindings =
            self.choose_access(site).and_then(|access| self.propose_bindings(site, access));
        bindings.or_else(|why| self.propose_inline(site).map(|inlined| vec![inlined]).ok_or(why))
    }

    /// Proposes ways to read the key with `access` that do not affect a variable's other readers.
    pub fn propose_bindings(
        &self,
        site: UseSite<'_, 'a>,
        access: Access,
    ) -> Result<Vec<Proposal<'a>>, String> {
        let mut proposals: Vec<Proposal> = self
            .bind_at_site(site, access)
            .into_iter()
            .chain(self.bind_keeping_secrecy(site, access))
            .collect();
        if proposals.is_empty() && access == Access::AsText {
            proposals.extend(self.stringify_at_readers(site));
        }
        if proposals.is_empty() {
            Err(self.explain_unreachable_key().to_owned())
        } else {
            Ok(proposals)
        }
    }

    /// Proposes ways to make the deployment fail if Pulumi's guess changes the digits of the site's
    /// key. The last is to check the key where it is named, which also covers other readers.
    pub fn propose_checks(&self, site: UseSite<'_, 'a>) -> Result<Vec<Proposal<'a>>, String> {
        let (used, access) = (site.first, Access::Checked);
        self.chooser.check_default(&used.key_path.key)?;
        let mut proposals = self.propose_bindings(site, access).unwrap_or_default();
        if !site.is_at_origin() {
            let checked = Replacement::Bind(used.key_path.clone(), access);
            let change = Change::Replace(used.key_reference, checked);
            proposals.push(self.new_proposal(site, access, vec![change]));
        }
        Ok(proposals)
    }

    /// Chooses a way to read the site's key that is correct for every visible value. The error
    /// explains why there is none.
    pub fn choose_access(&self, site: UseSite<'_, 'a>) -> Result<Access, String> {
        let is_unseen = site.first.trusted_type().is_none()
            && site.stack_uses().all(|stack_use| stack_use.lookup.written_value().is_none());
        let other_type = if is_unseen && self.purpose != Purpose::Source {
            self.type_on_other_stacks(site)
        } else {
            None
        };
        self.chooser.choose(site, other_type.unwrap_or(Type::String))
    }

    /// Chooses a way to bind the site's key as a string, whatever type its input expects.
    pub fn choose_text_access(&self, site: UseSite<'_, 'a>) -> Result<Access, String> {
        self.chooser.text_access(site)
    }

    /// Returns the type that an untyped placeholder's value has on the project's other stacks, if
    /// they agree.
    fn type_on_other_stacks(&self, site: UseSite<'_, 'a>) -> Option<Type> {
        let types = self.types_on_all_stacks.get_or_init(|| {
            let all = Analysis::for_named_or_all_stacks(self.analysis.program, None);
            all.uses
                .iter()
                .filter_map(|used| Some((used.id, apparent_type(used.stack_uses.iter()).ok()??)))
                .collect()
        });
        types.get(&site.first.id).copied()
    }

    /// True if the site can read its key directly, bypassing the variables in between. In source
    /// files it must not bypass a function, because people go on editing them. In generated output
    /// it may bypass anything but an `fn::select` with a computed index.
    fn can_read_the_key(&self, site: UseSite<'_, '_>) -> bool {
        let can_skip = |used: &Use<'_>| {
            used.reader.is_some_and(|reader| match self.purpose {
                Purpose::Source => reader.is_direct,
                Purpose::Generated | Purpose::Compiled => !reader.has_computed_index,
            })
        };
        site.is_at_origin() || site.uses.iter().all(can_skip)
    }

    /// Returns the reason to show when `can_read_the_key` is false.
    fn explain_unreachable_key(&self) -> &'static str {
        match self.purpose {
            Purpose::Source => {
                "the value passes through a function in a variable, and a binding here would skip it"
            }
            Purpose::Generated | Purpose::Compiled => {
                "a computed index chooses it, in a variable that other inputs read too"
            }
        }
    }

    /// Proposes to replace the reference with the value itself, if inlining is allowed.
    fn propose_inline(&self, site: UseSite<'_, 'a>) -> Option<Proposal<'a>> {
        let (true, [stack_use]) = (self.may_inline, &site.first.stack_uses[..]) else {
            return None;
        };
        let program = self.analysis.program;
        let inlined = inline_value(
            site,
            stack_use,
            may_inline_secret(program.secrets(), self.purpose, site, stack_use),
        )?;
        let replacement = hide_from_type_check_if_needed(program, site, inlined);
        let was_secret = stack_use.delivered.has_mark(Marks::SECRET) && !site.is_placeholder()
            || stack_use.passes_secret && !site.is_at_origin();
        Some(self.propose_replacement(
            site,
            Access::Native,
            keep_secret_if(was_secret, site.reference(), replacement),
        ))
    }

    /// Proposes to bind the key at the site. Returns `None` if the site cannot read the key
    /// directly. In generated output, a structure with nested secrets is instead read part by part.
    pub fn bind_at_site(&self, site: UseSite<'_, 'a>, access: Access) -> Option<Proposal<'a>> {
        if !self.can_read_the_key(site) {
            return None;
        }
        let is_output = self.purpose != Purpose::Source;
        let outline =
            if is_output && access == Access::Native { reference_each_part(site) } else { None };
        let was_secret = outline.is_some() && !site.is_placeholder()
            || is_output
                && !site.is_at_origin()
                && site.stack_uses().any(|stack_use| stack_use.passes_secret);
        let replacement = match outline {
            Some(outline) => hide_from_type_check_if_needed(
                self.analysis.program,
                site,
                Replacement::Expression(outline),
            ),
            None => Replacement::Bind(site.first.key_path.clone(), access),
        };
        Some(self.propose_replacement(
            site,
            access,
            keep_secret_if(was_secret, site.reference(), replacement),
        ))
    }

    /// Like `bind_at_site`, but keeps the value secret. This is for a reader in a source file whose
    /// variable is secret because of another of its entries.
    fn bind_keeping_secrecy(&self, site: UseSite<'_, 'a>, access: Access) -> Option<Proposal<'a>> {
        let is_needed =
            self.purpose == Purpose::Source && !site.is_at_origin() && self.can_read_the_key(site);
        let binding = || Box::new(Replacement::Bind(site.first.key_path.clone(), access));
        is_needed
            .then(|| self.propose_replacement(site, access, Replacement::KeepSecrecy(binding())))
    }

    /// Proposes to bind the key inside the variable that the site reads, which also affects the
    /// variable's other readers.
    fn bind_in_variable(&self, site: UseSite<'_, 'a>, access: Access) -> Option<Proposal<'a>> {
        let used = site.first;
        let is_possible =
            self.purpose == Purpose::Source && !site.is_at_origin() && !used.reads_nested_path();
        let change = || {
            Change::Replace(used.key_reference, Replacement::Bind(used.key_path.clone(), access))
        };
        is_possible.then(|| self.new_proposal(site, access, vec![change()]))
    }

    /// Proposes to make a string of the value at each reader, by interpolating it. Pulumi prints
    /// the value that it has guessed, so this works only for a visible value that prints as
    /// written, or for a value inside a structure.
    pub fn stringify_at_readers(&self, site: UseSite<'_, 'a>) -> Option<Proposal<'a>> {
        let mut changes = Vec::new();
        for used in site.uses {
            let prints_right = |stack_use: &StackUse<'_>| match stack_use.intended_value() {
                Some(value) => *value == print_as_text(&stack_use.delivered),
                // In source files, `unbound-value` still reports a hidden value afterwards.
                None => {
                    stack_use.lookup.written_value().is_some()
                        || !used.key_path.path.is_empty()
                        || self.purpose == Purpose::Source
                }
            };
            let reader = used.reader?.reference;
            if !used.expects_string() || !used.stack_uses.iter().all(prints_right) {
                return None;
            } else if reader.is_whole_scalar {
                changes.push(Change::Replace(reader, Replacement::AsText));
            }
        }
        (!changes.is_empty()).then(|| self.new_proposal(site, Access::AsText, changes))
    }

    /// Proposes to replace the site's reference. If that is inside a variable, the variable's other
    /// direct readers are changed to read the key themselves, so that their values stay the same.
    fn propose_replacement(
        &self,
        site: UseSite<'_, 'a>,
        access: Access,
        replacement: Replacement,
    ) -> Proposal<'a> {
        let (reference, holds_value) =
            (site.reference(), self.may_inline && replacement.inlines_value());
        let mut proposal =
            self.new_proposal(site, access, vec![Change::Replace(reference, replacement)]);
        proposal.inlined.extend(holds_value.then(|| Inlined::new(site.first, reference.id)));
        for other in self.analysis.uses_edited_at_readers(reference) {
            if other.reader.is_some_and(|reader| reader.is_direct) {
                proposal.preserving_changes.push(Change::Replace(
                    other.site,
                    Replacement::Bind(other.key_path.clone(), other.access()),
                ));
            }
        }
        proposal
    }

    /// Builds a proposal that applies `changes`, after which the site's uses read with `access`.
    fn new_proposal(
        &self,
        site: UseSite<'_, 'a>,
        access: Access,
        changes: Vec<Change<'a>>,
    ) -> Proposal<'a> {
        let fixed_uses = site.uses.iter().map(|used| (used.id, access)).collect();
        let proposal = Proposal {
            changes,
            key: Some(site.first.key_path.key.clone()),
            fixed_uses,
            ..Proposal::default()
        };
        if self.purpose != Purpose::Source {
            return proposal;
        }
        let is_guess = site.stack_uses().any(|stack_use| {
            matches!(
                stack_use.intended,
                IntendedValue::Uncertain(_, Uncertainty::MaybeOctal { .. })
            )
        });
        Proposal { is_guess, required_quotes: scalars_to_quote(site, access), ..proposal }
    }
}

/// Returns the config scalars that must be quoted for a string binding to work. An alias gets the
/// CLI's text, and the CLI turns an unquoted `1.30` into `1.3`.
fn scalars_to_quote<'a>(site: UseSite<'_, 'a>, access: Access) -> Vec<WrittenValue<'a>> {
    if access.alias_type() != Some(Primitive::String) {
        return Vec::new();
    }
    let stack_uses = site.stack_uses_where(|stack_use| stack_use.intended_value().is_some());
    let values = stack_uses.into_iter().filter_map(|stack_use| stack_use.lookup.written_value());
    values
        .filter(|written| is_respelled_by_cli(written) && written.placement != Placement::Host)
        .cloned()
        .collect()
}
