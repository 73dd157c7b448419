"""Reads the classes and functions of a Pulumi Python SDK. None of its code is imported."""

import ast
import re
from dataclasses import dataclass, field
from pathlib import Path

from annotations import PLAIN, Module, getters, last_name, record_of, type_of
from download import files_in
from model import UNKNOWN, Member, Record, Type, UnreadableError

PYTHON_FILE = re.compile(r"pulumi_\w+/(?:(.*)/)?(\w+)\.py")
NO_TYPES = ("__init__", "_utilities", "_tables")
# These are written by hand for Python, and Pulumi YAML cannot use their resources.
OVERLAYS = re.compile(
    r"pulumi_kubernetes/(apiextensions/CustomResource(Patch)?|helm/v\d/helm|kustomize/kustomize|(yaml/)?yaml)\.py"
)
# The folder of one of Azure's dated API versions. Only the inputs of its resources are of use.
DATED = re.compile(r"/v20\d{6}\w*(?=[/:])")


@dataclass
class Sdk:
    """Its types still name classes, by their `class_key`."""

    members: dict[str, Member] = field(default_factory=dict)
    objects: dict[str, Record] = field(default_factory=dict)
    # The type that each enum and each resource class stands for.
    other_classes: dict[str, Type] = field(default_factory=dict)


def has_types(path: str) -> bool:
    found = PYTHON_FILE.fullmatch(path)
    if found is None or found[2] in NO_TYPES or OVERLAYS.fullmatch(path):
        return False
    return not (DATED.search(path) and found[2].startswith(("outputs", "get_", "list_")))


def read_sdk(archive: Path) -> Sdk:
    sdk, settings = Sdk(), set[str]()
    for path, source in files_in(archive, has_types):
        if path.endswith("/config/vars.py"):
            settings = set(re.findall(r"__config__\.\w+\('([^']+)'\)", source.decode()))
            continue
        try:
            read_file(sdk, path, ast.parse(source))
        except UnreadableError as error:
            raise UnreadableError(f"{archive.name}: {path}: {error}") from None
    for key, member in sdk.members.items():
        if key.startswith("r pulumi:providers:"):
            member.other_settings = settings - member.inputs.fields.keys()
            # Of a provider's outputs, an SDK shows only the strings.
            member.outputs.fields = dict.fromkeys(member.inputs.fields, UNKNOWN) | member.outputs.fields
    return sdk


def read_file(sdk: Sdk, path: str, tree: ast.Module) -> None:
    module: Module = ".".join(path.split("/")[1:-1])
    classes = {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}
    if path.endswith("/_inputs.py"):
        inputs = {name: node for name, node in classes.items() if node.decorator_list}
        sdk.objects |= {f"{module}/{name}": record_of(node, module) for name, node in inputs.items()}
    elif path.endswith("/outputs.py"):
        sdk.objects |= {f"{module}/outputs.{name}": record_of(node, module) for name, node in classes.items()}
    elif path.endswith("/_enums.py"):
        sdk.other_classes |= {f"{module}/{name}": enum_of(node) for name, node in classes.items()}
    elif resource := next(filter(is_resource, classes.values()), None):
        token, member = read_resource(resource, classes, module)
        if DATED.search(path):
            member.outputs = Record()
        sdk.members[f"r {token}"] = member
        sdk.other_classes.setdefault(f"{module}/{resource.name}", Type("resource", name=token))
    elif function := next((node for node in tree.body if isinstance(node, ast.FunctionDef)), None):
        token, member = read_function(function, classes, module)
        if not DATED.search(path):
            sdk.members[f"f {token}"] = member
    else:
        raise UnreadableError("it has no resource and no function")


def enum_of(node: ast.ClassDef) -> Type:
    values = [str(ast.literal_eval(line.value)) for line in node.body if isinstance(line, ast.Assign)]
    return Type("enum", (PLAIN[last_name(node.bases[0])],), values=tuple(values))


def is_resource(node: ast.ClassDef) -> bool:
    return any(last_name(base).endswith("Resource") for base in node.bases)


def call_of(start: str, within: ast.AST) -> ast.Call:
    """The first call of a function whose name starts so."""
    for node in ast.walk(within):
        if isinstance(node, ast.Call) and last_name(node.func).startswith(start):
            return node
    raise UnreadableError(f"it has no call of {start}")


def read_resource(node: ast.ClassDef, classes: dict[str, ast.ClassDef], module: Module) -> tuple[str, Member]:
    # Of several methods with one name, the last is the real one.
    methods = {each.name: each for each in node.body if isinstance(each, ast.FunctionDef)}
    arguments = classes[last_name(call_of("get_resource_args_opts", methods["__init__"]).args[0])]
    constructor = methods["_internal_init"]
    token = str(ast.literal_eval(call_of("__init__", constructor).args[0]))
    member = Member(
        inputs=record_of(arguments, module),
        outputs=record_of(node, module),
        is_component=last_name(node.bases[0]) == "ComponentResource",
    )
    note_secrets_and_constants(member, constructor, arguments)
    return (token if ":" in token else f"pulumi:providers:{token}"), member


def note_secrets_and_constants(member: Member, constructor: ast.FunctionDef, arguments: ast.ClassDef) -> None:
    """Only the constructor's code shows them. An input is secret also where the output of its name is,
    and the host takes constants only from the outputs."""
    inputs = member.inputs
    names = {getter.name: name for name, getter in getters(arguments).items()}
    for node in ast.walk(constructor):
        match node:
            case ast.keyword(arg="additional_secret_outputs", value=listed):
                inputs.secret |= set(ast.literal_eval(listed)) & inputs.fields.keys()
            case ast.Assign(targets=[ast.Subscript(slice=ast.Constant(value=str(name)))], value=value) if (
                name in names
            ):
                is_an_output = names[name] in member.outputs.fields
                if isinstance(value, ast.Constant) and value.value is not None and is_an_output:
                    inputs.constants[names[name]] = value.value
                elif isinstance(value, ast.IfExp) and "Output.secret(" in ast.unparse(value):
                    inputs.secret.add(names[name])


def read_function(
    node: ast.FunctionDef, classes: dict[str, ast.ClassDef], module: Module
) -> tuple[str, Member]:
    """An SDK shows every argument as optional."""
    annotations = {parameter.arg: parameter.annotation for parameter in node.args.args}
    member = Member(inputs=Record(), outputs=Record(), returns=UNKNOWN)
    for statement in node.body:
        match statement:
            case ast.Assign(
                targets=[ast.Subscript(slice=ast.Constant(value=str(name)))], value=ast.Name(id=given)
            ):
                member.inputs.fields[name] = type_of(annotations[given], module)
    invoke = call_of("invoke", node)
    if last_name(invoke.func) == "invoke_single":
        member.returns = type_of(node.returns, module)
    for keyword in invoke.keywords:
        if keyword.arg == "typ" and (result := classes.get(last_name(keyword.value))):
            member.outputs, member.returns = record_of(result, module), None
    return str(ast.literal_eval(invoke.args[0])), member
