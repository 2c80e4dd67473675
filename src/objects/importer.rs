//! Runs an object's [imports](crate::engine::base::import), one at a time.
//!
//! A file of one piece is imported in the call that brings it. A longer one is left to the alarm, which does a few units
//! of work each time that it rings, and lets other calls in between them. The request only waits for the answer, so the
//! import does not depend on it once the file has arrived.

use std::cell::Cell;
use std::rc::Rc;

use serde_json::Value;

use super::store::Store;
use super::upload::Upload;
use crate::engine::base::import::{self, Checked, Draft, Importable, Plan};
use crate::engine::base::{Code, Failure, Millis, SECOND};
use crate::engine::protocol::TRANSFER_TIMEOUT;
use crate::host::{ObjectState, WaitingList};

/// How many units of work one call or alarm does. The slowest take some tenths of a second, and Cloudflare allows 30 s.
pub const UNITS_AT_ONCE: usize = 10;

/// How long an import waits for the one before it. After that it is refused, and may be sent again.
const PATIENCE: Millis = 10 * SECOND;

/// How soon the alarm tries again after storage has failed, and how often a waiting call sees that the alarm is set.
const RETRY: Millis = SECOND;

/// Each waiting call holds a timer, and an object may have 10,000. Any more calls are refused at once.
const MAX_WAITING: usize = 5_000;

type Outcome = Result<Value, Failure>;

pub struct Importer<S: Importable> {
    /// How far the import that has its turn has come, if there is one.
    stage: Cell<Option<Stage>>,
    /// That import, while it waits for the alarm.
    parked: Cell<Option<Job<S>>>,
    waiting: Cell<usize>,
    news: WaitingList,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Arriving,
    Checking,
    Applying,
}

struct Job<S: Importable> {
    upload: Upload,
    draft: Draft<S>,
    outcome: Rc<Cell<Option<Outcome>>>,
}

impl<S: Importable> Importer<S> {
    pub fn new() -> Self {
        let (stage, parked, waiting, news) = Default::default();
        Self { stage, parked, waiting, news }
    }

    /// Whether no file is arriving, being checked or being applied.
    pub fn is_idle(&self) -> bool {
        self.stage.get().is_none()
    }

    /// Whether a file is being checked against the stored ids. Until it has a plan, no id may be added or removed.
    pub fn is_checking(&self) -> bool {
        self.stage.get() == Some(Stage::Checking)
    }

    /// Imports a file, and returns the answer once all of it has taken effect.
    pub async fn import(
        &self,
        store: &Store<S, impl ObjectState>,
        upload: Upload,
        draft: Draft<S>,
    ) -> Outcome {
        let is_free = || Ok(self.is_idle() && !import::is_planned(&store.table)?);
        if !self.wait_until(store, PATIENCE, is_free).await? {
            return Code::Overloaded.refuse("another large import is under way");
        }
        self.stage.set(Some(Stage::Arriving));
        let outcome = Rc::new(Cell::new(None));
        let mut job = Some(Job { upload, draft, outcome: outcome.clone() });
        for _ in 0..UNITS_AT_ONCE {
            let Some(unfinished) = job else { break };
            job = self.advance(store, unfinished).await;
            if self.stage.get() == Some(Stage::Arriving) {
                break;
            }
        }
        if job.is_some() {
            self.parked.set(job);
        }

        let mut answer = None;
        let has_ended = || {
            answer = outcome.take();
            Ok(answer.is_some())
        };
        self.wait_until(store, TRANSFER_TIMEOUT, has_ended).await?;
        let answer =
            answer.unwrap_or_else(|| Code::Unavailable.refuse("the import is still under way"));
        if answer.is_err() {
            // The alarm finishes a plan that storage has interrupted, or deletes what the draft has stored.
            store.ring_by(store.host.now() + RETRY).await?;
        }
        answer
    }

    /// Does the alarm's part of an import, and sets the alarm again if any work is left.
    pub async fn wake(&self, store: &Store<S, impl ObjectState>) -> Result<(), Failure> {
        let host = &*store.host;
        for _ in 0..UNITS_AT_ONCE {
            match self.work(store).await {
                Ok(true) => host.sleep(1).await,
                Ok(false) => return Ok(()),
                Err(failure) => {
                    store.ring_by(host.now() + RETRY).await?;
                    return Err(failure);
                }
            }
        }
        store.ring_by(host.now()).await
    }

    /// Has a call wait for the alarm's work, until `is_ready`. Returns false if it is not ready in time.
    pub async fn wait_until(
        &self,
        store: &Store<S, impl ObjectState>,
        patience: Millis,
        mut is_ready: impl FnMut() -> Result<bool, Failure>,
    ) -> Result<bool, Failure> {
        let host = &*store.host;
        let give_up_at = host.now() + patience;
        while !is_ready()? {
            if host.now() >= give_up_at || self.waiting.get() >= MAX_WAITING {
                return Ok(false);
            }
            store.ring_by(host.now()).await?;
            self.waiting.update(|count| count + 1);
            self.news.sleep(host, RETRY).await;
            self.waiting.update(|count| count - 1);
        }
        Ok(true)
    }

    /// Has the waiting calls look again.
    pub fn wake_waiting_calls(&self) {
        self.news.wake_all();
    }

    /// Does a unit of whatever work there is, and returns whether there was any.
    async fn work(&self, store: &Store<S, impl ObjectState>) -> Result<bool, Failure> {
        if let Some(job) = self.parked.take() {
            if let Some(job) = self.advance(store, job).await {
                self.parked.set(Some(job));
            }
        } else if self.stage.get().is_some() {
            return Ok(false);
        } else if let Some(plan) = Plan::stored(store.opened_table()?)? {
            // Its request has been lost, in a restart or a failure of storage.
            if apply(store, plan).await?.is_some() {
                self.wake_waiting_calls();
            }
        } else {
            return Ok(import::sweep(&store.table)?);
        }
        Ok(true)
    }

    /// Does a unit of a job, and returns the job unless it has ended.
    async fn advance(&self, store: &Store<S, impl ObjectState>, mut job: Job<S>) -> Option<Job<S>> {
        let Some(outcome) = self.run_unit(store, &mut job).await.transpose() else {
            return Some(job);
        };
        job.outcome.set(Some(outcome));
        self.stage.set(None);
        self.wake_waiting_calls();
        None
    }

    /// Returns the import's answer, if this was its last unit.
    async fn run_unit(
        &self,
        store: &Store<S, impl ObjectState>,
        Job { upload, draft, .. }: &mut Job<S>,
    ) -> Result<Option<Value>, Failure> {
        match self.stage.get() {
            Some(Stage::Arriving) => {
                let piece = upload.next_piece(&*store.host).await?;
                store.read(|state, table, _| draft.read(piece, state, table))?;
                if piece.is_last {
                    self.stage.set(Some(Stage::Checking));
                }
            }
            Some(Stage::Checking) => {
                match store.run(|state, table, now| draft.check(state, table, now)).await? {
                    Checked::Partly => {}
                    Checked::Planned => self.stage.set(Some(Stage::Applying)),
                    Checked::Answered(answer) => return Ok(Some(answer)),
                }
            }
            Some(Stage::Applying) | None => {
                let plan = Plan::stored(store.opened_table()?)?.ok_or_else(S::missing)?;
                return apply(store, plan).await;
            }
        }
        Ok(None)
    }
}

/// Applies a plan's next batch. After the last it finishes the import, with its audit entry, and returns the answer.
async fn apply<S: Importable, T: ObjectState>(
    store: &Store<S, T>,
    plan: Plan<S>,
) -> Result<Option<Value>, Failure> {
    if plan.has_batches() {
        store.run(|state, table, _| plan.apply_next(state, table)).await?;
        return Ok(None);
    }
    let act = Some(plan.act.clone());
    let size = |state: &S, _: &T, _| Ok(state.audited_size());
    store.run_for(act, size, |state, table, now| plan.finish(state, table, now)).await.map(Some)
}
