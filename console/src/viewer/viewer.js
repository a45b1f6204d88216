import { call } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted, DAY_MS, midnight, number } from "../lib/format.js";
import { choice, input, projectField } from "../ui/controls.js";
import { valuesOf } from "../ui/forms.js";
import { failure } from "../ui/loading.js";
import { KINDS } from "../ui/memories.js";
import { empty, pageHead } from "../ui/parts.js";
import { clock } from "./clock.js";
import { details, overview } from "./details.js";
import { sceneOf } from "./scene.js";
import { Stage } from "./stage.js";

const MOST_MEMORIES = 2_000;
/** @type {[string, string][]} */
const RANGES = [
  ["today", "Today"],
  ["3", "3 days"],
  ["7", "7 days"],
  ["30", "30 days"],
  ["all", "All"],
];
/** @type {[string, string][]} */
const FADES = [
  ["12", "12 hours"],
  ["24", "1 day"],
  ["48", "2 days"],
  ["96", "4 days"],
  ["168", "A week"],
];

/** @param {{signal: AbortSignal, isAlone?: boolean}} options */
export function viewer({ signal, isAlone = false }) {
  const stage = new Stage(signal, choose);
  const time = clock(signal, showTime);
  const panel = h("aside", { class: "details stack", "aria-label": "Details" });
  const [cover, count] = [h("div", { class: "cover" }), h("span", { class: "count" })];
  const controls = h(
    "form",
    {
      class: "filters",
      onsubmit: (event) => event.preventDefault(),
      onchange: ({ target }) => change(target.name),
    },
    choice("Layout", "layout", ["clusters", "timeline"]),
    choice("Range", "range", RANGES, "30"),
    choice("Chats and pages", "kinds", [
      ["", "Hide"],
      ["all", "Show"],
    ]),
    choice("Dim over", "fade", FADES, "48"),
    isAlone ? input("Project", "project", { placeholder: "Any" }) : projectField(""),
  );
  stage.element.append(count, cover);
  let [latest, isTruncated] = [0, false];

  /** @param {string} name */
  function change(name) {
    const { layout, fade } = valuesOf(controls);
    if (name === "layout") stage.show(stage.frame.scene, layout === "timeline");
    else if (name === "fade") stage.update({ fadeHours: Number(fade) });
    else load();
  }

  async function load() {
    const [turn, { range, kinds, project }] = [++latest, valuesOf(controls)];
    fill(cover, h("div", { class: "skeleton", "aria-busy": "true" }));
    try {
      const request = {
        limit: MOST_MEMORIES,
        since: startOf(range),
        kinds: kinds ? KINDS : [],
        project: project.trim(),
      };
      const map = await call("GET /v1/graph/map", request);
      if (turn === latest && !signal.aborted) show(map);
    } catch (error) {
      if (turn === latest) fill(cover, failure(error, load));
    }
  }

  /** @param {Schema<"MemoryMap">} map */
  function show(map) {
    const [scene, { layout, fade }] = [sceneOf(map), valuesOf(controls)];
    isTruncated = map.truncated;
    stage.update({ fadeHours: Number(fade) });
    stage.show(scene, layout === "timeline");
    time.cover(scene);
    choose(undefined);
    fill(
      cover,
      !scene.dots.length &&
        empty(
          "graph",
          "Nothing in this range",
          "Try a longer one. Memories gather here around their topics and people.",
        ),
    );
  }

  /** @param {number} time */
  function showTime(time) {
    stage.update({ time });
    const { dots } = stage.frame.scene;
    const made = dots.filter(({ times }) => times[0] <= time).length;
    const bound = isTruncated && `, from the newest ${number(MOST_MEMORIES)} memories`;
    fill(count, `${number(made)} of ${counted(dots.length, "node")}`, bound);
  }

  /** @param {import("./scene.js").Dot | undefined} chosen */
  function choose(chosen) {
    const hadFocus = panel.contains(document.activeElement);
    stage.update({ chosen });
    if (chosen) stage.reveal(chosen);
    fill(panel, chosen ? details(chosen, choose, !isAlone) : overview(stage.frame.scene, choose));
    if (hadFocus) panel.querySelector("h2")?.focus();
  }

  load();
  return [
    h("div", { class: "viewer-head" }, pageHead("Graph", ""), controls),
    h("div", { class: "viewer card" }, stage.element, time.element, panel),
  ];
}

/** @param {string} range */
function startOf(range) {
  if (range === "all") return undefined;
  return new Date(
    range === "today" ? midnight(Date.now()) : Date.now() - Number(range) * DAY_MS,
  ).toISOString();
}
