/* global defineEventHandler, getQuery */

export default defineEventHandler((event) => ({ day: getQuery(event).day }));
