/** The dashboard's entry: shows the view that the URL's fragment names. */

import { explain, login } from "./common/api.js";
import { byId, h } from "./common/dom.js";
import { mayLeave } from "./common/leaving.js";
import { markEntry } from "./common/vault.js";
import { boardView, boardsView } from "./views/boards.js";
import { BOARD, EVENT, POOL, creatorView, editorView } from "./views/editor.js";
import { eventView } from "./views/event.js";
import { eventsView } from "./views/events.js";
import { logView } from "./views/log.js";
import { poolView, poolsView } from "./views/pools.js";
import { reportView } from "./views/report.js";
import { signInView } from "./views/sign-in.js";
import { tokensView } from "./views/tokens.js";

/**
 * By fragment, with `*` for an id. Any other shows the events.
 * @type {Record<string, (id: string, signal: AbortSignal) => Promise<(Node | string)[]>>}
 */
const VIEWS = {
  "#/new": (_, signal) => creatorView(EVENT, undefined, signal),
  "#/events/*": eventView,
  "#/events/*/settings": (id, signal) => editorView(EVENT, id, signal),
  "#/events/*/copy": (id, signal) => creatorView(EVENT, id, signal),
  "#/events/*/report": reportView,
  "#/pools": poolsView,
  "#/new-pool": (_, signal) => creatorView(POOL, undefined, signal),
  "#/pools/*": poolView,
  "#/pools/*/settings": (id, signal) => editorView(POOL, id, signal),
  "#/boards": boardsView,
  "#/new-board": (_, signal) => creatorView(BOARD, undefined, signal),
  "#/boards/*": boardView,
  "#/boards/*/settings": (id, signal) => editorView(BOARD, id, signal),
  "#/log": logView,
  "#/log/*": logView,
  "#/tokens": tokensView,
};

/** Aborted on leaving a view, which stops its polling. */
let visit = new AbortController();

/** @param {AbortSignal} signal */
async function currentView(signal) {
  await login.resume();
  if (!login.token) return signInView();
  const [, start, id, end] = location.hash.match(/^(#\/[\w-]+)(?:\/([a-z0-9-]+))?(.*)$/) ?? [];
  const view = VIEWS[`${start}${id ? "/*" : ""}${end}`];
  return view ? view(id, signal) : eventsView(signal);
}

/** @param {unknown} error */
function failureView(error) {
  return [
    h("a", { class: "back", href: "#/" }, "Events"),
    h("h1", {}, "This page did not load"),
    h("p", { class: "error" }, explain(error)),
    h("div", {}, h("button", { onclick: show }, "Try again")),
  ];
}

function showMasthead() {
  for (const id of ["sign-out", "sections"]) byId(id).hidden = !login.token;
  for (const id of ["to-pools", "to-boards"]) byId(id).hidden = login.isLimited;
  byId("to-tokens").hidden = !login.is("admin");
  byId("who").textContent = login.grant ? `${login.grant.name} · ${login.grant.role}` : "";
}

async function show() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const nodes = await currentView(signal).catch(failureView);
  if (signal.aborted) return;

  showMasthead();
  byId("view").replaceChildren(...nodes);
  scrollTo(0, 0);

  // Move the focus, which tells a screen reader of the new view although no page has loaded.
  const heading = document.querySelector("h1");
  document.title = `${heading?.textContent} · Anteroom`;
  heading?.setAttribute("tabindex", "-1");
  (document.getElementById("token") ?? heading)?.focus();
}

byId("sign-out").addEventListener("click", async () => (await mayLeave()) && login.end());
login.addEventListener("change", show);
addEventListener("hashchange", async ({ oldURL }) => {
  markEntry();
  if (await mayLeave()) show();
  else history.pushState(history.state, "", oldURL);
});
show();
