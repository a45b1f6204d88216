import { call } from "../../lib/api.js";
import { diff } from "../../lib/diff.js";
import { h } from "../../lib/dom.js";
import { clip, moment } from "../../lib/format.js";
import { paged } from "../../ui/loading.js";
import { changes } from "../../ui/memories.js";
import { facts } from "../../ui/parts.js";

const SHORT_PAGE = 5;
/** Of unchanged text, on each side of a change. */
const CONTEXT_CHARS = 200;

/** @type {[string, (memory: Memory) => string][]} */
const FIELDS = [
  ["Title", (memory) => memory.title],
  ["Tags", (memory) => memory.tags.join(", ")],
  ["Project", (memory) => memory.project],
  ["Kind", (memory) => memory.kind],
  ["Visibility", (memory) => memory.visibility],
  ["Pinned", (memory) => (memory.pinned ? "yes" : "no")],
  ["Archived", (memory) => (memory.state === "archived" ? "yes" : "no")],
  ["Status", (memory) => (memory.kind === "commitment" ? (memory.details?.status ?? "open") : "")],
  ["Importance", (memory) => String(memory.importance)],
];

/** @param {Memory} memory @param {Schema<"Caller">} me */
export function versions({ id, owner, version }, me) {
  if (owner !== me.user) {
    return h(
      "p",
      { class: "muted" },
      `This is version ${version}. Only ${owner} sees earlier ones.`,
    );
  }
  return paged(
    async (page) => {
      const route = "GET /v1/memories/{id}/versions";
      const { versions, next_page_token: page_token } = await call(route, { id, ...page });
      // The last on a page is compared with the first of the next.
      const below = page_token
        ? (await call(route, { id, page_token, page_size: 1 })).versions
        : [];
      return [versions.map((each, at) => entry(each, versions[at + 1] ?? below[0])), page_token];
    },
    (entries) => entries,
    null,
    SHORT_PAGE,
  );
}

/** @param {Memory} now @param {Memory | undefined} before */
const entry = (now, before) =>
  h(
    "article",
    { class: "card stack version" },
    h(
      "div",
      { class: "meta" },
      h("strong", {}, `Version ${now.version}`),
      h("span", {}, now.editor || now.owner),
      h("span", {}, moment(now.updated_at)),
    ),
    before
      ? differences(before, now)
      : h("p", { class: "text" }, clip(now.content, 2 * CONTEXT_CHARS)),
  );

/** @param {Memory} before @param {Memory} now */
function differences(before, now) {
  const fields = FIELDS.filter(([, read]) => read(before) !== read(now));
  const isReworded = before.content !== now.content;
  if (!isReworded && !fields.length)
    return h("p", { class: "muted" }, "Its other details changed.");
  return [
    isReworded && changes(diff(before.content, now.content).map(shortened)),
    facts(fields.map(([name, read]) => [name, changes(diff(read(before), read(now)))])),
  ];
}

/** @param {import("../../lib/diff.js").Piece} piece */
const shortened = ({ change, text }) =>
  change === "same" && text.length > 3 * CONTEXT_CHARS
    ? { change, text: `${text.slice(0, CONTEXT_CHARS)} … ${text.slice(-CONTEXT_CHARS)}` }
    : { change, text };
