//! The records of Pulumi YAML, as one table of fields. A record is a map whose names the language
//! fixes, such as a resource or its options.

pub(crate) struct Record {
    /// For messages, such as `a resource`.
    pub name: &'static str,
    pub fields: &'static [Field],
    /// What Pulumi does with a field that is not among them.
    pub unknown: PulumiReaction,
    /// The field that holds the user's own names, where an unknown one may belong.
    pub catch_all: Option<&'static str>,
}

/// What Pulumi does about a slip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PulumiReaction {
    Fails,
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
    pub holds: FieldContent,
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
pub(crate) enum FieldContent {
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

const fn host(name: &'static str, holds: FieldContent) -> Field {
    Field { name, holds, read_by: ReadBy::Host, is_required: false, is_waited_for: false }
}

const fn cli(name: &'static str, holds: FieldContent) -> Field {
    Field { read_by: ReadBy::Cli, ..host(name, holds) }
}

const fn both(name: &'static str, holds: FieldContent) -> Field {
    Field { read_by: ReadBy::Both, ..host(name, holds) }
}

const fn informational(name: &'static str) -> Field {
    Field { read_by: ReadBy::Neither, ..host(name, FieldContent::Anything) }
}

const fn required(field: Field) -> Field {
    Field { is_required: true, ..field }
}

const fn waited_for(field: Field) -> Field {
    Field { is_waited_for: true, ..field }
}

const fn lenient_record(name: &'static str, fields: &'static [Field]) -> Record {
    Record { name, fields, unknown: PulumiReaction::Ignores, catch_all: None }
}

/// The top level of a project file, and of a program that has a file of its own.
pub(crate) static PROJECT: Record = lenient_record(
    "a project",
    &[
        both("name", FieldContent::Text),
        cli("runtime", FieldContent::Record(&RUNTIME)),
        cli("main", FieldContent::Anything),
        cli("stackConfigDir", FieldContent::Anything),
        cli("backend", FieldContent::Anything),
        cli("packages", FieldContent::Anything),
        cli("plugins", FieldContent::Anything),
        cli("requiredPulumiVersion", FieldContent::Anything),
        cli("pyamlfix", FieldContent::Anything),
        both("config", FieldContent::Declarations),
        host("configuration", FieldContent::Declarations),
        host("variables", FieldContent::Map),
        host("resources", FieldContent::ResourceMap),
        host("outputs", FieldContent::Map),
        host("pulumi", FieldContent::Record(&PULUMI)),
        host("description", FieldContent::Text),
        host("version", FieldContent::Text),
        host("namespace", FieldContent::OnlyInPlugins),
        host("components", FieldContent::OnlyInPlugins),
        informational("author"),
        informational("website"),
        informational("license"),
        informational("template"),
        informational("options"),
    ],
);

pub(crate) static RUNTIME: Record = lenient_record(
    "`runtime`",
    &[cli("name", FieldContent::Anything), cli("options", FieldContent::Record(&RUNTIME_OPTIONS))],
);

static RUNTIME_OPTIONS: Record = lenient_record(
    "the options of the YAML runtime",
    &[cli("compiler", FieldContent::Anything), cli("merge", FieldContent::Boolean)],
);

static PULUMI: Record = lenient_record(
    "the `pulumi` block",
    &[waited_for(host("requiredVersion", FieldContent::ComputedText))],
);

/// One component of a plugin.
pub(crate) static COMPONENT: Record = lenient_record(
    "a component",
    &[
        host("name", FieldContent::Text),
        host("description", FieldContent::Text),
        host("pulumi", FieldContent::Record(&PULUMI)),
        host("inputs", FieldContent::Declarations),
        host("variables", FieldContent::Map),
        host("resources", FieldContent::ResourceMap),
        host("outputs", FieldContent::Map),
    ],
);

/// As the host reads it. The CLI has rules of its own for those in the project file.
pub(crate) static DECLARATION: Record = lenient_record(
    "a declaration",
    &[
        host("type", FieldContent::Text),
        host("name", FieldContent::Text),
        host("secret", FieldContent::Boolean),
        host("default", FieldContent::Anything),
        host("value", FieldContent::Anything),
        host("items", FieldContent::Record(&DECLARATION)),
        informational("description"),
    ],
);

pub(crate) static RESOURCE: Record = Record {
    name: "a resource",
    fields: &[
        required(host("type", FieldContent::Token)),
        host("name", FieldContent::Text),
        host("defaultProvider", FieldContent::Boolean),
        waited_for(host("properties", FieldContent::Properties)),
        host("options", FieldContent::Record(&OPTIONS)),
        host("get", FieldContent::Record(&GET)),
    ],
    unknown: PulumiReaction::Fails,
    catch_all: Some("properties"),
};

/// The host's type check lets these two through in a resource, and nothing reads them.
pub(crate) const IGNORED_IN_A_RESOURCE: [&str; 2] = ["condition", "metadata"];

pub(crate) static OPTIONS: Record = Record {
    name: "a resource's options",
    fields: &[
        host("additionalSecretOutputs", FieldContent::Texts),
        waited_for(host("aliases", FieldContent::Aliases)),
        host("customTimeouts", FieldContent::Record(&TIMEOUTS)),
        host("deleteBeforeReplace", FieldContent::Boolean),
        host("deletedWith", FieldContent::Resource),
        waited_for(host("dependsOn", FieldContent::Resources)),
        host("envVarMappings", FieldContent::ComputedTextMap),
        host("hideDiffs", FieldContent::Texts),
        host("ignoreChanges", FieldContent::Texts),
        host("import", FieldContent::Text),
        waited_for(host("parent", FieldContent::Resource)),
        host("pluginDownloadURL", FieldContent::Text),
        host("protect", FieldContent::ComputedBoolean),
        waited_for(host("provider", FieldContent::Provider)),
        waited_for(host("providers", FieldContent::Providers)),
        host("replaceOnChanges", FieldContent::Texts),
        host("replaceWith", FieldContent::Resources),
        host("replacementTrigger", FieldContent::Anything),
        host("retainOnDelete", FieldContent::Boolean),
        host("version", FieldContent::Version),
    ],
    unknown: PulumiReaction::Fails,
    catch_all: None,
};

static TIMEOUTS: Record = lenient_record(
    "`customTimeouts`",
    &[
        host("create", FieldContent::ComputedText),
        host("update", FieldContent::ComputedText),
        host("delete", FieldContent::ComputedText),
        host("read", FieldContent::ComputedText),
    ],
);

/// An item of the option `aliases`.
pub(crate) static ALIAS: Record = Record {
    unknown: PulumiReaction::Fails,
    ..lenient_record(
        "an item of `aliases`",
        &[
            host("name", FieldContent::ComputedText),
            host("noParent", FieldContent::ComputedBoolean),
            host("parent", FieldContent::Anything),
            host("project", FieldContent::ComputedText),
            host("stack", FieldContent::ComputedText),
            host("type", FieldContent::ComputedText),
            host("urn", FieldContent::ComputedText),
        ],
    )
};

static GET: Record = Record {
    catch_all: Some("state"),
    ..lenient_record(
        "`get`",
        &[waited_for(host("id", FieldContent::ComputedText)), host("state", FieldContent::Map)],
    )
};

pub(crate) static INVOKE: Record = Record {
    catch_all: Some("arguments"),
    ..lenient_record(
        "`fn::invoke`",
        &[
            required(host("function", FieldContent::Token)),
            waited_for(host("arguments", FieldContent::Map)),
            host("options", FieldContent::Record(&INVOKE_OPTIONS)),
            host("return", FieldContent::Text),
        ],
    )
};

pub(crate) static INVOKE_OPTIONS: Record = lenient_record(
    "a function's options",
    &[
        waited_for(host("dependsOn", FieldContent::Resources)),
        waited_for(host("parent", FieldContent::Resource)),
        waited_for(host("provider", FieldContent::Provider)),
        host("version", FieldContent::Version),
        host("pluginDownloadURL", FieldContent::Text),
    ],
);

pub(crate) static STACK_FILE: Record = lenient_record(
    "a stack file",
    &[
        cli("config", FieldContent::Anything),
        cli("environment", FieldContent::Record(&ENVIRONMENT)),
        cli("secretsprovider", FieldContent::Anything),
        cli("encryptedkey", FieldContent::Anything),
        cli("encryptionsalt", FieldContent::Anything),
    ],
);

static ENVIRONMENT: Record = lenient_record(
    "`environment`",
    &[cli("imports", FieldContent::Anything), cli("values", FieldContent::Anything)],
);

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
