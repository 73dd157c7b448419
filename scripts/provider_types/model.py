"""The input types of one provider."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Shape:
    """The type of a value, spelled as in the tables.

    `wrappers` has a `[` for each list and a `{` for each map around it. `base` is `s`, `n`, `i` or
    `b` for a string, number, integer or boolean, `?` if it may be several, and `#` for an object type.
    """

    base: str
    wrappers: str = ""
    object_name: str = ""

    def looks_like(self, other: "Shape") -> bool:
        """Whether the two are the same, apart from the fields of an object type."""
        return (self.base, self.wrappers) == (other.base, other.wrappers)


UNKNOWN = Shape("?")

Fields = dict[str, Shape]


@dataclass
class Types:
    # By `r TOKEN` for a resource, `s TOKEN` for the state that `get` takes, and `f TOKEN` for a function.
    members: dict[str, Fields] = field(default_factory=dict)
    objects: dict[str, Fields] = field(default_factory=dict)
