"""Signs in with the official MCP client, then remembers and recalls. Run by sign_in.ts.

Usage: python sign_in.py MCP_URL
"""

import asyncio
import sys

import httpx2
from mcp import Client
from mcp.client.oauth import BrowserAuth
from official_mcp import MODES, remember_and_recall


async def browse(url: str) -> None:
    """Follows the provider's redirects back to the client's own listener."""
    async with httpx2.AsyncClient(follow_redirects=True, trust_env=False) as browser:
        (await browser.get(url)).raise_for_status()


async def check(endpoint: str, mode: str) -> None:
    tabs: list[asyncio.Task[None]] = []
    async with asyncio.TaskGroup() as browser:

        async def open_url(url: str) -> None:
            tabs.append(browser.create_task(browse(url)))

        auth = BrowserAuth("Python check", open_url=open_url)
        async with Client(endpoint, auth=auth, mode=mode) as client:
            await remember_and_recall(client, f"Odile keeps bees (Python, {mode})")
            assert len(tabs) == 1, f"signed in {len(tabs)} times"
            print(f"ok: Python, {mode}, revision {client.protocol_version}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for mode in MODES:
        asyncio.run(check(sys.argv[1], mode))
