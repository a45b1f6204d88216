import assert from "node:assert/strict";
import { after, test } from "node:test";
import { atRest, launch, listed, openAs, press, sees, visit } from "./support/browser.js";
import { startServer } from "./support/server.js";

const browser = await launch();
after(() => browser.close());

test("a search is filtered, goes back in time and explains its ranks", async (t) => {
  const server = await startServer(t);
  const ilse = server.user("ilse");
  const old = await ilse.remember("The kiln is in Tartu", { occurred_at: "2020-01-01" });
  await ilse.remember("The kiln is in Oslo", { occurred_at: "2022-01-01", replaces: [old.id] });
  await ilse.remember("Sell the old kiln", { kind: "decision", occurred_at: "2023-01-01" });
  const page = await openAs(t, browser, server, ilse);

  await page.keyboard.press("/");
  await page.getByRole("searchbox").pressSequentially("kiln Oslo");
  await page.keyboard.press("Enter");
  assert.deepEqual(await listed(page), ["The kiln is in Oslo", "Sell the old kiln"]);
  await page.getByText("Why this rank").first().click();
  await sees(page, "Has the query's words");

  await page.getByLabel("Kind").selectOption("decision");
  await page.reload();
  assert.deepEqual(await listed(page), ["Sell the old kiln"]);
  for (const query of ["q=kiln&", ""]) {
    await visit(page, `search?${query}`);
    await page.getByLabel("As of").fill("2021-06-01");
    assert.deepEqual(await listed(page), ["The kiln is in Tartu"]);
  }
});

test("a long list is read a page at a time", async (t) => {
  const server = await startServer(t);
  const ilse = server.user("ilse");
  const memories = Array.from({ length: 30 }, (_, at) => ({ content: `Note ${at}` }));
  await ilse.call("POST /v1/memories/batch", { memories });
  const page = await openAs(t, browser, server, ilse, "search");
  const first = await listed(page);
  await press(page, "Next");
  assert.deepEqual([first.length, new Set([...first, ...(await listed(page))]).size], [25, 30]);
  await press(page, "Previous");
  assert.deepEqual(await listed(page), first);
});

test("a memory is written, edited, pinned, shared, archived and erased", async (t) => {
  const server = await startServer(t);
  const ilse = server.user("ilse");
  const page = await openAs(t, browser, server, ilse);
  await press(page, "New memory");
  await page.getByLabel("Text").fill("The glaze needs cobalt");
  await press(page, "Remember");
  await press(page, "Edit");
  const stored = async () =>
    (await ilse.call("GET /v1/memories?states=active,archived")).memories[0];
  await page.getByLabel("Text").fill("The glaze needs copper");

  await ilse.call(`PATCH /v1/memories/${(await stored()).id}`, { title: "Glaze" });
  await press(page, "Save");
  await sees(page, "changed while you were editing");
  await press(page, "Save");
  await sees(page, "Version 3");
  const latest = page.locator(".version").first();
  assert.deepEqual(await latest.locator("del, ins").allTextContents(), ["cobalt", "copper"]);

  for (const action of ["Pin", "Share", "Archive"]) {
    await press(page, action);
    await atRest(page);
  }
  const { title, content, pinned, visibility, state } = await stored();
  assert.deepEqual(
    [title, content, pinned, visibility, state],
    ["Glaze", "The glaze needs copper", true, "shared", "archived"],
  );
  await press(page, "Erase");
  await press(page.getByRole("dialog"), "Erase");
  await sees(page, "No memories yet");
  assert.equal(await stored(), undefined);
});

test("a teammate sees nothing of a private memory, and corrects a shared one", async (t) => {
  const server = await startServer(t);
  const [ilse, bram] = [server.user("ilse"), server.user("bram", "admin")];
  const secret = await ilse.remember("The kiln code is zqmine", {
    kind: "commitment",
    tags: ["zqmine"],
  });
  const shared = await ilse.remember("The kiln is free", { visibility: "shared" });
  await ilse.settle();
  const places = ["today", "search", "search?q=kiln+code", "graph", `memory/${secret.id}`];
  const [own, page] = [
    await openAs(t, browser, server, ilse),
    await openAs(t, browser, server, bram),
  ];
  for (const place of places) {
    await Promise.all([visit(own, place), visit(page, place)]);
    assert.match(await own.textContent("main"), /zqmine/, place);
    assert.doesNotMatch(await page.textContent("main"), /zqmine/, place);
  }
  await sees(page, "No such memory");

  await visit(page, `memory/${shared.id}`);
  await press(page, "Correct");
  await page.getByLabel("Text").fill("The kiln is booked");
  await press(page, "Replace");
  await sees(page, "Remembered.");
  await visit(page, "search");
  assert.deepEqual(await listed(page), ["The kiln is booked"]);
});

test("a conflict is settled in one click, and that is undone", async (t) => {
  const server = await startServer(t);
  const ilse = server.user("ilse");
  const [older, newer] = [await ilse.remember("Tea at four"), await ilse.remember("No breaks")];
  await ilse.call("POST /v1/links", {
    source_id: newer.id,
    target_id: older.id,
    relation: "contradicts",
  });
  const states = () =>
    Promise.all(
      [older, newer].map(async ({ id }) => (await ilse.call(`GET /v1/memories/${id}`)).state),
    );
  const page = await openAs(t, browser, server, ilse, "review");

  await press(page.getByRole("article").filter({ hasText: "No breaks" }), "Keep this");
  await sees(page, "Kept “No breaks”");
  assert.deepEqual(await states(), ["superseded", "active"]);
  await page.keyboard.press("Enter");
  await sees(page, "Both are true");
  assert.deepEqual(await states(), ["active", "active"]);

  await page.reload();
  await press(page, "Both are true");
  await sees(page, "Kept both.");
  await visit(page, "review");
  await sees(page, "No conflicts");
});
