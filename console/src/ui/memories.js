// How a memory looks in a list.

import { memoryAddress, pageAddress } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { clip, words } from "../lib/format.js";
import { icon } from "./icons.js";
import { badge, time } from "./parts.js";

/** @type {Memory["kind"][]} */
export const KINDS = [
  "fact",
  "decision",
  "commitment",
  "meeting",
  "insight",
  "reflection",
  "topic",
  "message",
  "chunk",
];

const OPENING_CHARS = 400;
const TAGS_SHOWN = 6;

/** @param {string} kind */
export const kindLabel = (kind) => h("span", { class: "kind", "data-kind": kind }, words(kind));

/** @param {string} tag */
export const tagLink = (tag) =>
  h("a", { class: "tag", href: pageAddress("search", { tag }) }, `#${tag}`);

/** @param {Memory} memory */
export const standing = ({ pinned, visibility, state, overdue }) => [
  overdue && badge("Overdue", "bad"),
  state !== "active" && badge(words(state), "warn"),
  pinned && badge([icon("pin"), "Pinned"], "accent"),
  visibility === "private" && badge([icon("lock"), "Private"]),
];

/** @param {Memory} memory @param {Child[]} extra */
export const memoryCard = (memory, ...extra) =>
  h(
    "article",
    { class: "card memory" },
    h("div", { class: "row" }, kindLabel(memory.kind), standing(memory)),
    h(
      "a",
      { class: "text", href: memoryAddress(memory.id) },
      !memory.content.startsWith(memory.title) && h("strong", {}, memory.title),
      clip(memory.content, OPENING_CHARS),
    ),
    h(
      "div",
      { class: "meta" },
      h("span", {}, memory.speaker || memory.owner),
      memory.project && h("span", {}, memory.project),
      time(memory.occurred_at),
      memory.details?.due_at && h("span", {}, "due ", time(memory.details.due_at)),
      memory.tags.slice(0, TAGS_SHOWN).map(tagLink),
    ),
    extra,
  );

/** @param {Memory[]} memories */
export const memoryCards = (memories) => memories.map((memory) => memoryCard(memory));

/** @param {import("../lib/diff.js").Piece[]} pieces */
export const changes = (pieces) =>
  h(
    "p",
    { class: "text" },
    pieces.map(({ change, text }) =>
      change === "same" ? text : h(change === "added" ? "ins" : "del", {}, text),
    ),
  );
