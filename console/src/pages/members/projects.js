import { call, listing } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { counted, words } from "../../lib/format.js";
import { button, choice, input } from "../../ui/controls.js";
import { confirm, formDialog } from "../../ui/forms.js";
import { icon } from "../../ui/icons.js";
import { paged } from "../../ui/loading.js";
import { badge, empty, section } from "../../ui/parts.js";
import { ROLES } from "./roles.js";

const SHORT_PAGE = 12;

export function projects() {
  const list = paged(
    listing("GET /v1/projects", "projects"),
    (projects, refresh) =>
      h(
        "div",
        { class: "tiles" },
        projects.map((project) => card(project, refresh)),
      ),
    empty(
      "members",
      "No projects yet",
      "A project begins with its first memory or its first member.",
    ),
    SHORT_PAGE,
  );
  return section(
    "Projects",
    list,
    h(
      "div",
      {},
      button("New project", () => addMember("", list.refresh)),
    ),
  );
}

/** @param {Schema<"Project">} project @param {() => Promise<void>} refresh */
function card({ name, restricted, members }, refresh) {
  const set = () =>
    call("PATCH /v1/projects/{name}", { name, restricted: !restricted }).then(refresh);
  const open = () =>
    confirm(`Open ${name}?`, "Everyone in the tenant will see what is shared in it.", "Open", set);
  const member = (/** @type {Schema<"Member">} */ { user, role }) =>
    h(
      "li",
      { class: "row" },
      h("span", { class: "grow" }, user),
      h("span", { class: "muted" }, words(role)),
      button(
        "Remove",
        () => call("DELETE /v1/projects/{name}/members/{user}", { name, user }).then(refresh),
        "quiet",
      ),
    );
  return h(
    "article",
    { class: "card stack" },
    h(
      "div",
      { class: "row" },
      h("h3", { class: "grow" }, name),
      restricted ? badge([icon("lock"), "Members only"], "warn") : badge("Open to all"),
    ),
    h(
      "ul",
      { class: "members", "aria-label": counted(members.length, "member") },
      members.map(member),
    ),
    h(
      "div",
      { class: "row" },
      button("Add or change a member", () => addMember(name, refresh)),
      restricted ? button("Open", open) : button("Restrict", set),
    ),
  );
}

/** @param {string} project Empty for a new one. @param {() => Promise<void>} refresh */
function addMember(project, refresh) {
  /** @param {Record<string, string>} values */
  const send = ({ name = project, user, role }) =>
    call("POST /v1/projects/{name}/members", {
      name: name.trim(),
      user: user.trim(),
      role: ROLES.find((each) => each === role),
    }).then(refresh);
  formDialog(
    project ? `Member of ${project}` : "New project",
    { action: "Save", send },
    !project && input("Project", "name", { required: true }),
    h(
      "div",
      { class: "filters" },
      input("User", "user", { required: true }),
      choice("Role", "role", ROLES, "writer"),
    ),
  );
}
