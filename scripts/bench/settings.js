// What the environment can change about a benchmark run. Durations are in seconds.

const { env } = process;

export const settings = {
  /** Other checkouts, whose builds `cold` and `cpu` measure beside this one. */
  compare: env.COMPARE ? env.COMPARE.split(",") : [],
  /** Has `cpu` profile its loads instead of comparing them. */
  profile: env.PROFILE === "1",

  /** Many short runs, because a shared machine's speed drifts from one second to the next. */
  pairs: count("PAIRS", 15),
  duration: count("DURATION", 2),
  /** Long enough for V8 to optimise the hot Wasm, on the core that is also serving. */
  warmUp: count("WARM_UP", 5),
  connections: count("CONNECTIONS", 64),
  /** Joins wait for their batch, so it takes more connections to keep the server busy. */
  joinConnections: count("JOIN_CONNECTIONS", 512),
  tickets: count("TICKETS", 10_000),
  /** Of one run. An isolate remembers 10,000, so with more than that none counts as seen. */
  tokens: count("TOKENS", 2000),

  /** The share of each size that `limits` uses, such as 0.01 for a quick trial. */
  scale: share("SCALE"),

  visitors: count("VISITORS", 10_000),
  arrival: count("ARRIVAL", 30),
  crowdDuration: count("CROWD_DURATION", 300),
  /** Runs the crowd's policies together, in a third of the time, if one core can send that much. */
  atOnce: env.AT_ONCE === "1",
  plot: env.PLOT || "docs/internals/poll-rates.svg",

  pacingDuration: count("PACING_DURATION", 180),

  steadyRate: count("STEADY_RATE", 1000),
  steadyDuration: count("STEADY_DURATION", 20),

  /** Connections of each kind. Each takes a file in this process and one in the server's. */
  held: count("HELD", 2000),

  reminders: count("REMINDERS", 100_000),

  /** Members of the two boards. */
  smallBoard: count("SMALL_BOARD", 5000),
  largeBoard: count("LARGE_BOARD", 500_000),
  viewers: count("VIEWERS", 2000),
};

/**
 * Returns the entries that a variable names, as in ONLY=cold,cpu, or all of them if it is unset.
 * @template T
 * @param {string} variable
 * @param {Record<string, T>} choices
 * @returns {[string, T][]}
 */
export function choose(variable, choices) {
  const names = env[variable] ? env[variable].split(",") : Object.keys(choices);
  if (!names.every((name) => Object.hasOwn(choices, name))) {
    refuse(`${variable} takes any of ${Object.keys(choices).join(",")}`);
  }
  return names.map((name) => [name, choices[name]]);
}

/**
 * @param {string} reason
 * @returns {never}
 */
export function refuse(reason) {
  console.error(`anteroom: ${reason}`);
  process.exit(2);
}

/**
 * @param {string} name
 * @param {number} fallback
 */
function count(name, fallback) {
  const value = Number(env[name] || fallback);
  return Number.isInteger(value) && value > 0
    ? value
    : refuse(`${name} takes a whole number from 1`);
}

/** @param {string} name */
function share(name) {
  const value = Number(env[name] || 1);
  return value > 0 && value <= 1 ? value : refuse(`${name} takes a number above 0, up to 1`);
}
