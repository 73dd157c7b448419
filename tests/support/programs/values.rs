//! The config values that generated projects hold, and what their authors mean by them.

/// One way to write a scalar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spelling {
    pub yaml: &'static str,
    /// What must arrive where text is needed.
    pub text: &'static str,
    /// How else it may read where no type is known, with nothing lost.
    pub also: Option<&'static str>,
    /// Whether Pulumi loses a part of it where no type is known.
    pub is_fragile: bool,
}

impl Spelling {
    pub fn is_quoted(&self) -> bool {
        self.yaml.starts_with(['"', '\''])
    }
}

const fn sturdy(yaml: &'static str, text: &'static str) -> Spelling {
    Spelling { yaml, text, also: None, is_fragile: false }
}

const fn fragile(yaml: &'static str, text: &'static str) -> Spelling {
    Spelling { is_fragile: true, ..sturdy(yaml, text) }
}

const fn shortened(yaml: &'static str, text: &'static str, also: &'static str) -> Spelling {
    Spelling { also: Some(also), ..sturdy(yaml, text) }
}

pub const WORDS: &[Spelling] = &[
    sturdy("web", "web"),
    sturdy("\"a,b\"", "a,b"),
    sturdy("eu-west-1", "eu-west-1"),
    sturdy("\"x y\"", "x y"),
    sturdy("v1", "v1"),
];
pub const INTEGERS: &[Spelling] = &[
    sturdy("3", "3"),
    sturdy("\"80\"", "80"),
    sturdy("\"1048576\"", "1048576"),
    sturdy("0", "0"),
    sturdy("\"1\"", "1"),
    sturdy("123456789012", "123456789012"),
];
pub const INDEXES: &[Spelling] = &[sturdy("0", "0"), sturdy("\"1\"", "1")];
pub const BOOLEANS: &[Spelling] =
    &[sturdy("true", "true"), sturdy("\"false\"", "false"), sturdy("\"true\"", "true")];
pub const INNER_QUOTES: Spelling = sturdy("'\"0.10\"'", "\"0.10\"");
pub const LONG_INTEGER: Spelling = fragile("1234567890123456789", "1234567890123456789");
pub const TRICKY: &[Spelling] = &[
    fragile("\"1.30\"", "1.30"),
    fragile("1.10", "1.10"),
    fragile("007", "007"),
    fragile("\"8812e47\"", "8812e47"),
    fragile("\"t\"", "t"),
    fragile("2024-01-15", "2024-01-15"),
    LONG_INTEGER,
    shortened("0.50", "0.50", "0.5"),
    shortened("\"0.50\"", "0.50", "0.5"),
    shortened("True", "True", "true"),
    shortened("10_000", "10_000", "10000"),
    sturdy("\"0.01\"", "0.01"),
    sturdy("\"0400\"", "0400"),
    sturdy("\"012345678912\"", "012345678912"),
    sturdy("\"null\"", "null"),
    sturdy("\"\"", ""),
    INNER_QUOTES,
];
/// For the program itself. No key's value holds one of these texts.
pub const LITERALS: &[Spelling] = &[
    sturdy("9000", "9000"),
    sturdy("true", "true"),
    sturdy("word", "word"),
    fragile("2.70", "2.70"),
    fragile("006", "006"),
];
/// A secret is always text, so its `yaml` is never written.
pub const SECRETS: &[Spelling] = &[
    fragile("''", "73190.10"),
    fragile("''", "52e117"),
    sturdy("''", "48151623"),
    sturdy("''", "sorrel88"),
    sturdy("''", "\"6280.10\""),
];
pub const INTEGER_SECRET: Spelling = SECRETS[2];
/// What is given with `--config`, which quotes it.
pub const LATER: &[Spelling] = &[
    fragile("\"4471e52\"", "4471e52"),
    fragile("\"3.20\"", "3.20"),
    sturdy("\"2000000\"", "2000000"),
];

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Scalar(Spelling),
    Secret(Spelling),
    List(Vec<Value>),
    /// With the fields `a` and `b`.
    Map(Box<[Value; 2]>),
    /// The same, as a string of JSON.
    JsonText,
}

const JSON_TEXT: &str = r#"'{"a": 123456789012, "b": "1.10"}'"#;

impl Value {
    /// `encrypt` returns the ciphertext of a secret.
    pub fn yaml(&self, encrypt: &dyn Fn(&str) -> String) -> String {
        match self {
            Self::Null => "null".to_owned(),
            Self::Scalar(spelling) => spelling.yaml.to_owned(),
            Self::Secret(spelling) => format!("{{secure: \"{}\"}}", encrypt(spelling.text)),
            Self::List(items) => {
                format!("[{}, {}]", items[0].yaml(encrypt), items[1].yaml(encrypt))
            }
            Self::Map(fields) => {
                format!("{{a: {}, b: {}}}", fields[0].yaml(encrypt), fields[1].yaml(encrypt))
            }
            Self::JsonText => JSON_TEXT.to_owned(),
        }
    }

    /// The two items or fields of a structure.
    pub fn parts(&self) -> Vec<Value> {
        match self {
            Self::List(items) => items.clone(),
            Self::Map(fields) => fields.to_vec(),
            Self::JsonText => {
                vec![Self::Scalar(INTEGERS[5]), Self::Scalar(sturdy("\"1.10\"", "1.10"))]
            }
            _ => Vec::new(),
        }
    }

    /// Whether `pulumi config set` would write it back in another spelling.
    pub fn holds_respelled(&self) -> bool {
        matches!(self, Self::Scalar(it) if !it.is_quoted() && (it.is_fragile || it.also.is_some()))
            || self.parts().iter().any(Self::holds_respelled)
    }

    pub fn holds_secret(&self) -> bool {
        matches!(self, Self::Secret(_)) || self.holds_nested_secret()
    }

    pub fn holds_nested_secret(&self) -> bool {
        self.parts().iter().any(Self::holds_secret)
    }
}
