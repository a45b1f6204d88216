// Forms and dialogs. Neither loses what was typed when a call fails.

import { fill, h } from "../lib/dom.js";
import { draft, keepDraft } from "../lib/session.js";
import { button } from "./controls.js";
import { messageOf } from "./toasts.js";

/**
 * @typedef {object} FormOptions
 * @property {string} action The label of the button that sends it.
 * @property {(values: Record<string, string>, form: HTMLFormElement) => Promise<unknown>} send
 * @property {string} [draftName] Keeps unsent text under this name, across pages and reloads.
 * @property {() => void} [cancel]
 * @property {boolean} [isFinal] It cannot be undone.
 */

/** @param {HTMLFormElement} form @returns {Record<string, string>} */
export const valuesOf = (form) =>
  Object.fromEntries(
    [...new FormData(form)].flatMap(([name, value]) =>
      value instanceof File ? [] : [[name, value]],
    ),
  );

/** @param {FormOptions} options @param {Child[]} fields */
export function form({ action, send, draftName, cancel, isFinal }, ...fields) {
  const fault = h("p", { class: "callout bad", role: "alert" });
  const submit = h("button", { class: isFinal ? "danger" : "primary" }, action);
  const keep = (/** @type {Record<string, string> | undefined} */ values) =>
    draftName && keepDraft(draftName, values);
  const giveUp = () => {
    keep(undefined);
    cancel?.();
  };
  /** @type {HTMLFormElement} */
  const element = h(
    "form",
    { class: "stack", onsubmit, oninput: () => keep(valuesOf(element)) },
    fields,
    fault,
    h("div", { class: "row end" }, cancel && button("Cancel", giveUp), submit),
  );
  if (draftName) restore(element, draft(draftName));

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (submit.ariaBusy === "true") return;
    submit.ariaBusy = "true";
    fill(fault);
    try {
      await send(valuesOf(element), element);
      keep(undefined);
    } catch (error) {
      fill(fault, messageOf(error));
    }
    submit.ariaBusy = "false";
  }
  return element;
}

/** @param {HTMLFormElement} form @param {Record<string, string> | undefined} values */
function restore(form, values) {
  if (!values) return;
  /** @type {NodeListOf<HTMLInputElement>} */
  const controls = form.querySelectorAll("[name]:not([type=file])");
  for (const control of controls) {
    if (control.type === "checkbox") control.checked = control.name in values;
    else control.value = values[control.name] ?? "";
  }
}

/** @param {string} title @param {(close: () => void) => Child} content */
export function dialog(title, content) {
  /** @type {HTMLDialogElement} */
  const element = h("dialog", { "aria-label": title, onclose: () => element.remove() });
  fill(
    element,
    h("h2", {}, title),
    content(() => element.close()),
  );
  document.body.append(element);
  element.showModal();
  return element;
}

/** It closes once `send` has succeeded. @param {string} title @param {FormOptions} options @param {Child[]} fields */
export const formDialog = (title, options, ...fields) =>
  dialog(title, (close) =>
    form(
      { ...options, cancel: close, send: (...given) => options.send(...given).then(close) },
      fields,
    ),
  );

/** For what cannot be undone. @param {string} title @param {string} warning @param {string} action @param {() => Promise<unknown>} send */
export const confirm = (title, warning, action, send) =>
  formDialog(title, { action, send, isFinal: true }, h("p", {}, warning));
