import { memoryAddress, pageAddress } from "../lib/address.js";
import { call, Refusal } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { moment, number, percent, words } from "../lib/format.js";
import { loaded } from "../ui/loading.js";
import { standing, tagLink } from "../ui/memories.js";
import { callout, empty, facts, outward, pageHead, section } from "../ui/parts.js";
import { actions } from "./memory/actions.js";
import { curve } from "./memory/curve.js";
import { links, sources } from "./memory/relatives.js";
import { versions } from "./memory/versions.js";

/** @param {Visit} visit */
export function memory({ id, me }) {
  /** @type {import("../ui/loading.js").Loaded} */
  const page = loaded(async () => {
    try {
      return show(await call("GET /v1/memories/{id}", { id }), me, refresh);
    } catch (error) {
      if (!(error instanceof Refusal && [400, 404].includes(error.status))) throw error;
      return [
        pageHead("Memory", ""),
        empty(
          "lock",
          "No such memory",
          "It was erased, or is not yours to see. ",
          h("a", { href: pageAddress("search") }, "Search"),
        ),
      ];
    }
  });
  const refresh = () => page.refresh().then(() => page.querySelector("h1")?.focus());
  return page;
}

/** @param {Memory} memory @param {Schema<"Caller">} me @param {() => Promise<void>} refresh */
const show = (memory, me, refresh) => [
  pageHead(
    memory.title || words(memory.kind),
    `By ${memory.owner}, ${moment(memory.occurred_at)}`,
    actions(memory, me, refresh),
  ),
  memory.superseded_by &&
    callout(
      [
        "This no longer holds. ",
        h("a", { href: memoryAddress(memory.superseded_by) }, "See what replaced it."),
      ],
      "warn",
    ),
  h(
    "div",
    { class: "columns wide-first" },
    h(
      "div",
      { class: "sections" },
      h(
        "article",
        { class: "card stack" },
        h("p", { class: "text whole" }, memory.content),
        h("div", { class: "meta" }, standing(memory), memory.tags.map(tagLink)),
      ),
      section("Sources", sources(memory)),
      section("Links", links(memory)),
      section("Versions", versions(memory, me)),
    ),
    h(
      "div",
      { class: "sections" },
      h("div", { class: "card" }, particulars(memory)),
      section("Forgetting curve", h("div", { class: "card" }, curve(memory))),
    ),
  ),
];

/** @param {Memory} memory */
function particulars({ details, source, ...memory }) {
  return facts([
    ["Kind", words(memory.kind)],
    ["Seen by", memory.visibility === "shared" ? "The team" : "You alone"],
    ["Project", memory.project],
    ["Speaker", memory.speaker],
    ["Thread", memory.thread],
    ["Status", memory.kind === "commitment" && words(details?.status ?? "open")],
    ["Due", moment(details?.due_at ?? null)],
    ["Promised by", details?.debtor],
    ["Promised to", details?.creditor],
    ["Verdict", details?.verdict],
    ["Rationale", details?.rationale],
    ["Attendees", details?.attendees.join(", ")],
    ["Suggestion", details?.suggestion],
    ["Page", outward(details?.page ?? "")],
    ["Section", details?.section],
    ["Holds from", moment(memory.valid_from)],
    ["Held until", moment(memory.valid_to)],
    ["Expires", moment(memory.expires_at)],
    ["Recorded", moment(memory.recorded_at)],
    ["Importance", percent(memory.importance)],
    ["Recalls", number(memory.recall_count)],
    ...Object.entries(memory.metadata),
    ["Id", h("code", {}, memory.id)],
  ]);
}
