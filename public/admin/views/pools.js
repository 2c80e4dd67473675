/** Lists the pools, and shows one live: its totals, its controls, and each of its events. */

import { errorLine, guardedButton, toast } from "../actions/feedback.js";
import { downloadButton } from "../actions/files.js";
import { LiveItem } from "../actions/live-event.js";
import { call, list, login, send } from "../common/api.js";
import { h, panel, setChildren, setText } from "../common/dom.js";
import { Feed } from "../common/feed.js";
import { formatCount, formatTime } from "../common/format.js";
import { phaseBadge, whyShut, withPool } from "../common/phase.js";
import { latestActs } from "../panels/activity.js";
import { poolControlsPanel } from "../panels/controls.js";
import { liveHeading } from "../panels/heading.js";
import { statsPanel } from "../panels/stats.js";

/** @typedef {import("../common/api.js").Settings} Settings */

const POLL_MS = 5000;

/** The figures of each event, by their names in its stats. */
const COLUMNS = {
  waiting: "Waiting",
  active: "Active",
  admitted: "Admitted",
  effectiveRatePerMinute: "A minute",
};

export async function poolsView() {
  const cards = (await list("pools")).map((pool) =>
    h(
      "li",
      { class: "card" },
      h(
        "div",
        { class: "bar" },
        h("h2", {}, h("a", { href: `#/pools/${pool.id}`, dir: "auto" }, pool.title || pool.id)),
        phaseBadge(pool),
      ),
      h("p", { class: "hint" }, outline(pool)),
    ),
  );
  const create = h("a", { class: "button primary", href: "#/new-pool" }, "New pool");
  const welcome = "No pools yet. A pool lets several events share one rate, cap and checkout.";
  return [
    h("div", { class: "bar" }, h("h1", {}, "Pools"), login.is("operator") ? create : ""),
    cards.length > 0
      ? h("ul", { class: "events" }, ...cards)
      : h("p", { class: "card empty" }, welcome),
  ];
}

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
export async function poolView(id, signal) {
  const pool = new LiveItem("pool", await call("GET", `/pools/${id}`), signal);
  const trouble = errorLine();
  pool.stats.watchFailure((failure) => {
    const stale = failure && `These figures are out of date: ${failure}`;
    setText(trouble, stale || troubleIn(pool.stats.value ?? {}));
  });

  const tools = [
    downloadButton(`${id}-report.csv`, () => `${pool.path}/report`, "Report"),
    h("a", { class: "button", href: `#${pool.path}/settings` }, "Settings"),
  ];
  const heading = liveHeading(outline, tools);
  pool.settings.watch(heading.show);
  const forOperators = login.is("operator");
  return [
    h("a", { class: "back", href: "#/pools" }, "Pools"),
    heading.element,
    trouble,
    h(
      "div",
      { class: "panels" },
      statsPanel(pool, ["waiting", "active", "joined", "admitted"]),
      forOperators ? poolControlsPanel(pool) : "",
      eventsPanel(pool),
      panel({ title: "Activity", wide: true }, ...latestActs(pool)),
      forOperators ? panel({ title: "Start over", tools: [deleteButton(pool)], wide: true }) : "",
    ),
  ];
}

/** @param {Settings} pool */
function outline({ id, routes, ratePerMinute, maxActive }) {
  const cap = maxActive && `at most ${formatCount(maxActive)} inside`;
  return [id, routes.join(", "), `${formatCount(ratePerMinute)} a minute`, cap]
    .filter(Boolean)
    .join(" · ");
}

/** @param {Settings} stats */
function troubleIn({ effectiveRatePerMinute: rate, slowedSince, events = {} }) {
  const silent = Object.keys(events).filter((id) => !events[id]);
  return [
    rate === null && "The pool does not answer. Nobody new goes in until it does.",
    slowedSince &&
      `Pacing has lowered the rate since ${formatTime(slowedSince)}. It is now ${formatCount(rate)} a minute.`,
    silent.length > 0 && `These do not answer, and are not in the totals: ${silent.join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {LiveItem} pool */
function eventsPanel(pool) {
  const load = async () => (await list("events")).filter((event) => event.pool === pool.id);
  const events = new Feed({ load, everyMs: () => POLL_MS, signal: pool.signal });
  const headings = ["Event", "State", "Share", ...Object.values(COLUMNS)];
  const body = h("tbody");
  const head = h("tr", {}, ...headings.map((text) => h("th", { scope: "col" }, text)));
  const table = h("table", { class: "by-event" }, h("thead", {}, head), body);
  const none = h("p", { class: "hint" }, `Set an event’s pool to ${pool.id}, and it appears here.`);

  /** @type {Map<string, ReturnType<typeof eventRow>>} A row is kept, so that it keeps the focus. */
  const rows = new Map();
  const draw = () => {
    const shown = (events.value ?? []).map((event) => {
      const row = rows.get(event.id) ?? eventRow(event.id);
      rows.set(event.id, row);
      /** @type {Settings} */
      const stats = pool.stats.value ?? {};
      row.show(withPool(event, pool.settings.value), stats.events?.[event.id]);
      return row.element;
    });
    setChildren(body, shown);
    [table.hidden, none.hidden] = [shown.length === 0, events.value?.length !== 0];
  };
  for (const feed of [events, pool.settings, pool.stats]) feed.watch(draw);
  const frame = h("div", {
    class: "sideways",
    tabindex: 0,
    role: "group",
    "aria-label": "Figures",
  });
  frame.append(table);
  return panel({ title: "Events", wide: true }, frame, none);
}

/** @param {string} id */
function eventRow(id) {
  const [link, phase, share] = [h("a", { href: `#/events/${id}`, dir: "auto" }), h("td"), h("td")];
  const cells = Object.keys(COLUMNS).map((name) => ({ name, cell: h("td") }));
  const figures = cells.map(({ cell }) => cell);
  return {
    element: h("tr", {}, h("th", { scope: "row" }, link), phase, share, ...figures),
    /** @type {(event: Settings, stats?: Settings | null) => void} */
    show(event, stats) {
      setText(link, event.title || id);
      setText(share, formatCount(event.share ?? 1));
      phase.replaceChildren(phaseBadge(event));
      for (const { name, cell } of cells) {
        // Unless its queue is moving, an event's rate is only what it would get.
        const hasFigure =
          stats && (name !== "effectiveRatePerMinute" || (stats.waiting > 0 && !whyShut(event)));
        setText(cell, hasFigure ? formatCount(stats[name]) : "–");
      }
    },
  };
}

/** @param {LiveItem} pool */
function deleteButton({ id, path }) {
  const consequence = "Its settings go for good. Its events have to be taken out first.";
  return guardedButton(
    { verb: "Delete pool", question: `Delete ${id}?`, consequence },
    async () => {
      await send("DELETE", path);
      toast("Pool deleted");
      location.hash = "#/pools";
    },
  );
}
