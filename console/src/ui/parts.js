// Small pieces that every page uses.

import { h } from "../lib/dom.js";
import { moment, relative } from "../lib/format.js";
import { icon } from "./icons.js";

/** @typedef {"plain" | "good" | "warn" | "bad" | "accent"} Tone */

/** @param {string} title @param {string} lead @param {Child[]} actions */
export const pageHead = (title, lead, ...actions) =>
  h(
    "header",
    { class: "page-head" },
    h("div", {}, h("h1", { tabindex: -1 }, title), lead && h("p", { class: "muted" }, lead)),
    h("div", { class: "row" }, actions),
  );

/** @param {string} title @param {Child[]} content */
export const section = (title, ...content) => h("section", {}, h("h2", {}, title), content);

/** @param {Child} label @param {Tone} [tone] */
export const badge = (label, tone = "plain") => h("span", { class: `badge ${tone}` }, label);

/** @param {Child} text @param {Tone} [tone] */
export const callout = (text, tone = "accent") => h("p", { class: `callout ${tone}` }, text);

/** @param {import("./icons.js").IconName} name @param {string} title @param {Child[]} advice */
export const empty = (name, title, ...advice) =>
  h("div", { class: "empty" }, icon(name), h("strong", {}, title), h("p", {}, advice));

/** @param {string | null} when */
export const time = (when) =>
  when ? h("time", { datetime: when, title: moment(when) }, relative(when)) : "";

/** Leaves out the rows with no value. @param {[string, Child][]} rows */
export const facts = (rows) =>
  h(
    "dl",
    { class: "facts" },
    rows.map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)]),
  );

/** @param {string} label @param {string} value @param {Child} [note] */
export const figure = (label, value, note) =>
  h(
    "div",
    { class: "card figure" },
    h("span", { class: "muted" }, label),
    h("strong", {}, value),
    h("small", { class: "muted" }, note),
  );

/** @param {string} label @param {number} value @param {number} most */
export const meter = (label, value, most) =>
  h("progress", { value, max: most || 1, "aria-label": label });

/** On a phone each row becomes a card, so cells carry their heading. @param {string[]} headings @param {Child[][]} rows */
export const table = (headings, rows) =>
  h(
    "table",
    { class: "card" },
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        headings.map((name) => h("th", { scope: "col" }, name)),
      ),
    ),
    h(
      "tbody",
      {},
      rows.map((cells) =>
        h(
          "tr",
          {},
          cells.map((cell, at) => h("td", { "data-heading": headings[at] }, cell)),
        ),
      ),
    ),
  );

/** Only a web address becomes a link. Any other, such as `javascript:`, stays text. @param {string} address */
export const outward = (address) =>
  /^https?:\/\//i.test(address)
    ? h("a", { href: address, target: "_blank", rel: "noreferrer" }, address)
    : address;
