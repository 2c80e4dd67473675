//! The routes of boards. Viewers are answered by one of the board's relays, and staff by the Board itself.

use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde_json::json;

use super::admin::access::{Caller, refuse_dry_run};
use super::admin::settings::{self, answer_settings};
use super::exchange::Edge;
use super::http::body::table_charset;
use super::http::cookies::Credential;
use super::http::{Answer, Subprotocols};
use super::pages::files;
use super::upstream::{ReplyTo, Stub, ToBoard};
use crate::engine::base::{Act, Code, Failure, Problem, Subject};
use crate::engine::board::MAX_MEMBERS;
use crate::engine::credentials::invited_member;
use crate::engine::protocol::{
    OPERATOR_TIMEOUT, RELAY_TIMEOUT, RankedEntry, ScoreWrite, Scoring, TRANSFER_TIMEOUT,
    ViewerRequest,
};
use crate::engine::settings::{BoardListing, CatalogItem, Change};
use crate::host::CallKind;

/// Answers with the top of the board, and with the viewer's own rank if they have an invite.
pub async fn top(edge: &Edge, board: &Rc<BoardListing>) -> Result<Answer, Failure> {
    let member = viewer_of(edge, None, board)?;
    let is_public = member.is_none();
    let answer = ask_relay(edge, board, member, CallKind::Relayed).await?;
    let answer = answer.header("vary", "Anteroom-Invite, Cookie");
    Ok(if is_public { answer.public(1) } else { answer.shared_with_all() })
}

pub async fn socket(edge: &Edge, board: &Rc<BoardListing>) -> Result<Answer, Failure> {
    let Subprotocols { credential, chosen } = edge.request().subprotocols()?;
    let member = viewer_of(edge, credential.as_deref(), board)?;
    let answer = ask_relay(edge, board, member, CallKind::Socket).await?;
    Ok(answer.header_if_any("sec-websocket-protocol", chosen))
}

pub async fn page(edge: &Edge, _: &Rc<BoardListing>) -> Result<Answer, Failure> {
    Ok(files::board_page(edge)?)
}

/// Returns the member whom the request's invite names, if it has one. `in_socket` is one that a socket has offered.
fn viewer_of(
    edge: &Edge,
    in_socket: Option<&str>,
    board: &BoardListing,
) -> Result<Option<Subject>, Problem> {
    let read = |invite: &str| {
        let unused = || Code::InvalidInvite.because("this board has no invites.secret");
        let secret = &board.settings.invites.as_ref().ok_or_else(unused)?.secret;
        invited_member(invite, secret, board.id.as_str(), edge.now())
    };
    let offered = edge.request().offered(Credential::Invite, &board.id);
    let in_header = offered.values.first().filter(|_| !offered.in_cookie);
    match in_socket.or(in_header.map(String::as_str)) {
        Some(invite) => read(invite).map(Some),
        // Browsers send cookies with any site's socket, and let that site read it.
        None if !edge.request().is_from_own_site() => Ok(None),
        None => Ok(offered.values.iter().find_map(|invite| read(invite).ok())),
    }
}

async fn ask_relay(
    edge: &Edge,
    board: &BoardListing,
    member: Option<Subject>,
    kind: CallKind,
) -> Result<Answer, Failure> {
    let message = ViewerRequest {
        board: board.id.clone(),
        generation: board.generation,
        relays: board.settings.relays(),
        member,
        follows: matches!(kind, CallKind::Socket),
        is_resync: edge.request().query("resync").is_some(),
    };
    let relay = Stub::board_relay(&board.id, board.generation, edge.rng().u32(..message.relays));
    relay.relay(edge.host(), &message, kind, RELAY_TIMEOUT).await
}

pub async fn list(edge: &Edge, _: &Caller) -> Result<Answer, Failure> {
    let boards = Vec::from_iter(edge.catalog().latest().await?.boards().map(|board| board.view()));
    Ok(Answer::json(&json!({ "boards": boards })))
}

pub async fn get(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let board = edge.catalog().latest().await?.board(&caller.board_id)?.clone();
    Ok(answer_settings(caller, board.view(), Some(board.version)))
}

pub async fn put(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let item = CatalogItem::Board(caller.board_id.parse()?);
    settings::change(edge, caller, item, Change::Put(edge.json().await?)).await
}

pub async fn patch(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    settings::change(edge, caller, existing_board(caller)?, Change::Patch(edge.json().await?)).await
}

pub async fn delete(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    settings::change(edge, caller, existing_board(caller)?, Change::Delete).await
}

pub async fn stats(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    Ok(Answer::json(&call(edge, caller, ToBoard::Stats).await?.stats))
}

pub async fn member(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let member = member_in_path(caller)?;
    Ok(Answer::json(&call(edge, caller, |reply| ToBoard::Member(member, reply)).await?.view()))
}

/// Lists some members in the order of their ranks, with their ids.
pub async fn members(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    const MOST: u32 = 500;
    let request = edge.request();
    let first = request.query_count("from", MAX_MEMBERS as u32)?.unwrap_or(1) as usize - 1;
    let range = first..first + request.query_count("limit", MOST)?.unwrap_or(50) as usize;
    let view = |ranked: RankedEntry| {
        let mut view = ranked.view();
        view["member"] = json!(ranked.entry.member);
        view
    };
    let members = call(edge, caller, |reply| ToBoard::Members(range, reply)).await?;
    Ok(Answer::json(&json!({ "members": Vec::from_iter(members.into_iter().map(view)) })))
}

/// Takes one score as JSON, or many as CSV.
pub async fn score(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let idempotency_key = edge.request().idempotency_key()?;
    if let Some(charset) = table_charset(edge.request()) {
        let is_dry_run = edge.request().is_dry_run()?;
        let import =
            ToBoard::Import { charset, is_dry_run, idempotency_key, act: caller.act("import") };
        let file = CallKind::Upload(edge.incoming().body());
        let board = board_of(edge, caller).await?;
        return board.relay(edge.host(), &import, file, TRANSFER_TIMEOUT).await;
    }
    refuse_dry_run(edge)?;
    let write = ScoreWrite::parse(edge.json().await?)?;
    let act = Act { target: Some(write.member.as_str().into()), ..caller.act("score") };
    // An origin's single scores are the board's data, and stay out of the audit log.
    let act = Some(act).filter(|act| !act.is_by_origin());
    let message = |reply| ToBoard::Write { write, idempotency_key, act, reply };
    Ok(Answer::json(&call(edge, caller, message).await?))
}

pub async fn remove(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let write =
        ScoreWrite { member: member_in_path(caller)?, name: None, scoring: Scoring::Remove };
    let act = Some(caller.act("removeMember"));
    call(edge, caller, |reply| ToBoard::Write { write, idempotency_key: None, act, reply }).await?;
    Ok(Answer::empty(204))
}

pub async fn export(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let board = board_of(edge, caller).await?;
    let file =
        board.relay(edge.host(), &ToBoard::Export, CallKind::Relayed, TRANSFER_TIMEOUT).await?;
    Ok(file.saved_as_csv(&caller.board_id))
}

async fn call<T: DeserializeOwned>(
    edge: &Edge,
    caller: &Caller,
    message: impl FnOnce(ReplyTo<T>) -> ToBoard,
) -> Result<T, Failure> {
    board_of(edge, caller).await?.call(edge.host(), message, OPERATOR_TIMEOUT).await
}

async fn board_of(edge: &Edge, caller: &Caller) -> Result<Stub<ToBoard>, Failure> {
    Ok(Stub::board(&edge.catalog().find(|catalog| catalog.board(&caller.board_id)).await?.id))
}

/// An id that no board could have is answered like any other that none has.
fn existing_board(caller: &Caller) -> Result<CatalogItem, Problem> {
    caller.board_id.parse().map(CatalogItem::Board).map_err(|_| Problem::unknown_board())
}

fn member_in_path(caller: &Caller) -> Result<Subject, Problem> {
    caller.member().ok_or_else(|| Code::UnknownMember.because("that cannot be a member's id"))
}
