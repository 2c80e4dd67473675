/** Says when a visitor is so near the front that a connection is worth holding. */

const NEAR_POSITION = 100;
const NEAR_ETA_MS = 30_000;

/** @param {{ position?: number, etaMs?: number | null }} standing */
export function isNear({ position, etaMs }) {
  return (position ?? Infinity) <= NEAR_POSITION || (etaMs ?? Infinity) <= NEAR_ETA_MS;
}
