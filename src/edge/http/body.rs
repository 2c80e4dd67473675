//! Reads bodies as they arrive: each up to a limit, and all of an isolate's within one budget of memory.

use std::cell::Cell;
use std::rc::Rc;

use super::request::Request;
use crate::engine::base::{Code, Millis, Problem, SECOND, budget};
use crate::host::{BodyStream, Host};

/// The limit of a JSON body, which holds the largest valid settings. Past it, the answer is a 413.
pub const MAX_BODY_BYTES: usize = 512 << 10;

/// Buffers grow by doubling, so the bodies can take twice what is counted.
const BUDGET: usize = budget::BODIES / 2;

/// This much of each body is not counted, since the runtime spends more than that on any request. So however many
/// large bodies are under way, a join or a pause gets through.
const UNCOUNTED: usize = 16 << 10;

/// How long a body that takes some of the budget may stall. A request runs on for 30 seconds after its client has
/// gone, so its share is always given back.
const PATIENCE: Millis = 20 * SECOND;

/// How much of an isolate's budget is in use.
#[derive(Default)]
pub struct BodyBudget(Rc<Cell<usize>>);

/// One request's part of the budget.
pub struct BodyShare {
    in_use: Rc<Cell<usize>>,
    own: Cell<usize>,
}

impl BodyBudget {
    pub fn share(&self) -> BodyShare {
        BodyShare { in_use: self.0.clone(), own: Cell::new(0) }
    }
}

impl BodyShare {
    /// Notes how much of the request's body is in memory now. Fails if the budget has no room for that.
    pub fn resize(&self, bytes: usize) -> Result<(), Problem> {
        let counted = bytes.saturating_sub(UNCOUNTED);
        let in_use = self.in_use.get() - self.own.get() + counted;
        if in_use > BUDGET {
            return Code::Overloaded.refuse("too many large bodies are arriving at once");
        }
        self.in_use.set(in_use);
        self.own.set(counted);
        Ok(())
    }

    pub fn give_back(&self) {
        self.in_use.update(|bytes| bytes - self.own.take());
    }

    /// Reads a body that anyone may have sent. `take` is given each chunk, and returns how much is in memory by then.
    pub async fn read(
        &self,
        host: &dyn Host,
        mut body: Box<dyn BodyStream>,
        mut take: impl FnMut(&[u8]) -> Result<usize, Problem>,
    ) -> Result<(), Problem> {
        loop {
            let read = match self.own.get() {
                0 => Some(body.next_chunk().await),
                _ => host.within(PATIENCE, body.next_chunk()).await,
            };
            let Some(chunk) = read.and_then(Result::ok).ok_or_else(cut_short)? else {
                return Ok(());
            };
            self.resize(take(&chunk)?)?;
        }
    }

    /// Reads a whole body of up to `limit` bytes. The runtime keeps `copies` of it in all, which the budget counts.
    pub async fn read_whole(
        &self,
        host: &dyn Host,
        body: Box<dyn BodyStream>,
        limit: usize,
        copies: usize,
    ) -> Result<Vec<u8>, Problem> {
        check_size(body.declared_length().unwrap_or(0), limit)?;
        let mut bytes = Vec::new();
        let take = |chunk: &[u8]| {
            check_size((bytes.len() + chunk.len()) as u64, limit)?;
            bytes.extend(chunk);
            Ok(copies * bytes.len())
        };
        self.read(host, body, take).await.map(|()| bytes)
    }
}

pub fn check_size(bytes: u64, limit: usize) -> Result<(), Problem> {
    if bytes > limit as u64 { Err(too_large(limit)) } else { Ok(()) }
}

pub fn too_large(limit: usize) -> Problem {
    let (count, unit) = if limit >= 1 << 20 { (limit >> 20, "MiB") } else { (limit >> 10, "KiB") };
    Code::BodyTooLarge.because(format!("a body may be {count} {unit} at most"))
}

pub fn cut_short() -> Problem {
    Code::InvalidRequest.because("the body was cut short")
}

/// Returns the charset of a request's body, if its `Content-Type` says that it is a table.
pub fn table_charset(request: &Request) -> Option<String> {
    // Windows gives .csv files the last of these.
    const TABLES: [&str; 3] = ["text/csv", "text/tab-separated-values", "application/vnd.ms-excel"];
    let content_type = request.header("content-type")?.to_ascii_lowercase();
    let mut parts = content_type.split(';').map(str::trim);
    parts.next().filter(|kind| TABLES.contains(kind))?;
    let charset = parts.find_map(|part| part.strip_prefix("charset="));
    // Windows and Python have names of their own for some of the charsets that browsers know.
    let label = match charset.map_or("utf-8", |label| label.trim_matches('"')) {
        "utf-8-sig" => "utf-8",
        "cp932" | "windows-932" => "shift_jis",
        "cp936" | "windows-936" => "gbk",
        "cp949" | "ms949" | "uhc" => "euc-kr",
        "cp950" | "windows-950" => "big5",
        label => label,
    };
    Some(label.into())
}
