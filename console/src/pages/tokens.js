import { call, listing } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { date, words } from "../lib/format.js";
import { button, choice, input, projectField } from "../ui/controls.js";
import { confirm, dialog, formDialog } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { paged } from "../ui/loading.js";
import { badge, empty, pageHead, table } from "../ui/parts.js";
import { ROLES } from "./members/roles.js";

/** @param {Visit} visit */
export function tokens({ me }) {
  const list = paged(
    listing("GET /v1/tokens", "tokens"),
    (tokens, refresh) =>
      table(
        ["Name", "User", "Rights", "Expires", "State", "Actions"],
        tokens.map((token) => row(token, me, refresh)),
      ),
    empty(
      "tokens",
      "No tokens",
      "Give each agent its own, so that you can revoke one without the others.",
    ),
  );
  const lead =
    me.role === "admin"
      ? "Those that the server issued to anyone in the tenant."
      : "Those that the server issued to you.";
  return [
    pageHead(
      "Tokens",
      lead,
      button([icon("plus"), "New token"], () => create(me, list.refresh), "primary"),
    ),
    list,
  ];
}

/** @param {Schema<"Token">} token @param {Schema<"Caller">} me @param {() => Promise<void>} refresh */
function row({ id, name, user, role, project, expires_at, revoked_at }, me, refresh) {
  const hasExpired = expires_at !== null && Date.parse(expires_at) < Date.now();
  const revoke = () =>
    confirm(
      "Revoke this token?",
      "It stops working within seconds, and so do the tokens that it created.",
      "Revoke",
      () => call("DELETE /v1/tokens/{id}", { id }).then(refresh),
    );
  const live = () => badge(id === me.token_id ? "In use here" : "Live", "good");
  return [
    name || h("code", {}, id),
    user,
    role && words(role) + (project && ` in ${project}`),
    date(expires_at),
    revoked_at ? badge("Revoked", "bad") : hasExpired ? badge("Expired") : live(),
    !revoked_at && !hasExpired && button("Revoke", revoke, "danger"),
  ];
}

/** @param {Schema<"Caller">} me @param {() => Promise<void>} refresh */
function create(me, refresh) {
  /** @param {Record<string, string>} values */
  async function send({ name, role, project, days }) {
    const request = {
      name,
      role: ROLES.find((each) => each === role),
      project: project.trim(),
      days: Number(days),
    };
    const { token } = await call("POST /v1/tokens", request);
    await refresh();
    reveal(token);
  }
  formDialog(
    "New token",
    { action: "Create", send },
    input("What it is for", "name", { required: true }),
    h(
      "div",
      { class: "filters" },
      choice("Role", "role", ROLES.slice(0, ROLES.indexOf(me.role) + 1), "writer"),
      projectField("", "All"),
      input("Days", "days", { type: "number", value: 30, min: 1, max: 3650, required: true }),
    ),
  );
}

/** @param {string} token */
const reveal = (token) =>
  dialog("Your new token", (close) => [
    input("Copy it now. It is not shown again.", "token", {
      value: token,
      readonly: true,
      onfocus: (event) => event.target.select(),
    }),
    h("div", { class: "row end" }, button("Done", close, "primary")),
  ]);
