// Panning and zooming, by pointer, touch, wheel and keyboard.

const [LEAST_ZOOM, MOST_ZOOM] = [0.05, 12];
const CLICK_SLACK = 5;
const KEY_STEP = 60;

export class Camera {
  x = 0;
  y = 0;
  zoom = 1;

  /** @param {() => void} onMove */
  constructor(onMove) {
    this.onMove = onMove;
  }

  /** @param {number} x @param {number} y @param {number} zoom */
  set(x, y, zoom) {
    Object.assign(this, { x, y, zoom });
    this.onMove();
  }

  /** @param {number} dx @param {number} dy */
  pan(dx, dy) {
    this.set(this.x + dx, this.y + dy, this.zoom);
  }

  /** Keeps this point of the screen still. @param {number} factor @param {number} x @param {number} y */
  scale(factor, x, y) {
    const zoom = Math.min(MOST_ZOOM, Math.max(LEAST_ZOOM, this.zoom * factor));
    const ratio = zoom / this.zoom;
    this.set(x - (x - this.x) * ratio, y - (y - this.y) * ratio, zoom);
  }

  /** @param {{x: number, y: number}[]} points @param {number} width @param {number} height */
  fit(points, width, height) {
    const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
    const [left, right, top, bottom] = [
      Math.min(...xs),
      Math.max(...xs),
      Math.min(...ys),
      Math.max(...ys),
    ];
    const zoom = Math.max(
      LEAST_ZOOM,
      Math.min(1.8, (width - 90) / (right - left + 1), (height - 70) / (bottom - top + 1)),
    );
    this.set((width - zoom * (left + right)) / 2, (height - zoom * (top + bottom)) / 2, zoom);
  }

  /** @param {HTMLElement} surface @param {(x: number, y: number) => void} onClick */
  steerBy(surface, onClick) {
    /** @type {Map<number, {x: number, y: number}>} */
    const pointers = new Map();
    let travelled = 0;
    surface.addEventListener("pointerdown", ({ pointerId, offsetX: x, offsetY: y }) => {
      surface.setPointerCapture(pointerId);
      travelled = pointers.size ? Infinity : 0;
      pointers.set(pointerId, { x, y });
    });
    surface.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
      const last = pointers.get(pointerId);
      if (!last) return;
      const other = [...pointers.values()].find((each) => each !== last);
      pointers.set(pointerId, { x, y });
      travelled += Math.hypot(x - last.x, y - last.y);
      if (!other) return this.pan(x - last.x, y - last.y);
      const apart = Math.hypot(last.x - other.x, last.y - other.y) || 1;
      this.scale(Math.hypot(x - other.x, y - other.y) / apart, other.x, other.y);
    });
    surface.addEventListener("pointerup", ({ pointerId, offsetX, offsetY }) => {
      if (pointers.delete(pointerId) && travelled < CLICK_SLACK) onClick(offsetX, offsetY);
    });
    surface.addEventListener("pointercancel", ({ pointerId }) => pointers.delete(pointerId));
    surface.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.scale(
        Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 500)),
        event.offsetX,
        event.offsetY,
      );
    });
    surface.addEventListener("keydown", (event) => {
      const zoom = (/** @type {number} */ factor) => () =>
        this.scale(factor, surface.clientWidth / 2, surface.clientHeight / 2);
      /** @type {Record<string, (() => void) | undefined>} */
      const moves = {
        ArrowLeft: () => this.pan(KEY_STEP, 0),
        ArrowRight: () => this.pan(-KEY_STEP, 0),
        ArrowUp: () => this.pan(0, KEY_STEP),
        ArrowDown: () => this.pan(0, -KEY_STEP),
        "+": zoom(1.25),
        "=": zoom(1.25),
        "-": zoom(0.8),
      };
      const move = moves[event.key];
      if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      move();
    });
  }
}
