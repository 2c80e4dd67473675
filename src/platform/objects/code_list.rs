//! An event's [`CodeList`], kept in SQLite.
//!
//! It lives in an object of its own, of the Room's class. Cloudflare does not roll a deploy back past a new class.

use std::rc::Rc;

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use worker::{Env, Request, Response, State};

use super::sql_table::SqlTable;
use super::store::Store;
use super::uploads::Uploads;
use crate::engine::base::audit::Act;
use crate::engine::base::durable::Step;
use crate::engine::base::failure::Failure;
use crate::engine::base::ids::Version;
use crate::engine::base::sheet::Upload;
use crate::engine::base::storage::Writes;
use crate::engine::codes::{CodeList, HEADER};
use crate::engine::protocol::codes::{CodeTransfer, ToCodeList};
use crate::platform::log::OrLog;
use crate::platform::rpc::reply;
use crate::platform::runtime::random_seed;

pub struct CodeListKeeper {
    /// Shared with exports, which outlive their requests.
    store: Rc<Store<CodeList>>,
    uploads: Uploads,
}

impl CodeListKeeper {
    pub fn new(state: &State, env: &Env) -> Self {
        Self { store: Rc::new(Store::new(state, env)), uploads: Uploads::default() }
    }

    /// The object's alarm sends the list's audit entries, if they could not be sent at once.
    pub fn note_alarm_gone(&self) {
        self.store.alarm.note_gone();
    }

    pub async fn answer(
        &self,
        made: Version,
        message: &ToCodeList,
        act: Option<Act>,
    ) -> Result<String, Failure> {
        let store = self.list_of(made).await?;
        match *message {
            ToCodeList::Check(ref code, from) => {
                reply(store.read(|list, table, now| list.check(code, from, table, now))?)
            }
            ToCodeList::LookUp(ref code) => {
                reply(store.read(|_, table, _| CodeList::look_up(code, table))?)
            }
            ToCodeList::Revoke(ref code) => {
                let watch = |_: &_, table: &SqlTable, _| {
                    Ok(json!({ "uses": CodeList::look_up(code, table)?.uses }))
                };
                reply(store.run_for(act, watch, |list, table, _| list.revoke(code, table)).await?)
            }
            ToCodeList::Generate { count, uses } => {
                let generate = |list: &mut CodeList, table: &SqlTable, _| {
                    list.generate(count, uses, random_seed()?, table)
                };
                reply(store.run_for(act, |list, _, _| Ok(list.audited()), generate).await?)
            }
            ToCodeList::Count => {
                reply(store.read(|list, _, _| Ok(json!({ "total": list.count })))?)
            }
            // `list_of` has done it.
            ToCodeList::Delete => reply(()),
        }
    }

    pub async fn transfer(
        &self,
        transfer: CodeTransfer,
        request: &Request,
    ) -> Result<Response, Failure> {
        match transfer {
            CodeTransfer::Import { made, charset, act } => {
                let (text, has_bad_bytes) = self.uploads.receive(request.inner(), &charset).await?;
                let import = |list: &mut CodeList, table: &SqlTable, _| {
                    list.import(Upload { text: &text, has_bad_bytes }, table)
                };
                let answer = self
                    .list_of(made)
                    .await?
                    .run_for(Some(act), |list, _, _| Ok(list.audited()), import)
                    .await?;
                Ok(Response::from_json(&answer)?)
            }
            CodeTransfer::Export { made, act } => {
                // It changes nothing, but whoever has the file can use every code.
                let nothing = |_: &mut _, _: &_, _| Ok(Step::new((), Writes::default()));
                self.list_of(made)
                    .await?
                    .run_for(Some(act), |_, _, _| Ok(Value::Null), nothing)
                    .await?;
                self.export()
            }
        }
    }

    /// Starts afresh for an event that was made after the list's own.
    async fn list_of(&self, made: Version) -> Result<&Store<CodeList>, Failure> {
        self.store.delete_if(|list| list.made < made).await?;
        Ok(self.store.or_start(|| CodeList::new(made))?)
    }

    /// Each page is read when the last has been taken, and a failure cuts the download short.
    fn export(&self) -> Result<Response, Failure> {
        let (store, mut rest) = (self.store.clone(), Some(CodeList::all_keys()));
        let pages = std::iter::from_fn(move || {
            let read = CodeList::export(rest.take()?, &store.table).or_log("exporting codes");
            Some(read.map(|(page, next)| {
                rest = next;
                page
            }))
        });
        let chunks = stream::iter(std::iter::once(Some(HEADER.into())).chain(pages));
        Ok(Response::from_stream(chunks.map(|page| page.ok_or("the export has failed")))?)
    }
}
