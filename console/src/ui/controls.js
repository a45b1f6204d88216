// Buttons and fields.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { icon } from "./icons.js";
import { messageOf, toast } from "./toasts.js";

const SUGGESTED_PROJECTS = 200;
let lists = 0;

/**
 * It ignores clicks while `work` runs, and reports a failure.
 * @param {Child} label @param {() => unknown} work
 * @param {"" | "primary" | "danger" | "quiet"} [look]
 */
export function button(label, work, look = "") {
  const element = h("button", { type: "button", class: look, onclick: run }, label);
  async function run() {
    if (element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      toast(messageOf(error), "fault");
    }
    element.ariaBusy = "false";
  }
  return element;
}

/** @param {import("./icons.js").IconName} name @param {string} label @param {() => unknown} onclick */
export const iconButton = (name, label, onclick) =>
  h(
    "button",
    { type: "button", class: "square", "aria-label": label, title: label, onclick },
    icon(name),
  );

/** @param {string} label @param {Child[]} control */
export const field = (label, ...control) =>
  h("label", { class: "field" }, h("span", {}, label), control);

/** @param {string} label @param {string} name @param {import("../lib/dom.js").Props} [props] */
export const input = (label, name, props = {}) =>
  field(label, h("input", { name, autocomplete: "off", ...props }));

/** @param {string} label @param {string} name @param {boolean} [checked] */
export const checkbox = (label, name, checked = false) =>
  h("label", { class: "check" }, h("input", { type: "checkbox", name, checked }), label);

/**
 * @param {readonly (string | [value: string, label: string])[]} options
 * @param {string} chosen @param {import("../lib/dom.js").Props} props
 */
export const select = (options, chosen, props) =>
  h(
    "select",
    props,
    options.map((option) => {
      const [value, label] = typeof option === "string" ? [option, words(option)] : option;
      return h("option", { value, selected: value === chosen }, label);
    }),
  );

/** @param {string} label @param {string} name @param {Parameters<typeof select>[0]} options */
export const choice = (label, name, options, chosen = "") =>
  field(label, select(options, chosen, { name }));

/** A project's name, with suggestions once it is entered. @param {string} value */
export function projectField(value, placeholder = "Any") {
  const list = h("datalist", { id: `projects-${lists++}` });
  const element = input("Project", "project", { value, placeholder, list: list.id });
  const suggest = async () => {
    const { projects } = await call("GET /v1/projects", { page_size: SUGGESTED_PROJECTS });
    list.append(...projects.map(({ name }) => h("option", { value: name })));
  };
  // The field works without them.
  element.addEventListener("focusin", () => suggest().catch(() => {}), { once: true });
  return h("div", { class: "grow" }, element, list);
}
