/** Creates an event, a tour, a pool or a board. A new event starts from what the operator wants. */

import { toast } from "../actions/feedback.js";
import { isMeant } from "../actions/warnings.js";
import { Refusal, call, login } from "../common/api.js";
import { h } from "../common/dom.js";
import { counted } from "../common/format.js";
import { pagePreview } from "../panels/preview.js";
import { idField } from "../settings/fields.js";
import { SettingsForm } from "../settings/form.js";
import { leaves, setAt } from "../settings/patch.js";
import { PLANS, otherSections } from "../settings/plans.js";
import { EVENT, POOL, savingForm } from "./editor.js";

/**
 * @import { Settings } from "../common/api.js"
 * @import { Kind } from "./editor.js"
 */

/** Stands in for an id that is missing or taken, so that the other settings can still be checked. */
const DRAFT_ID = `draft-${Date.now()}`;

/** @param {AbortSignal} signal */
export async function newEventView(signal) {
  const holder = h("div");
  /** @type {SettingsForm | undefined} */
  let settings;
  /** @type {Settings} What has been typed under any plan so far. */
  const typed = {};
  const preview = pagePreview(login.grant?.events?.[0] ?? DRAFT_ID, () => forPreview(settings), {
    isNew: true,
  });

  /** @param {import("../settings/plans.js").Plan} plan */
  function start(plan) {
    for (const [names, value] of leaves(settings?.typed.edits ?? {}))
      setAt(typed, names, value ?? undefined);
    const first = structuredClone(plan.start);
    for (const [names, value] of leaves(typed)) setAt(first, names, value);

    const isTour = plan === PLANS.tour;
    const steps = plan.steps.map((step, index) => ({
      ...step,
      title: `${index + 1}. ${step.title}`,
    }));
    const form = new SettingsForm([...steps, ...(isTour ? [] : otherSections(plan))], first, {
      isNew: true,
    });
    const [asked, others] = [
      form.elements.slice(0, steps.length),
      form.elements.slice(steps.length),
    ];
    const rest = h(
      "details",
      { class: "rest" },
      h("summary", {}, "All other settings"),
      h("div", { class: "settings" }, ...others),
    );
    const save = isTour ? tourSaver(form) : () => create(EVENT, form);
    const options = { verb: isTour ? "Create tour" : "Create event", back: "/events", signal };
    holder.replaceChildren(
      suggestingId(savingForm(form, isTour ? asked : [...asked, rest], save, options)),
    );
    settings = form;
  }
  preview.follow(holder);
  start(PLANS.queue);

  const plans = Object.values(PLANS).filter((plan) => plan !== PLANS.tour || !login.isLimited);
  const choices = plans.map((plan) =>
    h(
      "label",
      { class: "card" },
      h("input", {
        type: "radio",
        name: "plan",
        checked: plan === PLANS.queue,
        onchange: () => start(plan),
      }),
      h("span", {}, plan.name),
      h("span", { class: "hint" }, plan.about),
    ),
  );
  return [
    h("a", { class: "back", href: "#/events" }, "Events"),
    h("h1", {}, "New event"),
    h("fieldset", { class: "plans" }, h("legend", {}, "What are you setting up?"), ...choices),
    h("div", { class: "editor" }, holder, preview.element),
  ];
}

/**
 * @param {Kind} kind
 * @param {AbortSignal} signal
 */
export async function creatorView(kind, signal) {
  return wholeForm(kind, {}, [h("h1", {}, `New ${kind.noun}`)], signal);
}

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
export async function copyView(id, signal) {
  const start = { ...(await call("GET", `/events/${id}`)), id: undefined };
  const hint =
    "Secrets and codes are not copied, and two events cannot guard one route at the same priority.";
  return wholeForm(
    EVENT,
    start,
    [h("h1", {}, `Copy of ${id}`), h("p", { class: "hint" }, hint)],
    signal,
  );
}

/**
 * @param {Kind} kind
 * @param {Settings} start
 * @param {Node[]} heading
 * @param {AbortSignal} signal
 */
function wholeForm(kind, start, heading, signal) {
  const name = { title: "Name", open: true, fields: [idField(kind.name)] };
  const settings = new SettingsForm([name, ...kind.sections], start, { isNew: true });
  const options = { verb: `Create ${kind.noun}`, back: kind.path, signal };
  const form = savingForm(settings, settings.elements, () => create(kind, settings), options);
  return [
    h("a", { class: "back", href: `#${kind.path}` }, `${kind.name}s`),
    ...heading,
    h("div", { class: "editor" }, form),
  ];
}

/**
 * The page needs only a few settings, so it can be shown before the others are right.
 * @param {SettingsForm} [settings]
 */
function forPreview(settings) {
  const { title, message, page, stock, dates } = settings?.typed.changes ?? {};
  return { title: dates?.[0]?.title ?? title, message, page, stock, ratePerMinute: 60 };
}

/** @param {string} title */
function idFor(title) {
  const plain = title.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return (plain.match(/[a-z0-9]+/g) ?? []).join("-").slice(0, 30);
}

/**
 * Fills the id in from the title, until the operator types one of their own.
 * @param {HTMLFormElement} form
 */
function suggestingId(form) {
  const [title, id] = ["#title", "#id"].map(
    (name) => /** @type {HTMLInputElement} */ (form.querySelector(name)),
  );
  let suggested = idFor(title.value);
  title.addEventListener("input", () => {
    const isOwn = id.value !== suggested && id.value !== "";
    suggested = idFor(title.value);
    if (isOwn) return;
    id.value = suggested;
    id.dispatchEvent(new Event("input", { bubbles: true }));
  });
  return form;
}

/**
 * Stores something new, and never replaces what has its id.
 * @param {Kind} kind
 * @param {Settings} settings With the id.
 */
function put(kind, { id = DRAFT_ID, ...settings }, query = "") {
  return call("PUT", `${kind.path}/${id}${query}`, settings, { headers: { "If-None-Match": "*" } });
}

/**
 * Tries that out. If the id is taken, it throws that fault together with any others.
 * @param {Kind} kind
 * @param {Settings} settings
 * @returns {Promise<Settings>}
 */
function dryRun(kind, settings) {
  return put(kind, settings, "?dryRun=true").catch(async (error) => {
    if (error.code !== "precondition_failed") throw error;
    const others = await faultsOf(dryRun(kind, { ...settings, id: DRAFT_ID }));
    throw new Refusal({ errors: [`id: another ${kind.noun} has this id`, ...others] });
  });
}

/**
 * @param {Promise<unknown>} attempt
 * @returns {Promise<string[]>}
 */
function faultsOf(attempt) {
  return attempt.then(
    () => [],
    (error) => (error instanceof Refusal ? error.faults : Promise.reject(error)),
  );
}

/**
 * @param {Kind} kind
 * @param {SettingsForm} settings
 */
async function create(kind, settings) {
  const { changes, result } = await settings.check((typed) => dryRun(kind, typed));
  const { id, ...document } = changes;
  if (!(await isMeant(await kind.warnings(document, result, true)))) return;
  await put(kind, changes);
  toast(`${kind.name} created`);
  return `${kind.path}/${id}`;
}

/**
 * Splits what was typed for a tour into its pool and its events.
 * @param {Settings} tour
 */
function partsOfTour({
  id = DRAFT_ID,
  title,
  routes,
  ratePerMinute,
  maxActive,
  dates = [],
  ...schedule
}) {
  /** @type {string[]} */
  const names = dates.map((/** @type {Settings} */ date) => idFor(date.title));
  /** @type {Settings[]} */
  const events = names.map((name, index) => {
    const isUnique = name && names.indexOf(name) === names.lastIndexOf(name);
    const own = `${id.slice(0, 32)}-${isUnique ? name : index + 1}`;
    return { ...schedule, id: own, title: dates[index].title, routes: [dates[index].route] };
  });
  return { pool: { id, title, routes, ratePerMinute, maxActive }, events };
}

/**
 * Returns the function that makes a tour. If that fails half way, calling it again makes the rest.
 * @param {SettingsForm} settings
 */
function tourSaver(settings) {
  /** @type {Set<string>} The paths of the parts that have been made. */
  const made = new Set();
  const isMade = (/** @type {Kind} */ kind, /** @type {Settings} */ { id }) =>
    made.has(`${kind.path}/${id}`);

  /** @param {Settings} tour Its events are tried by themselves, since their pool is not there yet. */
  async function tryOut(tour) {
    const { pool, events } = partsOfTour(tour);
    const alone = (/** @type {Settings} */ event) =>
      faultsOf(dryRun(EVENT, { ...event, ratePerMinute: 0 }));
    const faults = isMade(POOL, pool)
      ? []
      : [...(await faultsOf(dryRun(POOL, pool))), ...(await alone({ routes: pool.routes }))];
    for (const [index, event] of events.entries()) {
      const own = isMade(EVENT, event) ? [] : await alone(event);
      faults.push(
        ...own.map((fault) => fault.replace(/^(id|title|routes)\S*:/, `dates[${index}]:`)),
      );
    }
    if (faults.length > 0) throw new Refusal({ errors: [...new Set(faults)] });
    return { pool, events };
  }

  return async () => {
    const { pool, events } = (await settings.check(tryOut)).result;
    // The dates share one schedule, so the first speaks for all.
    const first = { ...events[0], id: undefined, ratePerMinute: 0 };
    if (!(await isMeant(await EVENT.warnings(first, events[0], true)))) return;
    /** @type {[Kind, Settings][]} */
    const parts = [
      [POOL, pool],
      ...events.map(
        (event) => /** @type {[Kind, Settings]} */ ([EVENT, { ...event, pool: pool.id }]),
      ),
    ];
    for (const [kind, part] of parts.filter((part) => !isMade(...part))) {
      await put(kind, part);
      made.add(`${kind.path}/${part.id}`);
    }
    toast(`Tour created, with ${counted(events.length, "date")}`);
    return `/pools/${pool.id}`;
  };
}
