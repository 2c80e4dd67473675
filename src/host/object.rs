//! What a host gives to one object, besides all that [`Host`](super::Host) offers.

use super::http::Received;
use crate::engine::base::{Failure, Instant, StorageError, Table};

/// The object's end of a new connection, and the response that gives the client the other end.
pub type Opened<End> = Result<(Box<End>, Box<dyn Received>), Failure>;

/// An object's rows, its alarm and its connections.
pub trait ObjectState: Table + 'static {
    async fn set_alarm(&self, at: Instant) -> Result<(), StorageError>;

    /// Deletes every row, and the alarm.
    async fn destroy(&self) -> Result<(), StorageError>;

    /// Waits until all that has been written would survive a crash.
    async fn until_durable(&self) -> Result<(), StorageError>;

    /// How many rows [`Table::range`] has read since the object started.
    fn rows_read(&self) -> u64;

    /// A socket stays open while the object hibernates, and the host answers its `ping` with `pong`.
    fn accept_socket(&self) -> Opened<dyn Socket>;

    /// The sockets that were accepted before the object last hibernated.
    fn surviving_sockets(&self) -> Vec<Box<dyn Socket>>;

    fn open_stream(&self) -> Opened<dyn TextStream>;
}

/// Why a socket is closed. Each is the code that the client is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closing {
    Done = 1000,
    /// The client has sent something other than `ping`.
    UnexpectedMessage = 1003,
    /// The client is meant to connect again.
    ComeBack = 1012,
}

pub trait Socket {
    /// Returns whether the socket is still open. It never waits.
    fn send(&self, text: &str) -> bool;

    fn close(&self, reason: Closing);

    /// Keeps a text with the socket, which outlives hibernation.
    fn attach(&self, text: &str) -> Result<(), Failure>;

    fn attachment(&self) -> Option<String>;
}

/// The body of a response that is written bit by bit.
pub trait TextStream {
    /// Returns whether the stream is still open. It never waits.
    fn write(&self, text: &str) -> bool;

    /// How many writes the client has yet to read. It is `u32::MAX` once the client has gone.
    fn unread(&self) -> u32;

    /// How many bytes those writes have.
    fn unread_bytes(&self) -> usize;

    /// Ends the body. With `is_lost`, what is still unread is thrown away.
    fn end(&self, is_lost: bool);
}
