//! One relay's viewers: what to ask the Board for all of them, and what to tell each.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Value;

use super::messages::{LastSent, ViewerMessages};
use crate::engine::base::{Code, Generation, Instant, Millis, Problem, Revision, Subject};
use crate::engine::protocol::{
    BoardQuery, BoardTop, BoardView, OBJECT_CALL_GAP, RELAY_PATIENCE, RankedEntry, RelayUsage,
    ViewerRequest,
};

/// The time between two updates, and between a relay's calls while nobody is new.
pub const UPDATE_GAP: Millis = 250;

/// Each viewer who waits for an answer needs a timer, and an object may have only 10,000 of those.
const MAX_VIEWERS: usize = 5_000;

/// One call looks up this many members, which takes the Board a few milliseconds. The rest go with the next.
const MAX_LOOKUPS: usize = 1_000;

/// Nothing shows whether a socket is being read, so its buffer is bounded by ending it.
const MAX_BYTES_SENT: usize = 1 << 20;

/// `L` is the caller's link to a viewer.
pub struct Audience<L> {
    viewers: BTreeMap<u32, ConnectedViewer<L>>,
    /// It starts at random, as sockets of an earlier instance may still be closing under their ids.
    last_id: u32,
    /// The board as last seen.
    seen: Option<(Revision, Rc<BoardTop>)>,
    updated_at: Instant,
    /// How many relays share the Board.
    relays: u32,
    /// When the Board last answered, or the rounds began. `None` while they are not running.
    reached_at: Option<Instant>,
    usage: RelayUsage,
}

struct ConnectedViewer<L> {
    link: L,
    member: Option<Subject>,
    follows: bool,
    /// Whether `entry` is right as of what was last seen.
    is_current: bool,
    entry: Option<RankedEntry>,
    last_sent: Option<LastSent>,
    bytes_sent: usize,
}

/// The viewers whom a call is about, and whether each is a member. Later ones wait for the next call.
pub struct AskedViewers(Vec<(u32, bool)>);

impl<L> Audience<L> {
    /// `relay` tells this relay's count of viewers from the others'.
    pub fn new(relay: u32) -> Self {
        Self {
            viewers: BTreeMap::new(),
            last_id: relay,
            seen: None,
            updated_at: Instant::default(),
            relays: 1,
            reached_at: None,
            usage: RelayUsage { relay, ..RelayUsage::default() },
        }
    }

    pub fn check_space(&self) -> Result<(), Problem> {
        let full = || Code::TooManyConnections.because("the board has too many viewers");
        (self.viewers.len() < MAX_VIEWERS).then_some(()).ok_or_else(full)
    }

    /// Adds a viewer, and returns their id.
    pub fn add(
        &mut self,
        ViewerRequest { member, follows, is_resync, relays, .. }: ViewerRequest,
        link: L,
    ) -> u32 {
        self.relays = relays;
        self.usage.resyncs += u64::from(is_resync && follows);
        self.last_id = self.last_id.wrapping_add(1);
        let viewer = ConnectedViewer {
            link,
            member,
            follows,
            is_current: false,
            entry: None,
            last_sent: None,
            bytes_sent: 0,
        };
        self.viewers.insert(self.last_id, viewer);
        self.last_id
    }

    pub fn remove(&mut self, id: u32) {
        self.viewers.remove(&id);
    }

    /// Claims the job of running the rounds. Returns false if they are running already.
    pub fn start_rounds(&mut self, now: Instant) -> bool {
        let is_free = self.reached_at.is_none();
        self.reached_at.get_or_insert(now);
        is_free
    }

    pub fn is_running(&self) -> bool {
        self.reached_at.is_some()
    }

    /// The least time between two rounds. All of a board's relays together stay within 250 calls a second.
    pub fn shortest_pause(&self) -> Millis {
        (Millis::from(self.relays) * OBJECT_CALL_GAP).clamp(50, UPDATE_GAP)
    }

    /// How much longer to pause, unless a viewer comes. `None` if one is waiting for a first answer.
    pub fn further_pause(&self) -> Option<Millis> {
        self.viewers
            .values()
            .all(|viewer| viewer.is_current)
            .then(|| UPDATE_GAP - self.shortest_pause())
    }

    /// Hears that a round has failed, and returns the viewers to let go: all of them, unless the Board
    /// has been out of reach only briefly.
    pub fn fail(&mut self, code: Code, now: Instant) -> Vec<L> {
        if code == Code::Unavailable && self.reached_at.is_some_and(|at| now - at < RELAY_PATIENCE)
        {
            return Vec::new();
        }
        self.usage = self.no_usage();
        std::mem::take(&mut self.viewers).into_values().map(|viewer| viewer.link).collect()
    }

    fn no_usage(&self) -> RelayUsage {
        RelayUsage { relay: self.usage.relay, ..RelayUsage::default() }
    }

    /// What to ask the Board next. `None` ends the rounds: nobody is left, and the Board has been told so.
    pub fn begin_round(&mut self, generation: Generation) -> Option<(BoardQuery, AskedViewers)> {
        if self.viewers.is_empty() && self.usage == self.no_usage() {
            self.reached_at = None;
            return None;
        }
        let mut members = Vec::new();
        let mut asked = Vec::new();
        for (&id, viewer) in self.viewers.iter().filter(|(_, viewer)| !viewer.is_current) {
            if viewer.member.is_none() || members.len() < MAX_LOOKUPS {
                members.extend(viewer.member.clone());
                asked.push((id, viewer.member.is_some()));
            }
        }
        let has_members =
            self.viewers.values().any(|viewer| viewer.is_current && viewer.member.is_some());
        let since = self.seen.as_ref().filter(|_| has_members).map(|(revision, _)| *revision);
        let viewers = self.viewers.values().filter(|viewer| viewer.follows).count() as u32;
        let usage = RelayUsage { viewers, ..self.usage };
        self.usage = RelayUsage { viewers, ..self.no_usage() };
        Some((BoardQuery { generation, since, members, usage }, AskedViewers(asked)))
    }

    /// Brings every viewer up to date with the Board's answer.
    pub fn hear(&mut self, AskedViewers(asked): AskedViewers, view: BoardView, now: Instant) {
        self.reached_at = Some(now);
        for viewer in self.viewers.values_mut().filter(|viewer| viewer.is_current) {
            match (&viewer.member, &view.changes) {
                (None, _) => {}
                (Some(_), None) => viewer.is_current = false,
                (Some(member), Some(changes)) => {
                    changes.iter().for_each(|change| change.follow(member, &mut viewer.entry));
                }
            }
        }
        let mut found = view.members.into_iter();
        for (id, is_member) in asked {
            let entry = if is_member { found.next().flatten() } else { None };
            if let Some(viewer) = self.viewers.get_mut(&id) {
                viewer.entry = entry;
                viewer.is_current = true;
            }
        }
        // Keep the same `Rc` while the top is unchanged, since messages are shared by its address.
        let known = self.seen.take().map(|(_, top)| top).filter(|top| *top == view.top);
        self.seen = Some((view.revision, known.unwrap_or(view.top)));
    }

    /// Sends each viewer what they are due. `send` says whether that worked. Returns those to let go.
    pub fn tell(&mut self, now: Instant, mut send: impl FnMut(&L, &str) -> bool) -> Vec<L> {
        let Some((revision, top)) = self.seen.clone() else { return Vec::new() };
        let mut messages = ViewerMessages::new(revision, top);
        let mut done = Vec::new();
        let is_update_due = now - self.updated_at >= UPDATE_GAP;
        if is_update_due {
            self.updated_at = now;
        }
        let is_due = |viewer: &ConnectedViewer<L>| {
            viewer.is_current && (viewer.last_sent.is_none() || is_update_due)
        };
        for (&id, viewer) in self.viewers.iter_mut().filter(|(_, viewer)| is_due(viewer)) {
            let me = viewer
                .member
                .as_ref()
                .map(|_| viewer.entry.as_ref().map_or(Value::Null, RankedEntry::view));
            if !viewer.follows {
                send(&viewer.link, &messages.answer(me.as_ref()));
                done.push(id);
                continue;
            }
            self.usage.snapshots += u64::from(viewer.last_sent.is_none());
            let Some(text) = messages.message(&mut viewer.last_sent, me) else { continue };
            self.usage.messages += 1;
            viewer.bytes_sent += text.len();
            if !send(&viewer.link, &text) || viewer.bytes_sent > MAX_BYTES_SENT {
                done.push(id);
            }
        }
        done.iter().filter_map(|id| Some(self.viewers.remove(id)?.link)).collect()
    }
}
