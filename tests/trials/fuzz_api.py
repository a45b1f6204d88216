#!/usr/bin/env python3
"""Runs Schemathesis on the OpenAPI document: `fuzz_api.py BINARY [EXAMPLES] [SEED]`."""

import asyncio
import sys
from pathlib import Path

from server import serving

CHECKS = "not_a_server_error,response_schema_conformance,content_type_conformance"
# The first would fetch made-up addresses, and the second could lock the run out.
LEFT_OUT = "^(Learn|RevokeToken)$"
# On an empty server, most routes would only ever answer 404.
RECORDS = Path(__file__).parents[2] / "contracts/data/1/folder"


async def main(binary: str, examples: str = "100", seed: str = "1") -> None:
    """A count bounds the run, since within a time a faster machine would try other requests."""
    async with serving(binary, "--embedder", "none", holding=RECORDS) as server:
        admin = server.user(role="admin")
        run = await asyncio.create_subprocess_exec(
            *(
                sys.executable,
                "-m",
                "schemathesis.cli",
                "run",
                f"{server.url}/openapi.json",
            ),
            *("--header", f"authorization: Bearer {admin.token}", "--checks", CHECKS),
            *("--exclude-operation-id-regex", LEFT_OUT, "--max-examples", examples),
            *("--seed", seed, "--warnings", "off", "--suppress-health-check", "all"),
            cwd=server.log.parent,
        )
        assert await run.wait() == 0, "Schemathesis found faults"
        await admin.settle()


asyncio.run(main(*sys.argv[1:]))
