import { pageAddress } from "../../lib/address.js";
import { call } from "../../lib/api.js";
import { button } from "../../ui/controls.js";
import { confirm } from "../../ui/forms.js";
import { toast } from "../../ui/toasts.js";
import { correct, edit } from "./editor.js";

/** @param {Memory} memory @param {Schema<"Caller">} me @param {() => Promise<void>} refresh */
export function actions(memory, me, refresh) {
  const { id, pinned, visibility, state } = memory;
  if (me.role === "reader") return [];
  if (memory.owner !== me.user) {
    return memory.kind === "topic"
      ? button("Edit", () => edit(memory, me, refresh), "primary")
      : button("Correct", () => correct(memory), "primary");
  }
  /** @param {string} label @param {Omit<Input<"PATCH /v1/memories/{id}">, "id">} fields @param {string} done */
  const change = (label, fields, done) =>
    button(label, async () => {
      await call("PATCH /v1/memories/{id}", { id, ...fields });
      toast(done);
      await refresh();
    });
  return [
    button("Edit", () => edit(memory, me, refresh), "primary"),
    pinned
      ? change("Unpin", { pinned: false }, "Unpinned.")
      : change("Pin", { pinned: true }, "Pinned."),
    visibility === "shared"
      ? change("Make private", { visibility: "private" }, "Only you see it now.")
      : change("Share", { visibility: "shared" }, "Shared with the team."),
    state === "active"
      ? change("Archive", { state: "archived" }, "Archived. Recall leaves it out.")
      : change("Restore", { state: "active" }, "Restored."),
    button("Erase", () => erase(id), "danger"),
  ];
}

/** @param {string} id */
const erase = (id) =>
  confirm(
    "Erase this memory?",
    "Its text, versions and links go for good. To keep it out of recall and be able to restore it, archive it instead.",
    "Erase",
    async () => {
      await call("DELETE /v1/memories/{id}", { id });
      toast("Erased.");
      location.hash = pageAddress("search");
    },
  );
