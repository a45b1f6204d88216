// Signing in: by a one-time link, or in a dialog over whatever the page holds.

import { call, callAs, onUnauthenticated, Refusal } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { changesUser, dropDrafts, keepToken, token } from "../lib/session.js";
import { checkbox, input } from "../ui/controls.js";
import { dialog, form } from "../ui/forms.js";
import { callout } from "../ui/parts.js";

const SESSION_DAYS = 7;

/** @type {Promise<void> | undefined} */
let asking;
/** @type {Schema<"Caller"> | undefined} */
let me;

onUnauthenticated((cause) => {
  const message = cause.reason === "token_expired" ? "Your token has expired." : cause.message;
  return ask(token() && `${message} Sign in again to go on. Nothing that you typed is lost.`);
});

export async function identify() {
  await followLink();
  me = await call("GET /v1/me");
  if (changesUser(nameOf(me))) dropDrafts();
  return me;
}

async function followLink() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const link = fragment.get("link");
  if (!link) return;
  const role = /** @type {Schema<"Caller">["role"] | null} */ (fragment.get("role")) ?? undefined;
  try {
    // A server with no authentication issues no tokens, and needs none.
    const isOpen = await callAs("", "GET /v1/me").then(Boolean, () => false);
    const request = { name: "Console", role, days: SESSION_DAYS };
    if (!isOpen) keepToken((await callAs(link, "POST /v1/tokens", request)).token, true);
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 401)) throw error;
    history.replaceState(null, "", location.pathname);
    if (!token()) await ask("That link has expired or has been used. Each works once.");
  }
  history.replaceState(null, "", location.pathname);
}

/** Calls that are refused together share one dialog. @param {string} notice */
function ask(notice) {
  asking ??= new Promise((resolve, reject) => {
    const element = dialog("Sign in to Scrubjay", (close) =>
      form(
        {
          action: "Sign in",
          send: (values) =>
            accept(values)
              .then(() => resolve())
              .then(close),
        },
        notice && callout(notice, "warn"),
        input("Token", "token", { type: "password", required: true }),
        checkbox("Stay signed in on this device", "stay"),
        h(
          "p",
          { class: "muted" },
          "Ask whoever runs the server for a token. If that is you, ",
          h("code", {}, "scrubjay open"),
          " signs you in.",
        ),
      ),
    );
    element.prepend(h("img", { src: "/console/icon.svg", alt: "", width: 40, height: 40 }));
    element.addEventListener("close", () => {
      asking = undefined;
      reject(new Refusal("you are not signed in", 401));
    });
  });
  return asking;
}

/** @param {Record<string, string>} values */
async function accept(values) {
  const given = values.token.trim().replace(/^bearer\s+/i, "");
  if (!/^[!-~]+$/.test(given)) throw new Refusal("a token has no spaces or accents");
  // The viewer's own listener has no such route, and its next call tries the token.
  const caller = await callAs(given, "GET /v1/me").catch((error) => {
    if (error.status !== 404) throw error;
  });
  keepToken(given, "stay" in values);
  if (me && caller && nameOf(caller) !== nameOf(me)) {
    // What is on the page, and the call that was refused, are another user's.
    location.reload();
    await new Promise(() => {});
  }
}

/** @param {Schema<"Caller">} caller */
const nameOf = ({ tenant, user }) => `${tenant}/${user}`;
