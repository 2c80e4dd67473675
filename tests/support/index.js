// Everything that a test over HTTP needs. Browser tests also import ./browser.js.

export { BRISK, STILL, startAnteroom } from "./anteroom.js";
export { assertFromOrigin, assertProblem, assertWaitingPage } from "./assertions.js";
export { eventually, sleep } from "./eventually.js";
export { HELD, Refusal, hold } from "./held.js";
export { open, request } from "./http.js";
export { startOrigin } from "./origin.js";
export { startSite } from "./site.js";
export { API, NAVIGATION, Visitor, allAdmitted, statusesAfterPolling } from "./visitor.js";
