// The shop's link to Anteroom. Verifying a token takes only public keys.

import { createVerifier } from "anteroom/verify";

const url = process.env.ANTEROOM_URL ?? "http://127.0.0.1:8787";

/** Resolves with the claims of a request's token, or with null. */
export const verify = createVerifier({ url, events: ["summer"] });
