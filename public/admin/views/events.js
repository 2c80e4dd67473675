/** Lists the events, with their counts, and a search. */

import { errorLine } from "../actions/feedback.js";
import { call, list, login } from "../common/api.js";
import { h, setChildren, setText } from "../common/dom.js";
import { Feed } from "../common/feed.js";
import { formatCount, formatTime } from "../common/format.js";
import { phaseBadge, withPool } from "../common/phase.js";
import { guardPanel } from "../panels/guard.js";
import { pauseAllButtons } from "../panels/pause-all.js";
import { supportPanel } from "../panels/support.js";

/** @typedef {import("../common/api.js").Settings} Settings */

const POLL_MS = 5000;

/** Each count is a call to a Room, so only this many events at the top of the list have them. */
const MAX_COUNTED = 48;

/** @param {AbortSignal} signal */
export async function eventsView(signal) {
  const first = await list("events");
  const create = login.is("operator")
    ? h("a", { class: "button primary", href: "#/new" }, "New event")
    : "";
  const heading = h("h1", {}, "Events");
  if (first.length === 0) {
    const welcome = login.isLimited
      ? `You may see only ${login.grant?.events?.join(", ")}, and there is no such event. If that is a typing mistake, ask an admin.`
      : "No events yet. An event guards some routes and lets visitors in at your rate.";
    return [h("div", { class: "bar" }, heading, create), h("p", { class: "card empty" }, welcome)];
  }

  const search = h("input", {
    type: "search",
    "aria-label": "Search",
    placeholder: "Search by title, id or route",
  });
  const matching = (/** @type {Settings[]} */ all) => all.filter((it) => matches(it, search.value));
  const events = new Feed({ load: () => list("events"), everyMs: () => POLL_MS, signal }, first);
  const { cards, draw } = cardList();
  const counts = new Feed({
    load: async () => {
      const ids = matching(events.value ?? [])
        .slice(0, MAX_COUNTED)
        .map(({ id }) => id);
      return (await call("GET", `/stats?events=${ids}`)).stats;
    },
    everyMs: () => POLL_MS,
    signal,
  });
  const seesPools = () => !login.isLimited && events.value?.some(({ pool }) => pool);
  const load = async () => (seesPools() ? list("pools") : []);
  const pools = new Feed({ load, everyMs: () => POLL_MS, signal });
  const inForce = (/** @type {Settings} */ event) =>
    withPool(
      event,
      pools.value?.find(({ id }) => id === event.pool),
    );
  const redraw = () => draw(matching(events.value ?? []).map(inForce), counts.value ?? {});
  for (const feed of [events, counts, pools]) feed.watch(redraw);
  search.addEventListener("input", redraw);
  const stale = errorLine();
  counts.watchFailure((failure) =>
    setText(stale, failure && `These counts are out of date: ${failure}`),
  );

  const listed = async () => matching(await list("events"));
  const tools = login.is("operator") ? pauseAllButtons(listed, () => events.refresh()) : [];
  return [
    h("div", { class: "bar" }, heading, ...tools, create),
    login.grant?.role === "support" ? supportPanel(first) : "",
    search,
    stale,
    cards,
    login.is("operator") ? supportPanel(first) : "",
    login.isLimited ? "" : guardPanel(),
  ];
}

/**
 * @param {Settings} event
 * @param {string} query
 */
function matches({ id, title, pool, routes }, query) {
  const text = [id, title, pool, ...routes].join(" ").toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** A card is kept from one draw to the next, so that it keeps the focus. */
function cardList() {
  const cards = h("ul", { class: "events" });
  const none = h("li", { class: "card empty" }, "No event matches.");
  /** @type {Map<string, ReturnType<typeof eventCard>>} */
  const known = new Map();
  /** @type {(events: Settings[], counts: Record<string, Settings | null>) => void} */
  const draw = (events, counts) => {
    const shown = events.map((event) => {
      const card = known.get(event.id) ?? eventCard(event.id);
      known.set(event.id, card);
      card.show(event, counts[event.id]);
      return card.element;
    });
    if (shown.length === 0) shown.push(none);
    setChildren(cards, shown);
  };
  return { cards, draw };
}

/** @param {string} id */
function eventCard(id) {
  const link = h("a", { href: `#/events/${id}`, dir: "auto" });
  const [phase, figures, facts] = [
    h("span"),
    h("p", { class: "counts" }),
    h("p", { class: "hint" }),
  ];
  return {
    element: h(
      "li",
      { class: "card" },
      h("div", { class: "bar" }, h("h2", {}, link), figures, phase),
      facts,
    ),
    /** @type {(event: Settings, stats?: Settings | null) => void} */
    show(event, stats) {
      setText(link, event.title || id);
      setText(facts, outline(event));
      setText(
        figures,
        stats ? `${formatCount(stats.waiting)} waiting · ${formatCount(stats.active)} active` : "",
      );
      phase.replaceChildren(phaseBadge(event));
    },
  };
}

/**
 * An event's main settings in one line.
 * @param {Settings} event
 */
export function outline(event) {
  const {
    id,
    routes,
    priority,
    ratePerMinute,
    pool,
    share = 1,
    queueing,
    opensAt,
    closesAt,
    guardFrom,
    guardUntil,
  } = event;
  const facts = [
    id,
    routes.length > 2 ? `${routes.length} routes` : routes.join(", ") || "no routes",
    priority && `priority ${priority}`,
    pool && `share ${formatCount(share)} of the pool ${pool}`,
    ratePerMinute !== undefined && `${formatCount(ratePerMinute)} a minute`,
    queueing === "atPeak" && "queues only at a peak",
    guardFrom && `guards from ${formatTime(guardFrom)}`,
    guardUntil && `guards until ${formatTime(guardUntil)}`,
    opensAt && `opens ${formatTime(opensAt)}`,
    closesAt && `closes ${formatTime(closesAt)}`,
  ];
  return facts.filter(Boolean).join(" · ");
}
