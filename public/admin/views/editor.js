/** Creates an event, or edits one's settings, beside a preview of the unsaved page. */

import { call, listEvents } from "../common/api.js";
import { h } from "../common/dom.js";
import { actionForm, toast } from "../common/feedback.js";
import { pagePreview } from "../panels/preview.js";
import { NAME_SECTION, SECTIONS } from "../settings/fields.js";
import { SettingsForm } from "../settings/form.js";

/** @param {string} [id] Without it, the event is new. */
export async function editorView(id) {
  const settings = id
    ? new SettingsForm(SECTIONS, await call("GET", `/events/${id}`))
    : new SettingsForm([NAME_SECTION, ...SECTIONS], {});
  const back = id ? `#/events/${id}` : "#/";

  async function save() {
    const changes = settings.changes();
    const saved = await (id ? call("PATCH", `/events/${id}`, changes) : create(changes));
    toast(id ? "Settings saved" : "Event created");
    location.hash = `#/events/${saved.id}`;
  }

  const form = actionForm(() => save().catch((error) => settings.showOrThrow(error)));
  form.className = "settings";
  form.noValidate = true;
  form.prepend(...settings.elements);
  form.append(
    h(
      "div",
      { class: "bar end save" },
      h("a", { class: "button", href: back }, "Cancel"),
      h("button", { class: "primary" }, id ? "Save changes" : "Create event"),
    ),
  );

  const columns = h("div", { class: "editor" }, form);
  if (id) {
    const preview = pagePreview(id, () => settings.changes());
    form.addEventListener("change", preview.refresh);
    columns.append(preview.element);
  }
  return [
    h("a", { class: "back", href: back }, id ?? "Events"),
    h("h1", {}, id ? "Settings" : "New event"),
    columns,
  ];
}

/** @param {import("../common/api.js").Settings} event */
async function create({ id, ...settings }) {
  // Check that the id is free, because a PUT would silently replace another event's settings.
  const isTaken = (await listEvents()).some((event) => event.id === id);
  if (isTaken) throw new Error("id: another event has this id");
  return call("PUT", `/events/${id}`, settings);
}
