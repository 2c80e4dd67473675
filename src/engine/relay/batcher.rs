//! Gathers many requests into few calls. The edge and the relays each run one, at their own tempo.

use std::collections::VecDeque;

use crate::engine::base::{Code, Instant, Millis, Problem};

/// The most ops in one call. It keeps one `Room::turn` to a few milliseconds.
pub const MAX_BATCH: usize = 2_000;

/// Each waiting request needs a timer, and an object may have 10,000. Past this: 503.
const MAX_REQUESTS: usize = 4_000;

/// More ops than this could not be sent before their callers gave up. Past this: 503.
const MAX_OPS: usize = 5 * MAX_BATCH;

/// A batch this large is sent without lingering. Each batch costs the Room one row, which this many ops make cheap.
const WORTH_SENDING: usize = 48;

#[derive(Clone, Copy, Debug)]
pub struct BatchTiming {
    /// The least time between two calls.
    pub gap: Millis,
    /// Under load, how long a small batch waits to grow.
    pub linger: Millis,
    /// The longest that the next call waits for the answer to the previous one.
    pub patience: Millis,
}

/// Who asked, and how many of the call's outcomes are theirs.
pub type Shares<W> = Vec<(W, usize)>;

/// `W` is whatever the caller needs to find a waiting request again, and an `Op` is one thing that a request asks.
#[derive(Debug)]
pub struct Batcher<W, Op> {
    queue: VecDeque<(W, Vec<Op>)>,
    queued_ops: usize,
    sent_at: Instant,
    /// How many ops the last call has, while it is on its way.
    in_flight: Option<usize>,
    /// Whether the last call carried several requests. If not, traffic is light, and a batch does not linger.
    busy: bool,
}

impl<W, Op> Default for Batcher<W, Op> {
    fn default() -> Self {
        Self {
            queue: VecDeque::new(),
            queued_ops: 0,
            sent_at: Instant(0),
            in_flight: None,
            busy: false,
        }
    }
}

impl<W, Op> Batcher<W, Op> {
    /// Queues a request's ops. A refusal hands the waiter back.
    pub fn push(&mut self, waiter: W, ops: Vec<Op>) -> Result<(), (W, Problem)> {
        if ops.len() > MAX_BATCH {
            let detail = format!("a batch holds {MAX_BATCH} ops at most");
            return Err((waiter, Code::BodyTooLarge.because(detail)));
        }
        if self.queue.len() >= MAX_REQUESTS || self.queued_ops + ops.len() > MAX_OPS {
            return Err((
                waiter,
                Code::Overloaded.because("too many requests are waiting for this event"),
            ));
        }
        self.queued_ops += ops.len();
        self.queue.push_back((waiter, ops));
        Ok(())
    }

    /// The request that has waited longest.
    pub fn first(&self) -> Option<&W> {
        self.queue.front().map(|(waiter, _)| waiter)
    }

    /// Drops the requests at the front that nobody is waiting for any more.
    pub fn abandon(&mut self, is_abandoned: impl Fn(&W) -> bool) {
        while let Some((_, ops)) = self.queue.pop_front_if(|(waiter, _)| is_abandoned(waiter)) {
            self.queued_ops -= ops.len();
        }
    }

    /// When the next call may go, as things stand.
    pub fn due(&self, timing: BatchTiming) -> Instant {
        let small = self.busy && self.queued_ops < WORTH_SENDING;
        let linger = if small { timing.linger } else { 0 };
        // A call that only reads holds up no op, or a first visit would wait for the Room twice.
        let is_behind = self.in_flight.is_some_and(|ops| ops > 0 || self.queued_ops == 0);
        let patience = if is_behind { timing.patience } else { 0 };
        self.sent_at + timing.gap.max(linger).max(patience)
    }

    /// Starts a call with the oldest requests, up to `most` of them.
    pub fn take(&mut self, most: usize, now: Instant) -> (Vec<Op>, Shares<W>) {
        let (mut batch, mut shares) = (Vec::new(), Vec::new());
        while shares.len() < most
            && let Some((waiter, ops)) =
                self.queue.pop_front_if(|(_, ops)| batch.len() + ops.len() <= MAX_BATCH)
        {
            shares.push((waiter, ops.len()));
            batch.extend(ops);
        }
        self.queued_ops -= batch.len();
        self.sent_at = now;
        self.in_flight = Some(batch.len());
        self.busy = shares.len() > 1;
        (batch, shares)
    }

    /// Notes that the call that was sent at `sent_at` has succeeded or failed.
    pub fn landed(&mut self, sent_at: Instant) {
        self.in_flight.take_if(|_| sent_at == self.sent_at);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::protocol::Op;

    const TIMING: BatchTiming = BatchTiming { gap: 10, linger: 100, patience: 500 };
    const NOW: Instant = Instant(1_000_000);

    fn join() -> Op {
        Op::Join(Box::default())
    }

    fn after_a_call_shared_by(requests: usize) -> Batcher<usize, Op> {
        let mut batcher = Batcher::default();
        (0..requests).for_each(|id| batcher.push(id, vec![join()]).unwrap());
        batcher.take(usize::MAX, NOW);
        batcher
    }

    #[test]
    fn a_lone_request_goes_at_once() {
        let mut batcher = Batcher::default();
        batcher.push((), vec![join()]).unwrap();
        assert!(batcher.due(TIMING) <= NOW);
    }

    #[test]
    fn the_next_call_waits_for_the_last_but_not_for_ever() {
        let mut batcher = after_a_call_shared_by(1);
        assert_eq!(batcher.due(TIMING), NOW + TIMING.patience);
        batcher.landed(NOW);
        assert_eq!(batcher.due(TIMING), NOW + TIMING.gap);
    }

    #[test]
    fn a_call_that_only_reads_holds_up_other_reads_and_no_op() {
        let mut batcher = Batcher::default();
        batcher.push(0, Vec::new()).unwrap();
        batcher.take(usize::MAX, NOW);
        batcher.push(1, Vec::new()).unwrap();
        assert_eq!(batcher.due(TIMING), NOW + TIMING.patience);
        batcher.push(2, vec![join()]).unwrap();
        assert_eq!(batcher.due(TIMING), NOW + TIMING.gap);
    }

    #[test]
    fn under_load_only_a_small_batch_lingers() {
        let mut batcher = after_a_call_shared_by(2);
        batcher.landed(NOW);
        assert_eq!(batcher.due(TIMING), NOW + TIMING.linger);
        batcher.push(9, vec![join(); WORTH_SENDING]).unwrap();
        assert_eq!(batcher.due(TIMING), NOW + TIMING.gap);
    }

    #[test]
    fn past_its_bounds_it_refuses_and_keeps_what_it_has() {
        let mut batcher = Batcher::default();
        let oversized = batcher.push(0, vec![join(); MAX_BATCH + 1]);
        assert_eq!(oversized.unwrap_err().1.code, Code::BodyTooLarge);
        (0..MAX_REQUESTS).for_each(|id| batcher.push(id, vec![join()]).unwrap());
        assert_eq!(batcher.push(0, vec![join()]).unwrap_err().1.code, Code::Overloaded);
        assert_eq!(batcher.take(usize::MAX, NOW).0.len(), MAX_BATCH);
        assert_eq!(batcher.first(), Some(&MAX_BATCH));
    }
}
