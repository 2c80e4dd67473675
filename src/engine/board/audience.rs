//! One relay's viewers: what to ask the Board for all of them, and what to tell each.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Value;

use super::messages::{LastSent, ViewerMessages};
use crate::engine::base::ids::{Generation, Revision, Subject};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{Instant, Millis};
use crate::engine::protocol::board_feed::{
    BoardQuery, BoardTop, BoardView, RelayUsage, ViewerRequest,
};
use crate::engine::protocol::score_entry::RankedEntry;
use crate::engine::protocol::timing::OBJECT_CALL_GAP;

/// Between two updates, and between a relay's calls while nobody is new.
pub const UPDATE_GAP: Millis = 250;

/// Between a relay's calls while somebody is waiting for their first answer. All of a board's
/// relays together stay within 250 calls a second.
pub fn shortest_round(relays: u32) -> Millis {
    (Millis::from(relays) * OBJECT_CALL_GAP).clamp(50, UPDATE_GAP)
}

/// A waiting reader has a timer, of the 10,000 that an object may.
const MAX_VIEWERS: usize = 5_000;

/// Keeps the Board's turn to a few milliseconds. The rest go with the next call.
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
    usage: RelayUsage,
}

struct ConnectedViewer<L> {
    link: L,
    member: Option<Subject>,
    follows: bool,
    /// Whether `line` is right as of what was last seen.
    is_current: bool,
    line: Option<RankedEntry>,
    told: Option<LastSent>,
    bytes_sent: usize,
}

/// The viewers whom a call is about, and whether each is a member. Later ones wait for the next call.
pub struct AskedViewers(Vec<(u32, bool)>);

impl<L> Audience<L> {
    /// `relay` tells this relay's count of viewers from the others'.
    pub fn new(relay: u32) -> Self {
        let (viewers, seen, updated_at) = Default::default();
        Self {
            viewers,
            last_id: relay,
            seen,
            updated_at,
            usage: RelayUsage { relay, ..RelayUsage::default() },
        }
    }

    pub fn check_space(&self) -> Result<(), Problem> {
        let full = || Code::TooManyConnections.because("the board has too many viewers");
        (self.viewers.len() < MAX_VIEWERS).then_some(()).ok_or_else(full)
    }

    /// Returns the viewer's id.
    pub fn add(
        &mut self,
        ViewerRequest { member, follows, is_resync, .. }: ViewerRequest,
        link: L,
    ) -> u32 {
        self.usage.resyncs += u64::from(is_resync && follows);
        self.last_id = self.last_id.wrapping_add(1);
        let (is_current, line, told, bytes_sent) = Default::default();
        let viewer = ConnectedViewer { link, member, follows, is_current, line, told, bytes_sent };
        self.viewers.insert(self.last_id, viewer);
        self.last_id
    }

    pub fn remove(&mut self, id: u32) {
        self.viewers.remove(&id);
    }

    pub fn dismiss(&mut self) -> impl Iterator<Item = L> + use<L> {
        self.usage = RelayUsage { relay: self.usage.relay, ..RelayUsage::default() };
        std::mem::take(&mut self.viewers).into_values().map(|viewer| viewer.link)
    }

    /// Whether it has no viewers, and the Board has been told so.
    pub fn is_idle(&self) -> bool {
        self.viewers.is_empty()
            && self.usage == RelayUsage { relay: self.usage.relay, ..RelayUsage::default() }
    }

    pub fn is_anyone_waiting(&self) -> bool {
        self.viewers.values().any(|viewer| !viewer.is_current)
    }

    pub fn look(&mut self, generation: Generation) -> (BoardQuery, AskedViewers) {
        let (mut members, mut asked) = (Vec::new(), Vec::new());
        for (&id, viewer) in self.viewers.iter().filter(|(_, viewer)| !viewer.is_current) {
            if viewer.member.is_none() || members.len() < MAX_LOOKUPS {
                members.extend(viewer.member.clone());
                asked.push((id, viewer.member.is_some()));
            }
        }
        let has_lines = self.viewers.values().any(|it| it.is_current && it.member.is_some());
        let since = self.seen.as_ref().filter(|_| has_lines).map(|(revision, _)| *revision);
        let viewers = self.viewers.values().filter(|viewer| viewer.follows).count() as u32;
        let usage = RelayUsage { viewers, ..self.usage };
        self.usage = RelayUsage { relay: usage.relay, viewers, ..RelayUsage::default() };
        (BoardQuery { generation, since, members, usage }, AskedViewers(asked))
    }

    pub fn see(&mut self, AskedViewers(asked): AskedViewers, view: BoardView) {
        for viewer in self.viewers.values_mut().filter(|viewer| viewer.is_current) {
            match (&viewer.member, &view.moves) {
                (None, _) => {}
                (Some(_), None) => viewer.is_current = false,
                (Some(member), Some(moves)) => {
                    moves.iter().for_each(|it| it.follow(member, &mut viewer.line));
                }
            }
        }
        let mut found = view.members.into_iter();
        for (id, is_member) in asked {
            let line = if is_member { found.next().flatten() } else { None };
            if let Some(viewer) = self.viewers.get_mut(&id) {
                (viewer.line, viewer.is_current) = (line, true);
            }
        }
        let known = self.seen.take().map(|(_, front)| front).filter(|it| *it == view.front);
        self.seen = Some((view.revision, known.unwrap_or(view.front)));
    }

    /// Sends each viewer what they are due. `send` says whether that worked. Returns those to let go.
    pub fn tell(&mut self, now: Instant, mut send: impl FnMut(&L, &str) -> bool) -> Vec<L> {
        let Some((revision, front)) = self.seen.clone() else { return Vec::new() };
        let (mut messages, mut done) = (ViewerMessages::new(revision, front), Vec::new());
        let is_update_due = now - self.updated_at >= UPDATE_GAP;
        if is_update_due {
            self.updated_at = now;
        }
        let is_due =
            |it: &ConnectedViewer<L>| it.is_current && (it.told.is_none() || is_update_due);
        for (&id, viewer) in self.viewers.iter_mut().filter(|(_, viewer)| is_due(viewer)) {
            let me = viewer
                .member
                .as_ref()
                .map(|_| viewer.line.as_ref().map_or(Value::Null, RankedEntry::view));
            if !viewer.follows {
                send(&viewer.link, &messages.answer(me.as_ref()));
                done.push(id);
                continue;
            }
            self.usage.snapshots += u64::from(viewer.told.is_none());
            let Some(text) = messages.message(&mut viewer.told, me) else { continue };
            self.usage.messages += 1;
            viewer.bytes_sent += text.len();
            if !send(&viewer.link, &text) || viewer.bytes_sent > MAX_BYTES_SENT {
                done.push(id);
            }
        }
        done.iter().filter_map(|id| Some(self.viewers.remove(id)?.link)).collect()
    }
}
