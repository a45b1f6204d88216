// The real binary, serving from a temporary folder.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

/** Only there to turn a hang into a failure. */
export const PATIENCE_MS = 120_000;

export async function serve(
  binary: string,
  url: string,
  flags: string[],
): Promise<AsyncDisposable> {
  const data = await mkdtemp(join(tmpdir(), "scrubjay-"));
  const env = { SCRUBJAY_DATA: data, SCRUBJAY_EMBEDDER: "none", SCRUBJAY_LOG: "warn" };
  const command = ["serve", "--listen", new URL(url).host, ...flags];
  const child = spawn(binary, command, { env, stdio: ["ignore", "inherit", "inherit"] });
  await once(child, "spawn");
  const ended = once(child, "exit");
  process.once("exit", () => child.kill("SIGKILL"));

  const deadline = Date.now() + PATIENCE_MS;
  while (!(await fetch(`${url}/readyz`).catch(() => undefined))?.ok) {
    assert(child.exitCode === null && Date.now() < deadline, "the server did not start");
    await setTimeout(50);
  }
  return {
    async [Symbol.asyncDispose]() {
      child.kill("SIGKILL");
      await ended;
      await rm(data, { recursive: true });
    },
  };
}
