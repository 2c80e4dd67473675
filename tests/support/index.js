// Everything that a test over HTTP needs. Browser tests also import ./browsers/browser.js.

export { BRISK, STILL, startAnteroom } from "./anteroom.js";
export { assertFromOrigin, assertNotice, assertProblem, assertWaitingPage } from "./assertions.js";
export { createBoard } from "./boards.js";
export { HOUR, aSecondPast, inSeconds } from "./clock.js";
export { eventually, sleep } from "./eventually.js";
export { HELD, Refusal, hold } from "./held.js";
export { open, request } from "./http.js";
export { INVITE_SECRET, makeInvite } from "./shop/invites.js";
export { startOrigin } from "./shop/origin.js";
export { startSite } from "./site.js";
export { SITEVERIFY_FAULTS, TURNSTILE, startSiteverify } from "./shop/siteverify.js";
export { API, NAVIGATION, Visitor, allAdmitted, statusesAfterPolling } from "./visitor.js";
