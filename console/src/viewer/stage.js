// The canvas, with what it shows and how it is laid out.

import { h } from "../lib/dom.js";
import { iconButton } from "../ui/controls.js";
import { Camera } from "./camera.js";
import { layOutClusters } from "./clusters.js";
import { Painter } from "./painter.js";
import { layOutTimeline } from "./timeline.js";

/** @typedef {import("./scene.js").Dot} Dot */

export class Stage {
  #canvas = h("canvas", {
    tabindex: 0,
    role: "img",
    "aria-label":
      "The graph. Arrow keys pan it, and plus and minus zoom. The details list its nodes.",
  });
  #painter = new Painter(this.#canvas);
  #camera = new Camera(() => this.update({}));
  #isTimeline = false;
  #isDue = false;
  /** @type {import("./painter.js").Frame} */
  frame = {
    scene: { dots: [], edges: [], start: 0, end: 1 },
    camera: this.#camera,
    time: 0,
    fadeHours: 0,
  };

  /** @param {AbortSignal} signal @param {(dot: Dot | undefined) => void} onChoose */
  constructor(signal, onChoose) {
    const canvas = this.#canvas;
    const zoom = (/** @type {number} */ factor) => () =>
      this.#camera.scale(factor, canvas.clientWidth / 2, canvas.clientHeight / 2);
    this.element = h(
      "div",
      { class: "stage" },
      canvas,
      h(
        "div",
        { class: "zoom" },
        iconButton("plus", "Zoom in", zoom(1.4)),
        iconButton("minus", "Zoom out", zoom(1 / 1.4)),
        iconButton("fit", "Fit to view", () => this.#fit()),
      ),
    );
    this.#camera.steerBy(canvas, (x, y) => onChoose(this.#painter.dotAt(x, y)));
    canvas.addEventListener("pointermove", ({ buttons, offsetX, offsetY }) => {
      const dot = buttons ? undefined : this.#painter.dotAt(offsetX, offsetY);
      canvas.title = dot?.label ?? "";
      canvas.style.cursor = dot ? "pointer" : "";
    });
    const recolour = () => {
      this.#painter.forgetColours();
      this.update({});
    };
    addEventListener("themechange", recolour, { signal });
    const resizing = new ResizeObserver(() => this.#fit());
    resizing.observe(canvas);
    signal.addEventListener("abort", () => resizing.disconnect());
  }

  /** @param {import("./scene.js").Scene} scene @param {boolean} isTimeline */
  show(scene, isTimeline) {
    this.#isTimeline = isTimeline;
    if (!isTimeline) layOutClusters(scene);
    this.update({ scene, timeline: undefined });
    this.#fit();
  }

  /** However often it is called, one frame is drawn. @param {Partial<import("./painter.js").Frame>} changes */
  update(changes) {
    Object.assign(this.frame, changes);
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      if (this.#canvas.clientWidth) this.#painter.paint(this.frame);
    });
  }

  /** Centres a dot that is out of view. @param {Dot} dot */
  reveal(dot) {
    const [camera, { clientWidth, clientHeight }] = [this.#camera, this.#canvas];
    const [x, y] = [camera.x + dot.x * camera.zoom, camera.y + dot.y * camera.zoom];
    if (x < 0 || x > clientWidth || y < 0 || y > clientHeight)
      camera.pan(clientWidth / 2 - x, clientHeight / 2 - y);
  }

  #fit() {
    const [{ scene }, { clientWidth, clientHeight }] = [this.frame, this.#canvas];
    if (this.#isTimeline) this.frame.timeline = layOutTimeline(scene, clientWidth, clientHeight);
    if (this.#isTimeline || !scene.dots.length) this.#camera.set(0, 0, 1);
    else this.#camera.fit(scene.dots, clientWidth, clientHeight);
  }
}
