import { call, listing } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { button } from "../ui/controls.js";
import { loaded, paged } from "../ui/loading.js";
import { memoryCard, memoryCards } from "../ui/memories.js";
import { callout, empty, pageHead, section } from "../ui/parts.js";
import { toast } from "../ui/toasts.js";
import { rememberButton } from "./memory/editor.js";

const BRIEFING_LIMIT = 20;
const SHORT_PAGE = 8;

/** @param {Visit} visit */
export function today({ me }) {
  const canWrite = me.role !== "reader";
  return [
    pageHead(
      "Today",
      new Date().toLocaleDateString(undefined, { dateStyle: "full" }),
      rememberButton(me),
    ),
    h(
      "div",
      { class: "columns" },
      h("div", { class: "sections" }, section("Briefing", loaded(briefing)), reflections(canWrite)),
      section("Open commitments", commitments(canWrite)),
    ),
  ];
}

async function briefing() {
  const time_zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const day = await call("GET /v1/briefing", { time_zone, limit: BRIEFING_LIMIT });
  const lists = [day.meetings, day.decisions, day.insights];
  if (lists.every((list) => !list.length)) {
    return empty(
      "today",
      "A quiet day so far",
      "Today's meetings, decisions and insights appear here as your agents record them.",
    );
  }
  return [
    memoryCards(lists.flat()),
    lists.some((list) => list.length === BRIEFING_LIMIT) &&
      callout(`These are the newest ${BRIEFING_LIMIT} of each kind. Search has the rest.`),
  ];
}

/** @param {boolean} canWrite */
function commitments(canWrite) {
  const overdueFirst = (/** @type {Memory[]} */ memories) =>
    memories.toSorted((left, right) => Number(right.overdue) - Number(left.overdue));
  return paged(
    listing("GET /v1/memories", "memories", {
      kinds: ["commitment"],
      statuses: ["open", "in_progress"],
    }),
    (memories) =>
      overdueFirst(memories).map((memory) => memoryCard(memory, canWrite && closer(memory))),
    empty(
      "review",
      "Nothing is owed",
      "Promises that you or your agents record stay here until they are kept.",
    ),
  );
}

/** @param {Memory} memory */
function closer({ id, details }) {
  const row = h("div", { class: "row" });
  /** @param {NonNullable<Schema<"Details">["status"]>} status @param {() => Child} next */
  const set = (status, next) => async () => {
    await call("PATCH /v1/memories/{id}", { id, status });
    fill(row, next());
    row.querySelector("button")?.focus();
  };
  /** @returns {Child} */
  const open = () => button("Mark as done", set("completed", done));
  const done = () => [
    h("span", { class: "grow", role: "status" }, "Done."),
    button("Undo", set(details?.status ?? "open", open)),
  ];
  fill(row, open());
  return row;
}

/** @param {boolean} canWrite */
function reflections(canWrite) {
  const list = paged(
    listing("GET /v1/memories", "memories", { kinds: ["reflection"] }),
    memoryCards,
    empty(
      "theme",
      "No reflections yet",
      "They point out overdue promises, open conflicts and recurring topics.",
    ),
    SHORT_PAGE,
  );
  const reflect = async () => {
    const { considered } = await call("POST /v1/dreams");
    toast(`Looked over ${counted(considered, "memory", "memories")}.`);
    await list.refresh();
  };
  return section("Reflections", list, canWrite && h("div", {}, button("Reflect now", reflect)));
}
