// Instants for an event's schedule.

import { sleep } from "./eventually.js";

export const HOUR = 3600;

/** The instant `seconds` from now, or ago if negative. */
export const inSeconds = (seconds) => new Date(Date.now() + seconds * 1000).toISOString();

/** For claims about what happens by the clock alone, which polling for them would spoil. */
export const aSecondPast = (instant) => sleep(Math.max(0, Date.parse(instant) + 1000 - Date.now()));
