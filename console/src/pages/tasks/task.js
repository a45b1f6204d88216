// One task: its particulars, locks and log, and the moves that it can make.

import { call, listing } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { clip, moment, words } from "../../lib/format.js";
import { button } from "../../ui/controls.js";
import { dialog } from "../../ui/forms.js";
import { loaded, PAGE_SIZE, paged } from "../../ui/loading.js";
import { facts, section, time } from "../../ui/parts.js";
import { messageOf } from "../../ui/toasts.js";

/** @typedef {Schema<"Task">["status"]} Status */

const SHORT_PAGE = 5;
/** @type {[label: string, to: Status, from: Status[]][]} */
const MOVES = [
  ["Start", "in_progress", ["todo", "blocked"]],
  ["Mark as done", "done", ["in_progress"]],
  ["Block", "blocked", ["todo", "in_progress"]],
  ["Back to do", "todo", ["blocked"]],
  ["Mark as failed", "failed", ["in_progress", "blocked"]],
  ["Cancel task", "canceled", ["todo", "in_progress", "blocked"]],
];

/** @param {Schema<"Task">} task @param {Schema<"Caller">} me @param {() => void} reload */
export function showTask(task, me, reload) {
  const { id, version: expected_version } = task;
  const fault = h("p", { class: "callout bad", role: "alert" });
  const moves =
    me.role === "reader" ? [] : MOVES.filter(([, , from]) => from.includes(task.status));
  dialog(task.title, (close) => {
    const move = (/** @type {Status} */ status) => () =>
      call("POST /v1/tasks/{id}/transition", { id, status, expected_version })
        .then(close)
        .then(reload, (error) => fill(fault, messageOf(error)));
    return [
      task.description && h("p", { class: "text" }, task.description),
      facts([
        ["Id", h("code", {}, id)],
        ["Status", words(task.status)],
        ["Project", task.project],
        ["Assignee", task.assignee],
        ["Claimed until", moment(task.lease_expires_at)],
        ["Comes after", task.depends_on.join(", ")],
        ["Added", `${moment(task.created_at)}, by ${task.creator}`],
      ]),
      loaded(() => locks(id)),
      section("Log", log(id)),
      fault,
      h(
        "div",
        { class: "row end" },
        button("Close", close, "quiet"),
        moves.map(([label, to]) => button(label, move(to))),
      ),
    ];
  });
}

/** @param {string} task_id */
async function locks(task_id) {
  const { locks, next_page_token } = await call("GET /v1/locks", { task_id, page_size: PAGE_SIZE });
  return facts([
    ["Locks", locks.map(({ path }) => path).join(", ") + (next_page_token && ", and more")],
  ]);
}

/** @param {string} id */
const log = (id) =>
  paged(
    listing("GET /v1/tasks/{id}/events", "events", { id }),
    (events) =>
      events.map(({ event_type, actor, created_at, payload }) =>
        h(
          "div",
          {},
          h(
            "div",
            { class: "meta" },
            h("strong", {}, words(event_type)),
            h("span", {}, actor),
            time(created_at),
          ),
          h("small", { class: "text" }, clip(plainly(payload), 500)),
        ),
      ),
    h("p", { class: "muted" }, "Nothing has happened yet."),
    SHORT_PAGE,
  );

/** @param {string} payload A JSON object. */
const plainly = (payload) =>
  Object.entries(JSON.parse(payload))
    .filter(([, value]) => value !== "")
    .map(
      ([name, value]) =>
        `${words(name)}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
    )
    .join(" · ");
