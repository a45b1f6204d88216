import { call, listing } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { clip, percent } from "../lib/format.js";
import { button } from "../ui/controls.js";
import { paged } from "../ui/loading.js";
import { memoryCard } from "../ui/memories.js";
import { badge, empty, pageHead, section } from "../ui/parts.js";

const SHORT_PAGE = 10;

const CONFLICT = {
  merge: false,
  one: "Keep this",
  both: "Both are true",
  kept: "Kept",
  neither: "Kept both.",
};
const DUPLICATE = {
  merge: true,
  one: "Merge into this",
  both: "Keep apart",
  kept: "Merged into",
  neither: "Kept apart.",
};

/** @param {Visit} visit */
export const review = ({ me }) => [
  pageHead("Review", "Say what holds, and your agents stop seeing the rest."),
  section(
    "Conflicts",
    paged(
      listing("GET /v1/conflicts", "conflicts"),
      (conflicts) =>
        conflicts.map((each) =>
          pair(each, badge(`${percent(each.strength)} likely to disagree`, "warn"), CONFLICT, me),
        ),
      empty(
        "review",
        "No conflicts",
        "When two memories may not both be true, they wait here for you.",
      ),
      SHORT_PAGE,
    ),
  ),
  section(
    "Proposed merges",
    paged(
      listing("GET /v1/duplicates", "duplicates"),
      (duplicates) =>
        duplicates.map((each) =>
          pair(each, badge(`${percent(each.similarity)} alike`, "accent"), DUPLICATE, me),
        ),
      empty(
        "review",
        "Nothing to merge",
        "Memories of yours that say nearly the same appear here.",
      ),
      SHORT_PAGE,
    ),
  ),
];

/**
 * A verdict stays in its place, with its undo, until the page is left.
 * @param {{older: Memory | null, newer: Memory | null}} memories
 * @param {Child} label @param {typeof CONFLICT} wording @param {Schema<"Caller">} me
 */
function pair({ older, newer }, label, wording, me) {
  if (!older || !newer) return null;
  const element = h("div", { class: "pair" });
  const maySettle = me.role !== "reader" && [older.owner, newer.owner].includes(me.user);
  /** @param {Input<"POST /v1/conflicts/settle">["keep"]} keep @param {() => Child} next */
  const settle = (keep, next) => async () => {
    const merge = wording.merge && (keep === "older" || keep === "newer");
    await call("POST /v1/conflicts/settle", {
      older_id: older.id,
      newer_id: newer.id,
      keep,
      merge,
    });
    fill(element, next());
    element.querySelector("button")?.focus();
  };
  const settled = (/** @type {string} */ outcome) => () =>
    h(
      "div",
      { class: "row" },
      h("span", { class: "text grow", role: "status" }, outcome),
      button("Undo", settle("undecided", open)),
    );
  /** @param {Memory} memory @param {"older" | "newer"} side */
  const option = (memory, side) =>
    memoryCard(
      memory,
      maySettle &&
        h(
          "div",
          {},
          button(
            wording.one,
            settle(side, settled(`${wording.kept} “${clip(memory.content, 120)}”`)),
          ),
        ),
    );
  /** @returns {Child} */
  const open = () => [
    h(
      "div",
      { class: "row" },
      h("span", { class: "grow" }, label),
      maySettle
        ? button(wording.both, settle("both", settled(wording.neither)))
        : h("small", { class: "muted" }, "Only the owner of one of them can settle this."),
    ),
    h("div", { class: "sides" }, option(older, "older"), option(newer, "newer")),
  ];
  fill(element, open());
  return element;
}
