// How a job stands, with its retry.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, number, words } from "../lib/format.js";
import { button } from "./controls.js";
import { loaded, poll } from "./loading.js";
import { badge, meter } from "./parts.js";

/** @type {Record<Schema<"Job">["state"], import("./parts.js").Tone>} */
const TONES = {
  queued: "plain",
  running: "accent",
  completed: "good",
  partial: "warn",
  failed: "bad",
};

/** It follows the job until that ends. @param {Schema<"Job">} first @param {() => unknown} [onEnd] */
export function jobProgress(first, onEnd) {
  let isFirst = true;
  /** @type {import("./loading.js").Loaded} */
  const view = loaded(async () => {
    const job = await (isFirst ? first : call("GET /v1/jobs/{id}", { id: first.id }));
    const isUnderWay = job.state === "queued" || job.state === "running";
    if (isUnderWay) poll(view, view.refresh);
    else if (!isFirst && job.finished_at) onEnd?.();
    isFirst = false;
    return describe(job, isUnderWay, view.refresh);
  });
  return view;
}

/** @param {Schema<"Job">} job @param {boolean} isUnderWay @param {() => Promise<void>} refresh */
const describe = (
  { id, kind, state, done, total, stored, reason, rejections },
  isUnderWay,
  refresh,
) => [
  h(
    "div",
    { class: "row" },
    badge(words(state), TONES[state]),
    h(
      "span",
      { class: "muted grow" },
      `${number(done)} of ${counted(total, kind === "crawl" ? "page" : "part")}, `,
      counted(stored, "memory", "memories"),
    ),
    state === "failed" &&
      button("Retry", () => call("POST /v1/jobs/{id}/retry", { id }).then(refresh)),
  ),
  isUnderWay && meter("Progress", done, total),
  reason && h("p", { class: "text muted" }, reason),
  rejections.length > 0 &&
    h(
      "details",
      {},
      h("summary", {}, "What was left out"),
      h(
        "ul",
        {},
        rejections.map((cause) => h("li", { class: "text" }, cause)),
      ),
    ),
];
