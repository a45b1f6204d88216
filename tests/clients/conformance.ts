// Runs the MCP conformance suite's server scenarios on every endpoint that they apply to.
//
// Usage: node conformance.ts PATH_TO_SCRUBJAY

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { type Listening, listen, vacantUrl } from "./support/loopback.ts";
import { PATIENCE_MS, serve } from "./support/scrubjay.ts";

const PROFILES = ["team", "lifecycle", "insights", "activity", "markdown"];
const EVERYWHERE = ["/mcp", ...PROFILES.map((name) => `/mcp/${name}`)];
const WITH_RESOURCES = ["/mcp/markdown"];

interface Scenario {
  paths: string[];
  /** The name of the suite's own fixture, and the real tool or resource that is asked for instead. */
  standIn?: [fixture: string, real: string];
}

const APPLYING: Record<string, Scenario> = {
  "server-initialize": { paths: EVERYWHERE },
  ping: { paths: EVERYWHERE },
  "tools-list": { paths: EVERYWHERE },
  "dns-rebinding-protection": { paths: EVERYWHERE },
  "tools-call-simple-text": { paths: ["/mcp"], standIn: ["test_simple_text", "brief"] },
  "tools-call-error": { paths: ["/mcp"], standIn: ["test_error_handling", "remember"] },
  "resources-list": { paths: WITH_RESOURCES },
  "resources-read-text": {
    paths: WITH_RESOURCES,
    standIn: ["test://static-text", "memory://user/MEMORY.md"],
  },
  "resources-templates-read": {
    paths: WITH_RESOURCES,
    standIn: ["test://template/123/data", "memory://project/123/MEMORY.md"],
  },
};

const NOT_APPLYING: Record<string, string[]> = {
  "logging is not advertised": ["logging-set-level", "tools-call-with-logging"],
  "completions are not advertised": ["completion-complete"],
  "subscriptions to resources are not advertised": ["resources-subscribe", "resources-unsubscribe"],
  "prompts are not advertised": [
    "prompts-list",
    "prompts-get-simple",
    "prompts-get-with-args",
    "prompts-get-embedded-resource",
    "prompts-get-with-image",
  ],
  "tools and resources answer only in text": [
    "tools-call-image",
    "tools-call-audio",
    "tools-call-embedded-resource",
    "tools-call-mixed-content",
    "resources-read-binary",
  ],
  "no tool reports progress, or asks anything of the client": [
    "tools-call-with-progress",
    "tools-call-sampling",
    "tools-call-elicitation",
    "elicitation-sep1034-defaults",
    "elicitation-sep1330-enums",
  ],
  "each request gets one JSON reply, with no session or stream": [
    "server-sse-polling",
    "server-sse-multiple-streams",
  ],
  "schemas have no $defs or $ref, which some model providers refuse": ["json-schema-2020-12"],
};

async function suite(...command: string[]): Promise<string> {
  const program = join(import.meta.dirname, "node_modules", ".bin", "conformance");
  const options = { timeout: PATIENCE_MS };
  return (await promisify(execFile)(process.execPath, [program, ...command], options)).stdout;
}

async function checkEveryScenarioIsListed() {
  const offered = (await suite("list", "--server")).match(/(?<=^ +- )\S+/gm);
  const listed = [...Object.keys(APPLYING), ...Object.values(NOT_APPLYING).flat()];
  assert.deepEqual(offered?.toSorted(), listed.toSorted());
}

/** A new capability may make more scenarios apply. */
async function checkCapabilities(url: string, path: string) {
  const client = new Client({ name: "check", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url + path)));
  const expected = WITH_RESOURCES.includes(path) ? { resources: {}, tools: {} } : { tools: {} };
  assert.deepEqual(client.getServerCapabilities(), expected, path);
  await client.close();
}

/** The topics that the resources' indexes list. */
async function writeTopics(url: string) {
  for (const folder of [{}, { project: "123" }]) {
    const topic = { ...folder, file_name: "kiln.md", text: "---\ndescription: Kiln 123\n---\n" };
    const headers = { "content-type": "application/json" };
    const request = { method: "POST", headers, body: JSON.stringify(topic) };
    const reply = await fetch(`${url}/v1/topics`, request);
    assert(reply.ok, await reply.text());
  }
}

/** A proxy that changes one name in requests, and nothing in replies. */
function renaming(url: string, [fixture, real]: [string, string]): Promise<Listening> {
  return listen(async (request, response) => {
    const body = (await text(request)).replace(fixture, real) || undefined;
    const headers = Object.entries(request.headers)
      .filter(([name]) => /^(accept|content-type|mcp-.*)$/.test(name))
      .map(([name, value]): [string, string] => [name, String(value)]);
    const reply = await fetch(url + request.url, { method: request.method, headers, body });
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
}

async function run(url: string, name: string, { paths, standIn }: Scenario) {
  await using proxy = standIn && (await renaming(url, standIn));
  for (const path of paths) {
    const report = await suite("server", "--scenario", name, "--url", (proxy?.url ?? url) + path);
    assert.match(report, /Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
  }
  console.log(`ok: ${name} at ${paths.join(", ")}`);
}

const [binary] = process.argv.slice(2);
assert(binary, "usage: node conformance.ts PATH_TO_SCRUBJAY");
await checkEveryScenarioIsListed();

// The suite has no way to send a token.
const url = await vacantUrl();
await using _server = await serve(binary, url, ["--no-auth"]);
await Promise.all(EVERYWHERE.map((path) => checkCapabilities(url, path)));
await writeTopics(url);
for (const [name, scenario] of Object.entries(APPLYING)) {
  await run(url, name, scenario);
}
