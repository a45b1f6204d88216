// Why a hit ranked where it did.

import { h } from "../../lib/dom.js";
import { percent, words } from "../../lib/format.js";
import { badge, meter } from "../../ui/parts.js";

/** The set may grow, so a signal that is not here is shown by its name. */
const SIGNALS = new Map([
  ["meaning", "Close in meaning"],
  ["meaning_nearby", "Meaning, with its neighbours"],
  ["keywords", "Has the query's words"],
  ["code", "Has the exact code"],
  ["identifier", "Has the exact identifier"],
  ["thread", "Best match in its thread"],
  ["answers", "Follows a matching question"],
  ["exchange", "Near other matches"],
  ["other_speaker", "Not the speaker that you named"],
  ["date", "Near the date that you named"],
  ["tells_time", "Says when"],
  ["asks", "Only asks"],
  ["opens_thread", "Opens its thread"],
  ["length", "Its length"],
  ["in_thread", "Part of a conversation"],
]);

/** @param {Schema<"Hit">} hit */
export function explanation({ score, explanation, conflicts_with }) {
  const size = (/** @type {Schema<"Signal">} */ signal) => Math.abs(signal.contribution);
  const signals = explanation.toSorted((left, right) => size(right) - size(left));
  const line = (/** @type {Schema<"Signal">} */ signal) => {
    const label = SIGNALS.get(signal.name) ?? words(signal.name);
    const isAgainst = signal.contribution < 0;
    return h(
      "li",
      { class: isAgainst && "against" },
      h("span", {}, label),
      meter(label, size(signal), size(signals[0])),
      h("span", {}, `${isAgainst ? "−" : "+"}${size(signal).toFixed(2)}`),
    );
  };
  return h(
    "details",
    { class: "why" },
    h(
      "summary",
      {},
      "Why this rank",
      badge(`${percent(score)} match`, score >= 0.5 ? "good" : "plain"),
      conflicts_with.length > 0 && badge("In conflict", "warn"),
    ),
    h("ul", {}, signals.map(line)),
    h("small", { class: "muted" }, "Hits are ranked by the sum of these."),
  );
}
