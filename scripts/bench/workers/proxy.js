// A bare proxy: forwards every request to the origin, and checks nothing.

export default {
  /**
   * @param {Request} request
   * @param {{ORIGIN?: string}} env
   */
  fetch(request, env) {
    if (!env.ORIGIN) return fetch(request);
    const { pathname, search } = new URL(request.url);
    return fetch(env.ORIGIN + pathname + search, request);
  },
};
