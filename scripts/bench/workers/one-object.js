// The one-object design: every join writes a row in one Durable Object, and every poll asks it.

/** @typedef {{exec(query: string, ...values: unknown[]): {one(): {place: number}}}} Sql */

export class Queue {
  /** @param {{storage: {sql: Sql}}} state */
  constructor(state) {
    this.sql = state.storage.sql;
    this.sql.exec(
      "CREATE TABLE IF NOT EXISTS visitors (place INTEGER PRIMARY KEY, joined INTEGER)",
    );
  }

  /** @param {Request} request */
  fetch(request) {
    if (request.method === "POST") {
      const { place } = this.sql
        .exec("INSERT INTO visitors (joined) VALUES (?) RETURNING place", Date.now())
        .one();
      return Response.json({ status: "QUEUED", position: place, ticket: `${place}` });
    }
    const ticket = Number(request.headers.get("Cookie")?.split("=")[1]);
    const { place } = this.sql.exec("SELECT place FROM visitors WHERE place = ?", ticket).one();
    return Response.json({ status: "QUEUED", position: place, nextPollMs: 5000 });
  }
}

export default {
  /**
   * @param {Request} request
   * @param {{QUEUE: {getByName(name: string): {fetch: typeof fetch}}}} env
   */
  fetch: (request, env) => env.QUEUE.getByName("queue").fetch(request),
};
