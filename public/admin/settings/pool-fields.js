/** Every setting of a pool. Most are an event's too, and have the same field. */

import { SECTIONS, STRONG, eventField, field } from "./fields.js";

/** @type {import("./fields.js").Section[]} */
export const POOL_SECTIONS = [
  {
    title: "Basics",
    open: true,
    fields: [
      eventField("title", { hint: "Shown where a visitor chooses a queue." }),
      eventField("routes", {
        hint: "One a line, such as /checkout/*. A token of any of its events opens them.",
      }),
      eventField("ratePerMinute", { hint: "For all of its events together." }),
      eventField("maxActive", { hint: "For all of its events together." }),
      eventField("burst", { hint: "How many may start at once after a quiet time." }),
      eventField("state", { hint: "Unless it is open, it holds for every event." }),
      eventField("stock", { hint: "For events that sell the same items." }),
    ],
  },
  ...SECTIONS.filter(({ toggle }) => toggle?.path === "pacing"),
  {
    title: "Origin access",
    toggle: { path: "originAccess", label: "Let your server set the stock" },
    fields: [field("originAccess.secret", "secret", "Origin’s token", { hint: STRONG })],
  },
];
