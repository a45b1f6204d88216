import { svg } from "../lib/dom.js";

const STROKES = {
  today: "M4 6h16v14H4zM4 10h16M8 3v4M16 3v4",
  search: "M4 11a7 7 0 1 0 14 0a7 7 0 1 0-14 0M16 16l5 5",
  graph:
    "M3 7a2 2 0 1 0 4 0a2 2 0 1 0-4 0M17 5a2 2 0 1 0 4 0a2 2 0 1 0-4 0M9 17a3 3 0 1 0 6 0a3 3 0 1 0-6 0M6 9l4.5 5.5M18 7l-4.5 7.5M7 7l10-2",
  review: "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0M8 12l3 3l5-6",
  knowledge: "M12 6C9 4 6 4 3 5v14c3-1 6-1 9 1c3-2 6-2 9-1V5c-3-1-6-1-9 1v14",
  tasks: "M4 4h4v16H4zM10 4h4v10h-4zM16 4h4v13h-4z",
  jobs: "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0M12 7v5l3 2",
  health: "M3 12h4l3-7l4 14l3-7h4",
  members: "M5 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M2 21c0-7 14-7 14 0M16 4c4 1 4 7 0 8M19 16c2 1 3 3 3 5",
  tokens: "M3 16a5 5 0 1 0 10 0a5 5 0 1 0-10 0M12 12l9-9M17 7l3 3",
  usage: "M4 20h17M7 20v-7M12 20V5M17 20v-10",
  menu: "M4 7h16M4 12h16M4 17h16",
  theme: "M20 14A8.5 8.5 0 1 1 10 4c-2 6 4 12 10 10",
  leave: "M10 4H5v16h5M10 12h11M17 8l4 4l-4 4",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  play: "M7 4l13 8l-13 8z",
  pause: "M8 5v14M16 5v14",
  pin: "M8 3h8M9 3v7l-3 5h12l-3-5V3M12 15v6",
  lock: "M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4",
  warning: "M12 3l10 18H2zM12 10v5M12 18v.01",
};

/** @typedef {keyof typeof STROKES} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: STROKES[name] }),
  );
