// A real OpenID Connect provider, which insists on registration, PKCE and a resource.

import { generateKeyPairSync, randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import Provider, { type Configuration, errors } from "oidc-provider";
import { type Listening, listen } from "./loopback.ts";

export const SCOPE = "memory";
/** Whoever opens the login page is this person, and consents. */
const ACCOUNT = "auth0|ilse";

export async function startProvider(resource: string): Promise<Listening> {
  const listening = await listen();
  const provider = new Provider(listening.url, configuration(resource));
  const answer = provider.callback();
  listening.server.on("request", (request, response) =>
    request.url?.startsWith("/interaction/")
      ? logIn(provider, request, response)
      : answer(request, response),
  );
  return listening;
}

function configuration(resource: string): Configuration {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const hour = 3600;
  return {
    cookies: { keys: [randomUUID()] },
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo(_context, asked) {
          if (asked !== resource) throw new errors.InvalidTarget();
          return { scope: SCOPE, accessTokenFormat: "jwt" };
        },
      },
    },
    findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    pkce: { required: () => true },
    scopes: ["openid", "offline_access", SCOPE],
    ttl: { AccessToken: hour, Grant: hour, Interaction: hour, RefreshToken: hour, Session: hour },
  };
}

async function logIn(provider: Provider, request: IncomingMessage, response: ServerResponse) {
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId: ACCOUNT, clientId: String(params.client_id) });
  grant.addOIDCScope(String(params.scope));
  grant.addResourceScope(String(params.resource), SCOPE);
  const result = { login: { accountId: ACCOUNT }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}
