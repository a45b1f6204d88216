// The map as nodes and edges, and how each looks at a moment.

import { HOUR_MS } from "../lib/format.js";

const DIMMEST = 0.35;

/** From the top. A group that none of them names is in the last. */
export const LANES = [
  { title: "Reflections and insights", groups: ["reflection", "insight"] },
  { title: "Decisions", groups: ["decision"] },
  { title: "Meetings", groups: ["meeting"] },
  { title: "Commitments", groups: ["commitment"] },
  { title: "Topics, people and facts", groups: [] },
];

/**
 * @typedef {object} Dot
 * @property {string} id
 * @property {string} label
 * @property {string} group A memory's kind, `person` or `topic`.
 * @property {Schema<"MapMemory">} [memory]
 * @property {number[]} times When it was made, or each time that it was mentioned, in order.
 * @property {number} end When it stopped holding.
 * @property {Dot} [topic] Its main topic.
 * @property {Dot[]} neighbours
 * @property {number} lane
 * @property {number} radius
 * @property {number} x
 * @property {number} y
 *
 * @typedef {{from: Dot, to: Dot, relation: string}} Edge
 * @typedef {{dots: Dot[], edges: Edge[], start: number, end: number}} Scene
 */

/** Entities come first, the most named leading. @param {Schema<"MemoryMap">} map @returns {Scene} */
export function sceneOf({ memories, entities, links }) {
  /** @type {Map<string, Dot>} */
  const dots = new Map();
  /** @type {Edge[]} */
  const edges = [];
  /** @param {Dot | undefined} from @param {Dot | undefined} to @param {string} relation */
  const join = (from, to, relation) => {
    if (!from || !to) return;
    edges.push({ from, to, relation });
    from.neighbours.push(to);
    to.neighbours.push(from);
  };
  for (const { id, name, type } of entities)
    dots.set(id, dot(id, name, type === "person" ? type : "topic"));
  for (const memory of memories) {
    const made = dot(memory.id, memory.label, memory.kind);
    const time = Date.parse(memory.occurred_at ?? "");
    const end = memory.valid_to ? Date.parse(memory.valid_to) : Infinity;
    dots.set(
      memory.id,
      Object.assign(made, { memory, times: [time], end, topic: dots.get(memory.entity_ids[0]) }),
    );
    for (const id of memory.entity_ids) {
      dots.get(id)?.times.push(time);
      join(made, dots.get(id), id === made.topic?.id ? "about" : "mentions");
    }
  }
  for (const link of links) join(dots.get(link.source_id), dots.get(link.target_id), link.relation);

  const drawn = [...dots.values()].filter(({ times }) => times.length);
  for (const each of drawn) {
    each.times.sort((left, right) => left - right);
    if (!each.memory) each.radius = Math.min(18, 5 + 1.6 * Math.sqrt(each.times.length));
  }
  const firsts = drawn.map(({ times }) => times[0]);
  const end = Math.max(Date.now(), ...firsts);
  return { dots: drawn, edges, start: Math.min(end - HOUR_MS, ...firsts), end };
}

/** @param {string} id @param {string} label @param {string} group @returns {Dot} */
function dot(id, label, group) {
  const found = LANES.findIndex(({ groups }) => groups.some((each) => each === group));
  const lane = found < 0 ? LANES.length - 1 : found;
  return {
    id,
    label,
    group,
    lane,
    times: [],
    end: Infinity,
    neighbours: [],
    radius: 5,
    x: 0,
    y: 0,
  };
}

/** 0 before it was made. @param {Dot} dot @param {number} time @param {number} fadeHours */
export function brightness({ times }, time, fadeHours) {
  const last = times.findLast((each) => each <= time);
  if (last === undefined) return 0;
  return Math.max(DIMMEST, Math.exp(-(time - last) / (fadeHours * HOUR_MS)));
}
