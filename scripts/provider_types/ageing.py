"""Measures how the tables age, by comparing an earlier release of each provider with its table.

It lists the names that the provider has added since, each with the earlier names beside it. A test in
src/text/typos.rs reads that list, and counts the names that pyamlfix would take for a typo.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from model import Record, Type, Types
from rows import object_in, short_spelling
from sdk import DATED
from table import unpacked

# A record or a member, as rows.py writes it.
Row = dict[str, Any]

# No typo adds or loses more letters than this. The longest is `policies` for `policy`.
MAX_CHANGED_LETTERS = 3

HEADER = """\
# Written by `scripts/provider_types --ageing {date}`.
# Names from Pulumi's Python SDKs (Apache-2.0, Pulumi Corporation).
#
# provider, NAME, EARLIER RELEASE, RELEASE OF THE TABLE, NUMBER OF NEW NAMES
# KIND, NEW NAME, THE EARLIER NAMES BESIDE IT THAT HAVE NEARLY THE SAME LETTERS
"""


@dataclass(frozen=True, order=True)
class NewName:
    kind: str
    name: str
    # The names that the earlier release has in the same record or module.
    siblings: tuple[str, ...]
    # The earlier release has this very name one level up or down, or in one other module.
    is_known_elsewhere: bool = False


@dataclass(frozen=True, order=True)
class RequiredField:
    """An input that the earlier release requires."""

    owner: str
    name: str
    is_still_required: bool


def current_rows(table: Path) -> dict[str, Row]:
    """The resource types, functions and object types of the table's current release."""
    lines = (
        line.partition("\t") for block in unpacked(table.read_bytes())[1:] for line in block.splitlines()
    )
    rows = {key: json.loads(text)[0] for key, _, text in lines if key[0] in "rft"}
    return {key: row for key, row in rows.items() if row is not None}


def object_key(given: object) -> str:
    """The key of the row of the object type that a type in a row is, or holds."""
    if isinstance(given, dict):
        return f"t {given['ref']}" if "ref" in given else object_key(list(given.values()))
    return next(filter(None, map(object_key, given)), "") if isinstance(given, list) else ""


class Comparison:
    """A name that is added to several records with the same fields counts once.

    The fields of a new type do not count, since pyamlfix checks nothing inside a type that it lacks.
    """

    def __init__(self, earlier: Types, rows: dict[str, Row]) -> None:
        self.earlier, self.rows = earlier, rows
        self.new_names = set[NewName]()
        self.required = set[RequiredField]()
        self.seen = set[tuple[str, str, str]]()
        members = {key: member for key, member in earlier.members.items() if not DATED.search(key)}
        self.new_names.update(new_tokens(members, (key for key in rows if key[0] != "t")))
        for key, member in members.items():
            if row := rows.get(key):
                self.compare("input", key, member.inputs, row.get("inputs", {}), outer=None)
                self.compare("output", key, member.outputs, row.get("outputs", {}), outer=None)

    def compare(self, kind: str, owner: str, old: Record, new: Row, outer: Record | None) -> None:
        fields: Row = new.get("fields", {})
        # Only a name that the map lacks is suggested, and a valid map has every required input.
        siblings = tuple(sorted(old.fields.keys() - set(new.get("required", []) if kind == "input" else [])))
        for name in fields.keys() - old.fields.keys():
            neighbours = [outer, *map(self.object_of, old.fields.values())]
            is_known = kind == "input" and any(each and name in each.fields for each in neighbours)
            self.new_names.add(NewName(kind, name, siblings, is_known))
        if kind == "input":
            self.required |= {
                RequiredField(owner, name, name in new.get("required", [])) for name in old.required
            }
        for name in sorted(fields.keys() & old.fields.keys()):
            old_key, new_key = object_in(old.fields[name]), object_key(fields[name])
            if old_key and new_key and (kind, old_key, new_key) not in self.seen:
                self.seen.add((kind, old_key, new_key))
                self.compare(kind, old_key, self.earlier.objects[old_key], self.rows[new_key], outer=old)

    def object_of(self, given: Type) -> Record | None:
        return self.earlier.objects.get(object_in(given))


def new_tokens(earlier: Iterable[str], current: Iterable[str]) -> Iterator[NewName]:
    """A token is compared with the names in its module, and with the modules that have its name."""
    known = {tuple(short_spelling(key).split(":")) for key in earlier}
    for package, module, name in {tuple(short_spelling(key).split(":")) for key in current} - known:
        kind = "resource" if package[0] == "r" else "function"
        names = sorted(each[2] for each in known if each[:2] == (package, module))
        modules = sorted(each[1] for each in known if (each[0], each[2]) == (package, name))
        if not names and modules:
            yield NewName("module", f"{module}:{name}", tuple(f"{other}:{name}" for other in modules))
        else:
            yield NewName(kind, name, tuple(names), is_known_elsewhere=len(modules) == 1)


def has_nearly_the_same_letters(name: str, other: str) -> bool:
    """A loose filter that keeps the list small. It does not decide what a typo is."""
    ours, theirs = (Counter(filter(str.isalnum, each.lower())) for each in (name, other))
    limit = min(MAX_CHANGED_LETTERS, 1 + min(len(name), len(other)) // 2)
    return max((ours - theirs).total(), (theirs - ours).total()) <= limit


def list_lines(provider: str, releases: tuple[str, str], found: Comparison) -> Iterator[str]:
    yield "\t".join(["provider", provider, *releases, str(len(found.new_names))])
    for new in sorted(found.new_names):
        if near := [other for other in new.siblings if has_nearly_the_same_letters(new.name, other)]:
            yield "\t".join([new.kind, new.name, " ".join(near)])


def summary(title: str, comparisons: list[Comparison]) -> str:
    names = [name for found in comparisons for name in found.new_names]
    required = [field for found in comparisons for field in found.required]
    elsewhere = Counter(name.kind for name in names if name.is_known_elsewhere)
    return (
        f"{title}: {len(names)} new names, of which {elsewhere['input']} were known one level up or down"
        f" and {elsewhere['resource'] + elsewhere['function']} in another module;"
        f" {sum(not field.is_still_required for field in required)} of {len(required)} required fields"
        " are no longer required"
    )
