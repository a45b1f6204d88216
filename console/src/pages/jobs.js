import { listing } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { jobProgress } from "../ui/jobs.js";
import { paged } from "../ui/loading.js";
import { empty, pageHead, time } from "../ui/parts.js";

const TITLES = { crawl: "Crawl a site", extraction: "Draw facts from a conversation or document" };

export const jobs = () => [
  pageHead("Jobs", "Your crawls and extractions of the last 30 days."),
  paged(
    listing("GET /v1/jobs", "jobs"),
    (jobs) =>
      jobs.map((job) =>
        h(
          "article",
          { class: "card stack" },
          h(
            "div",
            { class: "row" },
            h("h2", { class: "grow" }, TITLES[job.kind]),
            h("span", { class: "meta" }, time(job.created_at)),
          ),
          jobProgress(job),
        ),
      ),
    empty(
      "jobs",
      "No jobs",
      "Crawling a site, or drawing facts from a conversation, runs as a job. A failed one can be retried here.",
    ),
  ),
];
