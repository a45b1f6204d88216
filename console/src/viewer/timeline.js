// The timeline layout: time runs from left to right through five lanes.

import { LANES } from "./scene.js";

const MARGIN = 40;
/** Above the lanes, for dates, and within each, for its title. */
const HEADROOM = 26;
/** Below them, for the buttons. */
const FOOTROOM = 52;
const ROW_HEIGHT = 20;

/** @typedef {{x: (time: number) => number, laneTop: (lane: number) => number}} Timeline */

/** Fills an area of this size. @param {import("./scene.js").Scene} scene @param {number} width @param {number} height @returns {Timeline} */
export function layOutTimeline({ dots, start, end }, width, height) {
  // The last lane holds most, so it has twice the height.
  const unit = (height - HEADROOM - FOOTROOM) / (LANES.length + 1);
  const x = (/** @type {number} */ time) =>
    MARGIN + ((time - start) / (end - start)) * (width - 2 * MARGIN);
  const laneTop = (/** @type {number} */ lane) =>
    HEADROOM + unit * (lane < LANES.length ? lane : lane + 1);
  LANES.forEach((_, lane) => {
    const members = dots
      .filter((dot) => dot.lane === lane)
      .sort((left, right) => left.times[0] - right.times[0]);
    const room = Math.max(1, laneTop(lane + 1) - laneTop(lane) - HEADROOM - 6);
    const rows = Math.max(1, Math.floor(room / ROW_HEIGHT), Math.ceil(members.length / 40));
    members.forEach((dot, at) => {
      dot.x = x(dot.times[0]);
      dot.y = laneTop(lane) + HEADROOM + (room * ((at % rows) + 0.5)) / rows;
    });
  });
  return { x, laneTop };
}
