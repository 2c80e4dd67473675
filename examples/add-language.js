// Puts a translation of the waiting page into an event's settings file.
//
//   node add-language.js cy.json events/summer.json
//
// The translation is a copy of public/locales/en.json, named after its language's tag. It may leave lines out.

import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";

const [translation, eventFile] = process.argv.slice(2);
if (!eventFile) throw new Error("Name a translation, such as cy.json, and then an event's file.");

/** @param {string} file */
const read = (file) => JSON.parse(new TextDecoder().decode(readFileSync(file)));

const tag = basename(translation, ".json");
const event = read(eventFile);
const strings = ((event.page ??= {}).strings ??= {});
for (const [key, text] of Object.entries(read(translation))) {
  if (typeof strings[key] === "string") {
    throw new Error(`${key} has one text for every language. Give it a language tag first.`);
  }
  strings[key] = { ...strings[key], [tag]: text };
}
writeFileSync(eventFile, `${JSON.stringify(event, null, 2)}\n`);
