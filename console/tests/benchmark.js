// Times each page, and a drag of the graph, on a running server: `node tests/benchmark.js URL TOKEN`.

import { atRest, launch, openPage, PAGES, signIn, visit } from "./support/browser.js";

const FRAMES = 180;
const [url, token] = process.argv.slice(2);
const browser = await launch();
const page = await openPage({ after() {} }, browser, url);
await signIn(page, token);
await atRest(page);

for (const place of [...PAGES, "search?q=release+notes", "search?state=archived"]) {
  const began = performance.now();
  await visit(page, place);
  const elements = await page.locator("main *").count();
  console.log(
    `${place.padEnd(24)}${(performance.now() - began).toFixed(0).padStart(6)} ms, ${elements} elements`,
  );
}

await visit(page, "graph");
await page.getByLabel("Range").selectOption("all");
await atRest(page);
console.log(await page.textContent(".count"));
for (const layout of ["clusters", "timeline"]) {
  await page.getByLabel("Layout").selectOption(layout);
  await page.locator("canvas").hover();
  await page.mouse.down();
  const [still, dragged] = [await frames(0), await frames(3)];
  await page.mouse.up();
  const p95 = dragged[Math.floor(FRAMES * 0.95)].toFixed(1);
  const ratio = (mean(dragged) / mean(still)).toFixed(2);
  console.log(
    `${layout}: a dragged frame takes ${mean(dragged).toFixed(1)} ms (p95 ${p95}), ${ratio} times a still one`,
  );
}
await browser.close();

function mean(times) {
  return times.reduce((sum, time) => sum + time) / times.length;
}

/** The gaps between frames, in order of length, while the pointer swings at this speed. */
function frames(speed) {
  return page.locator("canvas").evaluate(
    async (canvas, [speed, count]) => {
      const { x, y, width, height } = canvas.getBoundingClientRect();
      const times = [];
      for (let frame = 0; frame <= count; frame++) {
        const clientX = x + width / 2 + 30 * speed * Math.sin(frame / 15);
        const move = { pointerId: 1, buttons: 1, clientX, clientY: y + height / 2 };
        if (speed) canvas.dispatchEvent(new PointerEvent("pointermove", move));
        times.push(await new Promise(requestAnimationFrame));
      }
      return times
        .slice(1)
        .map((time, at) => time - times[at])
        .sort((a, b) => a - b);
    },
    [speed, FRAMES],
  );
}
