/** The waiting page as the Worker would render it, in any state and language. */

import { call, explain } from "../common/api.js";
import { h, panel, select } from "../common/dom.js";
import { languageChooser } from "../settings/languages.js";
import { inFormWords } from "../settings/words.js";

const TYPING_PAUSE_MS = 400;

const STATES = {
  queued: "In the queue",
  scheduled: "Before joins start",
  prequeue: "Joined, before the opening",
  draw: "Before a draw",
  drawn: "After a draw",
  ranked: "By rank",
  paused: "Paused",
  restock: "Waiting for stock",
  admitted: "Their turn",
  soldOut: "Sold out",
  closed: "Closed",
  expired: "Expired",
  code: "Asking for a code",
  moved: "Moved to another device",
  challenge: "Bot check",
  invite: "No invite",
  refused: "Blocked",
  limited: "Too many joins",
  cookies: "Cookies blocked",
  unavailable: "Very busy",
};

/** @param {import("../actions/live-event.js").LiveEvent} event */
export function previewPanel(event) {
  const { element, refresh } = pagePreview(event.id);
  let shown = "";
  event.settings.watch((settings) => {
    const latest = JSON.stringify(settings);
    if (shown && shown !== latest) refresh();
    shown = latest;
  });
  return element;
}

/**
 * @param {string} id
 * @param {() => object} [unsaved] Gives a merge patch to try, or the settings of an event that `isNew`.
 */
export function pagePreview(id, unsaved = () => ({}), { isNew = false } = {}) {
  const state = select(STATES, { "aria-label": "Preview state", onchange: refresh });
  const lang = languageChooser({ value: "en", attributes: { "aria-label": "Preview language" } });
  for (const part of lang.parts) part.addEventListener("change", refresh);
  const note = h("p", { class: "hint", role: "status" });
  const frame = h("iframe", {
    title: "Preview of the waiting page",
    src: "/_anteroom/admin/preview.html",
    onload: refresh,
  });
  let newest = 0;

  async function refresh() {
    const request = ++newest;
    try {
      const query = new URLSearchParams({
        state: state.value,
        lang: lang.read() ?? "",
        new: String(isNew),
      });
      const { html } = await call("POST", `/events/${id}/preview?${query}`, unsaved());
      if (request !== newest) return;
      frame.contentWindow?.postMessage({ html }, location.origin);
      frame.hidden = false;
      note.textContent = "";
    } catch (error) {
      if (request !== newest) return;
      frame.hidden = true;
      note.textContent = `No preview. ${inFormWords(explain(error))}`;
    }
  }

  /** @param {HTMLElement} form The preview is refreshed whenever the typing in it pauses. */
  function follow(form) {
    let timer = 0;
    form.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(refresh, TYPING_PAUSE_MS);
    });
  }

  const element = panel({ title: "Preview", tools: [state, ...lang.parts] }, note, frame);
  return { element, refresh, follow };
}
