/** The kinds of sale that an operator can start from, each with the few things that it asks, in order. */

import { ZONE } from "../common/format.js";
import { SECTIONS, eventField, field, idField } from "./fields.js";

/**
 * @import { Field, Section } from "./fields.js"
 * @typedef {object} Plan
 * @property {string} name
 * @property {string} about
 * @property {import("../common/api.js").Settings} start
 * @property {Section[]} steps
 */

/** @type {(title: string, fields: Field[], hint?: string) => Section} */
const step = (title, fields, hint) => ({ title, fields, hint, open: true });

const REQUIRED = { required: true };

const WHAT = step("What is it called?", [eventField("title"), idField("Event")]);

const WHERE = step("Which pages need a turn?", [
  eventField("routes", {
    hint: "Paths on your site, one a line. /tickets/* is every page under /tickets. If the basket and the checkout are elsewhere, add them, or a direct link skips the queue.",
  }),
]);

/** @param {string} [whose] */
const howFast = (whose = "") =>
  step(
    "How many can your shop take?",
    [
      eventField("ratePerMinute", { hint: `How fast people go in${whose}.`, rules: REQUIRED }),
      eventField("maxActive", { hint: `How many may be in the shop${whose}.` }),
    ],
    "Both limits hold at once, and you can change either during the sale.",
  );

/** @param {Partial<Field>} [opening] */
const when = (opening) =>
  step(
    "When, and in what order?",
    [
      ...["order", "board", "ties", "preQueueAt", "drawAt"].map((path) => eventField(path)),
      eventField("opensAt", opening),
      eventField("closesAt"),
    ],
    `Times are in your zone, ${ZONE}.`,
  );

/** @type {Record<string, Plan>} */
export const PLANS = {
  queue: {
    name: "A plain queue",
    about: "It starts now, and lets people in as they came.",
    start: {},
    steps: [WHAT, WHERE, howFast()],
  },
  drop: {
    name: "A scheduled drop",
    about: "It opens at a set time, after a draw among those who came early.",
    start: { order: "draw" },
    steps: [WHAT, WHERE, when({ rules: REQUIRED }), howFast()],
  },
  presale: {
    name: "A presale with codes",
    about: "Only people with an access code can join, by a draw or as they came.",
    start: { codes: { required: true } },
    steps: [
      WHAT,
      WHERE,
      when(),
      howFast(),
      step(
        "Who may join?",
        [eventField("codes.required")],
        "You import or generate the codes on the next page.",
      ),
    ],
  },
  tour: {
    name: "A tour",
    about: "Several dates, each with its own queue, share one shop and checkout.",
    start: {},
    steps: [
      step("What is it called?", [
        eventField("title", { hint: "Shown where a visitor chooses a date." }),
        idField("Tour"),
      ]),
      step(
        "Which dates, and which pages?",
        [
          field("dates", "dates", "Dates"),
          eventField("routes", {
            label: "Pages that all dates share",
            hint: "One a line, such as /checkout/*",
          }),
        ],
        "Each date becomes an event, and the tour becomes their pool.",
      ),
      step(
        "When, and in what order?",
        [
          eventField("order", {
            choices: { fifo: "First come, first served", draw: "Random draw" },
          }),
          ...["preQueueAt", "opensAt"].map((path) => eventField(path)),
        ],
        `Times are in your zone, ${ZONE}. Each date can be given its own later.`,
      ),
      howFast(", for all dates together"),
    ],
  },
  site: {
    name: "Protection for a whole site",
    about: "Nobody queues until traffic passes your limits. Any sale outranks it.",
    start: {
      routes: ["/*"],
      priority: -1,
      queueing: "atPeak",
      pacing: {},
      bypass: {
        extensions: "css js png jpg jpeg webp avif gif svg ico woff2".split(" "),
        verifiedBots: true,
      },
    },
    steps: [
      WHAT,
      howFast(),
      step("What should never queue?", [
        eventField("bypass.routes", {
          hint: "One a line, such as /health or the address that your payment provider calls.",
        }),
        eventField("bypass.extensions"),
        eventField("bypass.verifiedBots"),
      ]),
    ],
  },
};

/**
 * Returns an event's sections, without the fields that a plan has asked for.
 * @param {Plan} plan
 */
export function otherSections({ steps }) {
  const asked = steps.flatMap(({ fields }) => fields.map(({ path }) => path));
  const rest = SECTIONS.map((section) => ({
    ...section,
    open: false,
    fields: section.fields.filter(({ path }) => !asked.includes(path)),
  }));
  return rest.filter(({ fields }) => fields.length > 0);
}
