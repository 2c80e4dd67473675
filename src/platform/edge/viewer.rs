//! A board's public routes. The edge checks the invite, and a relay answers.

use std::rc::Rc;

use super::Edge;
use super::answer::Answer;
use super::assets;
use crate::engine::base::ids::Subject;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::credentials::invite::invited_member;
use crate::engine::edge::api::{self, Viewer};
use crate::engine::edge::cookies::Credential;
use crate::engine::protocol::board_feed::ViewerRequest;
use crate::engine::protocol::timing::RELAY_TIMEOUT;
use crate::engine::settings::board_listing::BoardListing;
use crate::platform::rpc::{Load, Object};
use crate::platform::runtime::{now, rng};

const ANY_SITE: (&str, &str) = ("access-control-allow-origin", "*");

/// Boards are public, so any site may ask, though without the viewer's cookies.
pub fn preflight() -> Answer {
    Answer::empty(204)
        .header(ANY_SITE.0, ANY_SITE.1)
        .header("access-control-allow-headers", "Anteroom-Invite")
        .header("access-control-max-age", "7200")
}

impl Edge {
    pub(super) async fn serve_viewer(self: &Rc<Self>, action: Viewer, id: &str) -> Answer {
        self.answer_viewer(action, id).await.unwrap_or_else(|problem| {
            self.note_refusal(&problem, None);
            Answer::from(problem).header(ANY_SITE.0, ANY_SITE.1)
        })
    }

    async fn answer_viewer(self: &Rc<Self>, action: Viewer, id: &str) -> Result<Answer, Problem> {
        let board = &self.directory().await?.board(id)?.clone();
        match action {
            Viewer::Page => assets::board_page(),
            Viewer::Top => {
                let member = self.viewer(board, None)?;
                let is_public = member.is_none();
                let answer = self.view(board, member, false).await?;
                let answer = answer
                    .header("content-type", "application/json")
                    .header("vary", "Anteroom-Invite, Cookie");
                Ok(if is_public { answer.public(1) } else { answer.header(ANY_SITE.0, ANY_SITE.1) })
            }
            Viewer::Socket => {
                let offered = self.request.subprotocols()?;
                let (invite, chosen) = api::subprotocols(&offered);
                Ok(self.view(board, self.viewer(board, invite)?, true).await?.subprotocol(chosen))
            }
        }
    }

    /// The member whom the request's invite names, if it has one.
    fn viewer(
        &self,
        board: &BoardListing,
        invite: Option<&str>,
    ) -> Result<Option<Subject>, Problem> {
        let read = |invite: &str| {
            let unused = || Code::InvalidInvite.because("this board has no invites.secret");
            let secret = &board.settings.invites.as_ref().ok_or_else(unused)?.secret;
            invited_member(invite, secret, board.id.as_str(), now())
        };
        let offered = self.request.offered(Credential::Invite, &board.id);
        match invite.or(offered.values.first().filter(|_| !offered.in_cookie).map(String::as_str)) {
            Some(invite) => read(invite).map(Some),
            // Browsers send cookies with any site's socket, and let that site read it.
            None if !self.request.is_from_own_site() => Ok(None),
            None => Ok(offered.values.iter().find_map(|invite| read(invite).ok())),
        }
    }

    async fn view(
        &self,
        board: &BoardListing,
        member: Option<Subject>,
        follows: bool,
    ) -> Result<Answer, Problem> {
        let (generation, is_resync) = (board.generation, self.request.query("resync").is_some());
        let relays = board.settings.relays();
        let viewing = ViewerRequest {
            board: board.id.clone(),
            generation,
            relays,
            member,
            follows,
            is_resync,
        };
        let load = if follows { Load::Upgrade } else { Load::Nothing };
        Object::BoardRelay(&board.id, generation, rng().u32(..relays))
            .open(&self.isolate.env, &viewing, load, RELAY_TIMEOUT)
            .await
            .map(Answer::relayed)
    }
}
