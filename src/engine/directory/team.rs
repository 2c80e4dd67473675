//! The Directory's commands for named tokens, for staff, for the audit log and for erasures.

use std::rc::Rc;

use serde_json::{Value, json};

use super::audit_log::AuditLog;
use super::erasures::{ErasureId, ErasureRound, Erasures};
use super::state::{Directory, RETRY};
use crate::engine::base::{
    Act, AuditEntry, Instant, Problem, Seed, Step, StorageError, Subject, Table, Timestamp, Writes,
    differences,
};
use crate::engine::protocol::{AuditPage, AuditQuery};
use crate::engine::settings::{CatalogItem, Grant, TEAM_KEY, Team, VERSION_KEY};

impl Directory {
    /// Adds a named token, and replies with its text, which is not stored.
    pub fn add_token(
        &mut self,
        grant: Grant,
        secret: Seed,
        actor: String,
        now: Instant,
    ) -> Result<Step<String>, Problem> {
        let mut team = self.catalog.team().clone();
        let text = team.add(grant.clone(), secret, self.next_version(now))?;
        self.catalog.check_team(&team)?;
        let act = Act { actor, action: "createToken".into(), ..Act::default() };
        Ok(self.commit_team(team, act, [Value::Null, json!(grant)], now).map(|()| text))
    }

    pub fn revoke_token(
        &mut self,
        name: &str,
        actor: String,
        now: Instant,
    ) -> Result<Step<()>, Problem> {
        let mut team = self.catalog.team().clone();
        let grant = team.revoke(name, self.next_version(now))?;
        let act = Act { actor, action: "revokeToken".into(), ..Act::default() };
        Ok(self.commit_team(team, act, [json!(grant), Value::Null], now))
    }

    /// Gives the person with this address a role, or with `None` takes theirs away.
    pub fn set_staff(
        &mut self,
        email: &str,
        grant: Option<Grant>,
        actor: String,
        now: Instant,
    ) -> Result<Step<()>, Problem> {
        let mut team = self.catalog.team().clone();
        let before = team.set_staff(email, grant.clone(), self.next_version(now))?;
        self.catalog.check_team(&team)?;
        let action = if grant.is_some() { "setStaff" } else { "removeStaff" };
        let act = Act { actor, action: action.into(), ..Act::default() };
        Ok(self.commit_team(team, act, [json!(before), json!(grant)], now))
    }

    /// Adds the entries of actions that another object has carried out.
    pub fn record(
        &mut self,
        entries: &[AuditEntry],
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<()>, StorageError> {
        let changes = self.audit.take(entries, table)?;
        Ok(Step { reply: (), changes, wake_at: Some(now + RETRY) })
    }

    /// Removes old audit entries. The alarm runs it, and every new entry sets the alarm.
    pub fn trim_audit(
        &mut self,
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<()>, StorageError> {
        self.audit.trim(table, now)
    }

    pub fn audit(
        &self,
        query: &AuditQuery,
        table: &impl Table,
        now: Instant,
    ) -> Result<AuditPage, StorageError> {
        AuditLog::page(query, table, now)
    }

    pub fn erasures(&self) -> &Erasures {
        &self.erasures
    }

    pub fn begin_erasure(
        &mut self,
        id: ErasureId,
        member: Subject,
        actor: String,
        now: Instant,
    ) -> Result<Step<()>, Problem> {
        let boards = self.catalog.boards().map(|board| CatalogItem::Board(board.id.clone()));
        let events = self.catalog.events().map(|event| CatalogItem::Event(event.id.clone()));
        // An object that has yet to hear of its deletion still has its members.
        let items = boards.chain(events).chain(self.unconfirmed.iter().cloned());
        self.erasures.begin(id, (member, actor), items.collect(), now)
    }

    pub fn end_erasure_round(
        &mut self,
        round: ErasureRound,
        failed: Vec<CatalogItem>,
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<()>, StorageError> {
        self.erasures.end_round(round, failed, &mut self.audit, table, now)
    }

    fn commit_team(
        &mut self,
        team: Team,
        act: Act,
        [before, after]: [Value; 2],
        now: Instant,
    ) -> Step<()> {
        let target = before["name"].as_str().or(after["name"].as_str()).map(String::from);
        let (time, mut changes) = (Timestamp(Instant(team.version.0)), Writes::default());
        let entry = AuditEntry::new(Act { target, ..act }, differences(&before, &after), time, 0);
        self.audit.add(&entry, &mut changes);
        changes.set(TEAM_KEY, Some(&team));
        changes.set(VERSION_KEY, Some(&team.version));
        Rc::make_mut(&mut self.catalog).set_team(Rc::new(team));
        self.plan_to_share(&mut changes);
        Step { reply: (), changes, wake_at: Some(now + RETRY) }
    }
}
