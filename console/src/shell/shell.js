// The frame around every page, and the way from one to the next.

import { currentAddress, pageAddress } from "../lib/address.js";
import { fill, h } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { signOut, token } from "../lib/session.js";
import { iconButton } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { empty, pageHead } from "../ui/parts.js";
import { FOR_ADMINS, MENU, PAGES } from "./pages.js";
import { toggleTheme } from "./theme.js";

/** The tenant that `scrubjay demo` fills. */
const SAMPLE_TENANT = "sample-data";

/** @param {Schema<"Caller">} me */
export function startShell(me) {
  const [side, main] = [sidebar(me), h("main", {})];
  const focusPage = () => main.querySelector("h1")?.focus();
  document.body.append(
    h("button", { class: "skip", onclick: focusPage }, "Skip to the page"),
    h(
      "div",
      { class: "shell" },
      side,
      h(
        "div",
        { class: "content" },
        me.tenant === SAMPLE_TENANT &&
          h("aside", { class: "sample" }, "Sample data from a made-up team"),
        main,
      ),
    ),
  );

  let leaving = new AbortController();
  function show() {
    leaving.abort();
    leaving = new AbortController();
    const { page, id, query } = currentAddress();
    const name = page || "today";
    fill(main, (PAGES.get(name) ?? lost)({ id, query, me, signal: leaving.signal, reload: show }));
    main.dataset.page = name;
    document.title = `${PAGES.has(name) ? words(name) : "Not found"} · Scrubjay`;
    for (const link of side.querySelectorAll("nav a")) {
      link.ariaCurrent = link.getAttribute("href") === pageAddress(name) ? "page" : null;
    }
  }
  addEventListener("hashchange", () => {
    if (location.hash.startsWith("#link=")) return location.reload();
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    show();
    scrollTo(0, 0);
    if (!main.contains(document.activeElement)) focusPage();
  });
  addEventListener("keydown", searchOnSlash);
  show();
}

/** @param {Schema<"Caller">} me */
function sidebar(me) {
  const setOpen = (/** @type {boolean} */ isOpen) => {
    toggle.ariaExpanded = String(isOpen);
  };
  const toggle = iconButton("menu", "Menu", () => setOpen(toggle.ariaExpanded !== "true"));
  setOpen(false);
  const groups = MENU.map(({ title, pages }) => [
    h("span", { class: "group" }, title),
    pages
      .filter((name) => me.role === "admin" || !FOR_ADMINS.has(name))
      .map((name) =>
        h("a", { href: pageAddress(name), onclick: () => setOpen(false) }, icon(name), words(name)),
      ),
  ]);
  return h(
    "header",
    { class: "sidebar" },
    h(
      "div",
      { class: "brand" },
      h("img", { src: "/console/icon.svg", alt: "", width: 28, height: 28 }),
      h("strong", { class: "grow" }, "Scrubjay"),
      toggle,
    ),
    h("nav", { "aria-label": "Pages" }, groups),
    h(
      "div",
      { class: "account" },
      h(
        "div",
        { class: "grow" },
        h("strong", {}, me.user),
        h("small", { class: "muted" }, `${words(me.role)} in ${me.tenant}`),
      ),
      iconButton("theme", "Light or dark", toggleTheme),
      token() && iconButton("leave", "Sign out", signOut),
    ),
  );
}

/** @param {KeyboardEvent} event */
function searchOnSlash(event) {
  const isTyping =
    event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
  if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const box = document.querySelector("input[type=search]");
  if (box instanceof HTMLElement) box.focus();
  else location.hash = pageAddress("search");
}

const lost = () => [
  pageHead("Not found", ""),
  empty("warning", "There is no such page", h("a", { href: pageAddress("today") }, "Go to Today")),
];
