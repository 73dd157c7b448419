"""Lays the types of two major releases side by side, as the rows of a table.

A row has what each release says. Where both have an object type at one field, they share its row.
"""

import json
from collections import Counter
from dataclasses import dataclass, replace

from model import Member, Record, Type, Types

Json = dict[str, object]


@dataclass(frozen=True)
class Pair:
    """The names of the object types that stand at one place in each release. One may be empty."""

    current: str
    previous: str

    def ref(self) -> Type:
        return Type("ref", name=f"{self.current}\t{self.previous}")


def object_in(given: Type | None) -> str:
    """The object type that a type is, or holds."""
    if given is None or given.kind == "ref":
        return given.name if given else ""
    return next(filter(None, map(object_in, given.inner)), "")


def usual_in(given: Type) -> tuple[str, ...]:
    """The values of the open enum that a type is, or holds."""
    return given.usual or next(filter(None, map(usual_in, given.inner)), ())


def as_record(given: Type | None) -> Record:
    """A record with one field, which has no name."""
    return Record({"": given} if given else {})


class Rows:
    def __init__(self, current: Types, previous: Types) -> None:
        self.current, self.previous = current, previous
        # The records of each pair of object types, in the order in which they are first reached.
        self.objects: dict[str, list[Record | None]] = {}
        self.numbers: dict[str, int] = {}
        # The number of each open enum, by its values.
        self.enums: dict[tuple[str, ...], str] = {}

    def paired(self, new: Record | None, old: Record | None) -> list[Record | None]:
        """The two records, with each object type in them replaced by a pair."""
        new_fields, old_fields = (dict(each.fields) if each else {} for each in (new, old))
        for name in sorted(new_fields | old_fields):
            pair = Pair(object_in(new_fields.get(name)), object_in(old_fields.get(name)))
            if name in new_fields:
                new_fields[name] = self.with_pairs(new_fields[name], pair, is_current=True)
            if name in old_fields:
                old_fields[name] = self.with_pairs(old_fields[name], pair, is_current=False)
        return [new and replace(new, fields=new_fields), old and replace(old, fields=old_fields)]

    def with_pairs(self, given: Type, pair: Pair, *, is_current: bool) -> Type:
        if given.kind != "ref":
            inner = tuple(self.with_pairs(each, pair, is_current=is_current) for each in given.inner)
            return replace(given, inner=inner)
        if given.name not in (pair.current, pair.previous):
            pair = Pair(given.name, "") if is_current else Pair("", given.name)
        name = pair.ref().name
        if name not in self.objects:
            # It may name itself.
            self.objects[name] = []
            self.objects[name] = self.paired(
                self.current.objects.get(pair.current), self.previous.objects.get(pair.previous)
            )
        return pair.ref()

    def members(self, key: str) -> list[Member | None]:
        new, old = self.current.members.get(key), self.previous.members.get(key)
        all_inputs = self.paired(new.inputs if new else None, old.inputs if old else None)
        all_outputs = self.paired(new.outputs if new else None, old.outputs if old else None)
        results = self.paired(*(as_record(member.returns if member else None) for member in (new, old)))
        return [
            Member(inputs, outputs, member.is_component, result.fields.get(""), member.other_settings)
            if member and inputs and outputs and result
            else None
            for member, inputs, outputs, result in zip(
                (new, old), all_inputs, all_outputs, results, strict=True
            )
        ]

    def number_objects(self) -> None:
        """Object types that look alike at every depth get the same number."""
        self.numbers = dict.fromkeys(self.objects, 0)
        while True:
            distinct: dict[str, int] = {}
            refined = {
                name: distinct.setdefault(self.object_row(name), len(distinct)) for name in self.objects
            }
            if refined == self.numbers:
                return
            self.numbers = refined

    def object_row(self, name: str) -> str:
        """Whoever reaches a type that one release lacks is in the other, so it is written once."""
        return row_text([self.record_json(record) for record in self.objects[name] if record])

    def type_json(self, given: Type) -> object:
        inner = [self.type_json(each) for each in given.inner]
        match given.kind:
            case "array" | "map":
                return {given.kind: inner[0]}
            case "union":
                return {"union": inner}
            case "enum":
                return {"enum": {"type": inner[0], "values": given.values}}
            case "ref":
                return {"ref": f"{self.numbers[given.name]:05}"}
            case "resource":
                return {"resource": given.name}
        return given.kind

    def enum_number(self, values: tuple[str, ...]) -> str:
        return self.enums.setdefault(values, f"{len(self.enums):05}")

    def record_json(self, record: Record) -> Json:
        usual = {name: usual_in(record.fields[name]) for name in sorted(record.fields)}
        return without_empty(
            fields={name: self.type_json(record.fields[name]) for name in sorted(record.fields)},
            required=sorted(record.required),
            secret=sorted(record.secret),
            constants=record.constants,
            openEnums={name: self.enum_number(values) for name, values in usual.items() if values},
            undatedOnly=sorted(record.undated_only),
        )

    def member_json(self, member: Member) -> Json:
        return without_empty(
            inputs=self.record_json(member.inputs),
            outputs=self.record_json(member.outputs),
            isComponent=member.is_component,
            returns=member.returns and self.type_json(member.returns),
            otherSettings=sorted(member.other_settings),
        )


def without_empty(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value}


def row_text(by_release: list[Json | None]) -> str:
    """One item stands for both releases."""
    is_same = by_release[0] == by_release[-1]
    return json.dumps(by_release[:1] if is_same else by_release, separators=(",", ":"))


def short_spelling(key: str) -> str:
    """`aws:s3/bucket:Bucket` is also `aws:s3:Bucket`."""
    package, module, name = key.split(":")
    return f"{package}:{module.rpartition('/')[0] or module}:{name}"


def other_spellings(keys: list[str]) -> dict[str, str]:
    """The short spellings that do not follow from a type's name, where a provider has such spellings."""
    irregular = [key for key in keys if "/" in key and not is_regular(key)]
    if len(irregular) * 2 > sum("/" in key for key in keys):
        return {}
    uses = Counter(map(short_spelling, keys))
    return {short_spelling(key): key for key in irregular if uses[short_spelling(key)] == 1}


def is_regular(key: str) -> bool:
    _, module, name = key.lower().split(":")
    return module.endswith(f"/{name}")


def rows_of(current: Types, previous: Types) -> dict[str, str]:
    """The text of each row, by its key.

    `r TOKEN`, `f TOKEN`: a JSON list with the resource type or function in the current and the previous
        release, as a saved schema has it. One item stands for both, and null for a release that lacks it.
    `t NUMBER`: the same for an object type. `undatedOnly` names the fields that a dated Azure version
        gives another type.
    `e NUMBER`: a JSON list with the values of an open enum, which `openEnums` names.
    `a r TOKEN`, `a f TOKEN`: the key for which this is a short spelling, where the name does not tell.
    `i r`, `i f`: all tokens, for suggestions.
    """
    rows = Rows(current, previous)
    keys = sorted(current.members | previous.members, key=str.lower)
    members = {key: rows.members(key) for key in keys}
    rows.number_objects()
    texts = {f"t {number:05}": rows.object_row(name) for name, number in rows.numbers.items()}
    for key, by_release in members.items():
        texts[key] = row_text([rows.member_json(member) if member else None for member in by_release])
    texts |= {
        f"e {number}": json.dumps(values, separators=(",", ":")) for values, number in rows.enums.items()
    }
    texts |= {f"a {short}": key for short, key in other_spellings(keys).items()}
    for kind in "rf":
        texts[f"i {kind}"] = " ".join(key[2:] for key in keys if key[0] == kind)
    return texts
