// Signs in with the official TypeScript and Python MCP clients, then remembers and recalls.
//
// Usage: node sign_in.ts PATH_TO_SCRUBJAY PATH_TO_PYTHON

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import {
  Client,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { Application } from "./support/application.ts";
import { vacantUrl } from "./support/loopback.ts";
import { SCOPE, startProvider } from "./support/provider.ts";
import { PATIENCE_MS, serve } from "./support/scrubjay.ts";

/** The handshake of the earlier revisions, and the discovery of the current one. */
const MODES = ["legacy", "auto"] as const;

/** Starts with nothing but the endpoint's URL. */
async function signIn(endpoint: string, mode: (typeof MODES)[number]): Promise<Client> {
  const authProvider = new Application();
  const transport = () => new StreamableHTTPClientTransport(new URL(endpoint), { authProvider });
  const client = () =>
    new Client({ name: "check", version: "1" }, { versionNegotiation: { mode } });

  const refused = transport();
  await assert.rejects(client().connect(refused), UnauthorizedError);
  await refused.finishAuth(authProvider.callback);
  const signedIn = client();
  await signedIn.connect(transport());
  return signedIn;
}

async function call(client: Client, name: string, given: Record<string, string>): Promise<string> {
  const { content, isError } = await client.callTool({ name, arguments: given });
  const text = content.map((block) => (block.type === "text" ? block.text : "")).join("");
  assert(!isError, text);
  return text;
}

const [binary, python] = process.argv.slice(2);
assert(binary && python, "usage: node sign_in.ts PATH_TO_SCRUBJAY PATH_TO_PYTHON");

const url = await vacantUrl();
const endpoint = `${url}/mcp`;
await using provider = await startProvider(endpoint);
const flags = ["--public-url", url, "--oidc-issuer", provider.url, "--oidc-scopes", SCOPE];
await using _server = await serve(binary, url, flags);

const script = join(import.meta.dirname, "sign_in.py");
const { stdout } = await promisify(execFile)(python, [script, endpoint], { timeout: PATIENCE_MS });
process.stdout.write(stdout);

for (const mode of MODES) {
  const client = await signIn(endpoint, mode);
  const fact = `Odile keeps bees (TypeScript, ${mode})`;
  await call(client, "remember", { content: fact });
  const recalled = await call(client, "recall", { query: "who keeps bees?" });
  assert(recalled.includes(fact), recalled);
  // What Python stored is private, so both clients have signed in as the same user.
  assert(recalled.includes(`(Python, ${mode})`), recalled);
  console.log(`ok: TypeScript, ${mode}, revision ${client.getNegotiatedProtocolVersion()}`);
  await client.close();
}
