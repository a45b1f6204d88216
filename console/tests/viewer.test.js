import assert from "node:assert/strict";
import { after, test } from "node:test";
import { atRest, launch, openAs, openPage, press, sees, signIn } from "./support/browser.js";
import { freeAddress, startServer, until } from "./support/server.js";

const browser = await launch();
after(() => browser.close());

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();

async function picture(page) {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  return page.locator("canvas").evaluate((canvas) => canvas.toDataURL());
}

test("the slider, the ranges and the layouts change what is drawn", async (t) => {
  const server = await startServer(t);
  const ilse = server.user("ilse");
  for (const [text, days] of [
    ["oldest", 20],
    ["middle", 6],
    ["newest", 1],
  ]) {
    await ilse.remember(text, { kind: "decision", tags: ["glazing"], occurred_at: daysAgo(days) });
  }
  const page = await openAs(t, browser, server, ilse, "graph");
  await sees(page, "4 of 4 nodes");
  const pictures = new Set([await picture(page)]);
  const redraws = async (what) => {
    const drawn = await picture(page);
    assert(!pictures.has(drawn), what);
    pictures.add(drawn);
  };

  await page.getByRole("slider").fill("500");
  await sees(page, "2 of 4 nodes");
  await redraws("an earlier time");
  await page.getByLabel("Dim over").selectOption("168");
  await page.getByRole("slider").fill("100");
  await redraws("slower dimming");
  await page.getByRole("slider").fill("930");
  await sees(page, "3 of 4 nodes");
  await press(page, "Play");
  await sees(page, "4 of 4 nodes");
  await until("playback ends", () => page.getByRole("button", { name: "Play" }).isVisible());
  await redraws("the end");

  await page.locator("canvas").press("ArrowLeft");
  await redraws("a pan");
  await press(page, "Zoom in");
  await redraws("a zoom");
  await page.getByLabel("Layout").selectOption("timeline");
  await redraws("the timeline");
  await page.getByLabel("Range").selectOption("3");
  await sees(page, "2 of 2 nodes");

  await press(page, "glazing");
  await press(page, "newest");
  await page.getByRole("link", { name: "Open this memory" }).click();
  await page.getByRole("heading", { name: "Forgetting curve" }).waitFor();
});

test("the activity listener shows the viewer to the holder of its key", async (t) => {
  const [listener, key] = [await freeAddress(), "example-key-not-for-use"];
  const server = await startServer(t, {
    SCRUBJAY_PROFILE: `activity=${listener}`,
    SCRUBJAY_ACTIVITY_KEY: key,
  });
  server.run("remember", "all alone");
  const page = await openPage(t, browser, `http://${listener}/graph`);
  await signIn(page, key);
  await atRest(page);
  await sees(page, "1 of 1 node");
  await picture(page);
  await page.locator("canvas").click();
  await page.getByRole("heading", { name: "all alone" }).waitFor();
});
