// Writing a memory: a new one, an edit, or a correction of a teammate's.

import { memoryAddress } from "../../lib/address.js";
import { call, Refusal } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { listed } from "../../lib/format.js";
import { button, checkbox, choice, field, input, projectField } from "../../ui/controls.js";
import { formDialog } from "../../ui/forms.js";
import { icon } from "../../ui/icons.js";
import { toastSaved } from "../../ui/toasts.js";

/** @type {Memory["kind"][]} */
const WRITTEN_KINDS = ["fact", "decision", "commitment", "meeting", "insight"];

/** @param {string} text */
const textField = (text) =>
  field("Text", h("textarea", { name: "content", required: true, rows: 6 }, text));

/** @param {Schema<"Caller">} me */
export const rememberButton = (me) =>
  me.role !== "reader" && button([icon("plus"), "New memory"], () => remember(me), "primary");

/** @param {Schema<"Caller">} me */
function remember(me) {
  /** @param {Record<string, string>} values */
  const send = ({ content, kind, tags, project, shared }) =>
    store(shared, {
      content,
      kind: WRITTEN_KINDS.find((each) => each === kind),
      tags: listed(tags),
      project: project.trim(),
    });
  formDialog(
    "New memory",
    { action: "Remember", draftName: "new", send },
    textField(""),
    h(
      "div",
      { class: "filters" },
      choice("Kind", "kind", WRITTEN_KINDS),
      projectField(me.project, "None"),
    ),
    input("Tags, apart by commas", "tags"),
    checkbox("Share with the team", "shared"),
  );
}

/** @param {Memory} memory */
export function correct({ id, content, kind, project, tags, owner }) {
  /** @param {Record<string, string>} values */
  const send = (values) =>
    store(values.shared, { content: values.content, kind, project, tags, replaces: [id] });
  formDialog(
    "Correct this memory",
    { action: "Replace", draftName: `correct.${id}`, send },
    h(
      "p",
      { class: "muted" },
      `Only ${owner} can edit it. Yours replaces it for whoever can see yours.`,
    ),
    textField(content),
    checkbox("Share with the team", "shared"),
  );
}

/** @param {string | undefined} shared @param {Input<"POST /v1/memories">} fields */
async function store(shared, fields) {
  const visibility = shared ? "shared" : "private";
  const stored = await call("POST /v1/memories", {
    ...fields,
    visibility,
    source: { client: "console" },
  });
  toastSaved("Remembered.", stored.redactions);
  location.hash = memoryAddress(stored.id);
}

/** @param {Memory} memory @param {Schema<"Caller">} me @param {() => Promise<void>} refresh */
export function edit(memory, me, refresh) {
  const { id, version } = memory;
  const fields = [
    textField(memory.content),
    memory.owner === me.user && [
      h(
        "div",
        { class: "filters" },
        input("Title", "title", { value: memory.title }),
        projectField(memory.project, "None"),
      ),
      input("Tags, apart by commas", "tags", { value: memory.tags.join(", ") }),
    ],
  ];
  // A field tidies line ends, and a tag may hold a comma, so only what was changed is sent.
  /** @type {Record<string, string>} */
  const before = {
    content: memory.content.replace(/\r\n?/g, "\n"),
    title: memory.title,
    project: memory.project,
    tags: memory.tags.join(", "),
  };
  /** @type {number | undefined} */
  let expected_version = version;

  /** @param {Record<string, string>} values */
  async function send(values) {
    const changed = (/** @type {string} */ name) =>
      values[name] === before[name] ? undefined : values[name];
    const tags = changed("tags");
    try {
      const saved = await call("PATCH /v1/memories/{id}", {
        id,
        expected_version,
        content: changed("content"),
        title: changed("title"),
        project: changed("project")?.trim(),
        tags: tags === undefined ? tags : listed(tags),
      });
      toastSaved("Saved.", saved.redactions);
    } catch (error) {
      if (!(error instanceof Refusal && error.reason === "version_mismatch")) throw error;
      expected_version = undefined;
      throw new Error(
        "It was changed while you were editing. Save again to put yours on top; the other version is kept.",
      );
    }
    await refresh();
  }
  formDialog("Edit memory", { action: "Save", draftName: `edit.${id}.${version}`, send }, fields);
}
