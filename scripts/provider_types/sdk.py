"""Reads input types from the annotations in a Pulumi Python SDK. None of its code is imported."""

import ast
import re
import tarfile
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from model import UNKNOWN, Fields, Shape, Types

PRIMITIVES = {"str": Shape("s"), "float": Shape("n"), "int": Shape("i"), "bool": Shape("b")}
# Outputs are of no use here. Azure's dated API versions are many, and gone from its current SDK.
SKIPPED = re.compile(r"/(outputs|__init__|_utilities|vars)\.py$|/v20\d{6}\w*/")

# The folders between the package and a file, such as `apps.v1`.
Module = str


def python_files(archive: Path) -> Iterator[tuple[Module, bytes]]:
    def module_of(name: str) -> Module | None:
        found = re.fullmatch(r"(?:[^/]+-[^/]+/)?pulumi_\w+/(.*?)/?\w+\.py", name)
        return found[1].replace("/", ".") if found and not SKIPPED.search(name) else None

    if archive.suffix == ".whl":
        with zipfile.ZipFile(archive) as wheel:
            for name in sorted(wheel.namelist()):
                if (module := module_of(name)) is not None:
                    yield module, wheel.read(name)
    else:
        with tarfile.open(archive) as sources:
            for member in sources:
                if (module := module_of(member.name)) is not None and (file := sources.extractfile(member)):
                    yield module, file.read()


def last_name(node: ast.expr) -> str:
    return ast.unparse(node).rpartition(".")[2]


def qualified(name: str, module: Module) -> str:
    """`_meta.v1.X` and `_root_inputs.X` are in other modules, and a bare `X` is in this one."""
    path, _, name = name.rpartition(".")
    if path.startswith("_root"):
        return f"/{name}"
    return f"{path.removeprefix('_') or module}/{name}"


def alternatives(node: ast.expr | None, module: Module) -> list[Shape]:
    """What an annotation allows, apart from `None` and from other spellings of one class."""
    match node:
        case ast.Constant(value=None):
            return []
        case ast.Constant(value=str(name)):
            is_twin = name.endswith("Dict") or "outputs." in name
            return [] if is_twin else [Shape("#", object_name=qualified(name, module))]
        case ast.Tuple(elts=parts):
            return [shape for part in parts for shape in alternatives(part, module)]
        case ast.Subscript(value=generic, slice=inner):
            return generic_alternatives(last_name(generic), inner, module)
        case ast.Name() | ast.Attribute():
            return [PRIMITIVES.get(last_name(node), UNKNOWN)]
    return [UNKNOWN]


def generic_alternatives(generic: str, inner: ast.expr, module: Module) -> list[Shape]:
    if generic in ("Optional", "Input", "Union", "InputType"):
        return alternatives(inner, module)
    if generic == "Sequence":
        wrapper = "["
    elif generic == "Mapping" and isinstance(inner, ast.Tuple):
        wrapper, inner = "{", inner.elts[1]
    else:
        return [UNKNOWN]
    return [replace(it, wrappers=wrapper + it.wrappers) for it in alternatives(inner, module)]


# Each field with all that it may be. Enums can be told from objects only once every file is read.
OpenFields = dict[str, list[Shape]]


class Reader:
    def __init__(self) -> None:
        self.members: dict[str, OpenFields] = {}
        self.objects: dict[str, OpenFields] = {}
        self.enums: dict[str, str] = {}

    def read_file(self, module: Module, source: bytes) -> None:
        # The classes of a resource's own file may have the names of those in `_inputs.py`.
        local: dict[str, OpenFields] = {}
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef):
                self.read_function(module, node)
            elif not isinstance(node, ast.ClassDef):
                continue
            elif any(last_name(it) == "input_type" for it in node.decorator_list):
                local[node.name] = getters(module, node)
            elif any(last_name(base) == "Enum" for base in node.bases):
                self.enums[f"{module}/{node.name}"] = PRIMITIVES.get(last_name(node.bases[0]), UNKNOWN).base
            elif any(last_name(base).endswith("Resource") for base in node.bases):
                self.read_resource(node, local)
        if b"def _internal_init" not in source:
            self.objects |= {f"{module}/{name}": fields for name, fields in local.items()}

    def read_resource(self, node: ast.ClassDef, local: dict[str, OpenFields]) -> None:
        token = first_argument(node, "__init__")
        parameters = (it for it in ast.walk(node) if isinstance(it, ast.arg) and it.arg == "args")
        names = (
            re.sub(r"Optional\[(\w+)\]", r"\1", ast.unparse(it.annotation))
            for it in parameters
            if it.annotation
        )
        inputs = local.get(next(names, ""))
        if token is None or inputs is None:
            return
        token = token if ":" in token else f"pulumi:providers:{token}"
        self.members[f"r {token}"] = inputs
        if state := local.get(f"_{node.name}State"):
            self.members[f"s {token}"] = state

    def read_function(self, module: Module, node: ast.FunctionDef) -> None:
        token = first_argument(node, "invoke")
        if token is None or f"f {token}" in self.members:
            return
        annotations = {it.arg: it.annotation for it in node.args.args}
        fields = self.members[f"f {token}"] = {}
        for statement in node.body:
            match statement:
                case ast.Assign(
                    targets=[ast.Subscript(slice=ast.Constant(value=str(name)))], value=ast.Name(id=given)
                ):
                    fields[name] = alternatives(annotations.get(given), module)

    def settle(self, shapes: list[Shape]) -> Shape:
        """One shape, which is unknown from the depth at which the alternatives differ."""
        known = {self.resolve(shape) for shape in shapes}
        if len(known) == 1:
            return known.pop()
        wrappers = {shape.wrappers for shape in known}
        if len(wrappers) != 1:
            return UNKNOWN
        if all(shape.base == "#" for shape in known):
            return Shape("#", wrappers.pop(), self.union({shape.object_name for shape in known}))
        return Shape("?", wrappers.pop())

    def union(self, names: set[str]) -> str:
        """Makes one object type of several, in which each field may be what it is in any of them."""
        union = "|".join(sorted(names))
        if union not in self.objects:
            fields = self.objects[union] = {}
            for name in names:
                for field, shapes in self.objects[name].items():
                    fields.setdefault(field, []).extend(shapes)
        return union

    def resolve(self, shape: Shape) -> Shape:
        if shape.base != "#" or shape.object_name in self.objects:
            return shape
        return Shape(self.enums.get(shape.object_name, "?"), shape.wrappers)

    def settle_fields(self, fields: OpenFields) -> Fields:
        return {name: self.settle(shapes) for name, shapes in fields.items()}

    def finish(self) -> Types:
        types = Types({key: self.settle_fields(fields) for key, fields in self.members.items()})
        # Settling a field may add a union, which is then settled in its turn.
        while unsettled := self.objects.keys() - types.objects.keys():
            types.objects |= {name: self.settle_fields(self.objects[name]) for name in unsettled}
        return types


def getters(module: Module, node: ast.ClassDef) -> OpenFields:
    """The fields of an input class, by the names that the provider knows them by."""
    fields = {}
    for method in (it for it in node.body if isinstance(it, ast.FunctionDef)):
        for decorator in method.decorator_list:
            match decorator:
                case ast.Attribute(attr="getter"):
                    fields[method.name] = alternatives(method.returns, module)
                case ast.Call(
                    func=ast.Attribute(attr="getter"),
                    keywords=[ast.keyword(value=ast.Constant(value=str(name)))],
                ):
                    fields[name] = alternatives(method.returns, module)
    return fields


def first_argument(node: ast.AST, method: str) -> str | None:
    """The string that a call of the method starts with."""
    for call in ast.walk(node):
        match call:
            case ast.Call(func=ast.Attribute(attr=name), args=[ast.Constant(value=str(text)), *_]) if (
                name == method
            ):
                return text
    return None


def read_sdk(archive: Path) -> Types:
    reader = Reader()
    for module, source in python_files(archive):
        reader.read_file(module, source)
    return reader.finish()
