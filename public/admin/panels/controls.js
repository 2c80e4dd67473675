/** What an operator does during a sale, each in a click or two. */

import { explain, login } from "../common/api.js";
import { h, panel, setText } from "../common/dom.js";
import { actionForm, confirmed, toast } from "../common/feedback.js";
import { formatCount } from "../common/format.js";
import { whyShut } from "../common/phase.js";
import { saveChanges } from "../settings/saving.js";
import { inFormWords } from "../settings/words.js";

/** @import { LiveEvent, LiveItem } from "../common/live-event.js" */

const COUNT = { type: "number", min: 0 };

/** @param {LiveEvent} event */
export function controlsPanel(event) {
  const { pool, ratePerMinute } = event.settings.value ?? {};
  const rate = h("input", { ...COUNT, required: !pool, placeholder: pool && "As the pool allows" });
  const share = h("input", { ...COUNT, min: 1, placeholder: "1" });
  const message = h("textarea", { rows: 1, dir: "auto", placeholder: "None" });
  const controls = panelOf(event, [
    quickSetting(event, "ratePerMinute", "Visitors per minute", rate, "Set rate"),
    stockSetting(event),
    pool && !login.isLimited
      ? quickSetting(event, "share", "Share of the pool", share, "Set share")
      : "",
    // It adds to the event's own rate, and never to a pool's.
    ratePerMinute === undefined ? "" : admitForm(event),
    quickSetting(event, "message", "Message to visitors", message, "Set message"),
  ]);
  controls.append(outstandingOrders(event));
  return controls;
}

/** @param {LiveItem} pool */
export function poolControlsPanel(pool) {
  const rate = h("input", { ...COUNT, required: true });
  const cap = h("input", { ...COUNT, min: 1, placeholder: "No cap" });
  return panelOf(pool, [
    quickSetting(pool, "ratePerMinute", "Visitors per minute", rate, "Set rate"),
    quickSetting(pool, "maxActive", "Most inside at once", cap, "Set cap"),
    stockSetting(pool),
  ]);
}

/**
 * @param {LiveItem} item
 * @param {(Node | string)[]} controls
 */
function panelOf(item, controls) {
  const tools = [...stateButtons(item), soldOutButton(item)];
  return panel(
    { title: "Controls", tools, wide: true },
    h("div", { class: "controls" }, ...controls),
  );
}

/** @param {LiveItem} item */
function stockSetting(item) {
  const stock = h("input", { ...COUNT, placeholder: "Not counted" });
  return quickSetting(item, "stock", "Stock", stock, "Set stock");
}

/**
 * Two buttons, so that a second click cannot undo the first.
 * @param {LiveItem} event Or a pool.
 */
function stateButtons(event) {
  const [pause, resume] = [
    h("button", { class: "primary" }, "Pause"),
    h("button", { class: "primary" }),
  ];
  event.settings.watch(({ state }) => {
    setText(resume, { closed: "Reopen", off: "Turn the gate on" }[String(state)] ?? "Resume");
    pause.disabled = state !== "open";
    resume.disabled = state === "open";
  });
  const open = async () => {
    const settings = await saveChanges(event.path, { ...event.settings.value }, { state: "open" });
    event.showSaved(settings);
    const shut = whyShut(event.inForce) || (settings.ratePerMinute === 0 && "its rate is 0");
    toast(shut ? `Resumed, but nobody goes in yet: ${shut}` : "The queue is open");
  };
  return [
    actionForm(
      () => event.change({ state: "paused" }).then(() => toast("The queue is paused")),
      pause,
    ),
    actionForm(open, resume),
  ];
}

/** @param {LiveItem} event Or a pool. */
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

/**
 * The field empties after an order, so that a second click orders nothing.
 * @param {LiveEvent} event
 */
function admitForm(event) {
  const input = h("input", { ...COUNT, id: "count", min: 1, value: 10 });
  // It stays the same until an answer comes, so that repeating an order whose answer was lost is safe.
  let attempt = Math.random();
  const admit = async () => {
    const count = input.valueAsNumber;
    if (!count) return input.focus();
    const headers = { "Idempotency-Key": `${attempt} ${count}` };
    const { active } = await event.operate("admit", { count }, headers);
    [input.value, attempt] = ["", Math.random()];
    const shut = whyShut(event.inForce, active);
    const ordered = `${formatCount(count)} more`;
    toast(shut ? `Ordered ${ordered}, but they wait: ${shut}` : `Letting in ${ordered}`);
  };
  const label = h("label", { for: input.id }, "Let in more now");
  return actionForm(admit, label, input, h("button", {}, "Admit"));
}

/** @param {LiveEvent} event */
function outstandingOrders(event) {
  const text = h("p", { role: "status" });
  const cancel = actionForm(
    async () => {
      await event.operate("admit", { available: 0 });
      toast("The order is cancelled");
    },
    h("button", {}, "Cancel the order"),
  );
  const row = h("div", { class: "bar", hidden: true }, text, cancel);
  event.stats.watch(({ available, active }) => {
    const settings = event.inForce;
    const [shut, cap] = [whyShut(settings, active), settings.maxActive];
    row.hidden = available === 0;
    setText(
      text,
      `${formatCount(available)} ordered in, and not in yet${shut && `: ${shut}`}.` +
        (cap ? ` Sessions: ${formatCount(active)} of at most ${formatCount(cap)}.` : ""),
    );
  });
  return row;
}

/**
 * One setting. It follows the event, except while the operator is in the middle of changing it.
 * @param {LiveItem} event Or a pool.
 * @param {string} name
 * @param {string} label
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 * @param {string} verb
 */
function quickSetting(event, name, label, input, verb) {
  /** @type {import("../common/api.js").Settings} The value that the field last took from the event. */
  const known = {};
  const textOf = (/** @type {unknown} */ value) => String(value ?? "");
  const follow = (/** @type {unknown} */ value) => (input.value = textOf((known[name] = value)));

  const save = async () => {
    const text = input.value;
    const value = input.type === "number" ? Number(text) : text;
    // A stock count is typed to replace the running one, whatever that has come to meanwhile.
    const patch = { [name]: text.trim() ? value : null };
    const saving = name === "stock" ? event.change(patch) : saveChanges(event.path, known, patch);
    const saved = await saving.catch((error) => {
      throw new Error(inFormWords(explain(error)));
    });
    known[name] = saved[name];
    event.showSaved(saved);
    toast(`${label}: saved`);
  };
  const form = actionForm(save, h("label", { for: name }, label), input, h("button", {}, verb));
  input.id = name;
  event.settings.watch((settings) => {
    const isBeingChanged = form.matches(":focus-within") && input.value !== textOf(known[name]);
    if (settings[name] !== known[name] && !isBeingChanged) follow(settings[name]);
  });
  return form;
}
