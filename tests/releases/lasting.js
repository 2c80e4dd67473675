// Settings under which nobody gets in but by `admit`, and what is under way lasts an hour.

import { HOUR } from "../support/index.js";

export const LASTING = {
  ratePerMinute: 0,
  sessionSeconds: HOUR,
  maxSessionSeconds: 2 * HOUR,
  turnSeconds: HOUR,
  lateSeconds: HOUR,
};
