//! What declarations and providers need of config values that no reference reads.

use super::convert::Converter;
use super::{Assumptions, Leaf, Needs, Position, Survey, Wanted};
use crate::config::{Address, File, Key};
use crate::deliver::{Config, Delivery};
use crate::program::{Program, Syntax};
use crate::yaml::Node;

impl<'a> Survey<'a> {
    /// The respelled scalars of the config, as a program that reads none of them would have them.
    /// Only declarations, and the types of providers' settings, speak of those that no use reaches.
    pub fn declared_leaves(&self) -> Vec<Leaf<'a>> {
        let project = &self.program.project;
        let (needs, assumptions, mut leaves) =
            (Needs::new(project), Assumptions::default(), Vec::new());
        for &stack in &self.stacks {
            let config = Config::new(self.program, stack, self.release);
            let settings = stack
                .settings
                .iter()
                .filter(|(_, setting)| holds_respelled(setting.file, &setting.entry.value));
            let declared = project.declarations.iter().filter(|declaration| {
                declaration.default().is_some_and(|node| holds_respelled(declaration.file, node))
            });
            let declared = declared.filter_map(|declaration| project.address_of(declaration));
            for address in settings.map(|(key, _)| Address::whole(key)).chain(declared) {
                convert_unread(self.program, &config, address, &needs, &assumptions, &mut leaves);
            }
        }
        leaves
    }
}

/// What a provider should get for one of its settings. `None` where that is what it is sent.
pub(crate) fn wanted_setting<'a>(
    program: &'a Program<'a>,
    config: &Config<'a>,
    key: &Key,
    assumptions: &Assumptions,
) -> Option<Delivery> {
    let needs = Needs::new(&program.project);
    match convert_unread(program, config, Address::whole(key), &needs, assumptions, &mut Vec::new())
    {
        Wanted::Value(value) | Wanted::Doubtful(value, _) => Some(value),
        Wanted::AsSent | Wanted::Impossible(_) => None,
    }
}

/// Converts a value for no reference, by what its declaration or its provider says.
fn convert_unread<'a>(
    program: &'a Program<'a>,
    config: &Config<'a>,
    address: Address,
    needs: &Needs<'a>,
    assumptions: &Assumptions,
    leaves: &mut Vec<Leaf<'a>>,
) -> Wanted {
    let Some(written) = config.lookup(&address).written().cloned() else { return Wanted::AsSent };
    let position = Position::of_setting(program, &address);
    let position = needs.position_for(&address, Syntax::Native, None, position);
    Converter::new(config, &program.schema, assumptions, address, leaves).run(&written, position)
}

pub(crate) fn holds_respelled(file: &File, node: &Node) -> bool {
    node.holds(&|node| super::scalar::is_respelled_in(file, node))
}
