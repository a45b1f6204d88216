import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { atRest, launch, openAs, press, sees, visit } from "./support/browser.js";
import { startServer, until } from "./support/server.js";

const browser = await launch();
after(() => browser.close());

test("a crawl fails, is retried from the jobs, and shows its progress", async (t) => {
  const [held, state] = [Promise.withResolvers(), { isUp: false }];
  const site = createServer(async ({ url }, reply) => {
    if (url === "/slow") await held.promise;
    reply.writeHead(state.isUp && url !== "/robots.txt" ? 200 : 404, {
      "content-type": "text/html",
    });
    reply.end(`<main><p>The page at ${url} tells of kilns.</p><a href="/slow">More</a></main>`);
  }).listen(0, "127.0.0.1");
  await once(site, "listening");
  t.after(() => site.close().closeAllConnections());
  const server = await startServer(t, {
    SCRUBJAY_CRAWL_ALLOW: "127.0.0.1",
    SCRUBJAY_CRAWL_DELAY: "0",
  });
  const page = await openAs(t, browser, server, server.user("ilse"), "knowledge");

  await press(page, "New base");
  await page.getByLabel("Name").fill("kilns");
  await page.getByLabel("Address").fill(`http://127.0.0.1:${site.address().port}/`);
  await page.getByLabel("Follow links").check();
  await press(page, "Learn");
  await sees(page, "Failed");
  state.isUp = true;
  await visit(page, "jobs");
  await press(page, "Retry");
  await visit(page, "knowledge");
  await sees(page, "1 of 2 pages");
  held.resolve();
  await sees(page, "2 passages");

  await press(page, "Add to it");
  await page
    .getByLabel("Or a file")
    .setInputFiles({ name: "notes.md", mimeType: "", buffer: Buffer.from("Wedge twice") });
  await press(page, "Learn");
  await sees(page, "3 passages");
});

test("a task moves across the board, and a commitment is closed", async (t) => {
  const server = await startServer(t);
  const ilse = server.user("ilse");
  const promise = await ilse.remember("Fire the bowls", { kind: "commitment" });
  const page = await openAs(t, browser, server, ilse);
  await press(page, "Mark as done");
  await sees(page, "Done.");
  assert.equal((await ilse.call(`GET /v1/memories/${promise.id}`)).details.status, "completed");

  await visit(page, "tasks");
  await press(page, "New task");
  await page.getByLabel("Title").fill("Mend the shelf");
  await press(page, "Add");
  for (const [column, move] of [
    ["todo", "Start"],
    ["in_progress", "Mark as done"],
  ]) {
    await page.locator(`[data-status=${column}] .task`).click();
    await press(page, move);
  }
  await sees(page.locator("[data-status=done]"), "Mend the shelf");
});

test("an admin manages members and tokens, which a reader is not offered", async (t) => {
  const server = await startServer(t);
  const [ada, rhea] = [server.user("ada", "admin"), server.user("rhea", "reader")];
  const page = await openAs(t, browser, server, ada, "members");
  await press(page, "New project");
  await page.getByRole("dialog").getByLabel("Project").fill("apollo");
  await page.getByRole("dialog").getByLabel("User").fill("bram");
  await press(page, "Save");
  await press(page, "Restrict");
  await sees(page, "Members only");
  const project = { name: "apollo", restricted: true, members: [{ user: "bram", role: "writer" }] };
  assert.deepEqual((await ada.call("GET /v1/projects")).projects, [project]);
  await visit(page, "members");
  await press(page.getByRole("row", { name: "bram" }), "Suspend");
  await sees(page, "Suspended");

  await visit(page, "tokens");
  await press(page, "New token");
  await page.getByLabel("What it is for").fill("bot");
  await press(page, "Create");
  const headers = { authorization: `Bearer ${await page.getByLabel("Copy it now").inputValue()}` };
  const works = async () => (await fetch(`${server.url}/v1/me`, { headers })).ok;
  assert(await works());
  await press(page, "Done");
  await press(page, "Revoke");
  await press(page.getByRole("dialog"), "Revoke");
  await until("it is refused", async () => !(await works()));

  const other = await openAs(t, browser, server, rhea);
  await atRest(other);
  assert.equal(await other.getByText(/^(Members|Usage|New memory)$/).count(), 0);
});
