//! The CodeList object: one event's [`CodeList`].

use std::cell::Cell;
use std::rc::Rc;

use serde_json::{Value, json};

use super::importer::{Importer, UNITS_AT_ONCE};
use super::object::{Object, download};
use super::store::{Store, no_values};
use super::upload::Upload;
use crate::edge::http::Answer;
use crate::edge::upstream::{CodeRequest, Stub, ToCodeList, ToRoom};
use crate::engine::base::import::Draft;
use crate::engine::base::{Act, Code, EventId, Failure, Millis, SECOND, Step, Version, Writes};
use crate::engine::codes::{CodeList, HEADER};
use crate::engine::protocol::{FoundCode, OBJECT_TIMEOUT};
use crate::host::log::OrLog;
use crate::host::{CallKind, Host, ObjectState, WaitingList};

/// How long a request waits while another moves the list here. After that it is refused, and may try again.
const PATIENCE: Millis = 2 * SECOND;

pub struct CodeListObject<T> {
    store: Store<CodeList, T>,
    importer: Importer<CodeList>,
    is_moving: Cell<bool>,
    /// The event whose former list the alarm is to go on moving.
    left_to_move: Cell<Option<EventId>>,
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
        Ok(match request {
            CodeRequest::Check(checks, reply) => {
                reply.with(list().await?.read(|list, table, now| list.check(&checks, table, now))?)
            }
            CodeRequest::LookUp(code, reply) => {
                reply.with(list().await?.read(|list, table, _| list.look_up(&code, table))?)
            }
            CodeRequest::SetUses(code, uses, act, reply) => {
                let watch = |list: &CodeList, table: &T, _| {
                    let FoundCode(_, listed) = list.look_up(&code, table)?;
                    Ok(json!({ "uses": listed.uses }))
                };
                let set = |list: &mut CodeList, table: &T, _| list.set_uses(&code, uses, table);
                reply.with(list().await?.run_for(Some(act), watch, set).await?)
            }
            CodeRequest::Generate { count, uses, act, reply } => {
                let store = list().await?;
                let (codes, file) = CodeList::generate(count, uses, self.host().random_seed()?);
                let added =
                    self.import(store, Upload::of_text(self.host(), file)?, act, false).await?;
                reply.with(json!({ "codes": codes, "total": added["total"] }))
            }
            CodeRequest::Count(reply) => {
                reply.with(list().await?.read(|list, _, _| Ok(list.count))?)
            }
            CodeRequest::Delete(reply) => reply.with(list().await.map(drop)?),
            CodeRequest::Import { charset, is_dry_run, act } => {
                let upload = Upload::open(self.host(), kind, &charset)?;
                Answer::json(&self.import(list().await?, upload, act, is_dry_run).await?)
            }
            CodeRequest::Export(act) => {
                // An export changes nothing, but it is logged, since whoever has the file can use every code.
                let begin = |list: &mut CodeList, _: &T, _| {
                    Ok(Step::new(list.begin_export(), Writes::default()))
                };
                let start = list().await?.run_for(Some(act), no_values, begin).await?;
                let object = self.clone();
                let read = move |rest| Ok(CodeList::export(rest, &object.store.table)?);
                download(self.store.host.clone(), HEADER, start, read)
            }
        })
    }

    async fn wake(self: &Rc<Self>) -> Result<(), Failure> {
        self.store.begin_alarm().await;
        if let Some(event) = self.left_to_move.take() {
            self.move_former_list(&event).await?;
        }
        self.importer.wake(&self.store).await
    }
}

impl<T: ObjectState> CodeListObject<T> {
    pub fn start(host: Rc<dyn Host>, state: T) -> Rc<Self> {
        let (is_moving, left_to_move, waiting_for_move) = Default::default();
        let store = Store::new(host, state);
        Rc::new(Self {
            store,
            importer: Importer::new(),
            is_moving,
            left_to_move,
            waiting_for_move,
        })
    }

    async fn import(
        &self,
        store: &Store<CodeList, T>,
        upload: Upload,
        act: Act,
        is_dry_run: bool,
    ) -> Result<Value, Failure> {
        let begin =
            |list: &mut CodeList, _: &T, _| Ok(list.keep().map(|()| Draft::new(list, act, None)));
        let draft = store.run(begin).await?.dry_if(is_dry_run);
        self.importer.import(store, upload, draft).await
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
        if self.store.is_empty()? && !self.move_former_list(event).await? {
            return Code::Unavailable.refuse("the list of codes is being moved; try again");
        }
        self.store.delete_if(|list| list.is_some_and(|list| list.made < made)).await?;
        Ok(self.store.or_start(|| CodeList::new(made))?)
    }

    /// Moves some of the list that release 0.1.0 stored in an object of the Room's class, and returns whether nothing is
    /// left there. The alarm moves the rest of a long list.
    async fn move_former_list(&self, event: &EventId) -> Result<bool, Failure> {
        if self.is_moving.replace(true) {
            return Ok(false);
        }
        let moved = self.move_pages(event).await;
        self.is_moving.set(false);
        self.waiting_for_move.wake_all();
        if moved == Ok(false) {
            self.left_to_move.set(Some(event.clone()));
            self.store.ring_by(self.host().now()).await?;
        }
        moved
    }

    /// Copies the next rows, and after the last has the former list deleted. After a failure or a restart, it goes on
    /// from the last row that it has.
    async fn move_pages(&self, event: &EventId) -> Result<bool, Failure> {
        let former = Stub::former_code_list(event);
        let table = &self.store.table;
        for _ in 0..UNITS_AT_ONCE {
            if !self.store.is_empty()? {
                break;
            }
            let after = CodeList::last_moved(table)?;
            let message = |reply| ToRoom::GiveCodes(after, reply);
            let put = former.call(self.host(), message, OBJECT_TIMEOUT).await?;
            if put.is_empty() {
                return Ok(true);
            }
            table.write(&Writes { put, ..Writes::default() })?;
        }
        if self.store.is_empty()? {
            return Ok(false);
        }
        let deleted = former.call(self.host(), ToRoom::ForgetCodes, OBJECT_TIMEOUT).await;
        deleted.or_log(self.host(), "deleting a list of codes that has moved");
        Ok(true)
    }
}
