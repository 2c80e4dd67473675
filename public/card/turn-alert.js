/** Tells a visitor who asked for it that their turn has come, with a chime and a notification. */

/** @import { View } from "./view.js" */

/** A rising major triad. It is synthesised, so there is no file to fetch. */
const NOTES_HZ = [659, 831, 988];
const NOTE_GAP_S = 0.15;
const NOTE_LENGTH_S = 0.6;
const CHIME_MS = 1000 * (NOTE_GAP_S * (NOTES_HZ.length - 1) + NOTE_LENGTH_S);
const VOLUME = 0.25;

export class TurnAlert {
  #view;
  #wanted = false;
  /** @type {AudioContext | undefined} */
  #audio;

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
    view.reveal("alert-row", true);
    view.find("alert")?.addEventListener("change", ({ target }) => {
      this.#wanted = /** @type {HTMLInputElement} */ (target).checked;
      if (!this.#wanted) return;
      // Set up sound and notifications now, because browsers allow both only after a click.
      this.#audio ??= new AudioContext();
      globalThis.Notification?.requestPermission();
    });
  }

  /** Alerts the visitor, and resolves after the chime, so that leaving the page does not cut it. */
  async play() {
    if (!this.#wanted || !this.#audio) return;
    chime(this.#audio);
    notify(this.#view.say("admitted.heading"), this.#view.find("title")?.textContent ?? "");
    await new Promise((resolve) => setTimeout(resolve, CHIME_MS));
  }
}

/** @param {AudioContext} audio */
function chime(audio) {
  audio.resume();
  NOTES_HZ.forEach((frequency, index) => {
    const start = audio.currentTime + index * NOTE_GAP_S;
    const tone = new OscillatorNode(audio, { frequency });
    const fade = new GainNode(audio);
    fade.gain.setValueAtTime(VOLUME, start);
    fade.gain.exponentialRampToValueAtTime(0.001, start + NOTE_LENGTH_S);
    tone.connect(fade).connect(audio.destination);
    tone.start(start);
    tone.stop(start + NOTE_LENGTH_S);
  });
}

/**
 * @param {string} heading
 * @param {string} body
 */
function notify(heading, body) {
  try {
    // The shared tag makes several tabs show only one notification.
    new Notification(heading, { body, tag: "anteroom" }).onclick = () => window.focus();
  } catch {
    // Phones get only the chime, because they notify only through a service worker.
  }
}
