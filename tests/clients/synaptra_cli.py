"""Runs each MCP command of the real `synaptra-cli` against the `lifecycle` listener.

Usage: python synaptra_cli.py PATH_TO_SCRUBJAY PATH_TO_SYNAPTRA_CLI
"""

import json
import socket
import subprocess
import sys
import tempfile


def check(client: str, url: str) -> None:
    def run(*arguments: str, code: int = 0) -> str:
        done = subprocess.run(
            [client, "--url", url, *arguments],
            check=False,
            capture_output=True,
            text=True,
        )
        assert done.returncode == code, (arguments, done.stdout, done.stderr)
        return done.stdout + done.stderr

    def data(*arguments: str):
        return json.loads(run("--json", *arguments))["data"]

    def says(expected: str, *arguments: str, code: int = 0) -> None:
        printed = run(*arguments, code=code)
        assert expected in printed, (arguments, printed)
        print(f"ok: {arguments[0]}")

    bees = data(
        "store", "Odile keeps bees", "--tags", "hive,people", "--source", "a chat"
    )["id"]
    keys = data("store", "todo: rotate the keys", "--importance", "0.7")["id"]
    says("semantic", "store", "Oslo is a port city")
    says("supports", "relate", bees, keys, "--type", "supports", "--strength", "0.5")
    # Its plain form reads fields that its own server does not send either.
    says("strength", "related", bees)
    says(
        "rotate the keys",
        "--json",
        "related",
        bees,
        "--depth",
        "2",
        "--rel-types",
        "supports",
    )
    says("Odile", "recall", "bees", "--tags", "hive", "--limit", "3")
    says(
        "Odile",
        "recall",
        "bees",
        "--time-start",
        "2020-01-01",
        "--time-end",
        "2999-01-01",
    )
    says(
        bees[:8], "update", bees, "--content", "Odile keeps wasps", "--type", "semantic"
    )
    says("Odile keeps wasps", "get", bees)
    says(
        "wasps",
        "list",
        "--search",
        "wasp",
        "--state",
        "active",
        "--importance-min",
        "0.1",
    )
    says("working", "stats")
    says("rrf_k", "config")
    says("30", "config", "retrieval.rrf_k", "30")
    assert data("config", "retrieval.rrf_k")["value"] == 30
    run("config", "consolidation.promotion.working_to_episodic.min_relationships", "1")
    says("promote", "consolidate", "--dry-run")
    says("promote", "consolidate")
    says("Total: 3", "stats")
    says("supports", "unrelate", bees, keys, "--type", "supports")
    says("2", "archive", bees, keys)
    says("Restored 1", "restore", bees)
    says("1", "restore", bees, keys)
    says("0", "archive", "--below-retrievability", "0.1")
    says("2", "delete", bees, keys, "--yes")
    says("not found", "get", bees, code=1)


def main(binary: str, client: str) -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    with tempfile.TemporaryDirectory() as data:
        serve = [
            binary,
            "serve",
            "--data",
            data,
            "--listen",
            "127.0.0.1:0",
            "--embedder",
            "none",
        ]
        serve += ["--profile", f"lifecycle={address}", "--tokenless-user", "local"]
        with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
            try:
                assert any("listening on" in line for line in server.stderr), (
                    "it did not start"
                )
                check(client, f"http://{address}/mcp")
            finally:
                server.kill()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
