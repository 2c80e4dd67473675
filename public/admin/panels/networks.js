/** Where tickets come from, and sweeps of the networks that scripts are using. */

import { actionForm, confirmed, errorLine, toast } from "../actions/feedback.js";
import { call, login, send } from "../common/api.js";
import { h, panel, setChildren, setText } from "../common/dom.js";
import { Feed } from "../common/feed.js";
import { counted, formatCount, formatInstant } from "../common/format.js";

/**
 * @typedef {{network: string, joined: number, swept: boolean}} Network
 * @typedef {{id: number, time: string, network: string, tickets: number}} Sweep
 */

const POLL_MS = 5000;
const SHOWN = 10;

/** @param {import("../actions/live-event.js").LiveEvent} event */
export function networksPanel(event) {
  /** @type {Feed<{networks: Network[], sweeps: Sweep[]}>} */
  const feed = new Feed({
    load: () => call("GET", `${event.path}/networks`),
    everyMs: () => POLL_MS,
    signal: event.signal,
  });
  const changed = (/** @type {string} */ news) => {
    toast(news);
    event.noteAction();
    return feed.refresh();
  };

  const sweep = async (/** @type {string} */ typed) => {
    const { network, tickets } = await call("POST", `${event.path}/sweeps?dryRun=true`, {
      network: typed,
    });
    const consequence = `That ends up to ${counted(tickets, "ticket")} and refuses new ones. Real people may share the network. Those who are in stay in.`;
    if (!(await confirmed({ question: `Sweep ${network}?`, consequence, verb: "Sweep" }))) return;
    await call("POST", `${event.path}/sweeps`, { network });
    await changed(`${network} is swept`);
  };
  const lift = async (/** @type {string} */ network) => {
    const id = feed.value?.sweeps.find((it) => it.network === network)?.id;
    await send("DELETE", `${event.path}/sweeps/${id}`);
    await changed(`The sweep of ${network} is lifted`);
  };

  const [list, failure, forks] = [h("ul", { class: "rows" }), errorLine(), h("p")];
  const row = keptRows();
  feed.watch(({ networks, sweeps }) => {
    const rows = [
      ...sweeps.map((it) =>
        row(it.network, `Swept ${formatInstant(it.time)}`, "Lift", () => lift(it.network)),
      ),
      ...networks
        .filter((it) => !it.swept)
        .slice(0, SHOWN)
        .map((it) =>
          row(it.network, `Tickets: ${formatCount(it.joined)}`, "Sweep", () => sweep(it.network)),
        ),
    ];
    if (rows.length === 0)
      rows.push(h("li", { class: "hint" }, "No ticket has come from a known network."));
    setChildren(list, rows);
  });
  feed.watchFailure((text) => setText(failure, text));
  event.stats.watch((stats) => {
    setText(forks, `Sessions found in more than one browser: ${formatCount(stats.forks)}.`);
  });

  const input = h("input", {
    id: "network",
    "data-field": "network",
    required: true,
    placeholder: "An address, 203.0.113.0/24 or AS64496",
  });
  const other = h(
    "details",
    {},
    h("summary", {}, "Turn away an address or a network"),
    actionForm(
      () => sweep(input.value),
      h("label", { for: input.id }, "Network"),
      input,
      h("button", {}, "Sweep it"),
    ),
  );
  return panel(
    { title: "Networks", wide: true },
    forks,
    failure,
    list,
    login.is("operator") ? other : "",
  );
}

/** A row is kept from one draw to the next, so that it keeps the focus and any error. */
function keptRows() {
  /** @type {Map<string, {element: HTMLElement, note: HTMLElement}>} */
  const known = new Map();
  /** @type {(network: string, text: string, verb: string, act: () => Promise<void>) => HTMLElement} */
  return (network, text, verb, act) => {
    const key = `${verb} ${network}`;
    const note = known.get(key)?.note ?? h("span", { class: "hint" });

    const button = () => actionForm(act, h("button", { "aria-label": key }, verb));
    const element =
      known.get(key)?.element ??
      h(
        "li",
        { class: "network" },
        h("strong", {}, network),
        note,
        login.is("operator") ? button() : "",
      );
    known.set(key, { element, note });
    setText(note, text);
    return element;
  };
}
