//! The expressions of a generated program.

use super::values::Spelling;

/// How a key is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    Reference,
    Placeholder,
    /// With this `|TYPE`.
    Pinned(&'static str),
}

/// The first or second part of a structure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Item(usize),
    Field(usize),
}

pub const FIELDS: [&str; 2] = ["a", "b"];

impl Step {
    pub fn index(self) -> usize {
        let (Self::Item(index) | Self::Field(index)) = self;
        index
    }

    fn text(self) -> String {
        match self {
            Self::Item(index) => format!("[{index}]"),
            Self::Field(index) => format!(".{}", FIELDS[index]),
        }
    }
}

/// The functions that take one string.
#[derive(Clone, Copy, Debug)]
pub enum OfText {
    Join,
    FirstPiece,
    ToBase64,
    Base64AndBack,
    Sha1,
    Length,
    WithoutDashes,
    KeyOfJson,
}

#[derive(Clone, Debug)]
pub enum Expr {
    Literal(Spelling),
    Key {
        name: String,
        step: Option<Step>,
        syntax: Syntax,
    },
    Variable {
        index: usize,
        step: Option<Step>,
    },
    /// `v<one>-<other>`, of two keys or variables.
    Text(Box<[Expr; 2]>),
    List(Box<[Expr; 2]>),
    Map(Box<[Expr; 2]>),
    Select {
        index: Box<Expr>,
        list: Box<Expr>,
    },
    Secret(Box<Expr>),
    Unsecret(Box<Expr>),
    SingleOrNone(Box<Expr>),
    ToJson(Box<Expr>),
    OfText(OfText, Box<Expr>),
}

impl Expr {
    /// For a key or a variable, as it stands inside a string.
    fn inside_text(&self) -> String {
        let path = |step: &Option<Step>| step.map(Step::text).unwrap_or_default();
        match self {
            Self::Key { name, step, syntax: Syntax::Reference } => {
                format!("${{{name}{}}}", path(step))
            }
            Self::Key { name, step, syntax: Syntax::Placeholder } => {
                format!("$<config:{name}{}>", path(step))
            }
            Self::Key { name, step, syntax: Syntax::Pinned(ty) } => {
                format!("$<config:{name}{}|{ty}>", path(step))
            }
            Self::Variable { index, step } => format!("${{v{index}{}}}", path(step)),
            _ => panic!("{self:?} cannot stand inside a string"),
        }
    }

    pub fn yaml(&self) -> String {
        match self {
            Self::Literal(spelling) => spelling.yaml.to_owned(),
            Self::Key { .. } | Self::Variable { .. } => format!("\"{}\"", self.inside_text()),
            Self::Text(parts) => {
                format!("\"v{}-{}\"", parts[0].inside_text(), parts[1].inside_text())
            }
            Self::List(items) => format!("[{}, {}]", items[0].yaml(), items[1].yaml()),
            Self::Map(fields) => format!("{{a: {}, b: {}}}", fields[0].yaml(), fields[1].yaml()),
            Self::Select { index, list } => {
                format!("{{fn::select: [{}, {}]}}", index.yaml(), list.yaml())
            }
            Self::Secret(inner) => format!("{{fn::secret: {}}}", inner.yaml()),
            Self::Unsecret(inner) => format!("{{fn::unsecret: {}}}", inner.yaml()),
            Self::SingleOrNone(inner) => format!("{{fn::singleOrNone: [{}]}}", inner.yaml()),
            Self::ToJson(inner) => format!("{{fn::toJSON: {}}}", inner.yaml()),
            Self::OfText(function, text) => function.template().replace('@', &text.yaml()),
        }
    }
}

impl OfText {
    fn template(self) -> &'static str {
        match self {
            Self::Join => "{fn::join: [\"/\", [a, @]]}",
            Self::FirstPiece => "{fn::select: [0, {fn::split: [\"-\", @]}]}",
            Self::ToBase64 => "{fn::toBase64: @}",
            Self::Base64AndBack => "{fn::fromBase64: {fn::toBase64: @}}",
            Self::Sha1 => "{fn::sha1: @}",
            Self::Length => "{fn::length: @}",
            Self::WithoutDashes => "{fn::join: [\"\", {fn::split: [\"-\", @]}]}",
            Self::KeyOfJson => "{fn::toJSON: {@: 1}}",
        }
    }
}
