import { call, listing } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { bytes, clip, number } from "../lib/format.js";
import { loaded, paged } from "../ui/loading.js";
import { empty, figure, meter, pageHead, section, table, time } from "../ui/parts.js";

const SHORT_PAGE = 10;

export const usage = () => [
  pageHead("Usage", "What the tenant keeps, spends and does."),
  loaded(totals),
  section(
    "Audit log",
    paged(
      listing("GET /v1/audit", "entries"),
      (entries) =>
        table(
          ["When", "User", "Call", "Touched"],
          entries.map((entry) => [
            time(entry.recorded_at),
            entry.user,
            entry.call,
            h("code", {}, clip(entry.targets.join(" "), 90)),
          ]),
        ),
      empty(
        "usage",
        "Nothing has been written",
        "Each write and each admin act leaves an entry here.",
      ),
      SHORT_PAGE,
    ),
  ),
];

async function totals() {
  const [kept, { model, tokens_today, daily_budget, days }] = await Promise.all([
    call("GET /v1/users", { page_size: 1 }),
    call("GET /v1/usage"),
  ]);
  const busiest = Math.max(...days.map(({ tokens }) => tokens));
  const rows = days.map(({ day, calls, tokens }) => [
    day,
    number(calls),
    number(tokens),
    meter(day, tokens, busiest),
  ]);
  return [
    h(
      "div",
      { class: "figures" },
      figure(
        "Stored",
        bytes(kept.stored_bytes),
        kept.quota_bytes ? `of ${bytes(kept.quota_bytes)}` : "with no quota",
      ),
      figure("Language model", model || "None", !model && "Rules do its work"),
      figure(
        "Tokens today",
        number(tokens_today),
        daily_budget ? `of ${number(daily_budget)}` : "with no budget",
      ),
    ),
    rows.length > 0 &&
      section("Model use by day, in UTC", table(["Day", "Calls", "Tokens", "Share"], rows)),
  ];
}
