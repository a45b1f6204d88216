// The part of signing in that the MCP client leaves to its application: storage and a browser.

import assert from "node:assert/strict";
import type {
  OAuthClientMetadata,
  OAuthClientProvider,
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from "@modelcontextprotocol/client";

export class Application implements OAuthClientProvider {
  /** Never fetched: the browser stops when it is sent here. */
  readonly redirectUrl = "http://127.0.0.1/callback";
  readonly clientMetadata: OAuthClientMetadata = {
    application_type: "native",
    client_name: "TypeScript check",
    grant_types: ["authorization_code", "refresh_token"],
    redirect_uris: [this.redirectUrl],
    token_endpoint_auth_method: "none",
  };
  /** What the provider sent the browser back with. */
  callback = new URLSearchParams();
  #client?: StoredOAuthClientInformation;
  #discovery?: OAuthDiscoveryState;
  #tokens?: StoredOAuthTokens;
  #verifier = "";

  clientInformation = () => this.#client;
  codeVerifier = () => this.#verifier;
  discoveryState = () => this.#discovery;
  tokens = () => this.#tokens;

  saveClientInformation(client: StoredOAuthClientInformation) {
    this.#client = client;
  }

  saveCodeVerifier(verifier: string) {
    this.#verifier = verifier;
  }

  saveDiscoveryState(discovery: OAuthDiscoveryState) {
    this.#discovery = discovery;
  }

  saveTokens(tokens: StoredOAuthTokens) {
    this.#tokens = tokens;
  }

  async redirectToAuthorization(start: URL) {
    const cookies = new Map<string, string>();
    let url = start;
    while (!url.href.startsWith(this.redirectUrl)) {
      const cookie = [...cookies.values()].join("; ");
      const reply = await fetch(url, { headers: { cookie }, redirect: "manual" });
      for (const line of reply.headers.getSetCookie()) {
        cookies.set(line.replace(/=.*/, ""), line.replace(/;.*/, ""));
      }
      const location = reply.headers.get("location");
      assert(location, await reply.text());
      url = new URL(location, url);
    }
    this.callback = url.searchParams;
  }
}
