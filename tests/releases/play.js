// The first half of a sale, which the recorder plays. The upgrade tests play the second.

import assert from "node:assert/strict";
import { API, HOUR, createBoard, eventually, hold, sleep } from "../support/index.js";
import { untilAdmitted } from "../support/sale.js";
import { LASTING } from "./lasting.js";
import { playControls } from "./play-controls.js";
import { WEBHOOK_SECRET, fakeSecret } from "./secrets.js";
import { WEBHOOK_URL } from "./shifted.js";

const INVITES = { secret: fakeSecret("invites") };

/** More than twice the smallest front, so that the last of them has not been called. */
const CROWD = 42;

const SCRIPTS = ["client.js", "waiting.js", "embed.js", "board.js"];

const TEMPLATE = `<!doctype html>
<title>{{ title }}</title>
<main id="waiting" data-state="{{ state }}">It's {{ t[state ~ ".heading"] }}: {{ position }}</main>`;

/** Leaves each `visitor.called` pending, and due again in about ten seconds. */
export function refuseCalls({ type }, response) {
  if (type === "visitor.called") response.writeHead(503, { "Retry-After": "10" });
}

/** Returns what visitors hold, what else was `issued`, the `answers` to reads by their paths, and the browser's files. */
export async function playSale(t, site) {
  const { anteroom, now } = site;
  const stage = { ...site, t, inSeconds: (seconds) => new Date(+now() + seconds * 1000) };
  const controls = await playControls(stage);
  while (now().getUTCMinutes() < 59) await sleep(500);
  const cast = {
    ...controls.cast,
    sale: await playQueue(stage),
    draw: await playDraw(stage),
    final: await playRanks(stage),
    club: await playMembers(stage),
    branded: await playSettings(stage),
    unconfirmed: await playWaiter(stage),
  };
  await endQueue(stage, cast.sale);
  await controls.finish();

  const served = { "waiting.html": (await cast.sale.next.navigate("/tickets/a")).body };
  for (const file of SCRIPTS) served[file] = (await anteroom.request(`/_anteroom/${file}`)).body;
  const visitors = mapValues(cast, (event) => mapValues(event, belongings));
  const answers = await readAnswers(anteroom, Object.keys(cast), controls.reads);

  // Last of all, a change that the Directory has stored and the Room has not heard of.
  await anteroom.request("/_cut-off-rooms");
  const json = { ratePerMinute: 600 };
  const change = await anteroom.admin("PATCH", "/events/unconfirmed", { json });
  assert.equal(change.status, 202);
  answers["/admin/events/unconfirmed"] = change.json;

  return { visitors, issued: controls.issued, answers, served };
}

/** A queue whose first four have had sessions. */
async function playQueue({ t, anteroom }) {
  await anteroom.createEvent("sale", {
    ...LASTING,
    sessionSeconds: 2,
    routes: ["/tickets/*"],
    webhook: { url: WEBHOOK_URL, secret: WEBHOOK_SECRET },
  });
  const names = [
    ...["ranOut", "left", "shopper", "pushed", "noShow", "missedTurn", "hasSlot", "next"],
    ...Array.from({ length: CROWD }, (_, index) => `crowd${index + 1}`),
    "farBack",
  ];
  const queue = await anteroom.queue("sale", names.length);
  const cast = Object.fromEntries(names.map((name, index) => [name, queue[index]]));
  await pollAll(queue.filter((visitor) => ![cast.noShow, cast.missedTurn].includes(visitor)));
  for (const name of ["noShow", "next", "farBack"]) {
    const json = { contact: `${name}@example.com` };
    assert.equal((await cast[name].call("POST", "notify", { json })).status, 204);
  }
  await anteroom.admin("POST", "/events/sale/deliveries/test");

  await anteroom.admit("sale", { count: 1 });
  await untilAdmitted(cast.ranOut);
  await eventually(async () => (await cast.ranOut.poll()).status === "EXPIRED");
  await anteroom.patch("sale", { sessionSeconds: HOUR });

  await anteroom.admit("sale", { count: 3 }, { "Idempotency-Key": "first-wave" });
  await untilAdmitted(cast.left);
  await untilAdmitted(cast.shopper);
  const stream = await hold(t, "stream", cast.pushed);
  cast.pushed.standing = await stream.until({ status: "ADMITTED" });
  cast.pushed.token = cast.pushed.standing.token;
  // Leaving clears the cookie, and the tests need a token whose session has ended.
  await anteroom.request(`${API}/events/sale/leave`, {
    method: "POST",
    headers: { "Anteroom-Token": cast.left.token },
  });
  await eventually(async () => (await cast.left.poll()).status === "EXPIRED");
  return cast;
}

/** In a new minute, one slot passes over `noShow`, lapses for `missedTurn` and ends at `hasSlot`. */
async function endQueue({ anteroom, now, webhooks }, cast) {
  const everyone = Object.values(cast);
  const waiting = everyone.slice(everyone.indexOf(cast.next));
  const pollUntil = (stats) =>
    eventually(async () => {
      await pollAll(waiting);
      assert.partialDeepStrictEqual(await anteroom.stats("sale"), stats);
    });
  while (now().getUTCMinutes() === 59) await Promise.all([pollAll(waiting), sleep(500)]);

  await anteroom.patch("sale", { turnSeconds: 5 });
  await cast.missedTurn.poll();
  await anteroom.admit("sale", { count: 1 });
  await pollUntil({ missed: 1, offered: 1 });
  await anteroom.patch("sale", { turnSeconds: HOUR });
  await pollUntil({ missed: 2, offered: 1 });
  await eventually(() => webhooks.some(({ type }) => type === "visitor.called"));
  await eventually(async () => {
    await pollAll(waiting);
    return cast.farBack.standing.position === waiting.length;
  });
}

/** A draw among eight, and someone who came after it. */
async function playDraw({ anteroom, inSeconds }) {
  await anteroom.createEvent("draw", { ...LASTING, order: "draw", opensAt: inSeconds(HOUR) });
  const entrants = await anteroom.queue("draw", 8);
  await anteroom.patch("draw", { opensAt: inSeconds(1) });
  await untilQueued(entrants);
  const [latecomer] = await anteroom.queue("draw", 1);
  const named = entrants.map((visitor, index) => [`entrant${index + 1}`, visitor]);
  return { ...Object.fromEntries(named), latecomer };
}

/** A board, an event in which some have claimed their ranks, and one whose copy is only booked. */
async function playRanks({ anteroom, inSeconds, invite }) {
  const league = await createBoard(anteroom, "league", {
    title: "Spring league",
    top: 3,
    endsAt: inSeconds(24 * HOUR),
    invites: INVITES,
    originAccess: { secret: fakeSecret("the board's origin") },
    writesPerMinute: 6000,
    expectedViewers: 100,
  });
  await league.import(
    "member,name,score\nada,Ada,900\nbo,Bo,700\ndi,Dí,500\ncy,Cy,500\neve,,300\nfay,Fay,-100\n",
  );
  const ranked = { ...LASTING, order: "ranked", board: "league", invites: INVITES };
  await anteroom.createEvent("final", { ...ranked, ties: "draw", opensAt: inSeconds(HOUR) });
  const cast = {};
  for (const name of ["guest", "fay", "cy", "bo"]) {
    cast[name] = anteroom.visitor("final");
    await cast[name].join({ invite: await invite("final", name) });
  }
  await anteroom.patch("final", { opensAt: inSeconds(1) });
  await untilQueued(Object.values(cast));

  await league.write({ member: "fay", add: 900 }, { "Idempotency-Key": "match-1" });
  const [preQueueAt, opensAt] = [inSeconds(HOUR / 2), inSeconds(HOUR)];
  await anteroom.createEvent("encore", { ...ranked, preQueueAt, opensAt });
  return cast;
}

/** Members who have had their one session, are in it, are blocked, and wait. */
async function playMembers({ anteroom, invite }) {
  const invites = { ...INVITES, required: true, maxSessions: 1 };
  await anteroom.createEvent("club", { ...LASTING, invites });
  const cast = {};
  for (const name of ["done", "inside", "blocked", "waiter"]) {
    cast[name] = anteroom.visitor("club");
    await cast[name].join({ invite: await invite("club", name) });
  }
  await anteroom.admit("club", { count: 2 });
  await untilAdmitted(cast.done);
  await untilAdmitted(cast.inside);
  await cast.done.leave();
  await anteroom.block("club", "blocked");
  await eventually(async () => {
    await pollAll(Object.values(cast));
    return [cast.done, cast.blocked].every(({ standing }) => standing.status === "EXPIRED");
  });
  return cast;
}

/** An event with every secret, and every setting that the others lack. */
async function playSettings({ anteroom, inSeconds }) {
  await anteroom.createEvent("branded", {
    ...LASTING,
    burst: 7,
    maxActive: 50,
    expectedCrowd: 1000,
    tokenSeconds: 60,
    preQueueAt: inSeconds(-3 * HOUR),
    drawAt: inSeconds(-2 * HOUR),
    opensAt: inSeconds(-HOUR),
    closesAt: inSeconds(24 * HOUR),
    stock: 120,
    onSoldOut: "pause",
    invites: { ...INVITES, loginUrl: "/login?next={return}" },
    turnstile: {
      siteKey: "test-site-key",
      secret: fakeSecret("turnstile"),
      hostnames: ["shop.example.com"],
    },
    joinsPerMinutePerIp: 100,
    title: "Fête d'été",
    message: "Doors open soon",
    webhook: {
      url: WEBHOOK_URL,
      secret: WEBHOOK_SECRET,
      openingSoonSeconds: 60,
      turnSoonSeconds: 120,
      missedSeconds: 180,
      stalledSeconds: 2 * HOUR,
      summaryTime: "23:30",
    },
    page: {
      lang: "de",
      strings: { stock: "{stock} × 🎟", "queued.heading": { en: "Nearly", de: "Gleich" } },
      logoUrl: "/logo.svg",
      color: "#d6246e",
      template: TEMPLATE,
    },
    allowedOrigins: ["https://*.example.com"],
    cookie: { domain: "example.com", sameSite: "strict" },
    originAccess: { secret: fakeSecret("the event's origin") },
    trustedProxy: {
      secret: fakeSecret("the proxy"),
      ipHeader: "X-Forwarded-For",
      hostHeader: "X-Forwarded-Host",
    },
    routes: ["/fete/*", "fete.example.com/vip*"],
    bypass: { routes: ["/fete/images/*"], cidrs: ["192.0.2.0/24"], verifiedBots: true },
  });
  const waiter = anteroom.visitor("branded");
  await waiter.join({ turnstile: "solved" });
  return { waiter };
}

async function playWaiter({ anteroom }) {
  await anteroom.createEvent("unconfirmed", LASTING);
  const [waiter] = await anteroom.queue("unconfirmed", 1);
  return { waiter };
}

async function readAnswers(anteroom, events, others) {
  const paths = [
    ...others,
    ...[...events, "encore", "tour"].flatMap((id) => [`/events/${id}`, `/events/${id}/stats`]),
    ...["ada", "bo", "cy", "di", "eve", "fay"].map((sub) => `/events/final/subjects/${sub}`),
    ...["done", "inside", "blocked", "waiter"].map((sub) => `/events/club/subjects/${sub}`),
    ...["/events/sale/history", "/events/sale/deliveries", "/boards/league"],
  ];
  const answers = {};
  for (const path of ["/jwks.json", "/events/draw", ...paths.map((path) => `/admin${path}`)]) {
    const headers = { Authorization: `Bearer ${anteroom.env.ADMIN_TOKEN}` };
    const response = await anteroom.request(API + path, { headers });
    assert.equal(response.status, 200, `${path}: ${response.text}`);
    answers[path] = response.json;
  }
  return answers;
}

/** A visitor's cookies, and the lasting part of the last standing that they saw. */
function belongings({ jar, url, standing = {}, token }) {
  const { status, reason, position, number, place, afterDraw, ranked, revision } = standing;
  const cookies = jar.getCookieStringSync(url);
  return {
    cookies,
    token: token && !cookies.includes(token) ? token : undefined,
    revision,
    standing: { status, reason, position, number, place, afterDraw, ranked },
  };
}

function pollAll(visitors) {
  return Promise.all(visitors.map((visitor) => visitor.poll()));
}

function untilQueued(visitors) {
  return eventually(async () => (await pollAll(visitors)).every((it) => it.status === "QUEUED"));
}

function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
}
