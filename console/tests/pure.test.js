import assert from "node:assert/strict";
import { test } from "node:test";
import { diff } from "../src/lib/diff.js";
import { layOutClusters } from "../src/viewer/clusters.js";
import { brightness, sceneOf } from "../src/viewer/scene.js";
import { layOutTimeline } from "../src/viewer/timeline.js";

const HOUR_MS = 3_600_000;

test("a difference holds both texts, whatever they are", () => {
  let seed = 7;
  const random = (below) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % below;
  };
  const text = (most) =>
    Array.from(
      { length: random(most) },
      () => ["a", "b ", " ", "\n", "ü", "🐦", "."][random(7)],
    ).join("");
  for (const most of [...Array(300).fill(12), 9_000, 9_000]) {
    const [before, after] = [text(most), text(most)];
    const without = (change) =>
      diff(before, after)
        .flatMap((piece) => (piece.change === change ? [] : piece.text))
        .join("");
    assert.deepEqual([without("added"), without("removed")], [before, after]);
  }
});

test("brightness falls from the last mention by exp(-t / S), to 35%", () => {
  const at = (hours) => brightness({ times: [HOUR_MS, 101 * HOUR_MS] }, hours * HOUR_MS, 48);
  assert.deepEqual([0, 1, 49, 100, 101].map(at), [0, 1, Math.exp(-1), 0.35, 1]);
});

function scene(kinds) {
  const entities = ["x", "y", "z"].map((id) => ({ id, name: id, type: "topic" }));
  const memories = kinds.map((kind, at) => ({
    id: `m${at}`,
    kind,
    occurred_at: new Date(at * HOUR_MS).toISOString(),
    entity_ids: [entities[at % 3].id],
  }));
  return sceneOf({ memories, entities, links: [] });
}

test("each memory settles nearest to its own topic, and on no other dot", () => {
  const laidOut = scene(Array(60).fill("fact"));
  layOutClusters(laidOut);
  for (const dot of laidOut.dots.filter(({ memory }) => memory)) {
    const gap = (other) => Math.hypot(other.x - dot.x, other.y - dot.y);
    const others = laidOut.dots
      .filter((other) => other !== dot)
      .sort((left, right) => gap(left) - gap(right));
    assert.equal(
      others.find(({ memory }) => !memory),
      dot.topic,
    );
    assert(gap(others[0]) > dot.radius + others[0].radius);
  }
});

test("the lanes are in order from the top, and time runs to the right", () => {
  const laidOut = scene(["insight", "decision", "meeting", "commitment", "fact"]);
  layOutTimeline(laidOut, 800, 600);
  const memories = laidOut.dots.filter(({ memory }) => memory);
  assert(memories.slice(1).every(({ x, y }, at) => x > memories[at].x && y > memories[at].y));
});
