// Saves a picture of every page of the demo into a folder: `node tests/screenshots.js DIR`.

import { join } from "node:path";
import { atRest, DESKTOP, launch, openPage, PAGES, PHONE, visit } from "./support/browser.js";
import { startDemo } from "./support/server.js";

const endings = [];
const run = { after: (ending) => endings.unshift(ending) };
const browser = await launch();
try {
  const demo = await startDemo(run, {});
  const page = await openPage(run, browser, demo.admin);
  await atRest(page);
  await visit(page, "search?q=staging+is+restored");
  const memory = (
    await page.locator(".memory > a", { hasText: "is restored" }).getAttribute("href")
  ).slice(2);
  const places = {
    ...Object.fromEntries(PAGES.map((name) => [name, name])),
    memory,
    recall: "search?q=why+were+maps+blank",
  };

  for (const [device, { viewport }] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme: device === "phone" ? "dark" : "light" });
    const shoot = (name) =>
      page.screenshot({ path: join(process.argv[2], `${device}-${name}.png`) });
    for (const [name, place] of Object.entries(places)) {
      await visit(page, place);
      if (name === "recall") await page.getByText("Why this rank").first().click();
      await shoot(name);
    }
    await visit(page, "graph");
    await page.getByLabel("Layout").selectOption("timeline");
    await shoot("timeline");
  }
} finally {
  for (const ending of endings) await ending();
  await browser.close();
}
