/** Edits the settings of an event, a pool or a board. An event's are beside a preview of the unsaved page. */

import { actionForm, toast } from "../actions/feedback.js";
import { watchEdits } from "../actions/leaving.js";
import { boardWarnings, eventWarnings, isMeant } from "../actions/warnings.js";
import { call, login } from "../common/api.js";
import { h } from "../common/dom.js";
import { pagePreview } from "../panels/preview.js";
import { BOARD_SECTIONS } from "../settings/board-fields.js";
import { SECTIONS } from "../settings/fields.js";
import { SettingsForm } from "../settings/form.js";
import { isSame } from "../settings/patch.js";
import { POOL_SECTIONS } from "../settings/pool-fields.js";
import { saveChanges } from "../settings/saving.js";

/**
 * @typedef {object} Kind
 * @property {string} noun
 * @property {string} name
 * @property {string} path
 * @property {import("../settings/fields.js").Section[]} sections
 * @property {(...change: Parameters<typeof eventWarnings>) => unknown[] | Promise<unknown[]>} warnings
 */

/** @type {Kind} */
export const EVENT = {
  noun: "event",
  name: "Event",
  path: "/events",
  sections: SECTIONS,
  warnings: eventWarnings,
};
/** @type {Kind} */
export const POOL = {
  noun: "pool",
  name: "Pool",
  path: "/pools",
  sections: POOL_SECTIONS,
  warnings: () => [],
};
/** @type {Kind} */
export const BOARD = {
  noun: "board",
  name: "Board",
  path: "/boards",
  sections: BOARD_SECTIONS,
  warnings: boardWarnings,
};

/**
 * @param {Kind} kind
 * @param {string} id
 * @param {AbortSignal} signal
 */
export async function editorView(kind, id, signal) {
  const path = `${kind.path}/${id}`;
  const settings = new SettingsForm(kind.sections, await call("GET", path));
  const columns = h("div", { class: "editor" });
  const view = [h("a", { class: "back", href: `#${path}` }, id), h("h1", {}, "Settings"), columns];
  if (!login.is("operator")) {
    settings.lock();
    columns.append(h("div", { class: "settings" }, ...settings.elements));
    return view;
  }

  async function save() {
    const { changes, result } = await settings.check((patch) =>
      call("PATCH", `${path}?dryRun=true`, patch),
    );
    if (isSame(changes, {})) toast("You changed nothing, so nothing was saved");
    else if (await isMeant(await kind.warnings(changes, result, false)))
      toast((await saveChanges(path, settings.seen, changes)).news("Settings saved"));
    else return;
    return path;
  }
  const form = savingForm(settings, settings.elements, save, {
    verb: "Save changes",
    back: path,
    signal,
  });
  columns.append(form);
  if (kind === EVENT) {
    const preview = pagePreview(id, () => settings.typed.changes);
    preview.follow(form);
    columns.append(preview.element);
  }
  return view;
}

/**
 * @param {SettingsForm} settings
 * @param {Node[]} parts
 * @param {() => Promise<string | undefined>} save Gives the view to go on to, if it has saved.
 * @param {{verb: string, back: string, signal: AbortSignal}} options
 */
export function savingForm(settings, parts, save, { verb, back, signal }) {
  let isSaved = false;
  watchEdits(() => !isSaved && settings.isEdited, signal);
  const form = actionForm(
    async () => {
      const next = await save().catch((error) => {
        throw new Error(settings.showFaults(error));
      });
      isSaved = Boolean(next);
      if (next) location.hash = next;
    },
    ...parts,
  );
  form.className = "settings";
  form.noValidate = true;
  const cancel = h("a", { class: "button", href: `#${back}` }, "Cancel");
  const error = /** @type {Element} */ (form.lastElementChild);
  form.append(
    h("div", { class: "bar end save" }, error, cancel, h("button", { class: "primary" }, verb)),
  );
  return form;
}
