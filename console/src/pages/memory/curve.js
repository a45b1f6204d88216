// A memory's retrievability over time, if nothing uses it again.

import { h, svg } from "../../lib/dom.js";
import { counted, DAY_MS, date, percent } from "../../lib/format.js";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [320, 150, 34, 10, 22];
const POINTS = 48;
/** Retrievability is exp(-days / (9 x stability)). */
const DAYS_PER_STABILITY = 9;

/** @param {Memory} memory */
export function curve({ fades, pinned, stability, last_recalled_at, recorded_at }) {
  const used = Date.parse(last_recalled_at ?? recorded_at ?? "");
  const idle = Math.max(0, Date.now() - used) / DAY_MS;
  const scale = DAYS_PER_STABILITY * stability;
  const isFading = fades && !pinned && scale > 0;
  const span = Math.max(isFading ? 2.5 * scale : 30, 1.2 * idle);
  const strength = (/** @type {number} */ days) => (isFading ? Math.exp(-days / scale) : 1);
  const x = (/** @type {number} */ days) => LEFT + (days / span) * (WIDTH - LEFT - 6);
  const y = (/** @type {number} */ share) => TOP + (1 - share) * (HEIGHT - TOP - BOTTOM);

  const days = Array.from({ length: POINTS + 1 }, (_, at) => (at / POINTS) * span);
  const line = `M${days.map((day) => `${x(day)} ${y(strength(day))}`).join("L")}`;
  const caption = isFading
    ? `${percent(strength(idle))} now. Unused, it halves every ${counted(Number((scale * Math.LN2).toFixed(1)), "day")}, until it is archived. Each recall makes it last longer.`
    : `It does not fade${pinned ? ", since it is pinned" : ""}.`;
  return h(
    "figure",
    { class: "curve stack" },
    svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Retrievability over time" },
      [0, 0.5, 1].map((share) => [
        svg("path", { class: "rule", d: `M${LEFT} ${y(share)}H${x(span)}` }),
        svg("text", { x: LEFT - 5, y: y(share) + 3, "text-anchor": "end" }, percent(share)),
      ]),
      svg("path", { class: "area", d: `${line}V${y(0)}H${LEFT}Z` }),
      svg("path", { class: "line", d: line }),
      svg("circle", { cx: x(idle), cy: y(strength(idle)), r: 4 }),
      svg("text", { x: LEFT, y: HEIGHT - 5 }, date(used)),
      svg("text", { x: x(span), y: HEIGHT - 5, "text-anchor": "end" }, date(used + span * DAY_MS)),
    ),
    h("figcaption", { class: "muted" }, caption),
  );
}
