/** Every setting that the editor offers. A new setting needs only a line here. */

import { ZONE } from "../common/format.js";

/**
 * @typedef {object} Field
 * @property {string} path Where it is in the settings, as the API's errors name it.
 * @property {keyof typeof import("./kinds.js").KINDS} kind
 * @property {string} label
 * @property {string} [hint]
 * @property {string} [blank] What it means to leave it empty.
 * @property {Record<string, string>} [choices] Labels by value, the default first.
 * @property {import("../common/dom.js").Attributes} [rules] For the browser to check.
 *
 * @typedef {object} Section
 * @property {string} title
 * @property {Field[]} fields
 * @property {string} [hint]
 * @property {boolean} [open] Whether it starts unfolded.
 * @property {{path: string, label: string}} [toggle] Adds or removes the object with its fields.
 */

export const LANGUAGES = {
  en: "English",
  ko: "Korean",
  ja: "Japanese",
  es: "Spanish",
  fr: "French",
  de: "German",
};

/**
 * @param {string} path
 * @param {Field["kind"]} kind
 * @param {string} label
 * @param {Partial<Field>} [more]
 * @returns {Field}
 */
export const field = (path, kind, label, more) => ({ path, kind, label, ...more });

export const STRONG = "At least 32 random bytes.";

/** @type {(kind: string) => Section} */
export const nameSection = (kind) => ({
  title: "Name",
  open: true,
  fields: [
    field("id", "text", `${kind} id`, {
      hint: "Up to 63 lower-case letters, digits and hyphens. It cannot change later.",
      rules: { required: true, pattern: "[a-z0-9][a-z0-9\\-]{0,62}", autocapitalize: "none" },
    }),
  ],
});

/** @type {Section[]} */
export const SECTIONS = [
  {
    title: "Basics",
    open: true,
    fields: [
      field("title", "text", "Title", { hint: "Shown on the waiting page." }),
      field("ratePerMinute", "count", "Visitors per minute", {
        hint: "At 0, only Admit lets anyone in. In a pool it may be left blank.",
      }),
      field("routes", "routes", "Guarded routes", {
        hint: "One a line, such as /tickets/*, /tour/*/checkout or /event.php?id=7",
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
      field("opensAt", "time", "Opens"),
      field("closesAt", "time", "Closes"),
      field("preQueueAt", "time", "Joins start", { hint: "Blank for at once." }),
      field("drawAt", "time", "Places are fixed", { hint: "Blank for at the opening." }),
      field("order", "choice", "Order", {
        choices: { fifo: "First come, first served", draw: "Random draw", ranked: "By rank" },
        hint: "It cannot change once anyone has joined.",
      }),
      field("board", "text", "Ranking board", {
        hint: "A board’s id, only for an order by rank. That also needs invites and an opening.",
        rules: { autocapitalize: "none" },
      }),
      field("ties", "choice", "Equal scores", {
        choices: { board: "As on the board", draw: "Random draw" },
        hint: "Only for an order by rank.",
      }),
      field("state", "choice", "State", {
        choices: { open: "Open", paused: "Paused", closed: "Closed", off: "Off: let everyone by" },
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
      field("page.lang", "choice", "Language", { choices: { "": "The visitor’s", ...LANGUAGES } }),
      field("page.strings", "json", "Wording", {
        hint: 'JSON, such as {"queued.heading": "Nearly there"}',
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
      }),
      field("maxActive", "count", "Most sessions at once", { blank: "No limit" }),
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
      field("tokenSeconds", "count", "Token life (seconds)", { blank: "As the idle session" }),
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
    title: "Codes and copies",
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
      field("turnstile.secret", "secret", "Secret key"),
      field("turnstile.hostnames", "lines", "Other hosts of the widget", { hint: "One a line." }),
    ],
  },
  {
    title: "Webhook",
    toggle: { path: "webhook", label: "Send reminders and news to a webhook" },
    fields: [
      field("webhook.url", "text", "Receiver’s URL", { hint: "https, or http on loopback." }),
      field("webhook.secret", "secret", "Signing secret", {
        hint: "whsec_, then 24 to 64 random bytes in base64.",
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
