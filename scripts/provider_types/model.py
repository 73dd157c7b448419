"""The types of one release of a provider."""

from dataclasses import dataclass, field


class UnreadableError(Exception):
    """The SDK has something that would be missing from the table."""


@dataclass(frozen=True, order=True)
class Type:
    """The type of a value. Its kinds are those of a saved schema, in src/schema/saved.rs.

    While an SDK is read there is one more, `class`, for a class that has not been looked up yet.
    """

    kind: str
    # What an array, a map or an enum holds, or the members of a union.
    inner: tuple["Type", ...] = ()
    # The name of a class or an object type, or the token of a resource.
    name: str = ""
    # Those of an enum.
    values: tuple[str, ...] = ()
    # Those of an open enum, which is its base type and takes any other value too.
    usual: tuple[str, ...] = field(default=(), compare=False)


UNKNOWN = Type("unknown")
STRING = Type("string")


@dataclass
class Record:
    """The fields of an object type, or the inputs or the outputs of a member."""

    fields: dict[str, Type] = field(default_factory=dict)
    required: set[str] = field(default_factory=set)
    secret: set[str] = field(default_factory=set)
    constants: dict[str, object] = field(default_factory=dict)
    # The fields that have another type in one of Azure's dated API versions.
    undated_only: set[str] = field(default_factory=set)


@dataclass
class Member:
    """A resource type or a function."""

    inputs: Record
    outputs: Record
    is_component: bool = False
    # For a function whose result is one value, and no record.
    returns: Type | None = None
    # For a provider: the keys that it reads from the config, and that are no inputs.
    other_settings: set[str] = field(default_factory=set)


@dataclass
class Types:
    # By `r TOKEN` for a resource, and `f TOKEN` for a function.
    members: dict[str, Member] = field(default_factory=dict)
    objects: dict[str, Record] = field(default_factory=dict)
