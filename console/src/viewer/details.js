// The panel beside the graph. Through it every node can be reached by keyboard.

import { memoryAddress, pageAddress } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { clip, moment, number } from "../lib/format.js";
import { button } from "../ui/controls.js";
import { paged } from "../ui/loading.js";
import { kindLabel } from "../ui/memories.js";
import { facts } from "../ui/parts.js";

const SHORT_PAGE = 12;

/** @typedef {import("./scene.js").Dot} Dot */
/** @typedef {(dot: Dot | undefined) => void} Choose */

/** @param {import("./scene.js").Scene} scene @param {Choose} choose */
export const overview = ({ dots }, choose) => [
  h("div", { class: "row" }, [...new Set(dots.map(({ group }) => group))].sort().map(kindLabel)),
  h("small", { class: "muted" }, "Brighter is more recent. A hollow dot no longer holds."),
  h("h2", { tabindex: -1 }, "Most named"),
  list(
    dots.filter(({ topic }) => !topic),
    choose,
  ),
];

/** @param {Dot} dot @param {Choose} choose @param {boolean} hasPages Whether the rest of the console is there. */
export function details({ id, label, group, memory, times, neighbours }, choose, hasPages) {
  const link = memory
    ? h("a", { href: memoryAddress(id) }, "Open this memory")
    : h("a", { href: pageAddress("search", { q: label }) }, "Search for it");
  return [
    h(
      "div",
      { class: "row" },
      h("span", { class: "grow" }, kindLabel(group)),
      button("Back", () => choose(undefined), "quiet"),
    ),
    h("h2", { class: "text", tabindex: -1 }, label),
    facts([
      ["By", memory?.owner],
      ["Project", memory?.project],
      ["Mentions", !memory && number(times.length)],
      [memory ? "When" : "Latest", moment(times[times.length - 1])],
      ["Held until", moment(memory?.valid_to ?? null)],
    ]),
    hasPages && link,
    list([...new Set(neighbours)], choose),
  ];
}

/** @param {Dot[]} dots @param {Choose} choose */
const list = (dots, choose) =>
  paged(
    async ({ page_size, page_token }) => {
      const end = Number(page_token) + page_size;
      return [dots.slice(Number(page_token), end), end < dots.length ? String(end) : ""];
    },
    (page) =>
      h(
        "div",
        {},
        page.map((dot) =>
          h(
            "button",
            { class: "quiet node", "data-kind": dot.group, onclick: () => choose(dot) },
            h("span", {}, clip(dot.label, 80)),
          ),
        ),
      ),
    null,
    SHORT_PAGE,
  );
