import { health } from "../pages/health.js";
import { jobs } from "../pages/jobs.js";
import { knowledge } from "../pages/knowledge.js";
import { members } from "../pages/members.js";
import { memory } from "../pages/memory.js";
import { review } from "../pages/review.js";
import { search } from "../pages/search.js";
import { tasks } from "../pages/tasks.js";
import { today } from "../pages/today.js";
import { tokens } from "../pages/tokens.js";
import { usage } from "../pages/usage.js";
import { viewer } from "../viewer/viewer.js";

/** @type {Map<string, (visit: Visit) => Child>} */
export const PAGES = new Map(
  Object.entries({
    today,
    search,
    memory,
    graph: viewer,
    review,
    knowledge,
    tasks,
    jobs,
    health,
    tokens,
    members,
    usage,
  }),
);

/** A page's name is also its icon's. @type {{title: string, pages: import("../ui/icons.js").IconName[]}[]} */
export const MENU = [
  { title: "Memory", pages: ["today", "search", "graph", "review"] },
  { title: "Work", pages: ["knowledge", "tasks", "jobs"] },
  { title: "Server", pages: ["health", "tokens", "members", "usage"] },
];

export const FOR_ADMINS = new Set(["members", "usage"]);
