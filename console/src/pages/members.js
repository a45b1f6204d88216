import { call, listing } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { bytes, words } from "../lib/format.js";
import { button, choice, input } from "../ui/controls.js";
import { formDialog } from "../ui/forms.js";
import { paged } from "../ui/loading.js";
import { badge, empty, pageHead, section, table } from "../ui/parts.js";
import { projects } from "./members/projects.js";
import { ROLES } from "./members/roles.js";

/** @param {Visit} visit */
export const members = ({ me }) => [
  pageHead("Members", "Who may do what. No admin can read another user's private memories."),
  section(
    "Users",
    paged(
      listing("GET /v1/users", "users"),
      (users, refresh) =>
        table(
          ["User", "State", "Role cap", "Keeps", "Actions"],
          users.map((user) => row(user, me, refresh)),
        ),
      empty(
        "members",
        "No users yet",
        "A user appears here once they store something or join a project.",
      ),
    ),
  ),
  projects(),
];

/** @param {Schema<"User">} user @param {Schema<"Caller">} me @param {() => Promise<void>} refresh */
function row({ name, suspended, highest_role, stored_bytes }, me, refresh) {
  const toggle = () =>
    call("PATCH /v1/users/{name}", { name, suspended: !suspended }).then(refresh);
  const cap = () =>
    formDialog(
      `Cap the role of ${name}`,
      {
        action: "Save",
        send: ({ role }) =>
          call("PATCH /v1/users/{name}", {
            name,
            highest_role: ROLES.find((each) => each === role),
          }).then(refresh),
      },
      choice(
        "No token of theirs does more than",
        "role",
        ["reader", "writer", ["admin", "No cap"]],
        highest_role,
      ),
    );
  const handOver = () =>
    formDialog(
      `Hand over what ${name} shared`,
      {
        action: "Hand over",
        isFinal: true,
        send: ({ to }) =>
          call("POST /v1/users/{name}/hand-over", {
            name,
            to: to.trim(),
            archive: !to.trim(),
          }).then(refresh),
      },
      input("New owner, or nobody to archive it all", "to"),
    );
  return [
    name,
    suspended ? badge("Suspended", "bad") : badge(name === me.user ? "You" : "Active", "good"),
    highest_role === "admin" ? "None" : words(highest_role),
    bytes(stored_bytes),
    name !== me.user &&
      h(
        "div",
        { class: "row" },
        suspended ? button("Hand over", handOver) : button("Cap role", cap),
        button(suspended ? "Reinstate" : "Suspend", toggle),
      ),
  ];
}
