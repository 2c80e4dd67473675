/** Every setting that the editor offers. A new setting needs only a line here. */

import { ZONE } from "../common/format.js";

/**
 * @typedef {"text" | "prose" | "code" | "count" | "number" | "secret" | "time" | "choice" | "flag"
 *   | "lines" | "routes" | "words" | "wording" | "language" | "dates"} KindName
 *
 * @typedef {object} Control What a field shows, and how its value is read.
 * @property {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement | HTMLButtonElement} element
 * @property {Node[]} [parts] All that it shows, if that is more than its element.
 * @property {() => Control["element"]} [inUse] The part that holds the value now, if that is not always its element.
 * @property {() => unknown} read Gives `undefined` for a blank, and throws at what makes no sense.
 *
 * @typedef {object} Field
 * @property {string} path Where it is in the settings, as the API's errors name it.
 * @property {KindName} kind
 * @property {string} label
 * @property {string} [hint]
 * @property {string} [blank] What it means to leave it empty.
 * @property {Record<string, string>} [choices] Labels by value, the default first.
 * @property {import("../common/dom.js").Attributes} [rules] For the browser to check.
 * @property {Applies} [when] While this does not hold, the field is hidden and its setting is cleared.
 * @property {(() => string) | null} [generate] For a secret: makes one, or is null if it comes from elsewhere.
 *
 * @typedef {object} Section
 * @property {string} title
 * @property {Field[]} fields
 * @property {string} [hint]
 * @property {boolean} [open] Whether it starts unfolded.
 * @property {Applies} [when]
 * @property {{path: string, label: string}} [toggle] Adds or removes the object with its fields.
 *
 * @typedef {(typed: import("../common/api.js").Settings) => unknown} Applies
 */

/**
 * @param {string} path
 * @param {Field["kind"]} kind
 * @param {string} label
 * @param {Partial<Field>} [more]
 * @returns {Field}
 */
export const field = (path, kind, label, more) => ({ path, kind, label, ...more });

export const STRONG = "At least 32 random bytes. Copy it before you save: it is never shown again.";

/** @type {Applies} */
const isRanked = ({ order }) => order === "ranked";

/** @type {Applies} An event can wait for a peak only if nothing acts on joins. */
const mayWaitForPeak = ({ queueing, pool, order = "fifo", codes, invites }) =>
  queueing === "atPeak" || !(pool || order !== "fifo" || codes?.required || invites?.required);

const randomBase64 = () => btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(32))));

/** @type {(kind: string) => Field} */
export const idField = (kind) =>
  field("id", "text", `${kind} id`, {
    hint: "Up to 63 lower-case letters, digits and hyphens. It cannot change later.",
    rules: { required: true, pattern: "[a-z0-9][a-z0-9\\-]{0,62}", autocapitalize: "none" },
  });

/** @type {Section[]} */
export const SECTIONS = [
  {
    title: "Basics",
    open: true,
    fields: [
      field("title", "text", "Title", { hint: "Shown on the waiting page." }),
      field("routes", "routes", "Guarded routes", {
        hint: "The pages that need a turn, one a line, such as /tickets/* or /event.php?id=7",
      }),
      field("ratePerMinute", "count", "Visitors per minute", {
        hint: "How fast people go in. At 0, only Admit lets anyone in. In a pool it may be left blank.",
      }),
      field("maxActive", "count", "Most inside at once", {
        blank: "No limit",
        hint: "The cap: how many may be in the shop together.",
      }),
      field("addScript", "flag", "Add shop.js to guarded pages", {
        hint: "It keeps an active shopper in, and shows the queue over the page if their session ends.",
      }),
      field("message", "prose", "Message", { hint: "Plain text for everyone who waits." }),
    ],
  },
  {
    title: "Schedule and stock",
    hint: `Times are in your zone, ${ZONE}. All are optional.`,
    open: true,
    fields: [
      field("order", "choice", "Order", {
        choices: { fifo: "First come, first served", draw: "Random draw", ranked: "By rank" },
        hint: "A draw shuffles everyone who has joined by its time. The order cannot change once anyone has joined.",
      }),
      field("board", "text", "Ranking board", {
        hint: "A board’s id. An order by rank also needs invites and an opening.",
        rules: { autocapitalize: "none" },
        when: isRanked,
      }),
      field("ties", "choice", "Equal scores", {
        choices: { board: "As on the board", draw: "Random draw" },
        when: isRanked,
      }),
      field("preQueueAt", "time", "Joins start", {
        hint: "When the waiting room takes people. Blank for at once.",
      }),
      field("drawAt", "time", "Draw or ranking at", {
        hint: "When those who have joined get their places. Blank for at the opening.",
        when: ({ order = "fifo", drawAt }) => order !== "fifo" || drawAt,
      }),
      field("opensAt", "time", "Opens", { hint: "When the first people go in to the shop." }),
      field("closesAt", "time", "Closes", { hint: "Blank for never." }),
      field("state", "choice", "State", {
        choices: { open: "Open", paused: "Paused", closed: "Closed", off: "Off: let everyone by" },
        hint: "Open still keeps to the times above.",
      }),
      field("stock", "count", "Stock", { blank: "Not counted" }),
      field("onSoldOut", "choice", "When sold out", {
        choices: { close: "Close the queue", pause: "Keep places for a restock" },
      }),
    ],
  },
  {
    title: "Pool",
    hint: "The events of a pool share its rate, cap and checkout. Those on one URL are lanes.",
    fields: [
      field("pool", "text", "Pool id", { rules: { autocapitalize: "none" } }),
      field("share", "count", "Share", {
        blank: "1",
        hint: "Its weight while others have people waiting too.",
        when: ({ pool }) => pool,
      }),
    ],
  },
  {
    title: "Sharing routes with other events",
    hint: "Of the events that cover a URL and are in force, the highest guards it.",
    fields: [
      field("priority", "number", "Priority", { blank: "0" }),
      field("guardFrom", "time", "In force from", { hint: "Blank for now." }),
      field("guardUntil", "time", "In force until", {
        hint: "Then nobody else gets in, and those who are inside may finish.",
      }),
    ],
  },
  {
    title: "Waiting page",
    fields: [
      field("page.logoUrl", "text", "Logo", { hint: "A path, or an https URL." }),
      field("page.color", "text", "Colour", { hint: "#rgb or #rrggbb" }),
      field("page.lang", "language", "Language", { blank: "The visitor’s" }),
      field("page.strings", "wording", "Wording", {
        hint: "Choose a line of the page, and put it in your own words.",
      }),
      field("page.template", "code", "Template", {
        hint: "MiniJinja. It replaces the whole page.",
      }),
    ],
  },
  {
    title: "Capacity",
    fields: [
      field("queueing", "choice", "Queue", {
        choices: { always: "Always: everyone needs a token", atPeak: "Only past the limits" },
        when: mayWaitForPeak,
      }),
      field("burst", "count", "Burst", { blank: "3 seconds of the rate, at least 5" }),
      field("expectedCrowd", "count", "Expected crowd", {
        blank: "100000",
        hint: "The most who may arrive within a minute.",
      }),
      field("joinsPerMinutePerIp", "count", "Joins per minute per address", { blank: "No limit" }),
    ],
  },
  {
    title: "Pacing",
    when: ({ pacing, pool }) => pacing || !pool,
    toggle: { path: "pacing", label: "Lower the rate while the origin is slow or failing" },
    fields: [
      field("pacing.slowMs", "count", "A slow response (ms)", { blank: "2000" }),
      field("pacing.errorShare", "number", "Share of errors to allow", {
        blank: "0.02",
        hint: "From 0 to 1.",
        rules: { step: "any" },
      }),
      field("pacing.minRatePerMinute", "count", "Lowest rate per minute", {
        blank: "A hundredth of the rate",
      }),
    ],
  },
  {
    title: "Timings",
    fields: [
      field("sessionSeconds", "count", "Idle session (seconds)", { blank: "300" }),
      field("maxSessionSeconds", "count", "Longest session (seconds)", { blank: "3600" }),
      field("turnSeconds", "count", "Time to take a turn (seconds)", { blank: "90" }),
      field("lateSeconds", "count", "Grace after a missed turn (seconds)", { blank: "600" }),
      field("poll.minMs", "count", "Shortest poll interval (ms)", { blank: "1000" }),
      field("poll.maxMs", "count", "Longest poll interval (ms)", { blank: "60000" }),
      field("tokenSeconds", "count", "Token life (seconds)", {
        blank: "As the idle session",
        when: ({ tokenSeconds, oneBrowser }) => tokenSeconds || !oneBrowser,
      }),
    ],
  },
  {
    title: "Bypass",
    fields: [
      field("bypass.routes", "routes", "Routes that need no token", { hint: "One a line." }),
      field("bypass.extensions", "words", "Kinds of file that need no token", {
        hint: "Extensions, such as css js png",
      }),
      field("bypass.cidrs", "lines", "Addresses that skip the queue", {
        hint: "One a line, such as 192.0.2.0/24",
      }),
      field("bypass.verifiedBots", "flag", "Verified crawlers skip the queue"),
    ],
  },
  {
    title: "Bypass by a secret header",
    toggle: { path: "bypass.header", label: "Monitors and partners skip the queue with a header" },
    fields: [
      field("bypass.header.name", "text", "Header’s name", { hint: "Such as X-Monitor-Key" }),
      field("bypass.header.secret", "secret", "Header’s value", { hint: STRONG }),
    ],
  },
  {
    title: "Invites",
    toggle: { path: "invites", label: "Accept invites" },
    fields: [
      field("invites.secret", "secret", "Invite secret", { hint: STRONG }),
      field("invites.loginUrl", "text", "Sign-in URL", {
        hint: "{return} becomes the URL that was asked for.",
      }),
      field("invites.maxSessions", "count", "Sessions per member", { blank: "No limit" }),
      field("invites.required", "flag", "Nobody joins without an invite"),
    ],
  },
  {
    title: "Access codes and shared sessions",
    fields: [
      field("codes.required", "flag", "Nobody joins without an access code"),
      field("oneBrowser", "flag", "A session works in one browser only"),
    ],
  },
  {
    title: "Bot check",
    toggle: { path: "turnstile", label: "Check new visitors with Turnstile" },
    fields: [
      field("turnstile.siteKey", "text", "Site key"),
      field("turnstile.secret", "secret", "Secret key", { generate: null }),
      field("turnstile.hostnames", "lines", "Other hosts of the widget", { hint: "One a line." }),
    ],
  },
  {
    title: "Webhook",
    toggle: { path: "webhook", label: "Send reminders and news to a webhook" },
    fields: [
      field("webhook.url", "text", "Receiver’s URL", { hint: "https, or http on loopback." }),
      field("webhook.secret", "secret", "Signing secret", {
        hint: "whsec_, then 24 to 64 random bytes in base64. Copy it before you save. After a change, the old one signs too for 24 hours.",
        generate: () => `whsec_${randomBase64()}`,
      }),
      field("webhook.openingSoonSeconds", "count", "Notice of the opening (seconds)", {
        blank: "600",
      }),
      field("webhook.turnSoonSeconds", "count", "Notice of a turn (seconds)", { blank: "600" }),
      field("webhook.missedSeconds", "count", "Turn missed after (seconds)", { blank: "300" }),
      field("webhook.stalledSeconds", "count", "Stalled after (seconds)", { blank: "300" }),
      field("webhook.summaryTime", "text", "Daily summary at (UTC)", { blank: "00:00" }),
    ],
  },
  {
    title: "Other sites and cookies",
    fields: [
      field("allowedOrigins", "lines", "Allowed origins", {
        hint: "One a line, such as https://shop.example.com",
      }),
      field("cookie.domain", "text", "Cookie domain", { blank: "This host only" }),
      field("cookie.sameSite", "choice", "Cookie SameSite", {
        choices: { lax: "Lax", strict: "Strict", none: "None" },
      }),
    ],
  },
  {
    title: "Trusted proxy",
    toggle: { path: "trustedProxy", label: "Another CDN is in front" },
    fields: [
      field("trustedProxy.secret", "secret", "Proxy secret", { hint: STRONG }),
      field("trustedProxy.ipHeader", "text", "Header with the visitor’s address"),
      field("trustedProxy.hostHeader", "text", "Header with the host"),
    ],
  },
  {
    title: "Origin access",
    toggle: { path: "originAccess", label: "Let the origin admit, release, hold and set stock" },
    fields: [field("originAccess.secret", "secret", "Origin’s token", { hint: STRONG })],
  },
];

/**
 * Returns an event's field for use in another form.
 * @param {string} path
 * @param {Partial<Field>} [changes]
 * @returns {Field}
 */
export function eventField(path, changes) {
  const found = SECTIONS.flatMap(({ fields }) => fields).find((other) => other.path === path);
  if (!found) throw new Error(`An event has no field ${path}`);
  return { ...found, ...changes };
}
