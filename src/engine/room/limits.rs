//! The limits on all that is large in a Room's memory.
//!
//! With every one of them reached at once, a Room and its largest step fit in [`OBJECTS`] and [`JOB`] together.
//! `tests/memory` measures that. A Room that was stored with more than a limit allows keeps what it has, and takes no more.
//!
//! [`OBJECTS`]: crate::engine::base::budget::OBJECTS
//! [`JOB`]: crate::engine::base::budget::JOB

/// Three bitmaps say which tickets are spent, in 7.5 MB at this size. Past it, joins are refused.
pub const MAX_TICKETS: u32 = 20_000_000;

/// These take 10 MB, and 22 MB if each rotates its tokens and ends at a different time. It is the cap when `maxActive`
/// is not lower.
pub const MAX_SESSIONS: u32 = 250_000;

/// The places that have a row: sessions, slots, missed turns, and releases whose tokens may still be valid. All but
/// sessions take 13 bytes each. Past this many, visitors wait as they do at the cap.
pub const MAX_ADMISSIONS: u32 = 2 * MAX_SESSIONS;

/// This is three times the largest front, since late visitors cannot be sent back behind the call line. It takes 2 MB.
/// Past it visitors are told to poll again, without being checked in.
pub const MAX_PRESENT: u32 = 150_000;

/// The forms that the origin is working on, in 1 MB. Past this many a form waits, as it does behind its session's last.
pub const MAX_FORMS: u32 = 50_000;

/// With the longest URLs, this many orders take 11 MB. Past it the oldest is forgotten early.
pub const MAX_RELEASED: u32 = 10_000;

/// Idempotency keys are kept for a day, and the longest take 3.5 MB. Past this many, the oldest go sooner.
pub const MAX_RECEIPTS: u32 = 10_000;

/// The places that have moved to another device, in 1.5 MB. Past this many a move is refused, and the place stays.
pub const MAX_MOVED: u32 = 50_000;

/// Passes take 1 MB, and the places that have used one are part of the head row. Past this many, a new one is refused.
pub const MAX_PASSES: u32 = 10_000;

/// Two minutes' counts of joins take 5 MB at this size. Past it, further addresses go uncounted for that minute.
pub const MAX_ADDRESSES: u32 = 200_000;

/// Two spans of this many ids of joins take 1 MB. Past it, further joins are not remembered in that span.
pub const MAX_JOIN_IDS: u32 = 40_000;

/// The visits of an `atPeak` event that are known by name, in 7 MB at most. Past this many some are forgotten, and a
/// repeated change to one of those counts again.
pub const MAX_VISITS: u32 = 100_000;
