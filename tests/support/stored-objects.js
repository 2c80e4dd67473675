// Turns the SQLite files in which workerd keeps Durable Objects into text, and back.
//
// A folder of text has `{class}/{id}.sql` for each object that stores anything, and `alarms.json`.
// Alarms there are by the Worker's clock, which is `shiftMs` ahead of the runtime's.

import { globSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";

/** Where workerd lists the alarms of one class. */
const SCHEDULE = "metadata.sqlite";

// These two tables are workerd's own. It keeps an alarm in both, in nanoseconds.
const SCHEDULE_TABLE = `CREATE TABLE IF NOT EXISTS _cf_ALARM
  (actor_id TEXT PRIMARY KEY, scheduled_time INTEGER, actor_name TEXT) WITHOUT ROWID`;
const OBJECT_TABLE = "CREATE TABLE _cf_METADATA (key INTEGER PRIMARY KEY, value BLOB)";
const NANOSECONDS_PER_MS = 1_000_000n;

/** Writes the objects of `state`, whose runtime has stopped, to `folder`. */
export function saveObjects(state, folder, shiftMs) {
  const objects = join(state, "objects");
  const alarms = [];
  for (const file of globSync("*/*.sqlite", { cwd: objects }).sort()) {
    if (basename(file) === SCHEDULE) {
      const listed = withDatabase(join(objects, file), (it) => listAlarms(it, shiftMs));
      alarms.push(...listed.map((alarm) => ({ class: dirname(file), ...alarm })));
      continue;
    }
    const sql = withDatabase(join(objects, file), dump);
    if (!sql) continue;
    mkdirSync(join(folder, dirname(file)), { recursive: true });
    writeFileSync(join(folder, file.replace(/\.sqlite$/, ".sql")), sql);
  }
  writeFileSync(join(folder, "alarms.json"), `${JSON.stringify(alarms, null, 2)}\n`);
}

/** Makes the objects of `folder` in `state`, whose runtime has yet to start. */
export function restoreObjects(folder, state, shiftMs) {
  const objects = join(state, "objects");
  for (const file of globSync("*/*.sql", { cwd: folder })) {
    mkdirSync(join(objects, dirname(file)), { recursive: true });
    const sql = readFileSync(join(folder, file), "utf8");
    withDatabase(join(objects, file.replace(/\.sql$/, ".sqlite")), (it) => it.exec(sql));
  }
  for (const alarm of JSON.parse(readFileSync(join(folder, "alarms.json"), "utf8"))) {
    const time = BigInt(Date.parse(alarm.at) - shiftMs) * NANOSECONDS_PER_MS;
    withDatabase(join(objects, alarm.class, SCHEDULE), (it) => {
      it.exec(SCHEDULE_TABLE);
      it.prepare("INSERT INTO _cf_ALARM VALUES (?, ?, ?)").run(alarm.id, time, alarm.name);
    });
    withDatabase(join(objects, alarm.class, `${alarm.id}.sqlite`), (it) => {
      it.exec(OBJECT_TABLE);
      it.prepare("INSERT INTO _cf_METADATA VALUES (1, ?)").run(time);
    });
  }
}

function withDatabase(file, use) {
  const database = new DatabaseSync(file);
  try {
    database.exec("PRAGMA synchronous = OFF");
    return use(database);
  } finally {
    database.close();
  }
}

function listAlarms(database, shiftMs) {
  const query = `SELECT actor_id AS id, actor_name AS name,
    scheduled_time / ${NANOSECONDS_PER_MS} AS at FROM _cf_ALARM ORDER BY name`;
  const rows = database.prepare(query).all();
  return rows.map(({ id, name, at }) => ({ name, id, at: new Date(at + shiftMs).toISOString() }));
}

/** The statements that make the Worker's own tables again. SQLite does the quoting. */
function dump(database) {
  const column = (query) => database.prepare(query).all().flatMap(Object.values);
  const own = "FROM sqlite_master WHERE sql IS NOT NULL AND tbl_name NOT GLOB '_cf_*'";
  const inserts = column(`SELECT name ${own} AND type = 'table'`).flatMap((table) => {
    const cells = column(`SELECT 'quote("' || name || '")' FROM pragma_table_info('${table}')`);
    const rows = column(`SELECT ${cells.join(" || ', ' || ")} FROM ${table}`);
    return rows.map((row) => `INSERT INTO ${table} VALUES (${row})`);
  });
  return [...column(`SELECT sql ${own}`), ...inserts].map((line) => `${line};\n`).join("");
}
