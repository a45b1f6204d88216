// Parts of a page that wait for the server.

import { fill, h } from "../lib/dom.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";
import { messageOf } from "./toasts.js";

export const PAGE_SIZE = 25;
/** A page may be empty and not the last. This many are skipped without asking. */
const MOST_SKIPPED = 8;
const POLL_MS = 2_000;

/** @typedef {HTMLDivElement & {refresh: () => Promise<void>}} Loaded */

/** @param {unknown} error @param {() => unknown} retry */
export const failure = (error, retry) =>
  h(
    "div",
    { class: "empty", role: "alert" },
    icon("warning"),
    h("p", {}, messageOf(error)),
    button("Try again", retry),
  );

/** Shows what `load` gives, or why it failed. @param {() => Promise<Child>} load @returns {Loaded} */
export function loaded(load) {
  const element = h("div", { class: "stack" }, h("div", { class: "skeleton" }));
  let latest = 0;
  async function refresh() {
    const turn = ++latest;
    element.ariaBusy = "true";
    const content = await load().catch((error) => failure(error, refresh));
    if (turn !== latest) return;
    fill(element, content);
    element.ariaBusy = "false";
  }
  refresh();
  return Object.assign(element, { refresh });
}

/**
 * One page of a list at a time, so that no list grows without bound.
 * @template Item
 * @param {(page: Paging) => Promise<[Item[], string]>} fetch
 *   Gives the items and the next page's token.
 * @param {(items: Item[], refresh: () => Promise<void>) => Child} show
 * @param {Child} whenEmpty
 */
export function paged(fetch, show, whenEmpty, page_size = PAGE_SIZE) {
  const trail = [""];
  const turn = async (/** @type {() => unknown} */ move) => {
    move();
    await list.refresh();
    list.tabIndex = -1;
    list.focus({ preventScroll: true });
    list.scrollIntoView({ block: "start" });
  };
  /** @type {Loaded} */
  const list = loaded(async () => {
    let [items, next] = await fetch({ page_size, page_token: trail[trail.length - 1] });
    for (let skipped = 0; !items.length && next && skipped < MOST_SKIPPED; skipped++) {
      [items, next] = await fetch({ page_size, page_token: next });
    }
    if (!items.length && !next && trail.length === 1) return whenEmpty;
    return [
      items.length
        ? show(items, list.refresh)
        : h("p", { class: "muted" }, "Nothing on this page."),
      (trail.length > 1 || next) &&
        h(
          "div",
          { class: "row end" },
          h("span", { class: "muted" }, `Page ${trail.length}`),
          trail.length > 1 && button("Previous", () => turn(() => trail.pop())),
          next && button("Next", () => turn(() => trail.push(next))),
        ),
    ];
  });
  return list;
}

/** Runs `again` in a moment, unless `element` has gone by then. @param {Element} element @param {() => unknown} again */
export function poll(element, again) {
  setTimeout(() => element.isConnected && again(), POLL_MS);
}
