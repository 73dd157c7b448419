//! The records of Pulumi YAML, as one table of fields. A record is a map whose names the language
//! fixes, such as a resource or its options.

pub(crate) struct Record {
    /// For messages, such as `a resource`.
    pub name: &'static str,
    pub fields: &'static [Field],
    /// What Pulumi does with a field that is not among them.
    pub unknown: Reaction,
    /// The field that holds the user's own names, where an unknown one may belong.
    pub catch_all: Option<&'static str>,
}

/// What Pulumi does about a slip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reaction {
    Stops,
    /// It goes on without what was written.
    Ignores,
    /// It goes on without a resource, and so deletes that from the stack.
    Deletes,
    /// It warns, and does what was meant.
    Accepts,
}

#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub name: &'static str,
    pub holds: Holds,
    pub read_by: ReadBy,
    pub is_required: bool,
    /// Whether the host evaluates what the field names before it evaluates the field.
    pub is_waited_for: bool,
}

/// The host matches a name in any letter case, and the CLI only as it is spelled here.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ReadBy {
    Host,
    Cli,
    Both,
    /// Nothing that is deployed depends on it.
    Neither,
}

#[derive(Clone, Copy)]
pub(crate) enum Holds {
    Anything,
    /// These five must be written out, with no reference in them.
    Text,
    Boolean,
    Texts,
    Version,
    /// The name of a provider's resource type or function.
    Token,
    /// These may be computed.
    ComputedText,
    ComputedBoolean,
    ComputedTextMap,
    Resource,
    Resources,
    Provider,
    Providers,
    Aliases,
    /// A map of the user's own names that is written out.
    Map,
    /// The same, or a reference to a map.
    Properties,
    Record(&'static Record),
    /// A map of names to resources.
    ResourceMap,
    /// A map of keys to declarations.
    Declarations,
    /// It belongs in a plugin, and the host refuses it in a program.
    OnlyInPlugins,
}

impl Record {
    /// In any letter case.
    pub fn field(&self, name: &str) -> Option<&'static Field> {
        self.fields.iter().find(|field| field.name.eq_ignore_ascii_case(name))
    }
}

const fn host(name: &'static str, holds: Holds) -> Field {
    Field { name, holds, read_by: ReadBy::Host, is_required: false, is_waited_for: false }
}

const fn cli(name: &'static str, holds: Holds) -> Field {
    Field { read_by: ReadBy::Cli, ..host(name, holds) }
}

const fn both(name: &'static str, holds: Holds) -> Field {
    Field { read_by: ReadBy::Both, ..host(name, holds) }
}

const fn unread(name: &'static str) -> Field {
    Field { read_by: ReadBy::Neither, ..host(name, Holds::Anything) }
}

const fn required(field: Field) -> Field {
    Field { is_required: true, ..field }
}

const fn waited_for(field: Field) -> Field {
    Field { is_waited_for: true, ..field }
}

const fn ignoring(name: &'static str, fields: &'static [Field]) -> Record {
    Record { name, fields, unknown: Reaction::Ignores, catch_all: None }
}

/// The top level of a project file, and of a program that has a file of its own.
pub(crate) static PROJECT: Record = ignoring(
    "a project",
    &[
        both("name", Holds::Text),
        cli("runtime", Holds::Record(&RUNTIME)),
        cli("main", Holds::Anything),
        cli("stackConfigDir", Holds::Anything),
        cli("backend", Holds::Anything),
        cli("packages", Holds::Anything),
        cli("plugins", Holds::Anything),
        cli("requiredPulumiVersion", Holds::Anything),
        cli("pyamlfix", Holds::Anything),
        both("config", Holds::Declarations),
        host("configuration", Holds::Declarations),
        host("variables", Holds::Map),
        host("resources", Holds::ResourceMap),
        host("outputs", Holds::Map),
        host("pulumi", Holds::Record(&PULUMI)),
        host("description", Holds::Text),
        host("version", Holds::Text),
        host("namespace", Holds::OnlyInPlugins),
        host("components", Holds::OnlyInPlugins),
        unread("author"),
        unread("website"),
        unread("license"),
        unread("template"),
        unread("options"),
    ],
);

pub(crate) static RUNTIME: Record = ignoring(
    "`runtime`",
    &[cli("name", Holds::Anything), cli("options", Holds::Record(&RUNTIME_OPTIONS))],
);

static RUNTIME_OPTIONS: Record = ignoring(
    "the options of the YAML runtime",
    &[cli("compiler", Holds::Anything), cli("merge", Holds::Boolean)],
);

static PULUMI: Record =
    ignoring("the `pulumi` block", &[waited_for(host("requiredVersion", Holds::ComputedText))]);

/// One component of a plugin.
pub(crate) static COMPONENT: Record = ignoring(
    "a component",
    &[
        host("name", Holds::Text),
        host("description", Holds::Text),
        host("pulumi", Holds::Record(&PULUMI)),
        host("inputs", Holds::Declarations),
        host("variables", Holds::Map),
        host("resources", Holds::ResourceMap),
        host("outputs", Holds::Map),
    ],
);

/// As the host reads it. The CLI has rules of its own for those in the project file.
pub(crate) static DECLARATION: Record = ignoring(
    "a declaration",
    &[
        host("type", Holds::Text),
        host("name", Holds::Text),
        host("secret", Holds::Boolean),
        host("default", Holds::Anything),
        host("value", Holds::Anything),
        host("items", Holds::Record(&DECLARATION)),
        unread("description"),
    ],
);

pub(crate) static RESOURCE: Record = Record {
    name: "a resource",
    fields: &[
        required(host("type", Holds::Token)),
        host("name", Holds::Text),
        host("defaultProvider", Holds::Boolean),
        waited_for(host("properties", Holds::Properties)),
        host("options", Holds::Record(&OPTIONS)),
        host("get", Holds::Record(&GET)),
    ],
    unknown: Reaction::Stops,
    catch_all: Some("properties"),
};

/// The host's type check lets these two through in a resource, and nothing reads them.
pub(crate) const IGNORED_IN_A_RESOURCE: [&str; 2] = ["condition", "metadata"];

pub(crate) static OPTIONS: Record = Record {
    name: "a resource's options",
    fields: &[
        host("additionalSecretOutputs", Holds::Texts),
        waited_for(host("aliases", Holds::Aliases)),
        host("customTimeouts", Holds::Record(&TIMEOUTS)),
        host("deleteBeforeReplace", Holds::Boolean),
        host("deletedWith", Holds::Resource),
        waited_for(host("dependsOn", Holds::Resources)),
        host("envVarMappings", Holds::ComputedTextMap),
        host("hideDiffs", Holds::Texts),
        host("ignoreChanges", Holds::Texts),
        host("import", Holds::Text),
        waited_for(host("parent", Holds::Resource)),
        host("pluginDownloadURL", Holds::Text),
        host("protect", Holds::ComputedBoolean),
        waited_for(host("provider", Holds::Provider)),
        waited_for(host("providers", Holds::Providers)),
        host("replaceOnChanges", Holds::Texts),
        host("replaceWith", Holds::Resources),
        host("replacementTrigger", Holds::Anything),
        host("retainOnDelete", Holds::Boolean),
        host("version", Holds::Version),
    ],
    unknown: Reaction::Stops,
    catch_all: None,
};

static TIMEOUTS: Record = ignoring(
    "`customTimeouts`",
    &[
        host("create", Holds::ComputedText),
        host("update", Holds::ComputedText),
        host("delete", Holds::ComputedText),
        host("read", Holds::ComputedText),
    ],
);

/// An item of the option `aliases`.
pub(crate) static ALIAS: Record = Record {
    unknown: Reaction::Stops,
    ..ignoring(
        "an item of `aliases`",
        &[
            host("name", Holds::ComputedText),
            host("noParent", Holds::ComputedBoolean),
            host("parent", Holds::Anything),
            host("project", Holds::ComputedText),
            host("stack", Holds::ComputedText),
            host("type", Holds::ComputedText),
            host("urn", Holds::ComputedText),
        ],
    )
};

static GET: Record = Record {
    catch_all: Some("state"),
    ..ignoring("`get`", &[waited_for(host("id", Holds::ComputedText)), host("state", Holds::Map)])
};

pub(crate) static INVOKE: Record = Record {
    catch_all: Some("arguments"),
    ..ignoring(
        "`fn::invoke`",
        &[
            required(host("function", Holds::Token)),
            waited_for(host("arguments", Holds::Map)),
            host("options", Holds::Record(&INVOKE_OPTIONS)),
            host("return", Holds::Text),
        ],
    )
};

pub(crate) static INVOKE_OPTIONS: Record = ignoring(
    "a function's options",
    &[
        waited_for(host("dependsOn", Holds::Resources)),
        waited_for(host("parent", Holds::Resource)),
        waited_for(host("provider", Holds::Provider)),
        host("version", Holds::Version),
        host("pluginDownloadURL", Holds::Text),
    ],
);

pub(crate) static STACK_FILE: Record = ignoring(
    "a stack file",
    &[
        cli("config", Holds::Anything),
        cli("environment", Holds::Record(&ENVIRONMENT)),
        cli("secretsprovider", Holds::Anything),
        cli("encryptedkey", Holds::Anything),
        cli("encryptionsalt", Holds::Anything),
    ],
);

static ENVIRONMENT: Record =
    ignoring("`environment`", &[cli("imports", Holds::Anything), cli("values", Holds::Anything)]);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_catch_all_is_a_field_of_its_record() {
        for record in [&RESOURCE, &GET, &INVOKE] {
            assert!(record.field(record.catch_all.unwrap()).is_some(), "{}", record.name);
        }
    }

    #[test]
    fn a_field_is_found_in_any_letter_case() {
        assert_eq!(OPTIONS.field("DependsON").map(|field| field.name), Some("dependsOn"));
        assert!(OPTIONS.field("depends_on").is_none());
    }
}
