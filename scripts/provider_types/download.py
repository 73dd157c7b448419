"""Finds and fetches the Python SDKs, with pip."""

import re
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from model import UnreadableError

FOLDER = Path(__file__).resolve().parents[2] / "target" / "sdks"
PIP = [sys.executable, "-m", "pip"]


def major(version: str) -> int:
    return int(version.split(".")[0])


def latest_releases(provider: str, *pip_options: str) -> list[str]:
    """The latest release of the current major version, and of the one before if there is one."""
    command = [*PIP, "index", "versions", *pip_options, f"pulumi-{provider}"]
    listing = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    newest_first = re.search(r"Available versions: (.*)", listing)
    if newest_first is None:
        raise UnreadableError(f"pip lists no release of pulumi-{provider}")
    by_major: dict[int, str] = {}
    for version in newest_first[1].split(", "):
        by_major.setdefault(major(version), version)
    return list(by_major.values())[:2]


def release_before(provider: str, date: str) -> str:
    """The latest release that had been published when that day began."""
    return latest_releases(provider, "--uploaded-prior-to", f"{date}T00:00:00Z")[0]


def download(provider: str, version: str) -> Path:
    """The SDK's wheel, or its source archive if it has no wheel. Each is fetched once."""
    stem = f"pulumi_{provider.replace('-', '_')}-{version}"
    archives = [FOLDER / f"{stem}-py3-none-any.whl", FOLDER / f"{stem}.tar.gz"]
    if not any(archive.exists() for archive in archives):
        options = ["--quiet", "--no-deps", "--dest", str(FOLDER)]
        subprocess.run([*PIP, "download", *options, f"pulumi-{provider}=={version}"], check=True)
    return next(archive for archive in archives if archive.exists())


def files_in(archive: Path, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, bytes]]:
    """Each file with its path, which starts at the folder that holds the Python package."""
    if archive.suffix == ".whl":
        with zipfile.ZipFile(archive) as wheel:
            for path in filter(is_wanted, wheel.namelist()):
                yield path, wheel.read(path)
    else:
        with tarfile.open(archive) as sources:
            for member in sources:
                path = member.name.partition("/")[2]
                if is_wanted(path) and (file := sources.extractfile(member)):
                    yield path, file.read()


def required_major(archive: Path, other_provider: str) -> int:
    """The major version of another provider whose types this SDK uses."""
    for _, metadata in files_in(archive, lambda path: path.endswith(("METADATA", "requires.txt"))):
        name = other_provider.replace("-", "[-_]")
        if found := re.search(rf"pulumi[-_]{name} ?\(?(?:<[\d.]+,)?>=(\d+)", metadata.decode()):
            return int(found[1])
    raise UnreadableError(f"{archive.name} does not say which release of {other_provider} it needs")
