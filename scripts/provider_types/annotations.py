"""Turns the type annotations of an SDK into types."""

import ast

from model import STRING, UNKNOWN, Record, Type, UnreadableError

PLAIN = {
    "str": STRING,
    "float": Type("number"),
    "int": Type("integer"),
    "bool": Type("boolean"),
    "Asset": Type("asset"),
    "Archive": Type("archive"),
    "Any": UNKNOWN,
    "Resource": UNKNOWN,
}
TRANSPARENT = ("Optional", "Input", "Output", "Union", "InputType")

# The folders between the package and a file, such as `apps.v1`.
Module = str


def last_name(node: ast.expr) -> str:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return ""


def class_key(spelling: str, module: Module) -> str:
    """Such as `meta.v1/outputs.ObjectMeta`. A class of another SDK starts with that, as in `pulumi_aws:`."""
    *path, name = spelling.split(".")
    package = ""
    if path and path[0].startswith("pulumi_"):
        package, module = f"{path.pop(0)}:", ""
    if path and path[-1].endswith("outputs"):
        name = f"outputs.{name}"
    if path and path[0].startswith("_root"):
        return f"/{name}"
    folders = [folder.removeprefix("_") for folder in path if folder not in ("outputs", "_enums")]
    return f"{package}{'.'.join(folders) or module}/{name}"


def union(members: list[Type]) -> Type:
    flat = {each for member in members for each in (member.inner if member.kind == "union" else (member,))}
    if Type("asset") in flat:
        # A place that takes an asset takes an archive too.
        flat.discard(Type("archive"))
    if not flat or UNKNOWN in flat:
        return UNKNOWN
    return flat.pop() if len(flat) == 1 else Type("union", tuple(sorted(flat)))


def type_of(node: ast.expr | None, module: Module) -> Type:
    return union(alternatives(node, module))


def alternatives(node: ast.expr | None, module: Module) -> list[Type]:
    """What an annotation allows, apart from `None`."""
    match node:
        case None | ast.Constant(value=None):
            return []
        case ast.Constant(value=str(name)):
            return [Type("class", name=class_key(name, module))]
        case ast.Tuple(elts=parts):
            return [each for part in parts for each in alternatives(part, module)]
        case ast.Subscript(value=generic, slice=inner) if last_name(generic) in TRANSPARENT:
            return alternatives(inner, module)
        case ast.Subscript(value=generic, slice=inner) if last_name(generic) in ("Sequence", "List"):
            return [Type("array", (type_of(inner, module),))]
        case ast.Subscript(value=generic, slice=ast.Tuple(elts=[_, value])) if (
            last_name(generic) == "Mapping"
        ):
            return [Type("map", (type_of(value, module),))]
        case ast.Subscript(value=generic, slice=ast.Constant(value=value)) if last_name(generic) == "Literal":
            return [PLAIN[type(value).__name__]]
        case ast.Name() | ast.Attribute() if last_name(node) in PLAIN:
            return [PLAIN[last_name(node)]]
        case ast.Name() | ast.Attribute():
            return [Type("class", name=class_key(ast.unparse(node), module))]
    raise UnreadableError(f"the annotation {ast.unparse(node)}")


def is_optional(node: ast.expr | None) -> bool:
    match node:
        case ast.Subscript(value=generic, slice=inner) if last_name(generic) in ("Input", "Output"):
            return is_optional(inner)
        case ast.Subscript(value=generic):
            return last_name(generic) == "Optional"
    return node is None


def getters(node: ast.ClassDef) -> dict[str, ast.FunctionDef]:
    """The getter of each field of a class, by the name that the provider knows the field by."""
    found = {}
    for method in (each for each in node.body if isinstance(each, ast.FunctionDef)):
        for decorator in method.decorator_list:
            match decorator:
                case ast.Attribute(attr="getter"):
                    found[method.name] = method
                case ast.Call(
                    func=ast.Attribute(attr="getter"),
                    keywords=[ast.keyword(value=ast.Constant(value=str(name)))],
                ):
                    found[name] = method
    return found


def record_of(node: ast.ClassDef, module: Module) -> Record:
    annotations = {name: getter.returns for name, getter in getters(node).items()}
    return Record(
        fields={name: type_of(annotation, module) for name, annotation in annotations.items()},
        required={name for name, annotation in annotations.items() if not is_optional(annotation)},
    )
