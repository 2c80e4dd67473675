//! Every message that an object takes, with the type of its reply.
//!
//! A message that has no [`ReplyTo`] is answered with a response for a client, which the edge passes on unread. One with
//! an [`Act`] is an operator's, and leaves an entry in the audit log.

use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::calls::{Message, ReplyTo, Stub};
use crate::engine::base::{
    Act, AuditEntry, BoardId, EventId, Generation, Number, PassId, PoolId, Record, Subject,
    Timestamp, Version,
};
use crate::engine::protocol::history::Minute;
use crate::engine::protocol::{
    AccessCode, AuditPage, AuditQuery, Batch, BoardQuery, BoardReport, BoardView, Booking,
    CatalogReply, CodeCheck, CodeId, CodeUse, CodeVerdict, Contact, ContactRequest, Edit, Edited,
    ErasedMember, FoundCode, Jurisdiction, MemberAction, MemberReport, Operation, PoolGrant,
    PoolPacing, PoolRequest, RankPage, RankedEntry, RelaySetup, Reply, Report, Reports, Roll,
    RoomView, SaleFigures, ScoreWrite, Snapshot, Subscription, SweepAction, Transport,
    ViewerRequest, VisitorStory,
};
use crate::engine::settings::{BoardListing, CatalogItem, Event, Grant, PoolLimits};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ToRoom {
    Batch(Batch, ReplyTo<Reply>),
    Configure(Rc<Event>, ReplyTo<()>),
    /// Deletes the Room and the event's codes, if they are older than this version. It names the event, because a Room
    /// that has never been configured does not know it.
    Delete(EventId, Version, ReplyTo<()>),
    Operate(Operation, Option<Act>, ReplyTo<Report>),
    Manage(Subject, MemberAction, Option<Act>, ReplyTo<MemberReport>),
    /// Erases a member from the Room and from its Notifier. The Room may not know its event, so this names it.
    Erase(EventId, Subject, ReplyTo<()>),
    Sweep(SweepAction, Option<Act>, ReplyTo<(Value, Rc<Snapshot>)>),
    /// Issues a pass, for the visitor with this reference if there is one.
    IssuePass(Option<String>, Act, ReplyTo<(Generation, PassId)>),
    /// Looks up the visitor with this reference.
    LookUp(String, ReplyTo<VisitorStory>),
    /// Asks for this many minutes.
    History(u32, ReplyTo<Vec<Minute>>),
    Figures(ReplyTo<SaleFigures>),
    CodeUse(CodeId, ReplyTo<CodeUse>),
    /// Gives a code one of its uses back.
    RefundCode(CodeId, Act, ReplyTo<CodeUse>),
    /// Says since when the webhook has been switched off, if it is, and asks how these visitors stand. The reply is `None`
    /// if the event is gone.
    Inspect(Option<Timestamp>, Vec<Number>, ReplyTo<Option<RoomView>>),
    /// Asks [`Stub::former_code_list`] for its rows after this key.
    GiveCodes(Option<String>, ReplyTo<Vec<Record>>),
    /// Tells it that they have all been copied.
    ForgetCodes(ReplyTo<()>),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ToPool {
    Configure(PoolLimits, Roll, ReplyTo<()>),
    Report(Box<PoolRequest>, ReplyTo<PoolGrant>),
    Pacing(ReplyTo<PoolPacing>),
    /// Deletes the Pool, if its settings are older than this version.
    Delete(Version, ReplyTo<()>),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ToRelay {
    Batch(EventId, RelaySetup, Batch, ReplyTo<Reply>),
    /// Has one of this many relays pass checks on to the list of the event that was made at this version.
    CheckCodes {
        event: EventId,
        made: Version,
        relays: u32,
        checks: Vec<CodeCheck>,
        reply: ReplyTo<Vec<CodeVerdict>>,
    },
    /// Has one of this many relays pass requests on to the event's Notifier.
    Contacts {
        event: EventId,
        relays: u32,
        requests: Vec<ContactRequest>,
        reply: ReplyTo<Vec<Contact>>,
    },
    /// Has the relay hold a visitor's connection.
    Connect(Subscription, Transport),
    /// Reads the catalog, for an edge whose copy has the version `known`.
    Directory {
        known: Option<Version>,
        #[serde(skip)]
        reply: ReplyTo<CatalogReply>,
    },
    /// Has the relay store the catalog as of this version at least.
    CatchUp(Version, ReplyTo<()>),
    Reports(Vec<CatalogItem>, ReplyTo<Reports>),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ToDirectory {
    Read {
        known: Option<Version>,
        #[serde(skip)]
        reply: ReplyTo<CatalogReply>,
    },
    /// Reads one event, for its relays. The reply is `None` if it has been deleted.
    Event(EventId, ReplyTo<Option<Rc<Event>>>),
    /// Makes a change, and then reads the catalog for a caller whose copy has this version.
    Edit(Edit, Option<Version>, ReplyTo<(Edited, CatalogReply)>),
    AddToken {
        grant: Grant,
        actor: String,
        reply: ReplyTo<String>,
    },
    RevokeToken {
        name: String,
        actor: String,
        reply: ReplyTo<()>,
    },
    /// Gives the person with this address a role, or with `None` takes it away.
    SetStaff {
        email: String,
        grant: Option<Grant>,
        actor: String,
        reply: ReplyTo<()>,
    },
    /// Erases a member everywhere. The reply is false if some of that is left to the alarm.
    Erase {
        member: Subject,
        actor: String,
        reply: ReplyTo<bool>,
    },
    /// Asks [`Stub::outer_directory`] where the deployment's data is. If it has none yet, `claim` becomes the answer.
    Locate {
        claim: Option<Jurisdiction>,
        reply: ReplyTo<Option<Jurisdiction>>,
    },
    /// Takes another object's audit entries.
    Record(Vec<AuditEntry>, ReplyTo<()>),
    Audit(AuditQuery, ReplyTo<AuditPage>),
}

/// A list of codes outlives a reset of its event and not a deletion, so each message says when the event was made.
#[derive(Debug, Serialize, Deserialize)]
pub struct ToCodeList {
    pub event: EventId,
    pub made: Version,
    pub request: CodeRequest,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum CodeRequest {
    /// Checks visitors' codes.
    Check(Vec<CodeCheck>, ReplyTo<Vec<CodeVerdict>>),
    LookUp(AccessCode, ReplyTo<FoundCode>),
    /// Gives a code this many uses. 0 revokes it.
    SetUses(AccessCode, u32, Act, ReplyTo<FoundCode>),
    Generate {
        count: u32,
        uses: u32,
        act: Act,
        reply: ReplyTo<Value>,
    },
    Count(ReplyTo<usize>),
    /// Deletes the list of any event that was made earlier.
    Delete(ReplyTo<()>),
    Import {
        charset: String,
        is_dry_run: bool,
        act: Act,
    },
    Export(Act),
}

/// A Notifier starts with its first message, so each one names the event.
#[derive(Debug, Serialize, Deserialize)]
pub struct ToNotifier(pub EventId, pub NotifierRequest);

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum NotifierRequest {
    /// The settings have changed, or people have come.
    Look(ReplyTo<()>),
    /// Sets, reads and moves visitors' contacts.
    Contacts(Vec<ContactRequest>, ReplyTo<Vec<Contact>>),
    Erase(ErasedMember, ReplyTo<()>),
    List(ReplyTo<Value>),
    /// Sends a test, and replies with the id of its delivery.
    Test(Act, ReplyTo<String>),
    /// Tries the delivery with this id again.
    Retry(String, Act, ReplyTo<()>),
    /// Switches the webhook on again, after a 410.
    Resume(Act, ReplyTo<()>),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ToBoard {
    Configure(Rc<BoardListing>, ReplyTo<()>),
    /// Deletes the Board, if its settings are older than this version.
    Delete(Version, ReplyTo<()>),
    Write {
        write: ScoreWrite,
        idempotency_key: Option<String>,
        act: Option<Act>,
        reply: ReplyTo<Value>,
    },
    Member(Subject, ReplyTo<RankedEntry>),
    /// Lists the members in a range of the order, in which the first is at 0.
    Members(Range<usize>, ReplyTo<Vec<RankedEntry>>),
    Erase(Subject, ReplyTo<()>),
    Stats(ReplyTo<BoardReport>),
    Look(BoardQuery, ReplyTo<BoardView>),
    /// These three book a frozen copy for a ranked event, read one of its pages, and delete it.
    Book(Booking, ReplyTo<()>),
    Page(Booking, u32, ReplyTo<RankPage>),
    Cancel(Booking, ReplyTo<()>),
    Import {
        charset: String,
        is_dry_run: bool,
        idempotency_key: Option<String>,
        act: Act,
    },
    Export,
}

impl Message for ToRoom {
    const BINDING: &str = "ROOM";
    const NAME: &str = "room";
}

impl Message for ToPool {
    const BINDING: &str = "POOL";
    const NAME: &str = "pool";
}

/// Every page of the site needs the catalog, so reading it works during a deploy too. The catalog travels in the form
/// in which it is stored, and `tests/golden` pins the rest of the exchange.
impl Message for ToRelay {
    const BINDING: &str = "RELAY";
    const NAME: &str = "relay";

    fn crosses_builds(&self) -> bool {
        matches!(self, Self::Directory { .. })
    }
}

impl Message for ToDirectory {
    const BINDING: &str = "DIRECTORY";
    const NAME: &str = "directory";

    fn crosses_builds(&self) -> bool {
        matches!(self, Self::Read { .. })
    }
}

impl Message for ToCodeList {
    const BINDING: &str = "CODE_LIST";
    const NAME: &str = "list of codes";
}

impl Message for ToNotifier {
    const BINDING: &str = "NOTIFIER";
    const NAME: &str = "notifier";
}

impl Message for ToBoard {
    const BINDING: &str = "BOARD";
    const NAME: &str = "board";
}

impl Message for ViewerRequest {
    const BINDING: &str = "BOARD_RELAY";
    const NAME: &str = "board relay";
}

impl Stub<ToRoom> {
    pub fn room(event: &EventId) -> Self {
        Self::named(event.to_string())
    }

    /// The object of the Room's class in which release 0.1.0 stored an event's codes.
    pub fn former_code_list(event: &EventId) -> Self {
        Self::named(format!("{event}/codes"))
    }
}

impl Stub<ToPool> {
    pub fn pool(pool: &PoolId) -> Self {
        Self::named(pool.to_string())
    }
}

impl Stub<ToRelay> {
    pub fn room_relay(event: &EventId, index: u32) -> Self {
        Self::named(format!("{event}/{index}"))
    }

    pub fn code_relay(event: &EventId, index: u32) -> Self {
        Self::named(format!("{event}/codes/{index}"))
    }

    pub fn contact_relay(event: &EventId, index: u32) -> Self {
        Self::named(format!("{event}/contacts/{index}"))
    }

    pub fn directory_relay(index: u32) -> Self {
        Self::named(format!("/{index}"))
    }
}

impl Stub<ToDirectory> {
    pub fn directory() -> Self {
        Self::named("directory".into())
    }

    /// The Directory of a deployment with no `JURISDICTION`. In any other, it stores only the name of the jurisdiction.
    pub fn outer_directory() -> Self {
        Self::directory().outside_any_jurisdiction()
    }
}

impl Stub<ToCodeList> {
    pub fn code_list(event: &EventId) -> Self {
        Self::named(event.to_string())
    }
}

impl Stub<ToNotifier> {
    pub fn notifier(event: &EventId) -> Self {
        Self::named(event.to_string())
    }
}

impl Stub<ToBoard> {
    pub fn board(board: &BoardId) -> Self {
        Self::named(board.to_string())
    }
}

impl Stub<ViewerRequest> {
    pub fn board_relay(board: &BoardId, generation: Generation, index: u32) -> Self {
        Self::named(format!("{board}/{}/{index}", generation.0))
    }
}
