/** Names languages, and lets staff choose one: a built-in one from a list, or any other by its tag. */

import builtIn from "../../shared/languages.json" with { type: "json" };
import { h } from "../common/dom.js";

/** @import { Control } from "./fields.js" */

const OTHER = "+";
const NAMES = new Intl.DisplayNames("en", { type: "language" });

/** @param {string} tag */
export function languageName(tag) {
  try {
    return NAMES.of(tag) ?? tag;
  } catch {
    // The server says what is wrong with a tag, when the form is saved.
    return tag;
  }
}

/**
 * @param {object} options
 * @param {string} [options.value]
 * @param {string} [options.none] The label of a first choice that is no language.
 * @param {Record<string, string>} [options.attributes] Those of the list.
 * @returns {Omit<Control, "parts" | "read"> & { parts: HTMLElement[], read(): string | undefined }}
 */
export function languageChooser({ value, none, attributes = {} }) {
  const named = [...new Set([...builtIn, value ?? "en"])].map((tag) => [tag, languageName(tag)]);
  named.sort(([, first], [, second]) => first.localeCompare(second));
  const choices = [...(none ? [["", none]] : []), ...named, [OTHER, "Another language…"]];
  const options = choices.map(([value, label]) => h("option", { value }, label));
  const list = h("select", attributes, ...options);
  list.value = value ?? "";
  const other = h("input", {
    "aria-label": "Language tag",
    placeholder: "A tag, such as cy or pt-BR",
    autocapitalize: "none",
    hidden: true,
  });
  list.addEventListener("change", () => (other.hidden = list.value !== OTHER));
  const inUse = () => (other.hidden ? list : other);
  return {
    element: list,
    parts: [list, other],
    inUse,
    read: () => inUse().value.trim() || undefined,
  };
}
