// An Express origin that checks Anteroom's tokens, and takes one order for each session.
//
//   ANTEROOM_URL=http://127.0.0.1:8787 EVENT=presale,summer PORT=3000 node examples/verifiers/express.js

import { createVerifier } from "anteroom/verify";
import express from "express";

const { ANTEROOM_URL, EVENT, PORT = 3000 } = process.env;
if (!ANTEROOM_URL || !EVENT) throw new Error("Set ANTEROOM_URL and EVENT.");

const events = EVENT.split(",").map((id) => id.trim());
const verify = createVerifier({ url: ANTEROOM_URL, events });

/** In a real shop, a unique column of the orders table. @type {Set<string>} */
const ordered = new Set();

const app = express();

app.use(async (request, response, next) => {
  try {
    response.locals.claims = await verify(request);
  } catch (error) {
    // The keys could not be fetched, which is no fault of the visitor's.
    console.error(error);
    return response.sendStatus(503);
  }
  return response.locals.claims ? next() : response.sendStatus(401);
});

app.get("/", (_request, response) => {
  const { aud, via } = response.locals.claims;
  response.json({ event: aud, via });
});

app.post("/orders", (_request, response) => {
  const { sid } = response.locals.claims;
  if (ordered.has(sid)) return response.sendStatus(409);
  ordered.add(sid);
  return response.set("Anteroom-Release", "1").sendStatus(201);
});

app.listen(Number(PORT), "127.0.0.1", (error) => {
  if (error) throw error;
});
