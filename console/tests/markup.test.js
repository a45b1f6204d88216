import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, openAs, PAGES, press, visit } from "./support/browser.js";
import { startServer } from "./support/server.js";

const browser = await launch();
after(() => browser.close());

const MARKUP = `<img id=planted src=x onerror="window.ran=1"><script>window.ran=1</script>`;

test("markup stays text wherever it is shown", async (t) => {
  const server = await startServer(t);
  const ilse = server.user("ilse", "admin");
  const source = { client: MARKUP, uri: "javascript:window.ran=1" };
  const fields = {
    title: MARKUP,
    tags: [MARKUP],
    speaker: MARKUP,
    metadata: { [MARKUP]: MARKUP },
    source,
  };
  const memory = await ilse.remember(MARKUP, { ...fields, kind: "commitment" });
  await ilse.call(`PATCH /v1/memories/${memory.id}`, { content: `${MARKUP} edited` });
  const other = await ilse.remember(`Other ${MARKUP}`);
  await ilse.call("POST /v1/links", {
    source_id: other.id,
    target_id: memory.id,
    relation: "contradicts",
  });
  await ilse.call("POST /v1/knowledge", { name: "<i id=planted>", description: MARKUP });
  await ilse.call("POST /v1/tasks", { title: MARKUP, description: MARKUP });
  await ilse.call("POST /v1/tokens", { name: MARKUP });
  await ilse.settle();

  const page = await openAs(t, browser, server, ilse);
  const showsIt = async (place) => {
    assert.equal(await page.locator("#planted, body script, [href^=javascript]").count(), 0, place);
    assert.equal(await page.evaluate(() => window.ran), undefined, place);
    return (await page.textContent("body")).includes(MARKUP);
  };
  const without = [];
  for (const place of [...PAGES, `memory/${memory.id}`, `search?q=${encodeURIComponent(MARKUP)}`]) {
    await visit(page, place);
    if (!(await showsIt(place))) without.push(place);
  }
  assert.deepEqual(without, ["jobs", "health", "members", "usage"]);

  await visit(page, "tasks");
  await page.locator("button.task").click();
  assert(await showsIt("a task"));
  await visit(page, `memory/${memory.id}`);
  await press(page, "Edit");
  assert.equal(await page.getByLabel("Text").inputValue(), `${MARKUP} edited`);
});

test("the policy would stop a slip in the console's own code", async (t) => {
  const [server, page] = [await startServer(t), await browser.newPage()];
  await page.goto(server.url);
  const slip = page.evaluate(
    (markup) => document.body.insertAdjacentHTML("beforeend", markup),
    MARKUP,
  );
  await assert.rejects(slip, /TrustedHTML/);
});
