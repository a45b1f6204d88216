// Where a memory came from, and what it is linked to.

import { call, listing } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { percent } from "../../lib/format.js";
import { loaded, paged } from "../../ui/loading.js";
import { memoryCard, memoryCards } from "../../ui/memories.js";
import { badge, facts, outward } from "../../ui/parts.js";

const SHORT_PAGE = 5;
const MOST_SOURCES = 20;

/** What this memory is to the other, when the link leads from it and when to it. */
const RELATIONS = {
  relates_to: ["Related", "Related"],
  contradicts: ["Contradicts", "Contradicts"],
  causes: ["Causes", "Caused by"],
  follows: ["Follows", "Followed by"],
  supports: ["Supports", "Supported by"],
  supersedes: ["Replaces", "Replaced by"],
  part_of: ["Part of", "Includes"],
  describes: ["Describes", "Described by"],
};

/** @param {Memory} memory */
export function sources({ id, source }) {
  if (!source) return h("p", { class: "muted" }, "It was written directly, and names no source.");
  const drawnFrom = async () => {
    const { sources } = await call("POST /v1/graph/explore", {
      id,
      limit: MOST_SOURCES,
      history: true,
    });
    return sources.length
      ? memoryCards(sources)
      : h("p", { class: "muted" }, "What it was drawn from is gone, or not yours to see.");
  };
  return [
    facts([
      ["Written by", source.client],
      ["Original", outward(source.uri)],
      ["Commit", source.commit && h("code", {}, source.commit)],
      ["Files", source.paths.join(", ")],
    ]),
    source.derived_from.length > 0 && loaded(drawnFrom),
  ];
}

/** @param {Memory} memory */
export const links = ({ id }) =>
  paged(
    listing("GET /v1/memories/{id}/links", "links", { id }),
    (links) =>
      links.map(({ link, memory }) => {
        if (!link || !memory) return null;
        const name = RELATIONS[link.relation][link.source_id === id ? 0 : 1];
        const card = memoryCard(memory);
        const tone = link.relation === "contradicts" ? "bad" : "accent";
        card.firstElementChild?.prepend(badge(`${name}, ${percent(link.strength)}`, tone));
        return card;
      }),
    h(
      "p",
      { class: "muted" },
      "None yet. Links to memories that say something alike are found by themselves.",
    ),
    SHORT_PAGE,
  );
