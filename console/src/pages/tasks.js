import { pageAddress } from "../lib/address.js";
import { call, listing } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, listed, words } from "../lib/format.js";
import { button, field, input, projectField } from "../ui/controls.js";
import { formDialog, valuesOf } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { paged } from "../ui/loading.js";
import { pageHead } from "../ui/parts.js";
import { toastSaved } from "../ui/toasts.js";
import { showTask } from "./tasks/task.js";

const SHORT_PAGE = 10;
/** @type {Schema<"Task">["status"][]} */
const STATUSES = ["todo", "in_progress", "blocked", "done", "failed", "canceled"];

/** @param {Visit} visit */
export function tasks({ me, query, reload }) {
  const project = query.get("project") ?? "";
  const filter = (/** @type {Event} */ event) => {
    event.preventDefault();
    location.hash = pageAddress("tasks", valuesOf(filters));
  };
  const filters = h(
    "form",
    { class: "filters", onsubmit: filter, onchange: filter },
    projectField(project),
  );
  const column = (/** @type {Schema<"Task">["status"]} */ status) =>
    h(
      "section",
      { "data-status": status },
      h("h2", {}, status === "todo" ? "To do" : words(status)),
      paged(
        listing("GET /v1/tasks", "tasks", { status, project }),
        (tasks) => tasks.map((task) => card(task, () => showTask(task, me, reload))),
        h(
          "p",
          { class: "muted" },
          status === "todo" ? "Nothing waits. Agents add tasks with the task tool." : "None.",
        ),
        SHORT_PAGE,
      ),
    );
  const add = button([icon("plus"), "New task"], () => create(project, reload), "primary");
  return [
    pageHead("Tasks", "Work that your agents share and claim.", me.role !== "reader" && add),
    filters,
    h("div", { class: "board" }, STATUSES.map(column)),
  ];
}

/** @param {Schema<"Task">} task @param {() => void} onclick */
const card = ({ title, assignee, project, depends_on }, onclick) =>
  h(
    "button",
    { class: "card task", onclick },
    h("span", { class: "text" }, title),
    h(
      "span",
      { class: "meta" },
      [
        assignee,
        project,
        depends_on.length > 0 && `after ${counted(depends_on.length, "task")}`,
      ].map((text) => text && h("span", {}, text)),
    ),
  );

/** @param {string} project @param {() => void} reload */
function create(project, reload) {
  /** @param {Record<string, string>} values */
  async function send({ title, description, project, depends_on }) {
    const task = await call("POST /v1/tasks", {
      title,
      description,
      project: project.trim(),
      depends_on: listed(depends_on),
    });
    toastSaved("Added.", task.redactions);
    reload();
  }
  formDialog(
    "New task",
    { action: "Add", draftName: "task", send },
    input("Title", "title", { required: true }),
    field("Description", h("textarea", { name: "description", rows: 3 })),
    h(
      "div",
      { class: "filters" },
      projectField(project, "None"),
      input("Ids of tasks that come first", "depends_on"),
    ),
  );
}
