// The real binary, serving from a temporary folder.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";

/** Only there to turn a hang into a failure. */
export const PATIENCE_MS = 60_000;
const target = process.env.CARGO_TARGET_DIR ?? resolve(import.meta.dirname, "../../../target");
export const BINARY = process.env.SCRUBJAY_TEST_BINARY ?? join(target, "debug/scrubjay");

export async function freeAddress() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return `127.0.0.1:${port}`;
}

export async function until(what, check) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await check())) {
    assert(Date.now() < deadline, `gave up waiting until ${what}`);
    await setTimeout(50);
  }
}

/** It is stopped, and its folder deleted, when the test ends. */
export async function startServer(test, settings = {}) {
  const [data, address] = [mkdtempSync(join(tmpdir(), "scrubjay-")), await freeAddress()];
  const env = {
    SCRUBJAY_DATA: data,
    SCRUBJAY_LISTEN: address,
    SCRUBJAY_EMBEDDER: "none",
    SCRUBJAY_LOG: "off",
    // A memory that was recalled would otherwise change at a moment that no test can foresee.
    SCRUBJAY_COUNT_USES_EVERY: "24h",
    ...settings,
  };
  let child;
  const server = {
    url: `http://${address}`,
    run: (...command) => execFileSync(BINARY, command, { env, stdio: "pipe" }).toString().trim(),
    async start(...flags) {
      child = spawn(BINARY, ["serve", ...flags], { env, stdio: "inherit" });
      await until("it serves", () =>
        fetch(`${server.url}/readyz`).then(
          ({ ok }) => ok,
          () => false,
        ),
      );
    },
    async stop() {
      if (child.kill("SIGKILL")) await once(child, "exit");
    },
    user(name, role = "writer") {
      const token = server.run("token", "issue", "--user", name, "--role", role);
      return { token, ...client(server.url, token) };
    },
  };
  test.after(async () => {
    await server.stop();
    rmSync(data, { recursive: true });
  });
  await server.start();
  return server;
}

function client(url, token) {
  async function call(route, fields) {
    const [method, path] = route.split(" ");
    const headers = { authorization: `Bearer ${token}` };
    const reply = await fetch(url + path, { method, headers, body: JSON.stringify(fields) });
    const body = await reply.json();
    assert(reply.ok, body.detail);
    return body;
  }
  return {
    call,
    remember: (content, fields) => call("POST /v1/memories", { content, ...fields }),
    settle: () => until("nothing is pending", async () => !(await call("GET /v1/status")).pending),
  };
}

/** Gives the links of `scrubjay demo`. */
export async function startDemo(test, settings = { SCRUBJAY_EMBEDDER: "none" }) {
  const child = spawn(BINARY, ["demo"], { env: { ...process.env, ...settings } });
  const stop = async () => (child.kill() ? once(child, "exit") : undefined);
  test.after(stop);
  let [printed, notes] = ["", ""];
  child.stdout.on("data", (chunk) => {
    printed += chunk;
  });
  child.stderr.on("data", (chunk) => {
    notes += chunk;
  });
  await until("the demo prints its links", () => {
    assert.equal(child.exitCode, null, notes);
    return notes.includes("Ctrl-C") && printed.split("\n").length > 2;
  });
  const [admin, teammate] = printed.split("\n");
  return { admin, teammate, stop };
}
