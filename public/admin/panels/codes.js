/** Access codes: adding them, saving them, and finding one for a caller, to revoke it or change its uses. */

import { actionForm, confirmed, toast } from "../actions/feedback.js";
import { downloadButton } from "../actions/files.js";
import { call, login } from "../common/api.js";
import { byId, h, panel, setText } from "../common/dom.js";
import { Feed } from "../common/feed.js";
import { counted, formatCount } from "../common/format.js";
import { importForm } from "./import.js";

/**
 * @typedef {import("../actions/live-event.js").LiveEvent} LiveEvent
 * @typedef {{code: string, uses: number, used: number, revoked: boolean, references: string[]}} Code
 */

const POLL_MS = 60_000;

/** Unfolds the panel's forms for adding codes, and moves there. */
export function openAddingCodes() {
  byId("adding").setAttribute("open", "");
  byId("adding").scrollIntoView({ block: "center" });
  byId("file").focus({ preventScroll: true });
}

/** @param {LiveEvent} event */
export function codesPanel(event) {
  const path = `${event.path}/codes`;
  const [summary, outcome] = [h("p"), h("p", { class: "hint" })];
  const stats = new Feed({
    load: () => call("GET", `${path}/stats`),
    everyMs: () => POLL_MS,
    signal: event.signal,
  });
  const summarize = () => {
    const rule = event.settings.value?.codes?.required
      ? "Nobody joins without one."
      : "None is asked for until you turn that on in the settings.";
    setText(summary, `Codes: ${formatCount(stats.value?.total ?? 0)}. ${rule}`);
  };
  stats.watch(summarize);
  event.settings.watch(summarize);

  const added = (/** @type {string} */ news) => {
    toast(news);
    setText(outcome, news);
    stats.refresh();
    event.noteAction();
  };
  const label =
    "A list of codes, or a spreadsheet’s CSV. You see how it is read before it is stored";
  const upload = importForm({ label, path, noun: "code" }, added);
  const adding = h(
    "details",
    { id: "adding", class: "adding" },
    h("summary", {}, "Add codes"),
    upload,
    generateForm(path, added),
    outcome,
  );
  const mayAdd = login.is("operator");
  return panel(
    {
      title: "Access codes",
      wide: true,
      tools: mayAdd ? [downloadButton(`${event.id}-codes.csv`, () => path, "Export codes")] : [],
    },
    summary,
    ...lookUpParts(path, () => event.noteAction()),
    mayAdd ? adding : "",
  );
}

/**
 * @param {string} path
 * @param {(news: string) => void} onDone
 */
function generateForm(path, onDone) {
  const count = h("input", {
    id: "code-count",
    "data-field": "count",
    type: "number",
    min: 1,
    max: 100_000,
    required: true,
  });
  const uses = h("input", {
    id: "code-uses",
    "data-field": "uses",
    type: "number",
    min: 1,
    placeholder: "1",
  });
  const generate = async () => {
    const { codes } = await call("POST", path, {
      count: Number(count.value),
      uses: Number(uses.value || 1),
    });
    // An empty field is not sent, so a second click makes no more.
    count.value = "";
    onDone(`Generated ${counted(codes.length, "code")}. Export them to send them out.`);
  };
  const form = actionForm(
    generate,
    h("label", { class: "grow" }, "How many to generate", count),
    h("label", { class: "grow" }, "Uses of each", uses),
    h("button", {}, "Generate"),
  );
  form.classList.add("question");
  return form;
}

/**
 * @param {string} path
 * @param {() => void} onChanged
 */
function lookUpParts(path, onChanged) {
  const input = h("input", {
    id: "access-code",
    "data-field": "code",
    required: true,
    autocomplete: "off",
  });
  const result = h("div", { class: "callers", role: "status" });

  const show = (/** @type {Code} */ { code, uses, used, revoked, references }) => {
    const revoke = async () => {
      const consequence =
        "Nobody else can join with it, unless an operator restores it. Places that it has given stay.";
      if (!(await confirmed({ question: `Revoke ${code}?`, consequence, verb: "Revoke" }))) return;
      show(await call("POST", `${path}/revoke`, { code }));
      onChanged();
    };
    const refund = async () => {
      show(await call("POST", `${path}/refund`, { code }));
      toast(`${code} can be used once more`);
      onChanged();
    };
    const count = h("input", {
      id: "uses-in-all",
      "data-field": "uses",
      type: "number",
      min: 1,
      value: revoked ? used + 1 : uses,
      required: true,
    });
    const setUses = async () => {
      show(await call("POST", `${path}/restore`, { code, uses: count.valueAsNumber }));
      toast(`${code} has ${counted(count.valueAsNumber, "use")} in all`);
      onChanged();
    };
    const settingUses = actionForm(
      setUses,
      h("label", { for: count.id }, "Uses in all"),
      count,
      h("button", {}, revoked ? "Restore code" : "Set uses"),
    );
    const state = revoked
      ? `Revoked. Times used: ${formatCount(used)}.`
      : `Used ${formatCount(used)} of ${counted(uses, "time")}.`;
    const users = references.length > 0 ? ` References: ${references.join(", ")}.` : "";
    const tools = h(
      "div",
      { class: "tools" },
      used > 0 ? actionForm(refund, h("button", {}, "Give a use back")) : "",
      actionForm(revoke, h("button", { class: "danger" }, "Revoke code")),
    );
    const parts = [login.is("operator") ? settingUses : "", revoked ? "" : tools];
    result.replaceChildren(
      h("div", { class: "caller" }, h("h3", {}, code), h("p", {}, state + users), ...parts),
    );
  };
  const lookUp = async () => {
    result.replaceChildren();
    show(await call("POST", `${path}/lookup`, { code: input.value }));
  };
  return [
    actionForm(
      lookUp,
      h("label", { for: input.id }, "Caller’s code"),
      input,
      h("button", {}, "Find code"),
    ),
    result,
  ];
}
