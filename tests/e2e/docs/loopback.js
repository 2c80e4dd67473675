// Loaded into every Node program that a page starts, so that none can connect to another machine.

import { Socket } from "node:net";

const { connect } = Socket.prototype;

Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const host = typeof first === "object" ? first.host : typeof second === "string" && second;
  if (!host || ["127.0.0.1", "::1", "localhost"].includes(host)) return connect.apply(this, args);
  process.nextTick(() => this.destroy(new Error(`a page's test may not connect to ${host}`)));
  return this;
};
