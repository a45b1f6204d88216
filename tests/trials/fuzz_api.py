#!/usr/bin/env python3
"""Runs Schemathesis on the OpenAPI document: `fuzz_api.py BINARY [SECONDS]`."""

import asyncio
import sys

from server import serving

CHECKS = "not_a_server_error,response_schema_conformance,content_type_conformance"
# The first would fetch made-up addresses, and the second could lock the run out.
LEFT_OUT = "^(Learn|RevokeToken)$"


async def main(binary: str, seconds: str = "600") -> None:
    async with serving(binary, "--embedder", "none") as server:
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
            *("--exclude-operation-id-regex", LEFT_OUT, "--max-time", seconds),
            *("--seed", "1", "--warnings", "off", "--suppress-health-check", "all"),
            cwd=server.log.parent,
        )
        assert await run.wait() == 0, "Schemathesis found faults"
        await admin.settle()


asyncio.run(main(*sys.argv[1:]))
