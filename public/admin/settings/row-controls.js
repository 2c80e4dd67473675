/** The controls whose value is a list of rows: a page's wording, and a tour's dates. */

import { h } from "../common/dom.js";
import { languageChooser, languageName } from "./languages.js";
import { isObject } from "./patch.js";
import { LINES, shortened, usualLine } from "./words.js";

/** @typedef {import("./fields.js").Control} Control */
/** @typedef {string | Record<string, string>} Wording One text, or a text for each language. */

const OWN_KEY = "+";

/** The waiting page's screens, in a visitor's order, with the first words of their lines' keys. */
const SCREENS = {
  "Before joins start": ["scheduled"],
  "Asking for a code": ["code"],
  "Bot check": ["challenge"],
  "Joined, before the draw or the opening": ["prequeue"],
  "A draw or ranks": ["draw", "ranked"],
  "In the queue": ["queued", "paused", "reconnecting", "lane", "reminder", "move"],
  "Their turn": ["admitted", "form"],
  "Expired or closed": ["expired", "rejoined", "closed", "handover"],
  "Refusals and faults": ["refused", "cookies", "unavailable", "notice"],
};

/**
 * Returns a button that takes a row out of its list, and tells the form.
 * @param {() => Element} row
 * @param {string} label
 * @param {HTMLElement} next What gets the focus.
 */
function removeButton(row, label, next) {
  const remove = () => {
    row().remove();
    next.focus();
    next.dispatchEvent(new Event("input", { bubbles: true }));
  };
  return h("button", { type: "button", "aria-label": label, onclick: remove }, "Remove");
}

/** Offers every line of the waiting page, under the screen that has it. */
function lineChooser() {
  const screenOf = (/** @type {string} */ key) =>
    Object.entries(SCREENS).find(([, starts]) => starts.includes(key.split(".")[0]))?.[0];
  const groups = [...Object.keys(SCREENS), undefined].map((screen) => {
    const own = Object.entries(LINES).filter(([key]) => screenOf(key) === screen);
    const options = own.map(([value, text]) => h("option", { value }, shortened(text, 70)));
    return h("optgroup", { label: screen ?? "Buttons, labels and notes" }, ...options);
  });
  const own = h("option", { value: OWN_KEY }, "A key of your own template’s…");
  return h("select", {}, ...groups, own);
}

/**
 * @param {Record<string, Wording>} [strings]
 * @returns {Control}
 */
export function wordingControl(strings = {}) {
  const line = lineChooser();
  const ownKey = h("input", {
    "aria-label": "Key in your template",
    autocapitalize: "none",
    hidden: true,
  });
  line.addEventListener("change", () => (ownKey.hidden = line.value !== OWN_KEY));
  const list = h("div", { class: "lines" });
  /** @type {Map<string, ReturnType<typeof wordingRow>>} */
  const rows = new Map();
  const isListed = (/** @type {string} */ key) => rows.get(key)?.element.parentNode === list;
  const add = (/** @type {string} */ key, /** @type {Wording} */ wording) => {
    const row = wordingRow(key, wording, line);
    rows.set(key, row);
    list.append(row.element);
  };
  for (const [key, wording] of Object.entries(strings)) add(key, wording);

  const change = () => {
    const key = line.value === OWN_KEY ? ownKey.value.trim() : line.value;
    if (key && !isListed(key)) add(key, "");
    (rows.get(key)?.element.querySelector("textarea") ?? ownKey).focus();
  };
  const button = h("button", { type: "button", onclick: change }, "Change this line");
  return {
    element: line,
    parts: [list, h("div", { class: "row" }, line, ownKey, button)],
    read() {
      const all = [...rows].filter(([key]) => isListed(key)).map(([key, row]) => [key, row.read()]);
      const given = all.filter(([, wording]) => wording !== undefined);
      return given.length > 0 ? Object.fromEntries(given) : undefined;
    },
  };
}

/**
 * @param {string} key
 * @param {Wording} wording
 * @param {HTMLElement} next
 */
function wordingRow(key, wording, next) {
  const usual = usualLine(key);
  /** @type {(label: string, text: unknown) => HTMLTextAreaElement} */
  const area = (label, text) =>
    h(
      "textarea",
      { rows: 1, dir: "auto", "aria-label": label, placeholder: "As it is" },
      typeof text === "string" ? text : "",
    );
  const always = area(`In place of “${usual}”`, wording);
  /** @type {Map<string, HTMLTextAreaElement>} */
  const inputs = new Map();
  const labels = h("div", { class: "texts" });
  /** @type {(tag: string, text?: string) => HTMLTextAreaElement} */
  const addLanguage = (tag, text) => {
    const input = area(`${languageName(tag)} for “${usual}”`, text);
    inputs.set(tag, input);
    labels.append(h("label", { class: "stacked" }, languageName(tag), input));
    return input;
  };
  const given = typeof wording === "string" ? { en: "" } : wording;
  for (const [tag, text] of Object.entries(given)) addLanguage(tag, text);
  const chooser = languageChooser({
    value: "en",
    attributes: { "aria-label": `Language to add for “${usual}”` },
  });
  const addChosen = () => {
    const tag = chooser.read();
    if (tag) (inputs.get(tag) ?? addLanguage(tag)).focus();
  };
  const add = h("button", { type: "button", onclick: addChosen }, "Add language");
  const byLanguage = [labels, h("div", { class: "row" }, ...chooser.parts, add)];
  const varies = h("input", { type: "checkbox", checked: isObject(wording) });
  const texts = h("div", { class: "texts" });
  const show = () => texts.replaceChildren(...(varies.checked ? byLanguage : [always]));
  varies.addEventListener("input", show);
  show();

  /** @type {HTMLElement} */
  const element = h(
    "div",
    { class: "line" },
    h("p", {}, `“${usual}”`),
    texts,
    h(
      "div",
      { class: "bar" },
      h("label", { class: "toggle" }, varies, "Differs by language"),
      removeButton(() => element, `Remove your wording of “${usual}”`, next),
    ),
  );
  function read() {
    if (!varies.checked) return always.value || undefined;
    const typed = [...inputs].map(([tag, input]) => [tag, input.value]).filter(([, text]) => text);
    return typed.length > 0 ? Object.fromEntries(typed) : undefined;
  }
  return { element, read };
}

/**
 * @param {{title: string, route: string}[]} [dates]
 * @returns {Control}
 */
export function datesControl(dates = []) {
  const list = h("div", { class: "lines" });
  /** @param {{title?: string, route?: string}} date */
  function add({ title, route }) {
    const name = h("input", { value: title, placeholder: "Berlin, 12 May" });
    const page = h("input", {
      value: route,
      placeholder: "/tour/berlin/*",
      autocapitalize: "none",
    });
    /** @type {HTMLElement} */
    const row = h(
      "div",
      { class: "line row" },
      h("label", { class: "stacked" }, "Name of the date", name),
      h("label", { class: "stacked" }, "Its pages", page),
      removeButton(() => row, "Remove this date", more),
    );
    list.append(row);
    return name;
  }
  const more = h(
    "button",
    { type: "button", "aria-label": "Add a date", onclick: () => add({}).focus() },
    "Add a date",
  );
  for (const date of dates.length > 0 ? dates : [{}, {}]) add(date);
  return {
    element: more,
    parts: [list, h("div", {}, more)],
    read() {
      const texts = [...list.children].map((row) =>
        [...row.querySelectorAll("input")].map(({ value }) => value.trim()),
      );
      const given = texts.filter((row) => row.some(Boolean));
      if (given.length === 0) throw new Error("add at least one");
      if (!given.flat().every(Boolean)) throw new Error("each needs a name and its pages");
      return given.map(([title, route]) => ({ title, route }));
    },
  };
}
