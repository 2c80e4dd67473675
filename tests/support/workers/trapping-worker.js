// An entry module around the release build, whose Wasm traps when told to. It runs on workerd.

const CONTROL_PATH = "/_traps";

/** The trap that this isolate has been told to spring, as `traps.js` describes it. */
let planned;
/** The trap that springs when the Wasm next calls out to JavaScript. */
let armed;
let sprung = 0;
/** The log lines that told of a restart. */
const restarts = [];

/** Each runs while the Wasm is calling out, and so unwinds its frames. */
const TRAPS = {
  badAccess: (exports) => exports.__wbindgen_free(-16, 8, 1),

  /** A panic's hook sets this flag before it traps. */
  panic(exports) {
    globalThis.__worker_init_state.criticalError = true;
    TRAPS.badAccess(exports);
  },

  overflow: () => TRAPS.overflow() + 1,

  /** Not a trap, but the bindings give the instance up all the same. */
  exception() {
    throw new TypeError("injected fault");
  },
};

WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct(Instance, [module, imports = {}]) {
    const trapping = ([name, value]) => {
      const call = (...args) => {
        if (armed && name.includes(armed.calling ?? "")) spring(instance.exports);
        return value(...args);
      };
      return [name, typeof value === "function" && name.startsWith("__wbg_") ? call : value];
    };
    const wrapped = Object.entries(imports).map(([from, members]) => [
      from,
      Object.fromEntries(Object.entries(members).map(trapping)),
    ]);
    const instance = new Instance(module, Object.fromEntries(wrapped));
    return instance;
  },
});

function spring(exports) {
  const { kind = "badAccess" } = armed;
  armed = undefined;
  sprung += 1;
  TRAPS[kind](exports);
}

const { log } = console;
console.log = (line, ...rest) => {
  if (String(line).includes('"message":"restarted"')) restarts.push(JSON.parse(line));
  log(line, ...rest);
};

// Imported only now, so that its first instance is made by the constructor above.
const release = await import("../../../build/index.js");

/** Runs a handler, and arms the planned trap if it is meant for that one. */
function run(handler, call) {
  if (planned?.handler !== handler) return call();
  const trap = planned;
  planned = undefined;
  if (!trap.later) armed = trap;
  const result = call();
  if (trap.later) armed = trap;
  return result;
}

async function control(request) {
  if (request.method === "PUT") planned = await request.json();
  return Response.json({ sprung, restarts });
}

// A test may send a host that makes no valid URL.
const isControl = (request) => request.url.includes(`${CONTROL_PATH}?binding=`);

function trapping(name) {
  class Trapping extends release[name] {
    fetch(request) {
      return isControl(request)
        ? control(request)
        : run(`${name}.fetch`, () => super.fetch(request));
    }
  }
  const { alarm } = release[name].prototype;
  if (alarm) {
    Trapping.prototype.alarm = function () {
      return run(`${name}.alarm`, () => alarm.call(this));
    };
  }
  return Trapping;
}

export const Board = trapping("Board");
export const BoardRelay = trapping("BoardRelay");
export const CodeList = trapping("CodeList");
export const Pool = trapping("Pool");
export const Directory = trapping("Directory");
export const Notifier = trapping("Notifier");
export const Relay = trapping("Relay");
export const Room = trapping("Room");

export default {
  fetch(request, env, context) {
    if (!isControl(request)) {
      return run("edge.fetch", () => release.default.fetch(request, env, context));
    }
    const binding = new URL(request.url).searchParams.get("binding");
    return binding ? env[binding].getByName(CONTROL_PATH).fetch(request) : control(request);
  },
};
