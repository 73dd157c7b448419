"""Writes rows as a table in which one is found by unpacking only the block that holds it.

The first line has the format and the releases. Then come the first key and the end of each block,
an empty line, and the blocks, each packed with deflate. A row is a key, a tab and a text, and the
rows are sorted by their keys in lower case.
"""

import zlib
from pathlib import Path

FORMAT = 2
# A larger block packs better, and takes longer to unpack.
BLOCK_SIZE = 12_000
RAW_DEFLATE = -15


def blocks_of(rows: dict[str, str]) -> list[str]:
    blocks = [""]
    for key in sorted(rows, key=lambda key: (key.lower(), key)):
        line = f"{key}\t{rows[key]}\n"
        is_full = blocks[-1] and len(blocks[-1]) + len(line) > BLOCK_SIZE
        # Keys that differ only in letter case stay together.
        if is_full and f"\n{key.lower()}\t" not in f"\n{blocks[-1].lower()}":
            blocks.append("")
        blocks[-1] += line
    return blocks


def first_line(provider: str, versions: list[str]) -> str:
    credit = f"Names and types from the Python SDK pulumi-{provider} (Apache-2.0, Pulumi Corporation)"
    return f"# {FORMAT} {' '.join(versions)}\t{credit}"


def releases_in(path: Path) -> list[str]:
    return path.read_bytes().partition(b"\t")[0].decode().split()[2:]


def unpacked(table: bytes) -> list[str]:
    """The first line, and then the blocks."""
    index, _, packed = table.partition(b"\n\n")
    texts = [index.decode().partition("\n")[0]]
    while packed:
        unpacker = zlib.decompressobj(RAW_DEFLATE)
        texts.append(unpacker.decompress(packed).decode())
        packed = unpacker.unused_data
    return texts


def write_table(path: Path, header: str, rows: dict[str, str]) -> None:
    """A file with the same rows is left alone, since another zlib may pack them in other bytes."""
    blocks = blocks_of(rows)
    if path.exists() and unpacked(path.read_bytes()) == [header, *blocks]:
        return
    index, packed = [header], b""
    for block in blocks:
        packed += zlib.compress(block.encode(), level=9, wbits=RAW_DEFLATE)
        first_key = block.partition("\t")[0].lower()
        index.append(f"{first_key}\t{len(packed)}")
    path.write_bytes("\n".join(index).encode() + b"\n\n" + packed)
