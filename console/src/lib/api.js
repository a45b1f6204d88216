// Calls to the public REST API.

import { token } from "./session.js";

const PATIENCE_MS = 125_000;
const UNREACHABLE =
  "The server cannot be reached. Nothing that you typed is lost: try again when it is back.";

export class Refusal extends Error {
  /** @param {string} detail @param {number} status 0 if there was no answer. @param {string} reason */
  constructor(detail, status = 0, reason = "") {
    super(detail.charAt(0).toUpperCase() + detail.slice(1).replace(/[^.]$/, "$&."));
    this.status = status;
    this.reason = reason;
  }
}

/** @type {(cause: Refusal) => Promise<void>} */
let renew = (cause) => Promise.reject(cause);

/** @param {typeof renew} handler Resolves once there is a new token. */
export function onUnauthenticated(handler) {
  renew = handler;
}

/**
 * If the token is refused, it asks for another and tries again.
 * @template {Route} R
 * @param {R} route @param {Input<R>} [fields]
 * @returns {Promise<Output<R>>}
 */
export async function call(route, fields) {
  for (;;) {
    const used = token();
    try {
      return await callAs(used, route, fields);
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 401)) throw error;
      if (token() === used) await renew(error);
    }
  }
}

/**
 * @template {Route} R
 * @param {string} bearer @param {R} route @param {Input<R>} [fields]
 * @returns {Promise<Output<R>>}
 */
export async function callAs(bearer, route, fields) {
  const [method, pattern] = route.split(" ");
  /** @type {Record<string, unknown>} */
  const rest = Object.assign({}, fields);
  const path = pattern.replace(/\{(\w+)\}/g, (_, name) => {
    const value = String(rest[name]);
    delete rest[name];
    return encodeURIComponent(value);
  });
  const hasBody = method === "POST" || method === "PATCH";
  const { status, body } = await exchange(hasBody ? path : `${path}?${queryString(rest)}`, {
    method,
    headers: bearer ? { authorization: `Bearer ${bearer}` } : {},
    body: hasBody ? JSON.stringify(rest) : undefined,
  });
  if (status === 200 && body) return body;
  // A proxy in front of a stopped server answers with a page of its own.
  throw new Refusal(body?.detail ?? UNREACHABLE, status, body?.reason);
}

/**
 * Reads any page of a list.
 * @template {Route} R
 * @template {keyof Output<R>} Name
 * @param {R} route @param {Name} name The reply's field that holds the items. @param {Input<R>} [fields]
 * @returns {(page: Paging) => Promise<[Output<R>[Name], string]>}
 */
export const listing = (route, name, fields) => async (page) => {
  const reply = await call(route, /** @type {Input<R>} */ (Object.assign({}, fields, page)));
  return [reply[name], /** @type {{next_page_token: string}} */ (reply).next_page_token];
};

/** @returns {Promise<{status: string, down: string[]}>} */
export async function readiness() {
  const { body } = await exchange("/readyz", {});
  if (!body) throw new Refusal(UNREACHABLE);
  return body;
}

/** @param {string} address @param {RequestInit} request */
async function exchange(address, request) {
  try {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const response = await fetch(address, { ...request, signal, cache: "no-store" });
    return { status: response.status, body: await response.json().catch(() => undefined) };
  } catch {
    throw new Refusal(UNREACHABLE);
  }
}

/** @param {Record<string, unknown>} fields */
function queryString(fields) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(fields)) {
    for (const item of [value].flat()) {
      if (item !== undefined && item !== "") query.append(name, String(item));
    }
  }
  return query;
}
