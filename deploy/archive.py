#!/usr/bin/env python3
"""Builds the release archive for this system, with its checksum, and prints its path."""

import argparse
import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The names under which each shell looks for them.
COMPLETIONS = {
    "bash": "scrubjay.bash",
    "elvish": "scrubjay.elv",
    "fish": "scrubjay.fish",
    "powershell": "_scrubjay.ps1",
    "zsh": "_scrubjay",
}


def output(*command: str | Path) -> bytes:
    return subprocess.check_output(command, cwd=ROOT)


def build(profile: str) -> Path:
    """Cargo says where the binary is, so that any setting of its target folder holds."""
    flags = [
        "--locked",
        "--profile",
        profile,
        "--message-format=json-render-diagnostics",
    ]
    lines = output("cargo", "build", "--package", "scrubjay", *flags).splitlines()
    executables = (json.loads(line).get("executable") for line in lines)
    return Path(next(filter(None, executables)))


def stage(binary: Path, parent: Path) -> Path:
    version = output(binary, "--version").decode().split()[-1]
    host = output("rustc", "--print", "host-tuple").decode().strip()
    folder = parent / f"scrubjay-{version}-{host}"
    (folder / "completions").mkdir(parents=True)
    shutil.copy(binary, folder / f"scrubjay{binary.suffix}")
    for name in ("README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    for shell, name in COMPLETIONS.items():
        (folder / "completions" / name).write_bytes(
            output(binary, "completions", shell)
        )
    return folder


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    """Unpacked by root, the files would otherwise belong to whoever has the builder's id."""
    member.uid = member.gid = 0
    member.uname = member.gname = "root"
    return member


def pack(folder: Path, out: Path) -> Path:
    if sys.platform == "win32":
        return Path(
            shutil.make_archive(
                str(out / folder.name), "zip", folder.parent, folder.name
            )
        )
    archive = out / f"{folder.name}.tar.gz"
    with tarfile.open(archive, "w:gz", compresslevel=6) as tar:
        tar.add(folder, folder.name, filter=without_owner)
    return archive


def write_checksum(archive: Path) -> None:
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    Path(f"{archive}.sha256").write_bytes(f"{digest}  {archive.name}\n".encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--profile", default="release", help="Cargo's profile (release)"
    )
    source.add_argument(
        "--binary", type=Path, help="pack this binary, and build nothing"
    )
    parser.add_argument(
        "--out", type=Path, default=ROOT / "dist", help="the folder (dist)"
    )
    args = parser.parse_args()

    binary = args.binary.resolve() if args.binary else build(args.profile)
    args.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        archive = pack(stage(binary, Path(scratch)), args.out.resolve())
    write_checksum(archive)
    print(archive)


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
