"""Looks up the classes that an SDK's annotations name, in it or in the SDKs that it depends on."""

from collections.abc import Callable
from dataclasses import replace

from annotations import union
from model import Member, Record, Type, Types, UnreadableError
from sdk import Sdk


class Resolver:
    def __init__(self, sdk: Sdk, sdk_of_provider: Callable[[str], Sdk]) -> None:
        self.sdk, self.sdk_of_provider = sdk, sdk_of_provider
        # The object types that something names, and that are still to be resolved themselves.
        self.pending: dict[str, Record] = {}
        self.objects: dict[str, Record] = {}

    def run(self) -> Types:
        members = {key: self.member(member) for key, member in self.sdk.members.items()}
        while self.pending:
            name, record = self.pending.popitem()
            # It may name itself.
            self.objects[name] = record
            self.objects[name] = self.record(record)
        return Types(members, self.objects)

    def member(self, member: Member) -> Member:
        inputs, outputs = self.record(member.inputs), self.record(member.outputs)
        return replace(
            member, inputs=inputs, outputs=outputs, returns=member.returns and self.type(member.returns)
        )

    def record(self, record: Record) -> Record:
        fields = {name: self.type(each) for name, each in record.fields.items()}
        return replace(record, fields=fields, undated_only=set())

    def type(self, given: Type) -> Type:
        if given.kind == "class":
            return self.named(given.name)
        if given.kind == "union":
            return self.one_of([self.type(member) for member in given.inner])
        return replace(given, inner=tuple(self.type(each) for each in given.inner))

    def named(self, key: str) -> Type:
        package, _, own_key = key.rpartition(":")
        sdk = self.sdk_of_provider(package.removeprefix("pulumi_").replace("_", "-")) if package else self.sdk
        if own_key in sdk.objects:
            return self.object(key, sdk.objects[own_key], package)
        if own_key in sdk.other_classes:
            return sdk.other_classes[own_key]
        if key.endswith("Dict"):
            # Each input class has such a twin, with the same fields.
            return self.named(key.removesuffix("Dict"))
        raise UnreadableError(f"no class is named {key}")

    def object(self, name: str, record: Record, package: str = "") -> Type:
        if name not in self.objects:
            fields = {field: in_package(each, package) for field, each in record.fields.items()}
            self.pending[name] = replace(record, fields=fields)
        return Type("ref", name=name)

    def one_of(self, members: list[Type]) -> Type:
        """An enum beside its own base type is open to any value. Object types become one."""
        for enum in [each for each in members if each.kind == "enum" and each.inner[0] in members]:
            members = [
                replace(each, usual=each.usual + enum.values) if each == enum.inner[0] else each
                for each in members
                if each != enum
            ]
        names = sorted({part for each in members if each.kind == "ref" for part in each.name.split("|")})
        if len(names) > 1:
            members = [each for each in members if each.kind != "ref"] + [self.any_object_of(names)]
        return union(members)

    def any_object_of(self, names: list[str]) -> Type:
        """It has the fields of all, and requires those that all do."""
        records = [self.pending.get(name) or self.objects[name] for name in names]
        fields = {
            field: union([record.fields[field] for record in records if field in record.fields])
            for field in {field for record in records for field in record.fields}
        }
        required = set.intersection(*(record.required for record in records))
        return self.object("|".join(names), Record(fields, required))


def in_package(given: Type, package: str) -> Type:
    """A type of another SDK names the classes of that one."""
    if given.kind == "class" and package and ":" not in given.name:
        return replace(given, name=f"{package}:{given.name}")
    return replace(given, inner=tuple(in_package(each, package) for each in given.inner))
