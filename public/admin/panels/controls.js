/** What an operator does during a sale, each in a click or two. */

import { h, panel, setText } from "../common/dom.js";
import { actionForm, confirmed, toast } from "../common/feedback.js";
import { formatCount } from "../common/format.js";

/** @typedef {import("../common/live-event.js").LiveEvent} LiveEvent */

const COUNT = { type: "number", min: 0 };

/** @param {LiveEvent} event */
export function controlsPanel(event) {
  const rate = h("input", { ...COUNT, required: true });
  const stock = h("input", { ...COUNT, placeholder: "Not counted" });
  const message = h("textarea", { rows: 1, dir: "auto", placeholder: "None" });
  return panel(
    { title: "Controls", tools: [pauseButton(event), soldOutButton(event)], wide: true },
    h(
      "div",
      { class: "controls" },
      quickSetting(event, "ratePerMinute", "Visitors per minute", rate, "Set rate"),
      quickSetting(event, "stock", "Stock", stock, "Set stock"),
      admitForm(event),
      quickSetting(event, "message", "Message to visitors", message, "Set message"),
    ),
  );
}

/** @param {LiveEvent} event */
function pauseButton(event) {
  const button = h("button", { class: "primary" });
  event.settings.watch(({ state }) => {
    const verbs = { open: "Pause", paused: "Resume", closed: "Reopen", off: "Turn the gate on" };
    button.value = state === "open" ? "paused" : "open";
    setText(button, verbs[/** @type {keyof typeof verbs} */ (state)]);
  });
  return actionForm(async () => {
    const state = button.value;
    await event.change({ state });
    toast(`The queue is ${state}`);
  }, button);
}

/** @param {LiveEvent} event */
function soldOutButton(event) {
  const button = h("button", { class: "danger" }, "Sold out");
  let consequence = "";
  event.settings.watch(({ stock, onSoldOut }) => {
    button.disabled = stock === 0;
    consequence =
      onSoldOut === "pause"
        ? "Nobody else gets in. Those waiting keep their places for a restock."
        : "Nobody else gets in, and those waiting are told that everything has gone.";
  });
  return actionForm(async () => {
    const words = { question: "Set the stock to 0?", consequence, verb: "Mark sold out" };
    if (!(await confirmed(words))) return;
    await event.change({ stock: 0 });
    toast("Marked sold out");
  }, button);
}

/** @param {LiveEvent} event */
function admitForm(event) {
  const input = h("input", { ...COUNT, id: "count", min: 1, value: 10, required: true });
  const admit = async () => {
    const count = input.valueAsNumber;
    await event.operate("admit", { count });
    toast(`Letting in ${formatCount(count)} more`);
  };
  const label = h("label", { for: input.id }, "Let in more now");
  return actionForm(admit, label, input, h("button", {}, "Admit"));
}

/**
 * One setting, which follows the event except while the operator is changing it.
 * @param {LiveEvent} event
 * @param {string} name
 * @param {string} label
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 * @param {string} verb
 */
function quickSetting(event, name, label, input, verb) {
  let isEdited = false;
  input.id = name;
  input.addEventListener("input", () => (isEdited = true));
  event.settings.watch((settings) => {
    const text = String(settings[name] ?? "");
    if (!isEdited && input.value !== text) input.value = text;
  });

  const save = async () => {
    const text = input.value;
    const value = input.type === "number" ? Number(text) : text;
    await event.change({ [name]: text.trim() ? value : null });
    isEdited = input.value !== text;
    toast(`${label}: saved`);
  };
  return actionForm(save, h("label", { for: name }, label), input, h("button", {}, verb));
}
