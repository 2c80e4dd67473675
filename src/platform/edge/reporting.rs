//! Tells operators of refusals and changes: in the Room's figures, and in sampled logs.
//!
//! A log line is made only of codes, ids and counts, so no ticket, token or contact can reach one.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::{Value, json};

use super::Edge;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{Instant, Millis, SECOND};
use crate::engine::settings::catalog::CatalogItem;
use crate::engine::settings::event::Event;
use crate::platform::runtime::{now, sleep};

/// An isolate logs each code this often at most, with a count of those in between.
const LOG_EVERY: Millis = 10 * SECOND;

/// How long refusals gather before they are sent to the Room, unless another call takes them first.
const GATHER: Millis = SECOND;

#[derive(Default)]
pub struct Sampler(RefCell<BTreeMap<Code, (u64, Instant)>>);

impl Edge {
    pub(super) fn note_refusal(self: &Rc<Self>, problem: &Problem, event: Option<&Rc<Event>>) {
        self.log_refusal(problem, event);
        let Some(event) = event.cloned() else { return };
        let is_first = self.isolate.line(&event).link.borrow_mut().note_refusal(problem.code);
        if is_first {
            let _ = self.spawn(async move |edge| {
                sleep(GATHER).await;
                edge.send_telemetry(&event).await;
            });
        }
    }

    fn log_refusal(&self, problem: &Problem, event: Option<&Rc<Event>>) {
        let mut seen = self.isolate.sampler.0.borrow_mut();
        let (count, next_at) = seen.entry(problem.code).or_default();
        *count += 1;
        if now() >= *next_at {
            let (status, count) = (problem.code.status(), std::mem::take(count));
            *next_at = now() + LOG_EVERY;
            let mut line = json!({ "level": "info", "message": "refused", "code": problem.code, "status": status, "event": event.map(|it| &it.id), "count": count });
            // Only a 4xx can quote what was sent.
            if status >= 500 {
                (line["level"], line["detail"]) = (json!("error"), json!(problem.detail));
            }
            log(&line);
        }
    }
}

pub fn log_change(listed: &CatalogItem, action: &str) {
    let (kind, id) = listed.kind_and_id();
    log(&json!({ "level": "info", "message": "changed", kind: id, "action": action }));
}

fn log(line: &Value) {
    web_sys::console::log_1(&line.to_string().into());
}
