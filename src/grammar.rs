//! The structure of Pulumi YAML files, as tables of fields.
//!
//! A record is a map whose keys the language defines, such as a resource or its `options`. Two
//! programs read these files: Pulumi's CLI, and the YAML language host ("the host").

pub(crate) struct Record {
    /// How messages refer to the record, such as `a resource`.
    pub name: &'static str,
    pub fields: &'static [Field],
    /// What Pulumi does with a field that is not in `fields`.
    pub on_unknown_field: PulumiReaction,
    /// The field under which an unknown field probably belongs, such as a resource's `properties`.
    pub catch_all: Option<&'static str>,
    /// True if an unknown field that resembles no known one has no bearing on the deployment, as
    /// `required` in a declaration. In other records it is a setting that is lost.
    pub has_harmless_extras: bool,
}

/// What Pulumi does about a structure error, such as a misspelt field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PulumiReaction {
    Fails,
    /// Pulumi continues as if the entry were absent.
    Ignores,
    /// Pulumi continues without the resource, and so deletes it from the stack.
    Deletes,
    /// Pulumi may warn, but deploys what the user intended.
    Accepts,
}

#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub name: &'static str,
    pub content: FieldContent,
    pub read_by: ReadBy,
    pub is_required: bool,
    /// True if the host evaluates this field only after the variables and resources it refers to.
    pub tracks_dependencies: bool,
}

/// Which program reads a field. The host ignores the case of field names, but the CLI does not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ReadBy {
    Host,
    Cli,
    Both,
    /// The field does not affect the deployment.
    Neither,
}

/// The kind of value that a field accepts. `Text`, `Boolean`, `TextList`, `Version` and `Token`
/// must be literals, with no `${...}`. The `Computed` kinds, and those that name resources, may be
/// expressions.
#[derive(Clone, Copy)]
pub(crate) enum FieldContent {
    Anything,
    Text,
    Boolean,
    TextList,
    Version,
    /// The name of a resource type or function, such as `aws:s3:Bucket`.
    Token,
    ComputedText,
    ComputedBoolean,
    ComputedTextMap,
    Resource,
    Resources,
    Provider,
    Providers,
    Aliases,
    /// A literal map with keys that the user chooses.
    Map,
    /// Like `Map`, but a reference to a map is accepted too.
    Properties,
    Record(&'static Record),
    /// A map of names to resources.
    ResourceMap,
    /// A map of config keys to declarations.
    Declarations,
    /// A field that is valid only in a plugin. The host rejects it in a program.
    OnlyInPlugins,
}

impl Record {
    /// Looks up a field by name, ignoring case.
    pub fn field(&self, name: &str) -> Option<&'static Field> {
        self.fields.iter().find(|field| field.name.eq_ignore_ascii_case(name))
    }
}

/// Defines an optional field that only the host reads.
const fn host(name: &'static str, holds: FieldContent) -> Field {
    Field {
        name,
        content: holds,
        read_by: ReadBy::Host,
        is_required: false,
        tracks_dependencies: false,
    }
}

const fn cli(name: &'static str, holds: FieldContent) -> Field {
    Field { read_by: ReadBy::Cli, ..host(name, holds) }
}

const fn both(name: &'static str, holds: FieldContent) -> Field {
    Field { read_by: ReadBy::Both, ..host(name, holds) }
}

/// Defines a field that does not affect the deployment, such as `author`.
const fn informational(name: &'static str) -> Field {
    Field { read_by: ReadBy::Neither, ..host(name, FieldContent::Anything) }
}

const fn required(field: Field) -> Field {
    Field { is_required: true, ..field }
}

const fn tracked(field: Field) -> Field {
    Field { tracks_dependencies: true, ..field }
}

/// Defines a record in which Pulumi ignores unknown fields.
const fn lenient_record(name: &'static str, fields: &'static [Field]) -> Record {
    Record {
        name,
        fields,
        on_unknown_field: PulumiReaction::Ignores,
        catch_all: None,
        has_harmless_extras: false,
    }
}

/// Defines a lenient record whose unknown fields do no harm.
const fn open_record(name: &'static str, fields: &'static [Field]) -> Record {
    Record { has_harmless_extras: true, ..lenient_record(name, fields) }
}

/// True for a top-level field of a project file that only the host reads, such as `resources`.
pub(crate) fn is_program_section(name: &str) -> bool {
    PROJECT.field(name).is_some_and(|field| {
        field.read_by == ReadBy::Host && !matches!(field.content, FieldContent::Text)
    })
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

pub(crate) static RUNTIME: Record = Record {
    on_unknown_field: PulumiReaction::Fails,
    ..lenient_record(
        "`runtime`",
        &[
            cli("name", FieldContent::Anything),
            cli("options", FieldContent::Record(&RUNTIME_OPTIONS)),
        ],
    )
};

static RUNTIME_OPTIONS: Record = open_record(
    "the options of the YAML runtime",
    &[cli("compiler", FieldContent::Anything), cli("merge", FieldContent::Boolean)],
);

static PULUMI: Record = open_record(
    "the `pulumi` block",
    &[tracked(host("requiredVersion", FieldContent::ComputedText))],
);

/// One component of a plugin.
pub(crate) static COMPONENT: Record = open_record(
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

/// A config declaration as the host reads it. The CLI has its own rules for declarations in the
/// project file.
pub(crate) static DECLARATION: Record = open_record(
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
        tracked(host("properties", FieldContent::Properties)),
        host("options", FieldContent::Record(&OPTIONS)),
        host("get", FieldContent::Record(&GET)),
    ],
    on_unknown_field: PulumiReaction::Fails,
    catch_all: Some("properties"),
    has_harmless_extras: false,
};

/// Resource fields that the host's type check accepts although nothing reads them.
pub(crate) const IGNORED_IN_A_RESOURCE: [&str; 2] = ["condition", "metadata"];

pub(crate) static OPTIONS: Record = Record {
    name: "a resource's options",
    fields: &[
        host("additionalSecretOutputs", FieldContent::TextList),
        tracked(host("aliases", FieldContent::Aliases)),
        host("customTimeouts", FieldContent::Record(&TIMEOUTS)),
        host("deleteBeforeReplace", FieldContent::Boolean),
        host("deletedWith", FieldContent::Resource),
        tracked(host("dependsOn", FieldContent::Resources)),
        host("envVarMappings", FieldContent::ComputedTextMap),
        host("hideDiffs", FieldContent::TextList),
        host("ignoreChanges", FieldContent::TextList),
        host("import", FieldContent::Text),
        tracked(host("parent", FieldContent::Resource)),
        host("pluginDownloadURL", FieldContent::Text),
        host("protect", FieldContent::ComputedBoolean),
        tracked(host("provider", FieldContent::Provider)),
        tracked(host("providers", FieldContent::Providers)),
        host("replaceOnChanges", FieldContent::TextList),
        host("replaceWith", FieldContent::Resources),
        host("replacementTrigger", FieldContent::Anything),
        host("retainOnDelete", FieldContent::Boolean),
        host("version", FieldContent::Version),
    ],
    on_unknown_field: PulumiReaction::Fails,
    catch_all: None,
    has_harmless_extras: false,
};

pub(crate) static TIMEOUTS: Record = lenient_record(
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
    on_unknown_field: PulumiReaction::Fails,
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
        &[tracked(host("id", FieldContent::ComputedText)), host("state", FieldContent::Map)],
    )
};

pub(crate) static INVOKE: Record = Record {
    catch_all: Some("arguments"),
    ..lenient_record(
        "`fn::invoke`",
        &[
            required(host("function", FieldContent::Token)),
            tracked(host("arguments", FieldContent::Map)),
            host("options", FieldContent::Record(&INVOKE_OPTIONS)),
            host("return", FieldContent::Text),
        ],
    )
};

pub(crate) static INVOKE_OPTIONS: Record = lenient_record(
    "a function's options",
    &[
        tracked(host("dependsOn", FieldContent::Resources)),
        tracked(host("parent", FieldContent::Resource)),
        tracked(host("provider", FieldContent::Provider)),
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
