"""Finds the inputs whose types a dated Azure resource can take from its undated twin."""

from model import Record, Type, Types
from sdk import DATED


def note_undated_only(undated: Types, dated: Types) -> None:
    """Marks each field that has another type in any dated version."""
    pending: list[tuple[Record, Record]] = []
    for key, member in dated.members.items():
        if DATED.search(key) and (twin := undated.members.get(DATED.sub("", key))):
            pending.append((twin.inputs, member.inputs))
    seen = set[tuple[str, str]]()
    while pending:
        own, other = pending.pop()
        for field in own.fields.keys() & other.fields.keys():
            ours, theirs = innermost(own.fields[field], other.fields[field])
            if ours.kind != theirs.kind:
                own.undated_only.add(field)
            elif ours.kind == "ref" and (ours.name, theirs.name) not in seen:
                seen.add((ours.name, theirs.name))
                pending.append((undated.objects[ours.name], dated.objects[theirs.name]))


def innermost(one: Type, other: Type) -> tuple[Type, Type]:
    """The two types inside the arrays and maps that both have. An enum counts as its base type."""
    one, other = (each.inner[0] if each.kind == "enum" else each for each in (one, other))
    if one.kind == other.kind and one.kind in ("array", "map"):
        return innermost(one.inner[0], other.inner[0])
    return one, other
