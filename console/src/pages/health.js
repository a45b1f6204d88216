import { memoryAddress } from "../lib/address.js";
import { call, readiness } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { bytes, counted, number, relative, words } from "../lib/format.js";
import { button } from "../ui/controls.js";
import { loaded } from "../ui/loading.js";
import { memoryCards } from "../ui/memories.js";
import { callout, figure, pageHead, section, table } from "../ui/parts.js";
import { toast } from "../ui/toasts.js";

const AT_RISK_SHOWN = 10;
const STEPS_OF_MEMORIES = ["index", "embed", "graph"];

/** @param {Visit} visit */
export const health = ({ me, reload }) => [
  pageHead("Health", "The server, and your work in the background.", button("Refresh", reload)),
  loaded(server),
  loaded(() => status(me, reload)),
  section("Memories at risk", loaded(atRisk)),
];

async function server() {
  const { status, down } = await readiness();
  if (status === "ok") return callout("Every part of the server is up.", "good");
  return callout(`${words(status)}.${down.length ? ` Down: ${down.join(", ")}.` : ""}`, "warn");
}

/** @param {Schema<"Caller">} me @param {() => void} reload */
async function status(me, reload) {
  const [now, own] = await Promise.all([call("GET /v1/status"), call("GET /v1/me")]);
  const retry = async () => {
    toast(`Queued ${counted((await call("POST /v1/status/retry")).count, "step")} again.`);
    reload();
  };
  const rows = now.failures.map(({ memory_id, step, reason }) => [
    STEPS_OF_MEMORIES.includes(step)
      ? h("a", { href: memoryAddress(memory_id) }, words(step))
      : words(step),
    reason,
  ]);
  return [
    h(
      "div",
      { class: "figures" },
      figure("Memories", number(now.memories), "that you can see"),
      figure("Pending", number(now.pending), `${number(now.failed)} failed`),
      figure(
        "Recall by meaning",
        words(now.embedder?.state ?? "off"),
        now.embedder?.detail || now.embedder?.model,
      ),
      figure(
        "You keep",
        bytes(own.stored_bytes),
        own.quota_bytes ? `of ${bytes(own.quota_bytes)}` : "with no quota",
      ),
      figure(
        "Last backup",
        now.last_backup_at ? relative(now.last_backup_at) : "None",
        now.backup_is_stale && ["Make one with ", h("code", {}, "scrubjay backup")],
      ),
      figure("Version", now.version),
    ),
    rows.length > 0 &&
      section(
        "Failed work",
        table(["Step", "Cause"], rows),
        me.role !== "reader" && h("div", {}, button("Retry all", retry)),
      ),
  ];
}

async function atRisk() {
  const { at_risk } = await call("GET /v1/statistics");
  if (!at_risk?.count) return h("p", { class: "muted" }, "None is close to being forgotten.");
  return [
    h(
      "p",
      { class: "muted" },
      `${counted(at_risk.count, "memory has", "memories have")} nearly faded. Pin one to keep it.`,
    ),
    memoryCards(at_risk.memories.slice(0, AT_RISK_SHOWN)),
  ];
}
