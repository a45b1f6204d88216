import { pageAddress } from "../lib/address.js";
import { call, listing } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted, date, dayEdge, listed } from "../lib/format.js";
import { choice, input, projectField } from "../ui/controls.js";
import { valuesOf } from "../ui/forms.js";
import { loaded, paged } from "../ui/loading.js";
import { KINDS, memoryCard, memoryCards } from "../ui/memories.js";
import { callout, empty, pageHead } from "../ui/parts.js";
import { rememberButton } from "./memory/editor.js";
import { explanation } from "./search/explanation.js";

const HITS = 30;

/** @typedef {Record<string, string>} Values */

/** @param {Visit} visit */
export function search({ query, me }) {
  const given = (/** @type {string} */ name) => query.get(name) ?? "";
  const results = h("div", { class: "stack" });
  const box = h("input", {
    type: "search",
    name: "q",
    value: given("q"),
    placeholder: "Ask a question",
    "aria-label": "Search memories",
    autocomplete: "off",
  });
  const isFiltered = [...query.keys()].some((name) => name !== "q");
  const filters = h(
    "details",
    { open: isFiltered || matchMedia("(width > 52rem)").matches },
    h("summary", {}, "Filters"),
    h(
      "div",
      { class: "filters", onchange: run },
      projectField(given("project")),
      choice("Kind", "kind", [["", "Any"], ...KINDS], given("kind")),
      choice("Visibility", "visibility", [["", "Any"], "private", "shared"], given("visibility")),
      input("Tags", "tag", { value: given("tag"), placeholder: "Any" }),
      choice(
        "State",
        "state",
        [["", "Current"], ["history", "With superseded"], "archived"],
        given("state"),
      ),
      input("From", "since", { type: "date", value: given("since") }),
      input("To", "until", { type: "date", value: given("until") }),
      input("As of", "as_of", { type: "date", value: given("as_of") }),
    ),
  );
  const form = h(
    "form",
    { class: "stack", role: "search", onsubmit: run },
    h("div", { class: "search-box" }, box, h("button", { class: "primary" }, "Search")),
    filters,
  );

  let shown = "";
  /** @param {Event} [event] */
  function run(event) {
    event?.preventDefault();
    const values = valuesOf(form);
    const address = pageAddress("search", values);
    // Enter in a filter both changes it and submits.
    if (address === shown && event?.type === "change") return;
    shown = address;
    history.replaceState(null, "", address);
    fill(
      results,
      values.as_of &&
        callout(`What was true at the end of ${date(dayEdge(values.as_of, "end") ?? null)}.`),
      values.q.trim() && values.state !== "archived"
        ? loaded(() => recall(values))
        : browse(values),
    );
  }
  run();
  if (!query.size && matchMedia("(pointer: fine)").matches) queueMicrotask(() => box.focus());
  return [
    pageHead("Search", "By meaning and by keyword. Leave it empty to browse.", rememberButton(me)),
    form,
    results,
  ];
}

/** @param {Values} values */
const filterOf = ({ project, kind, visibility, tag, since, until, as_of }) => ({
  project: project.trim(),
  kinds: KINDS.filter((each) => each === kind),
  visibility: /** @type {Memory["visibility"]} */ (visibility) || undefined,
  tags: listed(tag),
  since: dayEdge(since, "start"),
  until: dayEdge(until, "end"),
  as_of: dayEdge(as_of, "end"),
});

/** @param {Values} values */
async function recall(values) {
  const { hits, low_confidence, degraded_reasons } = await call("POST /v1/recall", {
    ...filterOf(values),
    query: values.q,
    history: values.state === "history",
    limit: HITS,
    explain: true,
  });
  return [
    degraded_reasons.length > 0 &&
      callout(
        `This search may have missed some. It was limited by: ${degraded_reasons.join(", ")}.`,
        "warn",
      ),
    hits.length === 0
      ? empty("search", "Nothing found", "Try other words, or fewer filters.")
      : h(
          "p",
          { class: "muted", role: "status" },
          low_confidence
            ? "Probably nothing answers this. These are the nearest."
            : `The best ${counted(hits.length, "match", "matches")}.`,
        ),
    hits.map((hit) => hit.memory && memoryCard(hit.memory, explanation(hit))),
  ];
}

/** Archived memories are not in recall, so words select among them here. @param {Values} values */
function browse(values) {
  /** @type {Record<string, Memory["state"][]>} */
  const states = { history: ["active", "superseded"], archived: ["archived"] };
  const filter = filterOf(values);
  const request = { ...filter, text: values.q, states: filter.as_of ? [] : states[values.state] };
  return paged(
    listing("GET /v1/memories", "memories", request),
    memoryCards,
    Object.values(values).some(Boolean)
      ? empty("search", "Nothing matches", "Try fewer filters.")
      : empty(
          "search",
          "No memories yet",
          "Add one here, or attach an agent with ",
          h("code", {}, "scrubjay connect"),
          ".",
        ),
  );
}
