//! The CodeList object: one event's [`CodeList`].

use std::cell::Cell;
use std::rc::Rc;

use serde_json::json;

use super::object::{Object, Uploads, download};
use super::store::{Store, no_values};
use crate::edge::http::Answer;
use crate::edge::upstream::{CodeRequest, Stub, ToCodeList, ToRoom};
use crate::engine::base::{Code, EventId, Failure, Millis, SECOND, Step, Version, Writes};
use crate::engine::codes::{CodeList, HEADER};
use crate::engine::protocol::OBJECT_TIMEOUT;
use crate::host::log::OrLog;
use crate::host::{CallKind, Host, ObjectState, WaitingList};

/// How long a request waits while another moves the list here. After that it is refused, and may try again.
const PATIENCE: Millis = 2 * SECOND;

pub struct CodeListObject<T> {
    store: Store<CodeList, T>,
    uploads: Uploads,
    is_moving: Cell<bool>,
    waiting_for_move: WaitingList,
}

impl<T: ObjectState> Object for CodeListObject<T> {
    type Message = ToCodeList;

    fn host(&self) -> &dyn Host {
        &*self.store.host
    }

    async fn answer(
        self: &Rc<Self>,
        message: ToCodeList,
        kind: CallKind,
    ) -> Result<Answer, Failure> {
        let ToCodeList { event, made, request } = message;
        let list = async || self.list_of(&event, made).await;
        let size = |list: &CodeList, _: &T, _| Ok(list.audited());
        Ok(match request {
            CodeRequest::Check(checks, reply) => {
                reply.with(list().await?.read(|list, table, now| list.check(&checks, table, now))?)
            }
            CodeRequest::LookUp(code, reply) => {
                reply.with(list().await?.read(|_, table, _| CodeList::look_up(&code, table))?)
            }
            CodeRequest::Revoke(code, act, reply) => {
                let uses = |_: &_, table: &T, _| {
                    Ok(json!({ "uses": CodeList::look_up(&code, table)?.uses }))
                };
                let revoke = |list: &mut CodeList, table: &T, _| list.revoke(&code, table);
                reply.with(list().await?.run_for(Some(act), uses, revoke).await?)
            }
            CodeRequest::Generate { count, uses, act, reply } => {
                let seed = self.host().random_seed()?;
                let generate =
                    |list: &mut CodeList, table: &T, _| list.generate(count, uses, seed, table);
                reply.with(list().await?.run_for(Some(act), size, generate).await?)
            }
            CodeRequest::Count(reply) => {
                reply.with(list().await?.read(|list, _, _| Ok(list.count))?)
            }
            CodeRequest::Delete(reply) => reply.with(list().await.map(drop)?),
            CodeRequest::Import { charset, act } => {
                let file = self.uploads.receive(self.host(), kind, &charset).await?;
                let import =
                    |list: &mut CodeList, table: &T, _| list.import(file.as_upload(), table);
                Answer::json(&list().await?.run_for(Some(act), size, import).await?)
            }
            CodeRequest::Export(act) => {
                // An export changes nothing, but it is logged, since whoever has the file can use every code.
                let nothing = Step::new((), Writes::default());
                list().await?.run_for(Some(act), no_values, |_, _, _| Ok(nothing)).await?;
                let object = self.clone();
                let read = move |keys| Ok(CodeList::export(keys, &object.store.table)?);
                download(self.store.host.clone(), HEADER, CodeList::all_keys(), read)
            }
        })
    }

    async fn wake(self: &Rc<Self>) -> Result<(), Failure> {
        self.store.begin_alarm().await;
        Ok(())
    }
}

impl<T: ObjectState> CodeListObject<T> {
    pub fn start(host: Rc<dyn Host>, state: T) -> Rc<Self> {
        let (uploads, is_moving, waiting_for_move) = Default::default();
        Rc::new(Self { store: Store::new(host, state), uploads, is_moving, waiting_for_move })
    }

    /// Returns the list of the event that was made at this version. An earlier event's list is deleted.
    async fn list_of(
        &self,
        event: &EventId,
        made: Version,
    ) -> Result<&Store<CodeList, T>, Failure> {
        if self.is_moving.get() {
            self.waiting_for_move.sleep(self.host(), PATIENCE).await;
        }
        if self.store.is_empty()? {
            if self.is_moving.replace(true) {
                return Code::Unavailable.refuse("the list of codes is being moved; try again");
            }
            let moved = self.move_former_list(event).await;
            self.is_moving.set(false);
            self.waiting_for_move.wake_all();
            moved?;
        }
        self.store.delete_if(|list| list.is_some_and(|list| list.made < made)).await?;
        Ok(self.store.or_start(|| CodeList::new(made))?)
    }

    /// Copies the rows that release 0.1.0 stored in an object of the Room's class, if there are any, and then has those
    /// deleted. After a failure or a restart, it goes on from the last row that it has.
    async fn move_former_list(&self, event: &EventId) -> Result<(), Failure> {
        let former = Stub::former_code_list(event);
        let table = &self.store.table;
        while self.store.is_empty()? {
            let after = CodeList::last_moved(table)?;
            let message = |reply| ToRoom::GiveCodes(after, reply);
            let put = former.call(self.host(), message, OBJECT_TIMEOUT).await?;
            if put.is_empty() {
                return Ok(());
            }
            table.write(&Writes { put, ..Writes::default() })?;
        }
        let deleted = former.call(self.host(), ToRoom::ForgetCodes, OBJECT_TIMEOUT).await;
        deleted.or_log(self.host(), "deleting a list of codes that has moved");
        Ok(())
    }
}
