//! How Cloudflare's limits are shared out. Each stated limit on a size is set to fit one of these shares.
//!
//! Wasm never gives memory back, so a share is the most that its holder may ever take. A quarter of an isolate is left
//! for the code itself, for JavaScript, and for the requests that are under way.

pub const MIB: usize = 1 << 20;

/// Three quarters of the 128 MB at which Cloudflare ends an isolate.
const ISOLATE: usize = 96 * MIB;

/// The catalog's settings. An isolate has one copy of them, however many objects in it hold the catalog.
pub const CATALOG: usize = 12 * MIB;

/// The whole catalog as text, on its way in or out. Decoding it takes up to three times its length.
const CATALOG_AS_TEXT: usize = 3 * CATALOG_JSON;
pub const CATALOG_JSON: usize = 4 * MIB;

/// The tokens that an edge isolate has checked lately, and again those that it has signed.
pub const TOKENS: usize = 10 * MIB;

/// The bodies that an edge isolate is reading.
pub const BODIES: usize = 16 * MIB;

/// An operator's template, in a Wasm instance of its own. `scripts/build-sandbox.sh` sets this limit.
const SANDBOX: usize = 32 * MIB;

/// The sessions of the Rooms in an isolate and the orders of its Boards, all together.
pub const OBJECTS: usize = 48 * MIB;

/// One large job in an object, such as an import or a page of the audit log.
pub const JOB: usize = 24 * MIB;

const _: () = {
    assert!(CATALOG + CATALOG_AS_TEXT + 2 * TOKENS + BODIES + SANDBOX <= ISOLATE, "at the edge");
    assert!(CATALOG + CATALOG_AS_TEXT + OBJECTS + JOB <= ISOLATE, "where objects run");
};
