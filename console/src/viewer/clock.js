// The time slider, with its playback.

import { fill, h } from "../lib/dom.js";
import { moment } from "../lib/format.js";
import { iconButton } from "../ui/controls.js";
import { icon } from "../ui/icons.js";

const NOTCHES = 1_000;
const PLAYBACK_MS = 12_000;

/** @param {AbortSignal} signal @param {(time: number) => void} onChange */
export function clock(signal, onChange) {
  let span = { start: 0, end: 1 };
  /** The animation frame that playback waits for, or 0. */
  let playing = 0;
  const shown = h("span", { class: "when" });
  const oninput = () => {
    pause();
    report();
  };
  const slider = h("input", {
    type: "range",
    min: 0,
    max: NOTCHES,
    value: NOTCHES,
    "aria-label": "Time",
    oninput,
  });
  const toggle = iconButton("play", "Play", () => (playing ? pause() : play()));

  function report() {
    const time = span.start + (slider.valueAsNumber / NOTCHES) * (span.end - span.start);
    slider.ariaValueText = moment(time);
    fill(shown, moment(time));
    onChange(time);
  }
  /** @param {"play" | "pause"} name @param {string} label */
  function offer(name, label) {
    fill(toggle, icon(name));
    toggle.ariaLabel = toggle.title = label;
  }
  function pause() {
    cancelAnimationFrame(playing);
    playing = 0;
    offer("play", "Play");
  }
  function play() {
    const began = performance.now() - ((slider.valueAsNumber % NOTCHES) / NOTCHES) * PLAYBACK_MS;
    const advance = () => {
      slider.valueAsNumber = ((performance.now() - began) / PLAYBACK_MS) * NOTCHES;
      report();
      if (slider.valueAsNumber < NOTCHES) playing = requestAnimationFrame(advance);
      else pause();
    };
    offer("pause", "Pause");
    advance();
  }
  signal.addEventListener("abort", pause);

  return {
    element: h("div", { class: "clock" }, toggle, slider, shown),
    /** Moves to the end of a new span. @param {typeof span} next */
    cover(next) {
      span = next;
      slider.valueAsNumber = NOTCHES;
      oninput();
    },
  };
}
