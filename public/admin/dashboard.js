/** The dashboard's entry: shows the view that the URL's fragment names. */

import { explain, login } from "./common/api.js";
import { byId, h } from "./common/dom.js";
import { editorView } from "./views/editor.js";
import { eventView } from "./views/event.js";
import { eventsView } from "./views/events.js";
import { signInView } from "./views/sign-in.js";

/** Aborted on leaving a view, which stops its polling. */
let visit = new AbortController();

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Node[]>}
 */
async function currentView(signal) {
  if (!login.token) return signInView();
  if (location.hash === "#/new") return editorView();
  const [, id, editing] = location.hash.match(/^#\/events\/([a-z0-9-]+)(\/settings)?$/) ?? [];
  if (!id) return eventsView();
  return editing ? editorView(id) : eventView(id, signal);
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

async function show() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const nodes = await currentView(signal).catch(failureView);
  if (signal.aborted) return;

  byId("sign-out").hidden = !login.token;
  byId("view").replaceChildren(...nodes);
  scrollTo(0, 0);

  // Move the focus, which tells a screen reader of the new view although no page has loaded.
  const heading = document.querySelector("h1");
  document.title = `${heading?.textContent} · Anteroom`;
  heading?.setAttribute("tabindex", "-1");
  (document.getElementById("token") ?? heading)?.focus();
}

byId("sign-out").addEventListener("click", () => login.end());
login.addEventListener("change", show);
addEventListener("hashchange", show);
show();
