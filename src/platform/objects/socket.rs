//! WebSockets as the relays accept them: able to hibernate, and listening only for `ping`.

use worker::worker_sys::WebSocketRequestResponsePair;
use worker::{Response, State, WebSocket, WebSocketPair};

use crate::engine::base::failure::Failure;

pub const NORMAL_CLOSURE: u16 = 1000;
pub const UNSUPPORTED_DATA: u16 = 1003;
/// The client is meant to come back.
pub const SERVICE_RESTART: u16 = 1012;

/// The object's end of a new socket, and the response that hands over the other.
pub fn accept(state: &State) -> Result<(WebSocket, Response), Failure> {
    let (WebSocketPair { client, server }, state) = (WebSocketPair::new()?, state.as_raw());
    state.set_websocket_auto_response(&WebSocketRequestResponsePair::new("ping", "pong")?)?;
    state.accept_websocket(server.as_ref())?;
    Ok((server, Response::from_websocket(client)?))
}

/// The sockets that were accepted before the object last hibernated.
pub fn surviving(state: &State) -> impl Iterator<Item = WebSocket> {
    state.as_raw().get_websockets().unwrap_or_default().into_iter().map(WebSocket::from)
}

pub fn close(socket: &WebSocket, code: u16) {
    // It fails if the socket is closed already.
    let _ = socket.close(Some(code), Some(""));
}
