// k6 scenario: starts polls at a fixed rate, however slowly they are answered.

/* global __ENV, open */
import { SharedArray } from "k6/data";
import { scenario } from "k6/execution";
import { get } from "k6/http";

const readPlan = () => JSON.parse(open(__ENV.PLAN));

// Shared, or each virtual user would parse and keep every cookie.
/** @type {string[]} */
const cookies = new SharedArray("cookies", () => readPlan().cookies);
/** @type {{url: string, rate: number, seconds: number}[]} */
const [{ url, rate, seconds }] = new SharedArray("plan", () => [{ ...readPlan(), cookies: [] }]);

export const options = {
  scenarios: {
    steady: {
      executor: "constant-arrival-rate",
      rate,
      duration: `${seconds}s`,
      // Bounds the polls in flight. One that finds no virtual user free counts as not sent.
      preAllocatedVUs: 400,
    },
  },
  discardResponseBodies: true,
  systemTags: [],
};

export default function () {
  const headers = { Cookie: cookies[scenario.iterationInTest % cookies.length] };
  get(url, { headers, timeout: "10s" });
}

/** @param {{metrics: Record<string, {values: Record<string, number>}>}} summary */
export function handleSummary({ metrics }) {
  const result = {
    sent: metrics.http_reqs.values.count,
    // A rate metric "passes" when it is true, which here is when the request failed.
    failed: metrics.http_req_failed.values.passes,
    p95: metrics.http_req_duration.values["p(95)"],
  };
  return { stdout: `${JSON.stringify(result)}\n` };
}
