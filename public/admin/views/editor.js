/** Creates or edits the settings of an event, a pool or a board. An event's are beside a preview of the unsaved page. */

import { Refusal, call, login } from "../common/api.js";
import { h } from "../common/dom.js";
import { actionForm, confirmed, toast } from "../common/feedback.js";
import { watchEdits } from "../common/leaving.js";
import { pagePreview } from "../panels/preview.js";
import { BOARD_SECTIONS } from "../settings/board-fields.js";
import { SECTIONS, nameSection } from "../settings/fields.js";
import { SettingsForm } from "../settings/form.js";
import { POOL_SECTIONS } from "../settings/pool-fields.js";
import { saveChanges } from "../settings/saving.js";
import { warningsAbout } from "../settings/warnings.js";

/** @typedef {import("../common/api.js").Settings} Settings */

export const EVENT = { noun: "event", name: "Event", path: "/events", sections: SECTIONS };
export const POOL = { noun: "pool", name: "Pool", path: "/pools", sections: POOL_SECTIONS };
export const BOARD = { noun: "board", name: "Board", path: "/boards", sections: BOARD_SECTIONS };

/**
 * @param {typeof EVENT} kind
 * @param {string} id
 * @param {AbortSignal} signal
 */
export async function editorView(kind, id, signal) {
  const path = `${kind.path}/${id}`;
  const known = await call("GET", path);
  const settings = new SettingsForm(kind.sections, known);
  const columns = h("div", { class: "editor" });
  const view = [h("a", { class: "back", href: `#${path}` }, id), h("h1", {}, "Settings"), columns];
  if (!login.is("operator")) {
    settings.lock();
    columns.append(h("div", { class: "settings" }, ...settings.elements));
    return view;
  }

  async function save() {
    const patch = settings.changes();
    if (!(await isMeant(kind, patch, await call("PATCH", `${path}?dryRun=true`, patch), true)))
      return;
    await saveChanges(path, known, patch);
    toast("Settings saved");
    return path;
  }
  const form = savingForm(settings, save, { verb: "Save changes", back: path, signal });
  columns.append(form);
  if (kind === EVENT) {
    const preview = pagePreview(id, () => settings.changes());
    form.addEventListener("change", preview.refresh);
    columns.append(preview.element);
  }
  return view;
}

/**
 * @param {typeof EVENT} kind
 * @param {string | undefined} original The id of one to copy.
 * @param {AbortSignal} signal
 */
export async function creatorView(kind, original, signal) {
  const start = original
    ? { ...(await call("GET", `${kind.path}/${original}`)), id: undefined }
    : {};
  const settings = new SettingsForm([nameSection(kind.name), ...kind.sections], start, {
    isNew: true,
  });

  async function save() {
    const { id, ...document } = settings.changes();
    const put = (query = "") =>
      call("PUT", `${kind.path}/${id}${query}`, document, {
        headers: { "If-None-Match": "*" },
      }).catch((error) => {
        const isTaken = error instanceof Refusal && error.code === "precondition_failed";
        throw isTaken ? new Error(`id: another ${kind.noun} has this id`) : error;
      });
    if (!(await isMeant(kind, document, await put("?dryRun=true"), false))) return;
    await put();
    toast(`${kind.name} created`);
    return `${kind.path}/${id}`;
  }
  const form = savingForm(settings, save, { verb: `Create ${kind.noun}`, back: kind.path, signal });
  const hint =
    "Secrets are not copied, and two events cannot guard one route at the same priority.";
  return [
    h("a", { class: "back", href: `#${kind.path}` }, `${kind.name}s`),
    h("h1", {}, original ? `Copy of ${original}` : `New ${kind.noun}`),
    h("p", { class: "hint" }, original ? hint : ""),
    h("div", { class: "editor" }, form),
  ];
}

/**
 * @param {SettingsForm} settings
 * @param {() => Promise<string | undefined>} save Gives the view to go on to, if it has saved.
 * @param {{verb: string, back: string, signal: AbortSignal}} options
 */
function savingForm(settings, save, { verb, back, signal }) {
  let isSaved = false;
  watchEdits(() => !isSaved && settings.isEdited, signal);
  const form = actionForm(async () => {
    const next = await save().catch((error) => settings.showOrThrow(error));
    isSaved = Boolean(next);
    if (next) location.hash = next;
  });
  form.className = "settings";
  form.noValidate = true;
  form.prepend(...settings.elements);
  const cancel = h("a", { class: "button", href: `#${back}` }, "Cancel");
  form.append(h("div", { class: "bar end save" }, cancel, h("button", { class: "primary" }, verb)));
  return form;
}

/**
 * Resolves to false if the operator is warned of something, and thinks again.
 * @param {typeof EVENT} kind
 * @param {Parameters<typeof warningsAbout>} change
 */
async function isMeant(kind, ...change) {
  const consequence = kind === EVENT ? (await warningsAbout(...change)).join(" ") : "";
  return (
    !consequence || confirmed({ question: "Save all the same?", consequence, verb: "Save anyway" })
  );
}
