// Everything that a test over HTTP needs. Browser tests also import ./browser.js.

export { BRISK, startAnteroom } from "./anteroom.js";
export { eventually, sleep } from "./eventually.js";
export { open, request } from "./http.js";
export { startOrigin } from "./origin.js";
export { API, NAVIGATION, Visitor } from "./visitor.js";
