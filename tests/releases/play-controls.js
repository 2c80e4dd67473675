// The first half of a sale that uses what came with 0.1.0: codes, rotating sessions, sweeps, passes, moves,
// visits, named tokens and the audit log. `e2e/storage/upgrade-controls.test.js` plays the second.

import assert from "node:assert/strict";
import { API, HOUR, eventually, sleep } from "../support/index.js";
import { untilAdmitted } from "../support/sale.js";
import { addColleague, auditLog, pathOf, useLink } from "../support/team.js";
import { LASTING } from "./lasting.js";
import { fakeSecret } from "./secrets.js";

/** A token that was replaced is known for a copy's after 20 seconds. */
const UNTIL_DEAD_MS = 21_000;
/** A browser has settled on a token after 10. */
const UNTIL_SETTLED_MS = 11_000;

const from = (address) => ({ "CF-Connecting-IP": address });

/**
 * Returns the `cast` by event, the links and tokens that were `issued`, the `reads` whose answers are to be
 * kept, and `finish`, which does what must be fresh when the release stops.
 */
export async function playControls(stage) {
  const issued = { tokens: await playStaff(stage) };
  const cast = {
    coded: await playCodes(stage),
    swept: await playSweeps(stage),
    desk: await playLinks(stage, issued),
    site: await playVisits(stage),
    off: await playOpenDoor(stage),
    single: await playRotation(stage),
  };
  return {
    cast,
    issued,
    reads: [
      "/tokens",
      "/events/coded/codes/stats",
      "/events/swept/networks",
      "/events/desk/report",
    ],
    async finish() {
      await slowDown(stage);
      await cast.single.shopper.renew();
      issued.audit = await auditLog(stage.anteroom);
      await stage.anteroom.request("/_cut-off-audit");
      await stage.anteroom.admit("coded", { count: 1 });
    },
  };
}

/** A token of each kind, one that is revoked, and an event that the limited operator has made. */
async function playStaff({ anteroom, inSeconds }) {
  const grants = {
    reader: { role: "reader", expiresAt: inSeconds(HOUR) },
    support: { role: "support", events: ["desk"] },
    promoter: { role: "operator", events: ["tour", "spare"], routes: ["/tour/*", "/event.php"] },
    revoked: { role: "admin" },
  };
  const staff = {};
  for (const [name, grant] of Object.entries(grants)) {
    staff[name] = await addColleague(anteroom, { name, ...grant });
  }
  assert.equal((await anteroom.admin("DELETE", "/tokens/revoked")).status, 204);
  const made = await staff.promoter("PUT", "/events/tour", {
    ...LASTING,
    routes: ["/tour/*/buy/*", "/event.php?id=7"],
    priority: 3,
    guardFrom: inSeconds(-HOUR),
    guardUntil: inSeconds(24 * HOUR),
    bypass: { extensions: ["css"], header: { name: "X-Monitor", secret: fakeSecret("monitors") } },
    applied: JSON.stringify({ ratePerMinute: "X-zrZv_IbzjZ" }),
  });
  assert.equal(made.status, 200, made.text);
  return Object.fromEntries(Object.entries(staff).map(([name, { token }]) => [name, token]));
}

/** Codes that are unused, partly used, used up and revoked. */
async function playCodes({ anteroom }) {
  await anteroom.createEvent("coded", { ...LASTING, codes: { required: true } });
  const imported = await anteroom.admin("POST", "/events/coded/codes", {
    headers: { "Content-Type": "text/csv" },
    body: "code,uses\nFan-Club,2\nonce,1\nfresh,1\nleaked,5\n",
  });
  assert.equal(imported.status, 200, imported.text);
  const cast = {};
  for (const [name, code] of Object.entries({ fan: "fan club", solo: "ONCE", tout: "leaked" })) {
    cast[name] = anteroom.visitor("coded");
    await cast[name].join({ code }, { "Idempotency-Key": name });
  }
  await anteroom.admin("POST", "/events/coded/codes/revoke", { json: { code: "leaked" } });
  return cast;
}

/** One network is swept, and another was for a while. */
async function playSweeps({ anteroom }) {
  await anteroom.createEvent("swept", LASTING);
  const addresses = { script: "192.0.2.1", pardoned: "2001:db8:1::1", fan: "198.51.100.1" };
  const cast = {};
  for (const [name, address] of Object.entries(addresses)) {
    cast[name] = anteroom.visitor("swept");
    await cast[name].join(undefined, from(address));
  }
  const sweep = (network) => anteroom.admin("POST", "/events/swept/sweeps", { json: { network } });
  const { id } = (await sweep("2001:db8:1::/48")).json;
  await sweep("192.0.2.0/24");
  await anteroom.admin("DELETE", `/events/swept/sweeps/${id}`);
  await eventually(async () => (await cast.script.poll()).reason === "blocked");
  await eventually(async () => (await cast.pardoned.poll()).status === "QUEUED");
  return cast;
}

/** A session and a place that have moved, a pass that has been used, and one link of each kind that has not. */
async function playLinks({ anteroom }, issued) {
  await anteroom.createEvent("desk", { ...LASTING, routes: ["/desk/*"] });
  const [oldShopper, first, laptop, caller] = await anteroom.queue("desk", 4);
  const [shopper, phone] = [anteroom.visitor("desk"), anteroom.visitor("desk")];
  const moveLink = async (visitor) => pathOf((await visitor.call("POST", "move")).json.url);
  const passLink = async (json) =>
    pathOf((await anteroom.admin("POST", "/events/desk/passes", { json })).json.url);

  await anteroom.admit("desk", { count: 1 });
  await untilAdmitted(oldShopper);
  issued.links = {
    usedMove: await moveLink(laptop),
    usedPass: await passLink({ reference: caller.standing.reference }),
    move: await moveLink(first),
    pass: await passLink({ return: "/desk/seats" }),
  };
  const uses = [
    [shopper, await moveLink(oldShopper)],
    [phone, issued.links.usedMove],
    [caller, issued.links.usedPass],
  ];
  for (const [visitor, link] of uses) {
    assert.equal((await useLink(visitor, anteroom.url + link)).status, 303);
  }
  const cast = { oldShopper, shopper, first, laptop, phone, caller };
  await eventually(async () => {
    for (const visitor of Object.values(cast)) await visitor.poll();
    return [oldShopper, laptop].every(({ standing }) => standing.reason === "moved");
  });
  return cast;
}

/** Someone who has walked into a quiet site. */
async function playVisits({ anteroom }) {
  await anteroom.createEvent("site", {
    ...LASTING,
    ratePerMinute: 6000,
    routes: ["/site/*"],
    queueing: "atPeak",
    pacing: { slowMs: 5000, errorShare: 0.1, minRatePerMinute: 600 },
  });
  const browser = anteroom.visitor("site");
  await eventually(async () => "set-cookie" in (await browser.navigate("/site/")).headers);
  return { browser };
}

/** The site's origin fails until pacing has lowered the rate. */
async function slowDown({ anteroom, origin }) {
  origin.on("/site/broken", (_, response) => response.writeHead(500).end());
  const visitors = Array.from({ length: 6 }, () => anteroom.visitor("site"));
  await eventually(async () => {
    await Promise.all(
      visitors.map((it, nth) => it.navigate("/site/broken", from(`192.0.2.${nth}`))),
    );
    return Boolean((await anteroom.stats("site")).slowedSince);
  });
}

/** Someone with a token from the wait page of an event that is off. */
async function playOpenDoor({ anteroom }) {
  await anteroom.createEvent("off", { ...LASTING, state: "off" });
  const walker = anteroom.visitor("off");
  await walker.navigate(`${API}/events/off/wait?return=/about`);
  return { walker };
}

/** Under `oneBrowser`, a session whose token has been replaced twice, and a copy that has been found out. */
async function playRotation({ anteroom }) {
  await anteroom.createEvent("single", { ...LASTING, routes: ["/single/*"], oneBrowser: true });
  const [shopper] = await anteroom.queue("single", 1);
  await anteroom.admit("single", { count: 1 });
  await untilAdmitted(shopper);
  const copy = anteroom.visitor("single", { jar: shopper.jar.cloneSync() });
  for (const ms of [UNTIL_SETTLED_MS, UNTIL_SETTLED_MS, UNTIL_DEAD_MS]) {
    await sleep(ms);
    await shopper.renew();
  }
  assert.equal((await copy.poll()).reason, "forked");
  return { shopper, copy };
}
