// Saves a picture of every page of the demo into a folder: `node tests/screenshots.js DIR`.

import { join } from "node:path";
import {
  atRest,
  DESKTOP,
  launch,
  openPage,
  PAGES,
  PHONE,
  press,
  visit,
} from "./support/browser.js";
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
    await visit(page, "search?tag=hiring");
    await page.locator(".memory > a").first().click();
    await page.locator(".curve").scrollIntoViewIfNeeded();
    await shoot("fading");
    await press(page, "Edit");
    await shoot("editor");
    await visit(page, "tasks");
    await page.locator("[data-status=blocked] .task").click();
    await atRest(page);
    await shoot("task");
    await visit(page, "review");
    await page.locator(".pair").last().scrollIntoViewIfNeeded();
    await shoot("merges");
    const stranger = await openPage(run, browser, new URL(demo.admin).origin, { viewport });
    await stranger.getByLabel("Token").waitFor();
    await stranger.screenshot({ path: join(process.argv[2], `${device}-sign-in.png`) });
  }
} finally {
  for (const ending of endings) await ending();
  await browser.close();
}
