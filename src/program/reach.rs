//! Which references and literals reach an input in clear, and which only inside `fn::secret`.

use super::{Expr, ExprKind, Function, Item, Program, Receiver, Reference};
use crate::config::{Address, Step};
use crate::schema::{Schema, Secrecy};
use crate::text::Span;
use crate::yaml::MAX_DEPTH;
use foldhash::HashSet;

/// What stands between a value and the input that it reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cover {
    /// Nothing that makes it secret.
    Clear,
    /// The same, but `fn::toJSON` writes it out.
    Json,
    /// `fn::secret`, or an input that its provider marks secret.
    Secret,
    /// It is all of such an input, and that takes one value, such as a password.
    Password,
    /// It reaches no input, or `fn::unsecret` puts it in clear on purpose.
    Irrelevant,
}

impl Cover {
    fn of(secrecy: Secrecy<'_>) -> Self {
        match secrecy {
            Secrecy::SecretScalar => Self::Password,
            Secrecy::SecretStructure => Self::Secret,
            Secrecy::Open | Secrecy::Record(_) | Secrecy::Items(_) => Self::Clear,
        }
    }
}

/// One way in which a reference to a key leads to an input.
pub(crate) struct Reached<'a> {
    pub reference: &'a Reference<'a>,
    /// With the steps that the readers of its variable take further in.
    pub address: Address,
    pub cover: Cover,
}

/// It holds for every stack, so it counts each item of an `fn::select`.
#[derive(Default)]
pub(crate) struct Reach<'a> {
    pub keys: Vec<Reached<'a>>,
    /// The scalars of the program that hold text of their own.
    pub literals: Vec<(Span, Cover)>,
}

/// An expression, with the path that is still to be taken into its value.
struct Way<'a> {
    expr: &'a Expr<'a>,
    rest: Vec<Step>,
    cover: Cover,
}

impl<'a> Reach<'a> {
    pub fn of(program: &'a Program<'a>) -> Self {
        let inputs =
            program.receivers.iter().map(|receiver| Way::whole(&receiver.expr, Cover::Clear));
        Self::with_idle_variables(inputs.collect(), program)
    }

    /// The same, but what a provider marks secret counts as covered. Only newer hosts encrypt that.
    pub fn with_secret_inputs(program: &'a Program<'a>) -> Self {
        let mut inputs = Vec::new();
        for receiver in &program.receivers {
            Way::into_input(
                &receiver.expr,
                program.secrecy(receiver),
                &program.schema,
                &mut inputs,
            );
        }
        Self::with_idle_variables(inputs, program)
    }

    /// What leads to one place in what a receiver gets.
    pub fn of_input(program: &'a Program<'a>, receiver: &'a Receiver<'a>, path: &[Step]) -> Self {
        Self::along(
            vec![Way { expr: &receiver.expr, rest: path.to_vec(), cover: Cover::Clear }],
            program,
        )
    }

    fn with_idle_variables(mut inputs: Vec<Way<'a>>, program: &'a Program<'a>) -> Self {
        inputs.extend(
            program.variables.iter().map(|variable| Way::whole(&variable.value, Cover::Irrelevant)),
        );
        Self::along(inputs, program)
    }

    fn along(mut waiting: Vec<Way<'a>>, program: &'a Program<'a>) -> Self {
        let (mut reach, mut seen) = (Self::default(), HashSet::default());
        while let Some(visit) = waiting.pop() {
            if !seen.insert((visit.expr.node.span, visit.rest.clone(), visit.cover)) {
                continue;
            }
            // A call that fails shows its arguments.
            if matches!(
                visit.expr.kind,
                ExprKind::Literal(_) | ExprKind::Text(_) | ExprKind::Call(..)
            ) {
                reach.literals.push((visit.expr.node.span, visit.cover));
            }
            for reference in program.references_in(visit.expr) {
                waiting.extend(reach.follow(program, reference, &visit));
            }
            waiting.extend(visit.inner());
        }
        reach
    }

    /// Notes the key that a reference reads, or gives the variable that it leads to.
    fn follow(
        &mut self,
        program: &'a Program<'a>,
        reference: &'a Reference<'a>,
        from: &Way<'a>,
    ) -> Option<Way<'a>> {
        let mut path = reference.path.clone();
        let mut cover = from.cover;
        if reference.whole {
            path.extend(from.rest.iter().cloned());
        } else if cover == Cover::Json {
            // What `fn::toJSON` gets is the text, and no longer the value.
            cover = Cover::Clear;
        } else if cover == Cover::Password {
            cover = Cover::Secret;
        }
        let key = match (program.alias(reference), reference.candidates.item()) {
            (Some(alias), _) => alias.key,
            (None, Some(Item::Variable(id))) => {
                // Only a cycle of variables makes a path this long.
                path.truncate(MAX_DEPTH);
                return Some(Way { expr: &program.variables[id].value, rest: path, cover });
            }
            (None, Some(Item::Resource(_))) => return None,
            (None, None) => reference.candidates.key().cloned()?,
        };
        self.keys.push(Reached { reference, address: Address { key, path }, cover });
        None
    }
}

impl<'a> Way<'a> {
    fn whole(expr: &'a Expr<'a>, cover: Cover) -> Self {
        Self { expr, rest: Vec::new(), cover }
    }

    /// Adds the ways into an expression that stands at a place of a receiver. The keys of a written map are no secret.
    fn into_input(
        expr: &'a Expr<'a>,
        secrecy: Secrecy<'a>,
        schema: &'a Schema,
        ways: &mut Vec<Self>,
    ) {
        match (&expr.kind, secrecy) {
            (_, Secrecy::Open) => ways.push(Self::whole(expr, Cover::Clear)),
            (ExprKind::Map(entries), _) => {
                for (key, value) in entries {
                    let step = Step::Field(key.literal_text().cloned().unwrap_or_default());
                    Self::into_input(value, secrecy.at(&step, schema), schema, ways);
                }
            }
            (ExprKind::List(items), _) => items.iter().for_each(|item| {
                Self::into_input(item, secrecy.at(&Step::Index(0), schema), schema, ways)
            }),
            (_, Secrecy::Record(record)) => ways.extend(record.names().map(|name| {
                let step = Step::Field(name.into());
                Self { expr, cover: Cover::of(secrecy.at(&step, schema)), rest: vec![step] }
            })),
            _ => ways.push(Self::whole(expr, Cover::of(secrecy))),
        }
    }

    /// The expressions directly inside this one that the rest of the path can lead to.
    fn inner(&self) -> Vec<Self> {
        if let Some((step, rest)) = self.rest.split_first()
            && let Some(expr) = self.expr.part(step)
        {
            return vec![Self { expr, rest: rest.to_vec(), cover: self.cover }];
        }
        let has_no_such_entry = matches!(&self.expr.kind, ExprKind::Map(entries)
            if !self.rest.is_empty() && entries.iter().all(|(key, _)| key.literal_text().is_some_and(|name| !name.contains('$'))));
        if has_no_such_entry {
            return Vec::new();
        }
        let cover = match (&self.expr.kind, self.cover) {
            (_, Cover::Password) => Cover::Secret,
            (ExprKind::Call(Function::Secret, _), _) => Cover::Secret,
            (ExprKind::Call(Function::Unsecret, _), Cover::Clear | Cover::Json) => {
                Cover::Irrelevant
            }
            (ExprKind::Call(Function::ToJson, _), Cover::Clear) => Cover::Json,
            (_, cover) => cover,
        };
        self.expr.children().map(|child| Self::whole(child, cover)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(body: &str) -> Vec<String> {
        let keys = Reach::of(Program::sample(body, "")).keys.into_iter();
        let relevant = keys.filter(|reached| reached.cover != Cover::Irrelevant);
        let mut lines: Vec<String> = relevant
            .map(|reached| format!("{} {:?}", reached.address.text("app"), reached.cover))
            .collect();
        lines.sort();
        lines
    }

    #[test]
    fn a_path_into_a_variable_reaches_only_that_part() {
        let body = "variables: {v: {a: '${one}', b: '${two}'}}
outputs: {x: {fn::secret: '${v.a.id}'}, y: {fn::toJSON: '${v.b}'}}";
        assert_eq!(covers(body), ["one.id Secret", "two Json"]);
    }

    #[test]
    fn text_inside_json_is_no_longer_the_value() {
        assert_eq!(covers("outputs: {x: {fn::toJSON: ['v${k}']}}"), ["k Clear"]);
    }

    #[test]
    fn a_cycle_ends() {
        assert_eq!(covers("variables: {a: '${a.x}'}\noutputs: {x: '${a}'}"), [""; 0]);
    }
}
