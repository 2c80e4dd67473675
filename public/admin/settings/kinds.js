/** The control for each kind of setting, and how a value goes into it and comes out. */

import { h, select } from "../common/dom.js";
import { toWallClock } from "../common/format.js";

/**
 * @typedef {object} Control
 * @property {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} element
 * @property {() => unknown} read Gives `undefined` for a blank, and throws at what makes no sense.
 */

/**
 * @param {Control["element"]} element
 * @param {string | undefined} text
 * @param {(text: string) => unknown} [parse]
 * @returns {Control}
 */
function control(element, text = "", parse = (typed) => typed) {
  element.value = text;
  return { element, read: () => (element.value.trim() ? parse(element.value) : undefined) };
}

/** @param {number} rows */
const codeArea = (rows) =>
  h("textarea", { class: "code", rows, spellcheck: "false", autocapitalize: "none" });

/** @param {string} text */
const trim = (text) => text.trim();

/** @satisfies {Record<string, (value: any, field: {choices?: Record<string, string>}) => Control>} */
export const KINDS = {
  text: (value) => control(h("input"), value, trim),

  prose: (value) => control(h("textarea", { rows: 2, dir: "auto" }), value),

  code: (value) => control(codeArea(6), value),

  json: (value) => control(codeArea(4), JSON.stringify(value, null, 2), JSON.parse),

  count: (value) => control(h("input", { type: "number", min: 0 }), value, Number),

  /** The API never returns a secret, so it starts blank, and a blank changes nothing. */
  secret: () => control(h("input", { type: "password", autocomplete: "new-password" }), ""),

  lines: (value) =>
    control(codeArea(2), value?.join("\n"), (text) => text.split("\n").map(trim).filter(Boolean)),

  /** It asks for seconds only where the stored time has some. */
  time(value) {
    const step = value && new Date(value).getSeconds() > 0 ? 1 : 60;
    const input = h("input", { type: "datetime-local", step });
    return control(input, value && toWallClock(value), (text) => new Date(text).toISOString());
  },

  choice: (value, { choices = {} }) => control(select(choices), value ?? Object.keys(choices)[0]),

  flag(value) {
    const element = h("input", { type: "checkbox", checked: Boolean(value) });
    return { element, read: () => element.checked };
  },
};
