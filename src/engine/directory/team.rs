//! The Directory's commands for named tokens and for the audit log.

use std::rc::Rc;

use serde_json::{Value, json};

use super::audit_log::AuditLog;
use super::state::{Directory, RETRY};
use crate::engine::base::{
    Act, AuditEntry, Instant, Problem, Seed, Step, StorageError, Table, Timestamp, Writes,
    differences,
};
use crate::engine::protocol::{AuditPage, AuditQuery};
use crate::engine::settings::{Grant, TEAM_KEY, Team, VERSION_KEY};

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
