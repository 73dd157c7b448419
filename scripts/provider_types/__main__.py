"""Makes the tables of built-in provider types in src/schema/tables from Pulumi's Python SDKs.

    python3 scripts/provider_types            # every provider; downloads 190 MB
    python3 scripts/provider_types random     # one of them

To cover a newer release, change RELEASES and run it again. docs/schemas.md describes the format.
"""

import subprocess
import sys
from pathlib import Path

from merge import merge
from sdk import read_sdk
from table import table_text

ROOT = Path(__file__).resolve().parents[2]

# The latest release of each provider's current major version, and of the one before.
RELEASES = {
    "aws": ("7.51.1", "6.83.4"),
    "azure-native": ("3.29.0", "2.92.3"),
    "docker": ("5.2.0", "4.11.2"),
    "gcp": ("10.2.0", "9.37.1"),
    "kubernetes": ("4.34.2", "3.30.2"),
    "random": ("4.21.4", "3.2.0"),
}


def download(provider: str, version: str) -> Path:
    """The SDK's wheel, or its source archive if it has no wheel. Each is fetched once."""
    folder = ROOT / "target" / "sdks"
    stem = f"pulumi_{provider.replace('-', '_')}-{version}"
    archives = [folder / f"{stem}-py3-none-any.whl", folder / f"{stem}.tar.gz"]
    if not any(archive.exists() for archive in archives):
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        subprocess.run([*pip, "--dest", folder, f"pulumi-{provider}=={version}"], check=True)
    return next(archive for archive in archives if archive.exists())


def main(providers: list[str]) -> None:
    for provider in providers:
        if provider not in RELEASES:
            sys.exit(f"there is no table for {provider}; the providers are {', '.join(RELEASES)}")
        current, previous = (read_sdk(download(provider, it)) for it in RELEASES[provider])
        text = table_text(provider, RELEASES[provider], merge(current, previous))
        path = ROOT / "src" / "schema" / "tables" / f"{provider}.tsv"
        path.write_text(text, encoding="utf-8", newline="\n")
        print(f"{path.relative_to(ROOT)}: {len(text) // 1000} kB")


main(sys.argv[1:] or list(RELEASES))
