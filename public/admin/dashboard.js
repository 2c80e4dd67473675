/** The dashboard's entry: shows the view that the URL's fragment names. */

import { hasEdits, mayLeave } from "./actions/leaving.js";
import { explain, isGone, login } from "./common/api.js";
import { byId, h } from "./common/dom.js";
import { markEntry } from "./common/vault.js";
import { boardView, boardsView } from "./views/boards.js";
import { copyView, creatorView, newEventView } from "./views/creator.js";
import { BOARD, EVENT, POOL, editorView } from "./views/editor.js";
import { eventView } from "./views/event.js";
import { eventsView } from "./views/events.js";
import { logView } from "./views/log.js";
import { poolView, poolsView } from "./views/pools.js";
import { privacyView } from "./views/privacy.js";
import { reportView } from "./views/report.js";
import { signInView } from "./views/sign-in.js";
import { staffView, tokensView } from "./views/team.js";

/**
 * By fragment, with `*` for an id. Any other shows the events.
 * @type {Record<string, (id: string, signal: AbortSignal) => Promise<(Node | string)[]>>}
 */
const VIEWS = {
  "#/new": (_, signal) => newEventView(signal),
  "#/events/*": eventView,
  "#/events/*/settings": (id, signal) => editorView(EVENT, id, signal),
  "#/events/*/copy": copyView,
  "#/events/*/report": reportView,
  "#/pools": poolsView,
  "#/new-pool": (_, signal) => creatorView(POOL, signal),
  "#/pools/*": poolView,
  "#/pools/*/settings": (id, signal) => editorView(POOL, id, signal),
  "#/boards": boardsView,
  "#/new-board": (_, signal) => creatorView(BOARD, signal),
  "#/boards/*": boardView,
  "#/boards/*/settings": (id, signal) => editorView(BOARD, id, signal),
  "#/log": logView,
  "#/log/*": logView,
  "#/staff": staffView,
  "#/tokens": tokensView,
  "#/privacy": privacyView,
};

/** Aborted on leaving a view, which stops its polling. */
let visit = new AbortController();

/** The name of whoever the view was made for. */
let shownTo = "";

/** @type {Node[] | undefined} The view that was open when their sign-in ran out, with all that they had typed. */
let putAside;

/** @param {AbortSignal} signal */
async function currentView(signal) {
  await login.resume();
  if (!login.grant) return signInView();
  const [, start, id, end] = location.hash.match(/^(#\/[\w-]+)(?:\/([a-z0-9-]+))?(.*)$/) ?? [];
  const view = VIEWS[`${start}${id ? "/*" : ""}${end}`];
  return view ? view(id, signal) : eventsView(signal);
}

/** @param {unknown} error */
function failureView(error) {
  const back = h("a", { class: "back", href: "#/" }, "Events");
  if (isGone(error)) {
    const why = "It has been deleted, or its address is mistyped. The log says who deleted what.";
    return [back, h("h1", {}, "This is not here any more"), h("p", {}, why)];
  }
  return [
    back,
    h("h1", {}, "This page did not load"),
    h("p", { class: "error" }, explain(error)),
    h("div", {}, h("button", { onclick: show }, "Try again")),
  ];
}

function showMasthead() {
  for (const id of ["sign-out", "sections"]) byId(id).hidden = !login.grant;
  for (const id of ["to-pools", "to-boards"]) byId(id).hidden = login.isLimited;
  for (const id of ["to-tokens", "to-privacy"]) byId(id).hidden = !login.is("admin");
  byId("to-staff").hidden = !login.is("admin") || !login.grant?.access;
  byId("who").textContent = login.grant ? `${login.grant.name} · ${login.grant.role}` : "";
}

async function show() {
  visit.abort();
  shownTo = "";
  const { signal } = (visit = new AbortController());
  const nodes = await currentView(signal).catch(failureView);
  if (signal.aborted) return;
  [shownTo, putAside] = [login.grant?.name ?? "", undefined];
  present(nodes);
}

/** A sign-in that runs out costs no edits: the view waits behind the form, for the same person to come back. */
function followLogin() {
  if (!login.grant && login.endedBecause && shownTo) {
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    putAside ??= [...byId("view").childNodes];
    present(signInView({ hasEdits: hasEdits() }));
  } else if (login.grant && putAside && (hasEdits() || login.grant.name === shownTo)) {
    present(putAside);
    [shownTo, putAside] = [login.grant.name, undefined];
  } else show();
}

async function signOut() {
  if (!(await mayLeave())) return;
  const hasCookie = login.grant?.access?.signedIn;
  login.end();
  if (hasCookie) location.assign("/cdn-cgi/access/logout");
}

/** @param {(Node | string)[]} nodes */
function present(nodes) {
  showMasthead();
  byId("view").replaceChildren(...nodes);
  scrollTo(0, 0);

  // Move the focus, which tells a screen reader of the new view although no page has loaded.
  const heading = document.querySelector("h1");
  document.title = `${heading?.textContent} · Anteroom`;
  heading?.setAttribute("tabindex", "-1");
  (document.getElementById("token") ?? heading)?.focus();
}

byId("sign-out").addEventListener("click", signOut);
login.addEventListener("change", followLogin);
addEventListener("pagegone", show);
addEventListener("hashchange", async ({ oldURL }) => {
  markEntry();
  if (await mayLeave()) show();
  else history.pushState(history.state, "", oldURL);
});
show();
