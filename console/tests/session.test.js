import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { after, test } from "node:test";
import { atRest, launch, openAs, openPage, press, sees, signIn } from "./support/browser.js";
import { startServer } from "./support/server.js";

const browser = await launch();
after(() => browser.close());

const SECRET = "example-secret-not-for-use";

test("the link of `scrubjay open` signs in once", async (t) => {
  const server = await startServer(t);
  const link = server.run("open", "--print");
  const page = await openPage(t, browser, link);
  await sees(page, "Admin in default");
  assert.equal(page.url(), `${server.url}/`);
  assert.deepEqual(await page.context().cookies(), []);
  await page.reload();
  await sees(page, "Admin in default");

  await sees(await openPage(t, browser, link), "That link has expired or has been used");
  await press(page, "Sign out");
  await page.getByLabel("Token").fill("not.right");
  await page.keyboard.press("Enter");
  await sees(page, "The token is not valid");
});

test("a server with no authentication asks for nothing", async (t) => {
  const server = await startServer(t);
  await server.stop();
  await server.start("--no-auth");
  await sees(await openPage(t, browser, server.run("open", "--print")), "Admin in default");
});

test("an expired token is replaced, and what was typed is then saved", async (t) => {
  const server = await startServer(t, { SCRUBJAY_SECRET: SECRET });
  const ilse = server.user("ilse");
  const page = await openAs(t, browser, server, ilse);
  await press(page, "New memory");
  await page.getByLabel("Text").fill("Half a thought");

  const claims = Buffer.from(JSON.stringify({ user_id: "ilse", exp: 1 })).toString("base64url");
  const expired = `${claims}.${createHmac("sha256", SECRET).update(claims).digest("base64url")}`;
  await page.evaluate((token) => sessionStorage.setItem("scrubjay.token", token), expired);
  await press(page, "Remember");
  await sees(page, "Your token has expired");
  await signIn(page, ilse.token);
  await sees(page, "Remembered.");
  assert.equal((await ilse.call("GET /v1/memories")).memories[0].content, "Half a thought");
});

test("a stopped server is named as the cause, and what was typed outlasts it", async (t) => {
  const server = await startServer(t);
  const page = await openAs(t, browser, server, server.user("ilse"));
  await press(page, "New memory");
  await page.getByLabel("Text").fill("Half a thought");
  await server.stop();
  await press(page, "Remember");
  await sees(page.getByRole("dialog"), "The server cannot be reached");
  assert.equal(await page.getByLabel("Text").inputValue(), "Half a thought");

  await server.start();
  await page.reload();
  await atRest(page);
  await press(page, "New memory");
  await press(page, "Remember");
  await sees(page.getByRole("article"), "Half a thought");
});
