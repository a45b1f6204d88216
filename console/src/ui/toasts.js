import { h } from "../lib/dom.js";
import { icon } from "./icons.js";

const SHOWN_MS = 6_000;
const MOST_SHOWN = 3;
const region = h("div", { class: "toasts", "aria-live": "polite" });
document.body.append(region);

/** A fault stays until it is closed. @param {string} text @param {"done" | "fault"} [kind] */
export function toast(text, kind = "done") {
  const close = () => element.remove();
  /** @type {HTMLElement} */
  const element = h(
    "div",
    { class: `toast ${kind}`, role: kind === "fault" && "alert" },
    h("span", {}, text),
    h("button", { class: "quiet", "aria-label": "Close", onclick: close }, icon("close")),
  );
  region.append(element);
  if (region.childElementCount > MOST_SHOWN) region.firstElementChild?.remove();
  if (kind === "done") setTimeout(close, SHOWN_MS);
}

/** Says what the privacy filter took out, if anything. @param {string} text @param {Schema<"Redaction">[]} redactions */
export function toastSaved(text, redactions) {
  const kinds = new Set(redactions.map(({ kind }) => kind.replaceAll("_", " ")));
  toast(kinds.size ? `${text} Secrets were redacted: ${[...kinds].join(", ")}.` : text);
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
