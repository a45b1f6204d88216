import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import axe from "axe-core";
import { atRest, DESKTOP, launch, openPage, PAGES, PHONE, sees, visit } from "./support/browser.js";
import { startDemo } from "./support/server.js";

const browser = await launch();
after(() => browser.close());

const MOST_FIRST_LOAD_BYTES = 200_000;

test("every page of the demo is accessible and fits, in both themes and on a phone", async (t) => {
  const demo = await startDemo(t);
  const page = await openPage(t, browser, demo.admin);
  await sees(page, "Sample data");
  const memory = (await page.locator(".memory > a").first().getAttribute("href")).slice(2);
  await page.evaluate(axe.source);
  for (const [{ viewport }, colorScheme] of [
    [DESKTOP, "light"],
    [PHONE, "dark"],
  ]) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    for (const place of [...PAGES, memory, "search?q=tiles"]) {
      await visit(page, place);
      const faults = await page.evaluate(async () => {
        const { violations } = await axe.run({ preload: false });
        const alerts = [...document.querySelectorAll("[role=alert]")].map(
          (alert) => alert.textContent,
        );
        const isTooWide = document.documentElement.scrollWidth > innerWidth;
        return [
          ...violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
          ...alerts,
          ...(isTooWide ? ["too wide"] : []),
        ];
      });
      assert.deepEqual(faults, [], `${place}, ${colorScheme}`);
    }
  }
});

test("the first load is small, and the demo leaves nothing behind", async (t) => {
  const scratch = mkdtempSync(join(tmpdir(), "scrubjay-"));
  t.after(() => rmSync(scratch, { recursive: true }));
  const settings = {
    TMPDIR: scratch,
    SCRUBJAY_EMBEDDER: "none",
    SCRUBJAY_DATABASE_URL: "not a URL",
  };
  const demo = await startDemo(t, settings);
  const page = await openPage(t, browser, demo.teammate);
  await atRest(page);
  await sees(page, "Writer in sample-data");
  const bytes = await page.evaluate(() =>
    performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0),
  );
  t.diagnostic(`the first load is ${bytes} bytes`);
  assert(bytes > 0 && bytes < MOST_FIRST_LOAD_BYTES, `${bytes} bytes`);

  assert.equal(readdirSync(scratch).length, 1);
  assert.deepEqual(await demo.stop(), [0, null]);
  assert.deepEqual(readdirSync(scratch), []);
});
