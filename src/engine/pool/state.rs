//! Keeps a pool's limits: counts what each Room has, and grants no more than is left.
//!
//! Its rows are `head`, `roll`, and one for each event, `event/{id}`.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::outlook::Capacity;
use super::shares::{Dealer, Hand};
use crate::engine::base::{
    Code, EventId, Instant, MINUTE, Millis, Problem, RateMeter, SECOND, Step, StorageError, Stored,
    Table, Timestamp, Version, Writes,
};
use crate::engine::pacer::{Pacer, slowed_burst};
use crate::engine::protocol::{
    Demand, LEASE, Permits, PoolGrant, PoolPacing, PoolRequest, Roll, Usage,
};
use crate::engine::settings::PoolLimits;

/// All Rooms together report this often at most: 200 times a second.
const BETWEEN_REPORTS: Millis = 5;
const LEAST_REST: Millis = 50;

/// A Room's starts count as unused for this long after its report, which allows for clocks that differ.
const LONGEST_LEASE: Millis = LEASE + SECOND;

#[derive(Debug, Serialize, Deserialize)]
pub struct Pool {
    limits: PoolLimits,
    /// It never steps back.
    now: Instant,
    /// Limits how fast slots are dealt. Pacing slows it.
    slots: RateMeter,
    /// Limits how fast sessions start. Together with the starts that Rooms hold, it never has more than the burst.
    starts: RateMeter,
    dealer: Dealer,
    pacer: Pacer,
    #[serde(skip)]
    roll: Roll,
    #[serde(skip)]
    accounts: BTreeMap<EventId, Account>,
}

/// One event, as of its last report and the grant that answered it.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Account {
    version: Version,
    serial: u64,
    heard_at: Instant,
    usage: Usage,
    demand: Demand,
    hand: Hand,
}

impl Account {
    fn lapses_at(&self) -> Instant {
        self.heard_at + LONGEST_LEASE
    }

    /// How much of the cap it has or has been promised.
    fn seats(&self) -> u32 {
        self.usage.active + self.usage.offered + self.usage.held.slots + self.hand.dealt
    }

    /// The most sessions that it can have before it is heard from again.
    fn most_sessions(&self) -> u32 {
        self.usage.active + self.usage.held.starts
    }
}

impl Pool {
    pub fn new(limits: PoolLimits, now: Instant) -> Self {
        let full = RateMeter::full(limits.burst);
        let (dealer, roll, accounts) = Default::default();
        Self {
            limits,
            now,
            slots: full,
            starts: full,
            dealer,
            pacer: Pacer::new(now),
            roll,
            accounts,
        }
    }

    pub fn version(&self) -> Version {
        self.roll.version.max(self.limits.version)
    }

    pub fn pacing(&self) -> PoolPacing {
        let slowed_since = self.pacer.slowed.map(|slowed| Timestamp(slowed.since));
        PoolPacing { rate_per_minute: self.rates().0, slowed_since }
    }

    /// Takes the Directory's word on the limits and on which events are in the pool. What the others had is free again.
    pub fn configure(&mut self, limits: PoolLimits, roll: Roll, now: Instant) -> Step<()> {
        self.catch_up(limits, now);
        let mut changes = Writes::default();
        if roll.version > self.roll.version {
            let gone = self.accounts.extract_if(.., |event, it| !roll.allows(event, it.version));
            changes.delete.extend(gone.map(|(event, _)| key_of(&event)));
            changes.set("roll", Some(&roll));
            self.roll = roll;
        }
        changes.set("head", Some(self));
        Step::new((), changes)
    }

    /// Takes in a Room's request, and answers it. One that is no later than the last changes nothing.
    pub fn hear(
        &mut self,
        request: &PoolRequest,
        now: Instant,
    ) -> Result<Step<PoolGrant>, Problem> {
        let &PoolRequest { ref event, version, serial, limits, usage, demand, .. } = request;
        if !self.roll.allows(event, version) {
            return Code::Unavailable.refuse("the event has left this pool");
        } else if self.accounts.get(event).is_some_and(|account| serial <= account.serial) {
            return Code::Unavailable.refuse("the pool has had a later report");
        }
        self.pacer.hear(&request.sample.of_event(event));
        self.catch_up(limits, now);
        // While it is answered, this account is kept apart from the others.
        let hand = self.accounts.remove(event).unwrap_or_default().hand;
        let mut own = Account { version, serial, heard_at: self.now, usage, demand, hand };
        self.take_back(request, &mut own);
        let grant = self.grant(request.wanted, &mut own);

        let mut changes = Writes::default();
        changes.set(key_of(event), Some(&own));
        changes.set("head", Some(self));
        self.accounts.insert(event.clone(), own);
        Ok(Step::new(grant, changes))
    }

    /// Adds what the rate has earned, stops waiting for Rooms that have fallen silent, and then takes any newer limits.
    fn catch_up(&mut self, limits: PoolLimits, now: Instant) {
        let PoolLimits { rate_per_minute, burst, .. } = self.limits;
        let now = now.max(self.now);
        self.slots.refill(self.rates().0, self.paced_burst(), now - self.now);
        // The meter has more space each time that a Room's starts lapse.
        let holders = self.accounts.values().filter(|account| account.usage.held.starts > 0);
        let lapses = holders.map(Account::lapses_at).filter(|at| (self.now..now).contains(at));
        for until in BTreeSet::from_iter(lapses.chain([now])) {
            let space = burst.saturating_sub(self.starts_out());
            self.starts.refill(rate_per_minute, space, until - self.now);
            self.now = until;
        }
        for account in self.accounts.values_mut().filter(|account| account.lapses_at() <= now) {
            let unclaimed = std::mem::take(&mut account.hand.dealt);
            account.hand.take_back(unclaimed, account.demand.share);
            (account.hand.wanted, account.usage.delayed) = (0, 0);
        }
        self.limits = std::cmp::max_by_key(self.limits, limits, |limits| limits.version);
        self.pacer.advance(self.limits.rate_per_minute, self.limits.pacing, now);
    }

    /// Takes back what the Room has returned, and what has been dealt to it beyond what it wants now.
    fn take_back(&mut self, PoolRequest { wanted, returned, .. }: &PoolRequest, own: &mut Account) {
        let unwanted = own.hand.dealt.saturating_sub(wanted.slots);
        own.hand.dealt -= unwanted;
        own.hand.wanted = wanted.slots - own.hand.dealt;
        own.hand.take_back(returned.slots + unwanted, own.demand.share);
        self.slots.give_back(returned.slots + unwanted, self.paced_burst());
        let space = self.limits.burst.saturating_sub(self.starts_out() + own.usage.held.starts);
        self.starts.give_back(returned.starts, space);
    }

    fn grant(&mut self, wanted: Permits, account: &mut Account) -> PoolGrant {
        self.deal_slots(account);
        let slots = std::mem::take(&mut account.hand.dealt);
        let starts = (wanted.starts + slots).min(self.starts_for(account));
        self.starts.take_up_to(starts);
        let permits = Permits { slots, starts };
        account.usage.held = account.usage.held + permits;

        let busy = self.accounts.values().filter(|other| other.lapses_at() > self.now).count();
        let others = Vec::from_iter(self.accounts.values().map(|other| other.demand));
        PoolGrant {
            permits,
            rest: (BETWEEN_REPORTS * (busy as Millis + 1)).max(LEAST_REST),
            outlook: self.capacity(account).outlook(&account.demand, &others, self.now),
            slowed_since: self.pacing().slowed_since,
        }
    }

    fn deal_slots(&mut self, own: &mut Account) {
        // Those who have a slot and cannot start yet will use up the rate first.
        let is_behind = self.sum(own, |account| account.usage.delayed) > self.limits.burst / 3;
        let free = if is_behind { 0 } else { self.under_cap(own, Account::seats) };
        let free = free.min(self.earned(self.slots));
        let accounts = self.accounts.values_mut().chain([own]);
        let mut hands = Vec::from_iter(accounts.map(|it| (&mut it.hand, it.demand.share)));
        let dealt = self.dealer.deal(free, &mut hands, self.now);
        self.slots.take_up_to(dealt);
    }

    /// How many starts this Room may have. Visitors who are waiting to start, in any Room, come before those who are only
    /// expected.
    fn starts_for(&self, own: &Account) -> u32 {
        let lacking = |it: &Account| it.usage.delayed.saturating_sub(it.usage.held.starts);
        let left = self.earned(self.starts).min(self.under_cap(own, Account::most_sessions));
        let spare = left.saturating_sub(self.sum(own, lacking));
        left.min(lacking(own) + spare)
    }

    fn capacity(&self, own: &Account) -> Capacity {
        let weight = |account: &Account| f64::from(account.usage.active) + 1.0;
        let in_use = self.accounts.values().filter(|other| other.usage.active > 0);
        let all = Vec::from_iter(in_use.chain([own]));
        // Each seat comes free once in a stay.
        let turnover: f64 = all.iter().map(|it| weight(it) / it.demand.stay).sum();
        Capacity {
            rate: self.rates().1 / MINUTE as f64,
            seats: self.limits.max_active.map(|cap| (cap, self.under_cap(own, Account::seats))),
            stay: all.into_iter().map(weight).sum::<f64>() / turnover,
        }
    }

    fn under_cap(&self, own: &Account, taken: fn(&Account) -> u32) -> u32 {
        self.limits.max_active.map_or(u32::MAX, |cap| cap.saturating_sub(self.sum(own, taken)))
    }

    fn sum(&self, own: &Account, of: impl Fn(&Account) -> u32) -> u32 {
        self.accounts.values().chain([own]).map(of).sum()
    }

    /// Counts the starts that Rooms may still use.
    fn starts_out(&self) -> u32 {
        let leased = self.accounts.values().filter(|account| account.lapses_at() > self.now);
        leased.map(|account| account.usage.held.starts).sum()
    }

    /// At a rate of 0, what a meter has built up does not count.
    fn earned(&self, meter: RateMeter) -> u32 {
        if self.limits.rate_per_minute > 0 { meter.whole() } else { 0 }
    }

    fn rates(&self) -> (u32, f64) {
        self.pacer.rates(self.limits.rate_per_minute, self.limits.pacing)
    }

    fn paced_burst(&self) -> u32 {
        slowed_burst(self.limits.burst, self.rates().0, self.limits.rate_per_minute)
    }
}

impl Stored for Pool {
    type Changes = Writes;

    fn restore(table: &impl Table) -> Result<Option<Self>, StorageError> {
        let Some(mut pool) = table.get::<Self>("head")? else { return Ok(None) };
        pool.pacer.resume(pool.now);
        pool.roll = table.get("roll")?.unwrap_or_default();
        table.visit("event/", |row| {
            let unreadable = |error| StorageError::unreadable(&row.key, error);
            pool.accounts.insert(row.name().parse().map_err(unreadable)?, row.read()?);
            Ok(())
        })?;
        Ok(Some(pool))
    }

    fn missing() -> Problem {
        Problem::unknown_pool()
    }

    fn writes(&self, changes: Writes) -> Writes {
        changes
    }
}

fn key_of(event: &EventId) -> String {
    format!("event/{event}")
}
