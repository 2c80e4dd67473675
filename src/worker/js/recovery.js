// Restarts the Wasm after a trap, and ends everything that was waiting for the old instance.
//
// A trap (a panic, a stack overflow, a bad memory access) loses every Rust future in the isolate,
// so their promises never settle. Whatever waits for one also waits here, for a restart. In an
// isolate that holds objects, the edge's module and the objects' restart together.

/* global __worker_init_state */

import { loadObjectsModule } from "./objects-module.js";
import { unavailable } from "./stand-in.js";

const SECOND = 1000;
const MINUTE = 60 * SECOND;

/** Longer than any request waits for the Wasm, and than the gap between a busy relay's alarms. */
const LONGEST_WAIT_MS = 2 * MINUTE;

/** A stream is recycled after an hour. */
const LONGEST_STREAM_MS = 60 * MINUTE + LONGEST_WAIT_MS;

/** How soon an object's alarm rings after a restart. An alarm that traps repeats at this pace. */
const ALARM_DELAY_MS = 5 * SECOND;

/** The close code that tells a client to reconnect. */
const SERVICE_RESTART = 1012;

const settled = Promise.resolve();
const ignore = () => {};

let restarts = 0;

/** Each gives one Wasm module a new instance. @type {(() => void)[]} */
const renewals = [];

/** @type {typeof import("#objects").AnyObject | undefined} */
let AnyObject;

/** What to call at the next restart, each with the time at which it may be forgotten. */
const waiters = /** @type {Map<() => void, number>} */ (new Map());
let nextSweepAt = 0;

/**
 * Has the runtime report the traps that no wrapper here catches.
 * @param {() => boolean} hasTrapped Whether the Wasm has trapped, rather than some other code in the isolate.
 */
export function watchRuntime(hasTrapped) {
  // A trap in a promise's callback rejects a promise that nobody holds.
  addEventListener("unhandledrejection", ({ reason }) => {
    if (isTrap(reason) && hasTrapped()) restart(reason);
  });
}

/**
 * Takes charge of restarting the module whose bindings have just been imported.
 * @param {new (context: object, env: object) => unknown} Entrypoint Their default export.
 */
export function watchBindings(Entrypoint) {
  const state = __worker_init_state;
  renewals.push(() => {
    // worker-build's wrapper makes a new instance when it finds this flag set.
    state.criticalError = true;
    new Entrypoint({}, {});
  });

  // After an exception that is no trap, the bindings restart it on the next call, and count that
  // here. That call can pass the new instance a pointer into the old one, so it is replaced as well.
  let { instanceId } = state;
  Object.defineProperty(state, "instanceId", {
    get: () => instanceId,
    set(id) {
      instanceId = id;
      const before = restarts;
      settled.then(() => before === restarts && restart(undefined));
    },
  });
}

/**
 * Runs one of Rust's tasks soon, unless the Wasm has restarted by then.
 * @param {() => void} task
 */
export function queueTask(task) {
  const before = restarts;
  settled.then(() => before === restarts && guarded(task, ignore));
}

/**
 * Returns the writer of an event stream, which will be closed if the Wasm restarts.
 * @param {WritableStreamDefaultWriter} writer
 */
export function closeOnRestart(writer) {
  unlessRestarted(writer.closed, () => writer.close(), LONGEST_STREAM_MS).catch(ignore);
  return writer;
}

/** What each of an object's handlers does in place of a call that a restart cut short. */
const INTERRUPTED = {
  fetch: () => unavailable(),
  alarm: () => Promise.reject(new Error("the Worker restarted")),
  webSocketMessage: ignore,
  webSocketClose: ignore,
  webSocketError: ignore,
};

/**
 * Makes a Durable Object's class, whose calls are answered even if the Wasm restarts meanwhile.
 * worker-build's own wrapper then makes the Rust object anew, which has it read its storage again.
 * @param {string} className
 */
export function recoveringObject(className) {
  return class Recovering {
    /** @type {WasmHandlers} */
    #object = {};
    #beforeCall;

    /**
     * @param {ObjectState} state
     * @param {Env} env
     */
    constructor(state, env) {
      const id = String(state.id);
      this.#beforeCall = watchObject(state);
      if (AnyObject) {
        this.#object = new AnyObject(className, id, state, env);
        return;
      }
      state.blockConcurrencyWhile(async () => {
        this.#object = new (await loadObjects())(className, id, state, env);
      });
    }

    static {
      for (const [name, instead] of Object.entries(INTERRUPTED)) {
        /** @type {(this: Recovering, ...args: unknown[]) => unknown} */
        const handler = function (...args) {
          this.#beforeCall();
          return guarded(() => this.#object[name](...args), instead);
        };
        Object.assign(this.prototype, { [name]: handler });
      }
    }
  };
}

/** Starts the objects' Wasm. Objects share no promise of this, as the one that made it may be reset. */
async function loadObjects() {
  await loadObjectsModule();
  const bindings = await import("#objects");
  if (!AnyObject) watchBindings(bindings.default);
  return (AnyObject = bindings.AnyObject);
}

/**
 * Closes an object's sockets after each restart, and makes sure of its alarm. Returns a function
 * to call before each of its handlers. It does not hold the object, so an evicted one is freed.
 * @param {ObjectState} state
 */
function watchObject(state) {
  let seen = restarts;
  /** @type {(() => void) | undefined} */
  let wake;

  function catchUp() {
    if (seen === restarts) return;
    [seen, wake] = [restarts, undefined];
    for (const socket of state.getWebSockets()) {
      if (socket.readyState === WebSocket.OPEN) socket.close(SERVICE_RESTART);
    }
    // The trap may have come between a write and the alarm that was to follow it.
    ringSoon(state.storage);
  }

  return () => {
    // A call can arrive before the object has been woken.
    catchUp();
    wake ??= waker(catchUp);
    wakeOnRestart(wake, LONGEST_WAIT_MS);
  };
}

/**
 * Sets an alarm, unless an earlier one is set. Every object takes an alarm that comes early.
 * @param {ObjectState["storage"]} storage
 */
async function ringSoon(storage) {
  const soon = Date.now() + ALARM_DELAY_MS;
  if (((await storage.getAlarm()) ?? Infinity) > soon) await storage.setAlarm(soon);
}

/**
 * Calls into the Wasm, and gives the result of `instead` if it traps now or before it has answered.
 * @template T
 * @param {() => T | Promise<T>} call
 * @param {() => T | Promise<T>} instead
 */
export function guarded(call, instead) {
  try {
    const result = call();
    return result instanceof Promise ? unlessRestarted(result, instead, LONGEST_WAIT_MS) : result;
  } catch (error) {
    restart(error);
    return instead();
  }
}

/**
 * Settles as `pending` does, or with the result of `instead` if the Wasm restarts first.
 * @template T
 * @param {Promise<T>} pending
 * @param {() => T | Promise<T>} instead
 * @param {number} lifeMs
 * @returns {Promise<T>}
 */
function unlessRestarted(pending, instead, lifeMs) {
  return new Promise((resolve, reject) => {
    const before = restarts;
    const wake = waker(() => resolve(instead()));
    wakeOnRestart(wake, lifeMs);
    pending.then(
      (value) => {
        waiters.delete(wake);
        resolve(value);
      },
      (error) => {
        waiters.delete(wake);
        if (before === restarts && isTrap(error)) restart(error);
        if (before === restarts) reject(error);
        else wake();
      },
    );
  });
}

/**
 * Makes a function that any request may call, to have `work` run once in this request. A restart
 * runs in the request that trapped, where another's I/O is forbidden, so it only settles a promise.
 * @param {() => void} work
 */
function waker(work) {
  let wake = ignore;
  new Promise((resolve) => (wake = () => resolve(undefined))).then(work);
  return wake;
}

/**
 * Has `wake` called at the next restart, if that comes within `lifeMs`. Waiters expire because a
 * cancelled request or an evicted object never takes its own back.
 * @param {() => void} wake
 * @param {number} lifeMs
 */
function wakeOnRestart(wake, lifeMs) {
  const now = Date.now();
  waiters.set(wake, now + lifeMs);
  if (now < nextSweepAt) return;
  nextSweepAt = now + MINUTE;
  for (const [each, expiresAt] of waiters) if (expiresAt < now) waiters.delete(each);
}

/**
 * Replaces the Wasm instances now, and wakes every waiter.
 * @param {unknown} cause
 */
function restart(cause) {
  // Any other error's message might quote a request.
  const detail = isTrap(cause) ? String(cause) : undefined;
  console.log(JSON.stringify({ level: "error", message: "restarted", detail }));
  try {
    for (const renew of renewals) renew();
  } finally {
    restarts += 1;
    for (const wake of waiters.keys()) wake();
    waiters.clear();
  }
}

/** @param {unknown} error */
function isTrap(error) {
  const isOverflow = error instanceof RangeError && error.message.includes("call stack");
  return isOverflow || error instanceof WebAssembly.RuntimeError;
}
