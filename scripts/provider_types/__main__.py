"""Makes the tables of built-in provider types in tables/ from Pulumi's Python SDKs.

python3 scripts/provider_types                    # the latest releases of all; downloads 240 MB
python3 scripts/provider_types random tls         # of some
python3 scripts/provider_types --same-releases    # the releases that the tables have now
python3 scripts/provider_types --ageing DATE      # changes no table; see ageing.py. It needs pip 26

It takes names and types, and no text, and fails on a file or an annotation that it cannot read.
To add a provider, add its line to providers.py and name it to the script.
"""

import argparse
import gc
import sys
from functools import cache
from pathlib import Path

from ageing import HEADER, Comparison, current_rows, list_lines, summary
from dated import note_undated_only
from download import download, latest_releases, major, release_before, required_major
from model import Types, UnreadableError
from providers import PROVIDERS
from resolve import Resolver
from rows import rows_of
from sdk import DATED, Sdk, read_sdk
from table import first_line, releases_in, write_table

TABLES = Path(__file__).resolve().parents[2] / "tables"
NEW_NAMES = TABLES.parent / "tests" / "data" / "new-provider-names.tsv"
# Left out are the slowest SDK to read, and the two that need the SDKs of other providers.
AGEING_SAMPLE = [name for name in PROVIDERS if name not in ("azure-native", "awsx", "eks")]


def table_path(provider: str) -> Path:
    return TABLES / f"{provider}.bin"


@cache
def sdk_of(provider: str, version: str) -> Sdk:
    return read_sdk(download(provider, version))


def types_of(provider: str, version: str) -> Types:
    @cache
    def sdk_of_dependency(other: str) -> Sdk:
        """The nearest release that its own table has."""
        wanted = required_major(download(provider, version), other)
        return sdk_of(other, min(releases_in(table_path(other)), key=lambda own: abs(major(own) - wanted)))

    return Resolver(sdk_of(provider, version), sdk_of_dependency).run()


def make_table(provider: str, versions: list[str]) -> None:
    releases = [types_of(provider, version) for version in versions]
    for types in releases:
        note_undated_only(types, releases[-1])
    for types in releases:
        types.members = {key: member for key, member in types.members.items() if not DATED.search(key)}
    write_table(table_path(provider), first_line(provider, versions), rows_of(releases[0], releases[-1]))
    print(f"{provider} {', '.join(versions)}: {table_path(provider).stat().st_size // 1000} kB")


def write_index() -> None:
    """A Rust expression, which src/schema/built_in.rs includes."""
    lines = ["// Written by scripts/provider_types.", "["]
    for provider, at_strings in PROVIDERS.items():
        majors = [major(version) for version in releases_in(table_path(provider))]
        facts = f'"{provider}", [{majors[0]}, {majors[-1]}], StringCoercion::{at_strings.value}'
        lines.append(f'    BuiltIn::new({facts}, include_bytes!("{provider}.bin")),')
    (TABLES / "index.rs").write_text("\n".join([*lines, "]\n"]), encoding="utf-8", newline="\n")


def measure_ageing(providers: list[str], date: str) -> None:
    """Compares each table with the provider's last release before `date`."""
    lines, comparisons = list[str](), []
    for provider in providers:
        earlier, current = release_before(provider, date), releases_in(table_path(provider))[0]
        found = Comparison(types_of(provider, earlier), current_rows(table_path(provider)))
        lines += list_lines(provider, (earlier, current), found)
        comparisons.append(found)
        print(summary(f"{provider} {earlier} to {current}", [found]), flush=True)
    print(summary("in all", comparisons))
    NEW_NAMES.write_text(HEADER.format(date=date) + "\n".join([*lines, ""]), encoding="utf-8", newline="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("providers", nargs="*", metavar="PROVIDER")
    parser.add_argument("--same-releases", action="store_true")
    parser.add_argument("--ageing", metavar="YYYY-MM-DD")
    arguments = parser.parse_args()
    if unknown := set(arguments.providers) - PROVIDERS.keys():
        parser.error(f"add {', '.join(unknown)} to providers.py first")
    # Syntax trees have no cycles, and looking for some would take most of the time.
    gc.disable()
    # Object types are followed to their full depth.
    sys.setrecursionlimit(10_000)
    if arguments.ageing:
        measure_ageing(arguments.providers or AGEING_SAMPLE, arguments.ageing)
        return
    for provider in arguments.providers or PROVIDERS:
        same = arguments.same_releases
        try:
            make_table(provider, releases_in(table_path(provider)) if same else latest_releases(provider))
        except UnreadableError as error:
            sys.exit(f"cannot read the SDK of {provider}: {error}")
    write_index()


if __name__ == "__main__":
    main()
