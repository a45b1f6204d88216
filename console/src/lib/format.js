// Times and numbers, in the reader's locale.

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

/** @param {string | number | null} time */
export const date = (time) => (time ? DATE.format(new Date(time)) : "");

/** @param {string | number | null} time */
export const moment = (time) => (time ? MOMENT.format(new Date(time)) : "");

/** Such as `yesterday` or `in 3 days`, and a date from two weeks away. @param {string} time */
export function relative(time) {
  const minutes = Math.round((Date.parse(time) - Date.now()) / 60_000);
  const days = Math.round((midnight(Date.parse(time)) - midnight(Date.now())) / DAY_MS);
  if (minutes === 0) return "just now";
  if (Math.abs(minutes) < 60) return RELATIVE.format(minutes, "minute");
  if (days === 0) return RELATIVE.format(Math.round(minutes / 60), "hour");
  return Math.abs(days) < 14 ? RELATIVE.format(days, "day") : date(time);
}

/** @param {number} time */
export const midnight = (time) => new Date(time).setHours(0, 0, 0, 0);

/** The local day of a date field, as a time. @param {string} day @param {"start" | "end"} edge */
export function dayEdge(day, edge) {
  const time = new Date(`${day}T${edge === "start" ? "00:00" : "23:59:59.999"}`);
  return Number.isNaN(time.getTime()) ? undefined : time.toISOString();
}

/** @param {number} count */
export const number = (count) => count.toLocaleString();

/** @param {number} count @param {string} one @param {string} [many] */
export const counted = (count, one, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;

/** @param {number} share */
export const percent = (share) => `${Math.round(share * 100)}%`;

/** @param {number} count */
export function bytes(count) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, count)) / 3));
  return `${Number((count / 1000 ** power).toFixed(1))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** `in_progress` becomes `In progress`. @param {string} name */
export const words = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/** @param {string} text @param {number} most */
export const clip = (text, most) =>
  text.length > most ? `${text.slice(0, most).replace(/[\ud800-\udbff]$/, "")}…` : text;

/** @param {string} text Apart by commas. */
export const listed = (text) => text.split(",").flatMap((item) => item.trim() || []);
