/** The control for each kind of setting, and how a value goes into it and comes out. */

import { h, select } from "../common/dom.js";
import { ZONE, toWallClock } from "../common/format.js";
import { languageChooser } from "./languages.js";
import { datesControl, wordingControl } from "./row-controls.js";

/** @import { Control, Field, KindName } from "./fields.js" */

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

/** @type {(value: string[] | undefined, separator: RegExp) => Control} */
const listControl = (value, separator) =>
  control(codeArea(2), value?.join("\n"), (text) =>
    text.split(separator).map(trim).filter(Boolean),
  );

/** @param {string} text The value of a `datetime-local` input. */
function instantAt(text) {
  const instant = new Date(text).toISOString();
  if (toWallClock(instant).startsWith(text)) return instant;
  throw new Error(`that time does not exist in ${ZONE}, because the clocks go forward`);
}

function randomHex() {
  const bytes = [...crypto.getRandomValues(new Uint8Array(32))];
  return bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @type {Record<KindName, (value: any, field: Field) => Control>} */
export const KINDS = {
  text: (value) => control(h("input"), value, trim),

  prose: (value) => control(h("textarea", { rows: 2, dir: "auto" }), value),

  code: (value) => control(codeArea(6), value),

  wording: wordingControl,

  language: (value, { blank }) => languageChooser({ value, none: blank }),

  dates: datesControl,

  count: (value) => control(h("input", { type: "number", min: 0 }), value, Number),

  number: (value) => control(h("input", { type: "number" }), value, Number),

  /** The API never returns a secret, so it starts blank, and a blank changes nothing. */
  secret(value, { generate = randomHex }) {
    const input = h("input", {
      type: "password",
      autocomplete: "new-password",
      spellcheck: "false",
    });
    const reveal = (/** @type {boolean} */ isShown) => {
      input.type = isShown ? "text" : "password";
      show.textContent = isShown ? "Hide" : "Show";
    };
    const show = h(
      "button",
      { type: "button", onclick: () => reveal(input.type === "password") },
      "Show",
    );
    const fill = () => {
      input.value = generate?.() ?? "";
      input.dispatchEvent(new Event("input", { bubbles: true }));
      reveal(true);
      input.select();
    };
    const make = generate ? h("button", { type: "button", onclick: fill }, "Generate") : "";
    return {
      ...control(input, value, trim),
      parts: [h("div", { class: "row" }, input, make, show)],
    };
  },

  /** No entry holds a comma or a space, so either may stand for a new line. */
  lines: (value) => listControl(value, /[\s,;]+/),
  /** A route may hold either, but not just before a slash. */
  routes: (value) => listControl(value, /\n|[,;]?[ \t]+(?=\/|\S+\.\S+\/)|[,;](?=\/)|[,;][ \t]*$/m),
  words: (value) =>
    control(h("input", { autocapitalize: "none" }), value?.join(" "), (text) =>
      text.split(/[\s,]+/).filter(Boolean),
    ),

  /** It asks for seconds only where the stored time has some. */
  time(value) {
    const step = value && new Date(value).getSeconds() > 0 ? 1 : 60;
    const input = h("input", { type: "datetime-local", step });
    return control(input, value && toWallClock(value), instantAt);
  },

  /** A setting that is left out stays so while its default is chosen. */
  choice(value, { choices = {} }) {
    const [usual] = Object.keys(choices);
    return control(select(choices), value ?? usual, (text) =>
      value === undefined && text === usual ? undefined : text,
    );
  },

  flag(value) {
    const element = h("input", { type: "checkbox", checked: Boolean(value) });
    return { element, read: () => element.checked };
  },
};
