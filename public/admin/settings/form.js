/** Turns the table of fields into controls, and what the operator typed into a merge patch. */

import { Refusal, explain } from "../common/api.js";
import { h, setAttributes, setText } from "../common/dom.js";
import { counted } from "../common/format.js";
import { KINDS } from "./kinds.js";
import { isSame, patchBetween, setAt, valueAt } from "./patch.js";
import { Clash } from "./saving.js";
import { describeValue, inFormWords, labelOf, shortened } from "./words.js";

/**
 * @import { Settings } from "../common/api.js"
 * @import { Control, Field, Section } from "./fields.js"
 * @typedef {Control & {field: Field, box: HTMLElement, error: HTMLElement}} FieldRow
 * @typedef {{section: Section, card: HTMLElement, summary: HTMLElement, toggle?: HTMLInputElement}} SectionCard
 */

export class SettingsForm {
  /** @type {FieldRow[]} */
  #rows = [];
  /** @type {SectionCard[]} */
  #cards = [];
  #atFirst;
  #isNew;

  /**
   * @param {Section[]} sections
   * @param {Settings} settings
   * @param {{isNew?: boolean}} [options] Whether `settings` are only a start for something that is not stored.
   */
  constructor(sections, settings, { isNew = false } = {}) {
    this.#isNew = isNew;
    /** The settings as the operator last saw them. */
    this.seen = structuredClone(settings);
    this.elements = sections.map((section) => this.#section(section));
    this.#showWhatApplies();
    this.#atFirst = this.#read().settings;
  }

  /**
   * Returns all of what is new. Otherwise it returns only what the operator changed, so that saving does not undo
   * a pause or a stock update made while the form was open. A field that cannot be read counts as unchanged, and has a fault.
   */
  get typed() {
    const { settings, faults } = this.#read();
    const edits = patchBetween(this.#atFirst, settings);
    return { changes: this.#isNew ? settings : edits, edits, faults };
  }

  get isEdited() {
    const { edits, faults } = this.typed;
    return !isSame(edits, {}) || (faults.length > 0 && !this.#isNew);
  }

  /**
   * Resolves to the changes, and to what `dryRun` makes of them. It throws the form's own faults together with the API's.
   * @template T
   * @param {(changes: Settings) => Promise<T>} dryRun
   */
  async check(dryRun) {
    const { changes, faults } = this.typed;
    const unread = faults.map((fault) => this.#rowOf(fault));
    const result = await dryRun(changes).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      faults.push(...error.faults.filter((fault) => !unread.includes(this.#rowOf(fault))));
    });
    this.#clearFaults();
    if (faults.length > 0) throw new Refusal({ errors: faults });
    return { changes, result: /** @type {T} */ (result) };
  }

  /**
   * Shows each fault at its field, and moves to the first. Returns one line that sums them all up.
   * @param {unknown} error
   */
  showFaults(error) {
    // Their values are now the ones that have been seen, so saving again replaces them, even with the first value.
    for (const [names, value] of error instanceof Clash ? error.theirs : [])
      for (const known of [this.seen, this.#atFirst]) setAt(known, names, value);

    this.#clearFaults();
    const faults = error instanceof Refusal ? error.faults : [explain(error)];
    const marked = this.#rows.filter((row) => {
      const own = faults.filter((fault) => this.#rowOf(fault) === row);
      mark(row, own.map((fault) => withoutPath(fault, row.field)).join("\n"));
      return own.length > 0;
    });
    for (const { box } of marked)
      for (
        let fold = box.closest("details");
        fold;
        fold = fold.parentElement?.closest("details") ?? null
      )
        fold.open = true;
    const first = marked.map(inputOf).at(0);
    first?.focus({ preventScroll: true });
    first?.scrollIntoView({ block: "center" });

    const labels = marked.map(({ field }) => `“${field.label}”`).join(", ");
    const others = faults.filter((fault) => !this.#rowOf(fault));
    return [...others, labels && `Not saved. Look at ${labels}.`].filter(Boolean).join("\n");
  }

  /** For someone who may only read. */
  lock() {
    for (const card of this.elements)
      for (const control of card.querySelectorAll("input, select, textarea, button"))
        control.toggleAttribute("disabled", true);
  }

  #clearFaults() {
    for (const row of this.#rows) mark(row, "");
  }

  /** @param {string} fault It may be about a part of a field, as in `routes[2]` or `page.strings.hint`. */
  #rowOf(fault) {
    const path = `${fault.match(/^([^\s:]+): /)?.[1]}.`.replace("[", ".");
    return this.#rows.find(
      ({ field, box }) => path.startsWith(`${field.path}.`) && !box.closest("[hidden]"),
    );
  }

  #read({ withHidden = false } = {}) {
    /** @type {Settings} */
    const settings = {};
    /** @type {string[]} */
    const faults = [];
    for (const { field, element, box, read } of this.#rows) {
      if (element.closest("fieldset:disabled") || (box.closest("[hidden]") && !withHidden))
        continue;
      try {
        if (!element.checkValidity()) throw new Error(element.validationMessage);
        setAt(settings, field.path, read());
      } catch (cause) {
        setAt(
          settings,
          field.path,
          this.#isNew ? undefined : valueAt(this.#atFirst ?? {}, field.path),
        );
        faults.push(`${field.path}: ${explain(cause)}`);
      }
    }
    return { settings, faults };
  }

  /** Hides whatever does not apply to what is typed, and has each section say what is set in it. */
  #showWhatApplies() {
    const { settings } = this.#read({ withHidden: true });
    for (const { field, box } of this.#rows) box.hidden = !applies(field, settings);
    for (const { section, card, summary, toggle } of this.#cards) {
      card.hidden = !applies(section, settings);
      const shown = section.fields.filter((field) => applies(field, settings));
      const set = shown.map((field) => describeIfSet(field, valueAt(settings, field.path)));
      setText(
        summary,
        shortened([toggle?.checked && "On", ...set].filter(Boolean).join(" · "), 200),
      );
    }
  }

  /** @param {Section} section */
  #section(section) {
    const { title, hint, open, toggle, fields } = section;
    const isOn = toggle && valueAt(this.seen, toggle.path) !== undefined;
    const group = h("fieldset", { "aria-label": title, disabled: toggle && !isOn });
    group.append(...fields.map((field) => this.#field(field, isOn && !this.#isNew)));

    const summary = h("span", { class: "hint set", "data-unset": toggle ? "Off" : "As usual" });
    const card = h("details", { class: "card", open: open || isOn });
    card.append(h("summary", {}, h("h2", {}, title), summary));
    if (hint) card.append(h("p", { class: "hint" }, hint));
    const box = toggle && h("input", { type: "checkbox", checked: isOn });
    if (box) {
      box.addEventListener("input", () => (group.disabled = !box.checked));
      card.append(h("label", { class: "toggle" }, box, toggle.label));
    }
    card.append(group);
    card.addEventListener("input", () => this.#showWhatApplies());
    this.#cards.push({ section, card, summary, toggle: box });
    return card;
  }

  /**
   * @param {Field} field
   * @param {boolean} [hasSecret] Whether the field's section is stored, and so has its secret.
   */
  #field(field, hasSecret) {
    const { path, kind, label, hint = "", rules = {} } = field;
    const control = KINDS[kind](valueAt(this.seen, path), field);
    setAttributes(control.element, {
      id: path,
      placeholder: kind === "secret" && hasSecret ? "Set. Leave blank to keep it" : field.blank,
      ...rules,
    });
    const error = h("p", { id: `${path}-error`, class: "error" });
    /** @type {HTMLElement} */
    const box = h(
      "div",
      { class: `field ${kind}`, oninput: () => mark(row, "") },
      h("label", { for: path }, label),
      ...(control.parts ?? [control.element]),
      error,
      h("p", { id: `${path}-hint`, class: "hint" }, hint),
    );
    const row = { ...control, field, box, error };
    mark(row, "");
    this.#rows.push(row);
    return box;
  }
}

/** @type {(part: Field | Section, typed: Settings) => boolean} */
const applies = ({ when }, typed) => !when || Boolean(when(typed));

/**
 * Returns a field's part of its section's summary, unless it has its default.
 * @param {Field} field
 * @param {any} value
 */
function describeIfSet({ path, kind, label, blank, choices = {} }, value) {
  const isUsual =
    [undefined, false, Object.keys(choices)[0]].includes(value) || String(value) === blank;
  if (isUsual || kind === "secret") return "";
  if (kind === "flag" || kind === "code") return label;
  if (kind === "wording") return `${label}: ${counted(Object.keys(value).length, "line")}`;
  return `${label}: ${kind === "dates" ? value.length : describeValue(path, value)}`;
}

/**
 * Returns a fault as it is shown under its field. It names the entry or the line, if it is about one.
 * @param {string} fault
 * @param {Field} field
 */
function withoutPath(fault, field) {
  const [, path, text] = fault.match(/^([^\s:]+): (.+)/s) ?? [];
  const index = path.match(/\[(\d+)\]/)?.[1];
  const part = index
    ? `Entry ${Number(index) + 1}: `
    : path === field.path
      ? ""
      : `${labelOf(path) ?? path}: `;
  return part + inFormWords(text);
}

/**
 * Shows a field's fault, and ties the fault and the hint to its input for screen readers.
 * @param {FieldRow} row
 * @param {string} fault Or "", for none.
 */
function mark(row, fault) {
  const input = inputOf(row);
  input.ariaInvalid = fault ? "true" : null;
  input.setAttribute("aria-describedby", `${row.field.path}-error ${row.field.path}-hint`);
  setText(row.error, fault);
}

/** @param {FieldRow} row */
const inputOf = ({ element, inUse }) => inUse?.() ?? element;
