/** Every setting of a pool. Most are an event's too, and have the same field. */

import { SECTIONS, STRONG, field } from "./fields.js";

/** @type {(path: string, hint: string) => import("./fields.js").Field[]} */
const asInEvent = (path, hint) =>
  SECTIONS.flatMap(({ fields }) => fields.filter((it) => it.path === path)).map((it) => ({
    ...it,
    hint,
  }));

/** @type {import("./fields.js").Section[]} */
export const POOL_SECTIONS = [
  {
    title: "Basics",
    open: true,
    fields: [
      ...asInEvent("title", "Shown where a visitor chooses a queue."),
      ...asInEvent("ratePerMinute", "For all of its events together."),
      ...asInEvent("maxActive", "For all of its events together."),
      ...asInEvent("burst", "How many may start at once after a quiet time."),
      ...asInEvent(
        "routes",
        "One a line, such as /checkout/*. A token of any of its events opens them.",
      ),
      ...asInEvent("state", "Unless it is open, it holds for every event."),
      ...asInEvent("stock", "For events that sell the same items."),
    ],
  },
  ...SECTIONS.filter(({ toggle }) => toggle?.path === "pacing"),
  {
    title: "Origin access",
    toggle: { path: "originAccess", label: "Let your server set the stock" },
    fields: [field("originAccess.secret", "secret", "Origin’s token", { hint: STRONG })],
  },
];
