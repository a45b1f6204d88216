// Draws one frame.

import { clip, DAY_MS, HOUR_MS, midnight } from "../lib/format.js";
import { brightness, LANES } from "./scene.js";

const FONT = "12px system-ui, sans-serif";
const MOST_LABELS = 60;
const LABEL_CHARS = 34;
/** Past this many, edges only hide the dots, so a dot's are drawn when it is chosen. */
const MOST_EDGES = 600;
const TICK_GAP = 90;

/**
 * @typedef {import("./scene.js").Dot} Dot
 * @typedef {object} Frame
 * @property {import("./scene.js").Scene} scene
 * @property {import("./camera.js").Camera} camera
 * @property {number} time
 * @property {number} fadeHours
 * @property {Dot} [chosen]
 * @property {import("./timeline.js").Timeline} [timeline]
 *
 * @typedef {{dot: Dot, x: number, y: number, radius: number, light: number}} Spot
 */

export class Painter {
  /** @type {Map<string, string>} */
  #colours = new Map();
  /** @type {WeakMap<Dot, {text: string, width: number}>} */
  #labels = new WeakMap();
  /** What the last frame showed. @type {Map<Dot, Spot>} */
  #spots = new Map();

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
  }

  forgetColours() {
    this.#colours.clear();
  }

  /** The nearest dot within a finger's reach. @param {number} x @param {number} y */
  dotAt(x, y) {
    let [nearest, least] = [/** @type {Dot | undefined} */ (undefined), 10];
    for (const spot of this.#spots.values()) {
      const gap = Math.hypot(spot.x - x, spot.y - y) - spot.radius;
      if (gap < least) [nearest, least] = [spot.dot, gap];
    }
    return nearest;
  }

  /** @param {Frame} frame */
  paint(frame) {
    const { canvas, pen } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down)
      Object.assign(canvas, { width: across, height: down });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    Object.assign(pen, { font: FONT, textBaseline: "middle", globalAlpha: 1, lineJoin: "round" });
    pen.fillStyle = this.#colour("surface");
    pen.fillRect(0, 0, width, height);

    this.#spots = spotsOf(frame);
    const inView = [...this.#spots.values()].filter(
      ({ x, y, radius }) => x > -radius && x < width + radius && y > -radius && y < height + radius,
    );
    if (frame.timeline) this.#lanes(frame, frame.timeline, width, height);
    this.#edges(frame, new Set(inView.map(({ dot }) => dot)));
    this.#dots(frame, inView);
    this.#names(frame, inView, width);
  }

  /** A canvas cannot read a style sheet's variables, so its own colour resolves them. @param {string} name */
  #colour(name) {
    let colour = this.#colours.get(name);
    if (!colour) {
      this.canvas.style.color = `var(--${name}, var(--fact))`;
      colour = getComputedStyle(this.canvas).color;
      this.#colours.set(name, colour);
    }
    return colour;
  }

  /** @param {Frame} frame @param {import("./timeline.js").Timeline} timeline @param {number} width @param {number} height */
  #lanes({ scene, camera, time }, timeline, width, height) {
    const { pen } = this;
    const x = (/** @type {number} */ at) => camera.x + timeline.x(at) * camera.zoom;
    const y = (/** @type {number} */ lane) => camera.y + timeline.laneTop(lane) * camera.zoom;
    LANES.forEach(({ title }, lane) => {
      pen.fillStyle = this.#colour(lane % 2 ? "surface" : "ground");
      pen.fillRect(0, y(lane), width, y(lane + 1) - y(lane));
      pen.fillStyle = this.#colour("muted");
      pen.fillText(title, 10, y(lane) + 13);
    });
    const perPixel = HOUR_MS / (x(scene.start + HOUR_MS) - x(scene.start));
    for (const [at, label] of ticks(scene.start - x(scene.start) * perPixel, width, perPixel)) {
      pen.fillStyle = this.#colour("line");
      pen.fillRect(x(at), 0, 1, 24);
      pen.fillStyle = this.#colour("muted");
      pen.fillText(label, x(at) + 5, 13);
    }
    pen.fillStyle = this.#colour("accent");
    pen.fillRect(x(time), 0, 1, height);
  }

  /** @param {Frame} frame @param {Set<Dot>} inView */
  #edges({ scene, chosen, timeline }, inView) {
    const { pen } = this;
    const near = scene.edges.filter(({ from, to }) => inView.has(from) || inView.has(to));
    const isCrowded = near.length > MOST_EDGES;
    let budget = MOST_EDGES;
    for (const { from, to, relation } of near) {
      const isChosen = from === chosen || to === chosen;
      const isRivalry = relation === "contradicts" || relation === "supersedes";
      if (!isChosen && (isCrowded || (timeline && !isRivalry))) continue;
      const [start, end] = [this.#spots.get(from), this.#spots.get(to)];
      if (!start || !end || budget-- <= 0) continue;
      pen.strokeStyle = this.#colour(
        relation === "contradicts" ? "bad" : isChosen ? "accent" : "muted",
      );
      pen.globalAlpha =
        isChosen || relation === "contradicts" ? 0.8 : relation === "mentions" ? 0.12 : 0.35;
      pen.lineWidth = 1;
      pen.beginPath();
      pen.moveTo(start.x, start.y);
      pen.lineTo(end.x, end.y);
      pen.stroke();
    }
  }

  /** What no longer holds is hollow. @param {Frame} frame @param {Spot[]} spots */
  #dots({ time, chosen }, spots) {
    const { pen } = this;
    pen.lineWidth = 2;
    for (const { dot, x, y, radius, light } of spots) {
      const isHollow = dot.end <= time;
      pen.globalAlpha = dot === chosen ? 1 : light;
      pen[isHollow ? "strokeStyle" : "fillStyle"] = this.#colour(dot.group);
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      if (isHollow) pen.stroke();
      else pen.fill();
    }
    pen.globalAlpha = 1;
    const ringed = chosen && this.#spots.get(chosen);
    if (!ringed) return;
    pen.strokeStyle = this.#colour("ink");
    pen.beginPath();
    pen.arc(ringed.x, ringed.y, ringed.radius + 3, 0, 2 * Math.PI);
    pen.stroke();
  }

  /** As many as fit without touching, in the order of the scene. @param {Frame} frame @param {Spot[]} spots @param {number} width */
  #names({ chosen, camera, timeline }, spots, width) {
    const { pen } = this;
    const namesMemories = camera.zoom > (timeline ? 0.9 : 2) && spots.length < 400;
    const wanted = spots.filter(({ dot }) => dot !== chosen && (!dot.memory || namesMemories));
    /** @type {{left: number, right: number, y: number}[]} */
    const taken = [];
    /** @param {typeof taken[number]} box */
    const isFree = ({ left, right, y }) =>
      left > 0 &&
      right < width &&
      !taken.some(
        (box) => Math.abs(box.y - y) < 16 && box.left < right + 6 && left < box.right + 6,
      );
    pen.strokeStyle = this.#colour("surface");
    pen.lineWidth = 3;
    for (const spot of [...spots.filter(({ dot }) => dot === chosen), ...wanted]) {
      if (taken.length === MOST_LABELS) break;
      const label = this.#label(spot.dot);
      const isBeside = timeline || spot.dot.memory;
      const left = isBeside ? spot.x + spot.radius + 4 : spot.x - label.width / 2;
      const box = {
        left,
        right: left + label.width,
        y: isBeside ? spot.y : spot.y + spot.radius + 9,
      };
      const covers = (/** @type {Spot} */ { x, y }) =>
        x > left && x < box.right + 6 && Math.abs(y - box.y) < 10;
      if (!isFree(box) || (isBeside && spot.dot !== chosen && spots.some(covers))) continue;
      taken.push(box);
      pen.fillStyle = this.#colour(spot.dot.memory && spot.dot !== chosen ? "muted" : "ink");
      pen.strokeText(label.text, left, box.y);
      pen.fillText(label.text, left, box.y);
    }
  }

  /** @param {Dot} dot */
  #label(dot) {
    let label = this.#labels.get(dot);
    if (!label) {
      const text = clip(dot.label.replace(/\s+/g, " "), LABEL_CHARS);
      label = { text, width: this.pen.measureText(text).width };
      this.#labels.set(dot, label);
    }
    return label;
  }
}

/** The dots that exist by the frame's time, on the screen. @param {Frame} frame */
function spotsOf({ scene, camera, time, fadeHours, timeline }) {
  /** @type {Map<Dot, Spot>} */
  const spots = new Map();
  const size = Math.min(1.4, Math.max(0.4, camera.zoom));
  for (const dot of scene.dots) {
    const light = brightness(dot, time, fadeHours);
    const [x, y] = [camera.x + dot.x * camera.zoom, camera.y + dot.y * camera.zoom];
    const radius = size * (timeline ? Math.min(7, dot.radius) : dot.radius);
    if (light) spots.set(dot, { dot, x, y, radius, light });
  }
  return spots;
}

/** @param {number} from @param {number} width @param {number} perPixel In milliseconds. @returns {[number, string][]} */
function ticks(from, width, perPixel) {
  const least = TICK_GAP * perPixel;
  const hours = [1 / 4, 1, 3, 6, 12].find((count) => count * HOUR_MS >= least);
  const days = Math.ceil(least / DAY_MS);
  const step = hours ? hours * HOUR_MS : days * DAY_MS;
  /** @type {Intl.DateTimeFormatOptions} */
  const style = hours
    ? { weekday: "short", hour: "numeric", minute: "2-digit" }
    : { month: "short", ...(days > 45 ? { year: "numeric" } : { day: "numeric" }) };
  const format = new Intl.DateTimeFormat(undefined, style);
  const origin = midnight(Date.now());
  const first = origin + Math.floor((from - origin) / step) * step;
  return Array.from({ length: Math.ceil((width * perPixel) / step) + 1 }, (_, count) => {
    const at = first + count * step;
    // A change of the clocks must not move a day's tick off midnight.
    const tick = hours ? at : midnight(at + DAY_MS / 2);
    return [tick, format.format(tick)];
  });
}
