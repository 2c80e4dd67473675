// Each kind of requester gets the answer that it can use, and only a person takes a place.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  API,
  NAVIGATION,
  STILL,
  assertNotice,
  assertProblem,
  createBoard,
  startAnteroom,
  startSite,
} from "../../support/index.js";
import { freePort } from "../../support/programs/programs.js";

const { anteroom, origin } = await startSite();

const guard = (event, settings) =>
  anteroom.createEvent(event, { routes: [`/${event}/*`], ...settings });

test("a prefetch, and a script that would also take a page, get JSON and no place", async () => {
  await guard("quiet", STILL);
  const wait = `${API}/events/quiet/wait?return=/`;
  for (const [path, headers] of [
    ["/quiet/a", { ...NAVIGATION, Purpose: "prefetch" }],
    [wait, { ...NAVIGATION, "Sec-Purpose": "prefetch" }],
    ["/quiet/a", { Accept: "application/json, text/html" }],
  ]) {
    assertProblem(await anteroom.request(path, { headers }), 429, "admission_required");
  }
  const post = { method: "POST", json: {}, headers: { "Sec-Fetch-Mode": "cors" } };
  assertProblem(await anteroom.request("/quiet/a", post), 429, "admission_required");
  assert.equal((await anteroom.stats("quiet")).joined, 0);
});

test("a chat app gets the sale's card, a search engine is told to come back, and neither takes a place", async () => {
  const page = { logoUrl: "/logo.png" };
  for (const [event, settings] of [
    ["card", STILL],
    ["open-card", {}],
  ]) {
    await guard(event, { ...settings, title: 'Fish & "Chips"', page });
    const as = (agent, accept) =>
      anteroom.request(`/${event}/a`, { headers: { "User-Agent": agent, Accept: accept } });

    const preview = await as("facebookexternalhit/1.1", "*/*");
    assertNotice(preview, 200, "sale");
    assert.match(preview.text, /<meta property="og:title" content="Fish &amp; &quot;Chips&quot;">/);
    assert.match(preview.text, /<meta property="og:image" content="http:.*logo\.png">/);
    assertNotice(await as("Mozilla/5.0 (compatible; bingbot/2.0)", "text/html"), 429, "sale");
    assert.equal((await anteroom.stats(event)).joined, 0);
  }
});

test("a person who meets an error gets a page with a way on, and a program the same error as JSON", async () => {
  await guard("listed", { allowedOrigins: ["https://www.example.com"] });
  await (await createBoard(anteroom, "gone")).admin("DELETE");
  for (const [path, status, notice] of [
    [`${API}/events/gone/wait?return=/tickets`, 404, "gone"],
    [`${API}/events/listed/wait?return=https://other.example/`, 400, "link"],
    [`${API}/events/gone/wait?return=https://other.example/`, 404, "gone"],
    [`${API}/events/listed/status`, 401, "link"],
    [`${API}/events/listed/join`, 405, "link"],
    [`${API}/boards/gone/page`, 404, "missing"],
    [`${API}/admin/events`, 401, "link"],
    ["/_anteroom/nothing", 404, "missing"],
  ]) {
    const response = await anteroom.request(path, { headers: NAVIGATION });
    assertNotice(response, status, notice);
    assert.doesNotMatch(response.text, /other\.example/);
    assertProblem(await anteroom.request(path), status);
  }
});

test("with the origin down, a person is told so in their language", async (t) => {
  const alone = await startAnteroom({ origin: `http://127.0.0.1:${await freePort()}` });
  t.after(() => alone.stop());
  for (const method of ["GET", "POST"]) {
    const headers = { ...NAVIGATION, "Accept-Language": "ko" };
    const response = await alone.request("/about", { method, headers });
    assertNotice(response, 502, "down");
    assert.match(response.text, /<html lang="ko" /);
    assert.equal(response.text.includes('http-equiv="refresh"'), method === "GET");
  }
});

test("the origin's own host is taken out of its redirects and cookies", async () => {
  const { host, hostname } = new URL(origin.url);
  const cookies = [`cart=7; Domain=${hostname}; Path=/`, "lang=en"];
  origin.on("/secure", (_, response) =>
    response.writeHead(302, { Location: `https://${host}/there` }).end(),
  );
  origin.on("/cart", (_, response) => response.writeHead(200, { "Set-Cookie": cookies }).end());
  const get = async (path) =>
    (await anteroom.request(path, { headers: { Host: "shop.test" } })).headers;

  assert.equal((await get("/secure")).location, "http://shop.test/there");
  assert.deepEqual((await get("/cart"))["set-cookie"], ["cart=7; Path=/", "lang=en"]);
});
