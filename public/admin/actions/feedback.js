/** Asks before an action that cannot be undone, and tells how an action went. */

import { explain } from "../common/api.js";
import { byId, h } from "../common/dom.js";
import { inFormWords } from "../settings/words.js";

const TOAST_MS = 4000;
let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), TOAST_MS);
}

/** A place for an error, which takes no room while it is empty. */
export function errorLine() {
  return h("p", { class: "error", role: "alert" });
}

/**
 * A form that runs one `action` at a time, counts a double click once, and shows its failure. A control's `data-field`
 * is its name in the API, which its label replaces in that.
 * @param {() => Promise<unknown>} action
 * @param {Node[]} children
 */
export function actionForm(action, ...children) {
  const error = errorLine();
  const form = h("form", { class: "action" }, ...children, error);
  let isSecondClick = false;
  form.addEventListener("click", ({ detail, target }) => {
    isSecondClick = detail > 1 && target instanceof HTMLButtonElement;
    setTimeout(() => (isSecondClick = false));
  });
  form.addEventListener("submit", async (submission) => {
    submission.preventDefault();
    if (form.ariaBusy || isSecondClick) return;
    form.ariaBusy = "true";
    error.textContent = "";
    await action().catch((failure) => {
      const faults = explain(failure).split("\n");
      error.textContent = faults.map((fault) => inWordsOf(form, fault)).join("\n");
    });
    form.ariaBusy = null;
  });
  return form;
}

/**
 * @param {HTMLFormElement} form
 * @param {string} message One of the API's.
 */
function inWordsOf(form, message) {
  const [, name, fault] = message.match(/^(\w+)(?:\[\d+\])?: (.+)/s) ?? [];
  /** @type {HTMLInputElement | null} */
  const control = name ? form.querySelector(`[data-field="${name}"]`) : null;
  const label = control?.labels?.[0]?.firstChild?.textContent;
  return label ? `“${label}”: ${inFormWords(fault)}` : inFormWords(message);
}

/**
 * Resolves to whether the operator agreed. The focus starts on Cancel.
 * @param {{question: string, consequence: string | Node, verb: string, isSafe?: boolean}} words
 * @returns {Promise<boolean>}
 */
export function confirmed({ question, consequence, verb, isSafe }) {
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { class: "card", "aria-labelledby": "question", "aria-describedby": "consequence" },
    h("h2", { id: "question" }, question),
    h("div", { id: "consequence", tabindex: 0 }, consequence),
    h(
      "div",
      { class: "bar end" },
      h("button", { autofocus: true, onclick: () => dialog.close() }, "Cancel"),
      h(
        "button",
        { class: isSafe ? "primary" : "primary danger", onclick: () => dialog.close("yes") },
        verb,
      ),
    ),
  );
  byId("view").append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}

/**
 * A button that runs `action` once the operator has agreed.
 * @param {Parameters<typeof confirmed>[0]} words
 * @param {() => Promise<void>} action
 */
export function guardedButton(words, action) {
  const ask = async () => (await confirmed(words)) && action();
  return actionForm(ask, h("button", { class: "danger" }, words.verb));
}
