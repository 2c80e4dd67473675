/** What an operator does during a sale, each in a click or two. */

import { actionForm, confirmed, toast } from "../actions/feedback.js";
import { login } from "../common/api.js";
import { h, panel, setAttributes, setText } from "../common/dom.js";
import { formatCount } from "../common/format.js";
import { LiveField } from "../common/live-field.js";
import { whyShut } from "../common/phase.js";
import { Clash } from "../settings/saving.js";
import { describeValue, shortened } from "../settings/words.js";

/** @import { LiveEvent, LiveItem } from "../actions/live-event.js" */

const COUNT = { type: "number", min: 0 };

/** @param {LiveEvent} event */
export function controlsPanel(event) {
  const { pool, ratePerMinute } = event.settings.value ?? {};
  const rate = h("input", { ...COUNT, required: !pool, placeholder: pool && "As the pool allows" });
  const share = h("input", { ...COUNT, min: 1, placeholder: "1" });
  const message = h("textarea", { rows: 1, dir: "auto", placeholder: "None" });
  const controls = panelOf(event, [
    quickSetting(event, "ratePerMinute", "Visitors per minute", rate, "Set rate"),
    capSetting(event),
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
  return panelOf(pool, [
    quickSetting(pool, "ratePerMinute", "Visitors per minute", rate, "Set rate"),
    capSetting(pool),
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
function capSetting(item) {
  const cap = h("input", { ...COUNT, min: 1, placeholder: "No cap" });
  return quickSetting(item, "maxActive", "Most inside at once", cap, "Set cap");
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
  const switchTo = (/** @type {string} */ state) =>
    event.change({ state }).catch((error) => {
      if (!(error instanceof Clash)) throw error;
      const theirs = describeValue("state", error.theirs[0][1]);
      throw new Error(`Someone else has just set it to “${theirs}”, so nothing was changed.`);
    });
  const stop = async () => {
    const { news } = await switchTo("paused");
    const isOverruled = event.inForce.state === "off";
    toast(
      news(
        isOverruled
          ? "Paused, but its pool is off, so everyone still goes in"
          : "The queue is paused",
      ),
    );
  };
  const open = async () => {
    const { settings, news } = await switchTo("open");
    const shut = whyShut(event.inForce) || (settings.ratePerMinute === 0 && "its rate is 0");
    toast(news(shut ? `Resumed, but nobody goes in yet: ${shut}` : "The queue is open"));
  };
  return [actionForm(stop, pause), actionForm(open, resume)];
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
    toast((await event.change({ stock: 0 })).news("Marked sold out"));
  }, button);
}

/**
 * The field empties after an order, so that a second click orders nothing.
 * @param {LiveEvent} event
 */
function admitForm(event) {
  const input = h("input", { ...COUNT, id: "count", "data-field": "count", min: 1, value: 10 });
  // It stays the same until an answer comes, so that repeating an order whose answer was lost is safe.
  let attempt = Math.random();
  const admit = async () => {
    const count = input.valueAsNumber;
    if (!count) return input.focus();
    const headers = { "Idempotency-Key": `${attempt} ${count}` };
    const { active } = await event.operate("admit", { count }, headers);
    attempt = Math.random();
    if (input.valueAsNumber === count) input.value = "";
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
 * One setting. It follows the event, except while the operator is in its field or has typed there.
 * @param {LiveItem} event Or a pool.
 * @param {string} name
 * @param {string} label
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 * @param {string} verb
 */
function quickSetting(event, name, label, input, verb) {
  const field = new LiveField(input, (value) => shortened(describeValue(name, value), 20));
  const save = async () => {
    const text = input.value;
    const value = input.type === "number" ? Number(text) : text;
    const patch = { [name]: text.trim() ? value : null };
    const { settings, news } = await event.change(patch, { [name]: field.seen }).catch((error) => {
      if (error instanceof Clash) field.seen = error.theirs[0][1];
      throw error;
    });
    field.noteSaved(text, settings[name]);
    field.follow(event.settings.value?.[name]);
    toast(news(`${label}: ${describeValue(name, settings[name])}`));
  };
  setAttributes(input, { id: name, "data-field": name });
  event.settings.watch((settings) => field.follow(settings[name]));
  return actionForm(
    save,
    h("label", { for: name }, label),
    input,
    h("button", {}, verb),
    field.note,
  );
}
