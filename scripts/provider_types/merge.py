"""Merges the types of two major releases. A field on which they differ is left out."""

from dataclasses import replace

from model import Fields, Shape, Types

# Starts the name of a field that only the previous release has.
PREVIOUS_ONLY = "-"


class Merger:
    def __init__(self, current: Types, previous: Types) -> None:
        self.current, self.previous, self.merged = current, previous, Types()
        # Pairs of object types that are still to be merged. An empty name stands for none.
        self.pending: list[tuple[str, str]] = []

    def fields(self, new: Fields, old: Fields) -> Fields:
        merged = {}
        for name, shape in new.items():
            if name not in old:
                merged[name] = self.renamed(shape, (shape.object_name, ""))
            elif shape.looks_like(old[name]):
                merged[name] = self.renamed(shape, (shape.object_name, old[name].object_name))
        for name in old.keys() - new.keys():
            merged[PREVIOUS_ONLY + name] = self.renamed(old[name], ("", old[name].object_name))
        return merged

    def renamed(self, shape: Shape, pair: tuple[str, str]) -> Shape:
        """An object type is named after the pair that it is merged from."""
        if shape.base != "#":
            return shape
        self.pending.append(pair)
        return replace(shape, object_name=" ".join(pair))

    def run(self) -> Types:
        for key in self.current.members | self.previous.members:
            self.merged.members[key] = self.fields(
                self.current.members.get(key, {}), self.previous.members.get(key, {})
            )
        while self.pending:
            new, old = self.pending.pop()
            if (name := f"{new} {old}") not in self.merged.objects:
                self.merged.objects[name] = self.fields(
                    self.current.objects.get(new, {}), self.previous.objects.get(old, {})
                )
        return self.merged


def merge(current: Types, previous: Types) -> Types:
    return Merger(current, previous).run()
