#!/usr/bin/env python3
"""Installs outside the checkout, and checks that the result remembers and recalls."""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = "scrubjay.exe" if sys.platform == "win32" else "scrubjay"
FACT = "Odile keeps bees"
PATIENCE_SECONDS = 120


def from_archive(archive: Path, prefix: Path) -> Path:
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    assert Path(f"{archive}.sha256").read_text().split() == [digest, archive.name], (
        "bad checksum"
    )
    shutil.unpack_archive(archive, prefix)
    (folder,) = prefix.iterdir()
    for name in ("README.md", "LICENSE", "completions/scrubjay.bash"):
        assert (folder / name).stat().st_size, f"{name} is empty"
    return folder / PROGRAM


def from_binary(binary: Path, prefix: Path) -> Path:
    with tempfile.TemporaryDirectory() as out:
        pack = [
            sys.executable,
            ROOT / "deploy/archive.py",
            "--binary",
            binary,
            "--out",
            out,
        ]
        return from_archive(
            Path(subprocess.check_output(pack, text=True).strip()), prefix
        )


def from_git(profile: str, prefix: Path) -> Path:
    """Installs the last commit. Cargo builds in CARGO_TARGET_DIR, if that is set."""
    commit = subprocess.check_output(
        ["git", "rev-parse", "HEAD"], cwd=ROOT, text=True
    ).strip()
    source = ["--git", ROOT.as_uri(), "--rev", commit, "scrubjay", "--locked"]
    subprocess.check_call(
        ["cargo", "install", *source, "--profile", profile, "--root", prefix]
    )
    return prefix / "bin" / PROGRAM


class Installation:
    """A binary, run in an empty folder and with none of the caller's settings."""

    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary = binary
        self.folder = folder
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("SCRUBJAY_")
        }
        self.env["SCRUBJAY_DATA"] = str(folder / "data")

    def run(self, *arguments: str) -> str:
        command = [self.binary, *arguments]
        return subprocess.check_output(
            command, cwd=self.folder, env=self.env, text=True, timeout=PATIENCE_SECONDS
        )

    @contextmanager
    def serving(self) -> Iterator[None]:
        flags = ["--listen", "127.0.0.1:0", "--embedder", "none", "--log", "warn"]
        address = self.folder / "data" / "address"
        address.unlink(missing_ok=True)
        deadline = time.monotonic() + PATIENCE_SECONDS
        server = subprocess.Popen(
            [self.binary, "serve", *flags], cwd=self.folder, env=self.env
        )
        try:
            while not address.exists():
                assert server.poll() is None, "the server has ended"
                assert time.monotonic() < deadline, "the server does not listen"
                time.sleep(0.05)
            yield
        finally:
            server.kill()
            server.wait()

    def check(self) -> None:
        with self.serving():
            self.run("remember", FACT)
        with self.serving():
            recalled = self.run("recall", "who keeps bees?")
        assert FACT in recalled, recalled
        entry = json.loads(self.run("connect", "cursor", "--print"))["mcpServers"][
            "scrubjay"
        ]
        assert self.binary.samefile(entry["command"]), entry


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--archive", type=Path, help="from this release archive")
    source.add_argument(
        "--binary", type=Path, help="from an archive made of this binary"
    )
    source.add_argument(
        "--git", metavar="PROFILE", help="by `cargo install --git`, in a profile"
    )
    args = parser.parse_args()

    with (
        tempfile.TemporaryDirectory() as prefix,
        tempfile.TemporaryDirectory() as folder,
    ):
        if args.archive:
            binary = from_archive(args.archive, Path(prefix))
        elif args.binary:
            binary = from_binary(args.binary, Path(prefix))
        else:
            binary = from_git(args.git, Path(prefix))
        Installation(binary, Path(folder)).check()
        print(f"ok: {binary} remembers and recalls")


if __name__ == "__main__":
    main()
