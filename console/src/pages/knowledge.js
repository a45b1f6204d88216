import { call, listing } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { button, checkbox, input, projectField } from "../ui/controls.js";
import { confirm, formDialog } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { jobProgress } from "../ui/jobs.js";
import { loaded, paged } from "../ui/loading.js";
import { badge, empty, outward, pageHead, time } from "../ui/parts.js";
import { toastSaved } from "../ui/toasts.js";

const SOURCES_SHOWN = 3;
/** In base64 a larger file would pass the server's limit for a request. */
const MOST_FILE_BYTES = 24_000_000;

/** @typedef {Schema<"KnowledgeBase">} Base */

/** @param {Visit} visit */
export function knowledge({ me }) {
  const canWrite = me.role !== "reader";
  const list = paged(
    listing("GET /v1/knowledge", "knowledge_bases"),
    (bases, refresh) =>
      h(
        "div",
        { class: "tiles" },
        bases.map((base) => card(base, canWrite && base.owner === me.user, refresh)),
      ),
    empty(
      "knowledge",
      "No knowledge bases",
      "Add a site or a document, and recall finds its passages beside your memories.",
    ),
  );
  const add = button([icon("plus"), "New base"], () => learn(undefined, list.refresh), "primary");
  return [
    pageHead("Knowledge", "Documents and sites that your agents can recall.", canWrite && add),
    list,
  ];
}

/** @param {Base} base @param {boolean} isOwn @param {() => Promise<void>} refresh */
function card(base, isOwn, refresh) {
  const { name, sources, job_id } = base;
  const fetchAgain = () => call("POST /v1/knowledge/{name}/refresh", { name }).then(refresh);
  const erase = () =>
    confirm(
      `Erase ${name}?`,
      `Its ${counted(base.chunk_count, "passage")} go for good.`,
      "Erase",
      () => call("DELETE /v1/knowledge/{name}", { name }).then(refresh),
    );
  const crawl = async () => jobProgress(await call("GET /v1/jobs/{id}", { id: job_id }), refresh);
  return h(
    "article",
    { class: "card stack" },
    h(
      "div",
      { class: "row" },
      h("h2", { class: "grow text" }, name),
      base.visibility === "private" && badge([icon("lock"), "Private"]),
    ),
    base.description && h("p", { class: "text" }, base.description),
    sources.slice(0, SOURCES_SHOWN).map(({ url }) => h("small", { class: "text" }, outward(url))),
    h(
      "div",
      { class: "meta" },
      h("span", {}, counted(base.chunk_count, "passage")),
      h("span", {}, base.owner),
      base.project && h("span", {}, base.project),
      time(base.created_at),
    ),
    job_id && (isOwn ? loaded(crawl) : h("div", {}, badge("Crawl not finished", "accent"))),
    isOwn &&
      h(
        "div",
        { class: "row" },
        button("Add to it", () => learn(base, refresh)),
        sources.length > 0 && !job_id && button("Refresh", fetchAgain),
        button("Erase", erase, "danger"),
      ),
  );
}

/** @param {Base | undefined} base @param {() => Promise<void>} refresh */
function learn(base, refresh) {
  /** @param {Record<string, string>} values @param {HTMLFormElement} form */
  async function send({ name = "", url, crawl, project = "", shared }, form) {
    const file = new FormData(form).get("file");
    const upload = file instanceof File && file.name ? file : undefined;
    if (Boolean(upload) === Boolean(url)) throw new Error("Give either an address or a file.");
    const reply = await call("POST /v1/knowledge/{name}/learn", {
      name: base?.name ?? name.trim(),
      project: base?.project ?? project.trim(),
      visibility: base?.visibility ?? (shared ? "shared" : "private"),
      ...(upload
        ? { document: upload.name, content_base64: await base64(upload) }
        : { url, crawl: Boolean(crawl) }),
    });
    toastSaved(
      reply.job ? "The crawl has started." : `Learned ${counted(reply.chunks, "passage")}.`,
      reply.redactions,
    );
    await refresh();
  }
  formDialog(
    base ? `Add to ${base.name}` : "New knowledge base",
    { action: "Learn", draftName: `learn.${base?.name ?? ""}`, send },
    !base &&
      h(
        "div",
        { class: "filters" },
        input("Name", "name", { required: true }),
        projectField("", "None"),
      ),
    input("Address", "url", { type: "url", placeholder: "https://" }),
    checkbox("Follow links within the site", "crawl"),
    input("Or a file: Markdown, text, HTML or PDF", "file", { type: "file" }),
    !base && checkbox("Share with the team", "shared"),
  );
}

/** @param {File} file @returns {Promise<string>} */
const base64 = (file) =>
  new Promise((resolve, reject) => {
    if (file.size > MOST_FILE_BYTES) throw new Error("The file is larger than 24 MB.");
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*,/, ""));
    reader.onerror = () => reject(new Error("The file cannot be read."));
    reader.readAsDataURL(file);
  });
