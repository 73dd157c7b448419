"""Writes types as a table that can be searched without being parsed."""

from model import Fields, Types

FORMAT = 1


def number_objects(objects: dict[str, Fields]) -> dict[str, int]:
    """Object types that look alike at every depth get the same number."""
    numbers = dict.fromkeys(objects, 0)
    while True:
        distinct: dict[str, int] = {}
        refined = {
            name: distinct.setdefault(fields_text(objects[name], numbers), len(distinct))
            for name in sorted(objects)
        }
        if refined == numbers:
            return numbers
        numbers = refined


def fields_text(fields: Fields, numbers: dict[str, int]) -> str:
    def field_text(name: str) -> str:
        shape = fields[name]
        number = numbers[shape.object_name] if shape.base == "#" else ""
        return f"{name}={shape.wrappers}{shape.base}{number}"

    return " ".join(field_text(name) for name in sorted(fields) if name.isascii() and len(name.split()) == 1)


def table_text(provider: str, versions: tuple[str, str], types: Types) -> str:
    numbers = number_objects(types.objects)
    rows = {f"t {numbers[name]}": fields for name, fields in types.objects.items()}
    for key, fields in types.members.items():
        # A resource's state repeats its inputs, so only the rest is kept.
        inputs = types.members.get(f"r {key[2:]}", {}) if key.startswith("s ") else {}
        rows[key] = {name: shape for name, shape in fields.items() if inputs.get(name) != shape}
    credit = f"Names and types from the Python SDK pulumi-{provider} (Apache-2.0, Pulumi Corporation)"
    lines = [f"# {FORMAT} {versions[0]} {versions[1]}\t{credit}"]
    lines += [
        f"{key}\t{fields_text(rows[key], numbers)}" for key in sorted(rows, key=lambda it: (it.lower(), it))
    ]
    return "\n".join(lines) + "\n"
