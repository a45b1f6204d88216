// Real headless Chromium.

import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { PATIENCE_MS } from "./server.js";

export const DESKTOP = { viewport: { width: 1360, height: 860 } };
export const PHONE = { viewport: { width: 375, height: 740 }, isMobile: true, hasTouch: true };

export const launch = () =>
  chromium.launch({ executablePath: process.env.SCRUBJAY_TEST_CHROMIUM ?? "/usr/bin/chromium" });

/** A test fails if its page throws, breaks the content policy or reaches another host. */
export async function openPage(test, browser, url, options = DESKTOP) {
  const context = await browser.newContext({ locale: "en-GB", ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const [page, faults] = [await context.newPage(), []];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "console",
    (line) => /Security Policy|Trusted/.test(line.text()) && faults.push(line.text()),
  );
  page.on(
    "request",
    (request) =>
      new URL(request.url()).origin !== new URL(url).origin && faults.push(request.url()),
  );
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

export async function signIn(page, token) {
  const dialog = page.getByRole("dialog", { name: "Sign in" });
  await dialog.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await dialog.waitFor({ state: "detached" });
}

export async function openAs(test, browser, server, { token }, address = "") {
  const page = await openPage(test, browser, `${server.url}/#/${address}`);
  await signIn(page, token);
  await atRest(page);
  return page;
}

export const atRest = (page) =>
  page.waitForFunction(
    () => document.querySelector("h1") && !document.querySelector("[aria-busy=true]"),
  );

export async function visit(page, address) {
  await page.evaluate(
    (hash) =>
      new Promise((done) => {
        addEventListener("hashchange", done, { once: true });
        if (location.hash === hash) dispatchEvent(new HashChangeEvent("hashchange"));
        else location.hash = hash;
      }).then(() => {}),
    `#/${address}`,
  );
  await atRest(page);
}

export async function press(scope, name) {
  await scope.getByRole("button", { name, exact: true }).click();
}

export const sees = (scope, text) => scope.getByText(text).first().waitFor();

/** The texts of the memories that are listed. */
export async function listed(page) {
  await atRest(page);
  return page.locator(".memory > a").allTextContents();
}

export const PAGES = [
  "today",
  "search",
  "graph",
  "review",
  "knowledge",
  "tasks",
  "jobs",
  "health",
  "tokens",
  "members",
  "usage",
];
