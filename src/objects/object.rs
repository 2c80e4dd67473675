//! What all objects have in common: how a call reaches one, its alarm, and the files that are sent to it.

use std::cell::Cell;
use std::rc::Rc;

use crate::edge::http::Answer;
use crate::edge::http::body::{check_size, cut_short};
use crate::edge::upstream::{Message, REFUSED};
use crate::engine::base::{Code, Failure, Instant, MAX_CSV_BYTES, StorageError, Upload};
use crate::host::log::OrLog;
use crate::host::{BodyStream, Call, CallKind, Closing, Host, ObjectState, Pending, Socket, log};

/// An object of any class, as its host sees it.
pub trait Running {
    fn serve(self: Rc<Self>, call: Call) -> Pending<'static, Answer>;

    /// Runs the alarm, and returns whether that worked. If it did not, the runtime rings again, up to six times.
    fn ring(self: Rc<Self>) -> Pending<'static, bool>;

    /// Closes one of its sockets, whose client has left or has sent something.
    fn end_socket(&self, socket: &dyn Socket, reason: Closing);

    /// About how many bytes it holds, if that can be many.
    fn memory(&self) -> usize;
}

/// What each class has to say for itself.
pub trait Object: 'static {
    type Message: Message;

    fn host(&self) -> &dyn Host;

    async fn answer(
        self: &Rc<Self>,
        message: Self::Message,
        kind: CallKind,
    ) -> Result<Answer, Failure>;

    /// The alarm may ring late, early or twice.
    async fn wake(self: &Rc<Self>) -> Result<(), Failure>;

    /// Forgets the socket that has this attachment.
    fn forget_socket(&self, _attachment: &str) {}

    /// See [`Running::memory`]. Another object's call may ask, so this must not read storage.
    fn memory(&self) -> usize {
        0
    }
}

impl<O: Object> Running for O {
    fn serve(self: Rc<Self>, Call { build, message, kind }: Call) -> Pending<'static, Answer> {
        let is_understood =
            |message: &O::Message| build == self.host().build() || message.crosses_builds();
        let message = serde_json::from_str(&message).ok().filter(is_understood);
        Box::pin(async move {
            let answer = match message {
                Some(message) => self.answer(message, kind).await,
                None => Code::Unavailable
                    .refuse("an object is running other code; a deploy is under way"),
            };
            // Only a problem travels back to the caller, so any other cause is logged here.
            answer.unwrap_or_else(|failure| {
                if !matches!(failure, Failure::Refused(_)) {
                    log::failed(self.host(), "answering a call", &failure);
                }
                Answer::json(&Err::<(), _>(failure.to_problem())).status(REFUSED)
            })
        })
    }

    fn ring(self: Rc<Self>) -> Pending<'static, bool> {
        Box::pin(async move { self.wake().await.or_log(self.host(), "running an alarm").is_some() })
    }

    fn end_socket(&self, socket: &dyn Socket, reason: Closing) {
        if let Some(attachment) = socket.attachment() {
            self.forget_socket(&attachment);
        }
        socket.close(reason);
    }

    fn memory(&self) -> usize {
        Object::memory(self)
    }
}

/// The time for which this instance has set its alarm. Setting an alarm costs a row, so it is not done needlessly.
#[derive(Default)]
pub struct Alarm(Cell<Option<Instant>>);

impl Alarm {
    /// Makes sure that the alarm rings no later than `at`. Returns whether it had to be set.
    pub async fn ring_by(
        &self,
        state: &impl ObjectState,
        at: Instant,
    ) -> Result<bool, StorageError> {
        if self.0.get().is_some_and(|set| set <= at) {
            return Ok(false);
        }
        self.0.set(Some(at));
        state.set_alarm(at).await.inspect_err(|_| self.note_gone())?;
        Ok(true)
    }

    /// Notes that no alarm is set any more, because it has rung or has been deleted.
    pub fn note_gone(&self) {
        self.0.set(None);
    }
}

/// The size of the files that are on their way to an object. Together they may take the memory that one file may.
#[derive(Default)]
pub struct Uploads(Cell<u64>);

/// An operator's file.
pub struct File {
    text: String,
    has_bad_bytes: bool,
}

impl File {
    pub fn as_upload(&self) -> Upload<'_> {
        Upload { text: &self.text, has_bad_bytes: self.has_bad_bytes }
    }
}

impl Uploads {
    /// Reads the file that has come with a call. A file of unknown size counts as one of the largest.
    pub async fn receive(
        &self,
        host: &dyn Host,
        kind: CallKind,
        charset: &str,
    ) -> Result<File, Failure> {
        let CallKind::Upload(body) = kind else { return Err(cut_short().into()) };
        let limit = MAX_CSV_BYTES as u64;
        let size = body.declared_length().unwrap_or(limit).min(limit);
        if self.0.get() + size > limit {
            return Code::Overloaded.refuse("another large import is under way");
        }
        self.0.update(|bytes| bytes + size);
        let file = decode(host, body, charset).await;
        self.0.update(|bytes| bytes - size);
        file
    }
}

async fn decode(
    host: &dyn Host,
    mut body: Box<dyn BodyStream>,
    charset: &str,
) -> Result<File, Failure> {
    let mut decoder = host.decoder(charset).ok_or_else(|| {
        Code::InvalidRequest
            .because(format!("Content-Type: {charset:.40} is not a charset that browsers know"))
    })?;
    let length = body.declared_length().unwrap_or(0);
    check_size(length, MAX_CSV_BYTES)?;
    let mut text = String::with_capacity(length as usize);
    loop {
        let chunk = body.next_chunk().await.map_err(|_| cut_short())?;
        let part = decoder.decode(chunk.as_deref())?;
        check_size((text.len() + part.len()) as u64, MAX_CSV_BYTES)?;
        if text.capacity() < text.len() + part.len() {
            // Doubling a large file would not fit in memory.
            text.reserve_exact(part.len().max(text.len() / 8));
        }
        text += &part;
        if chunk.is_none() {
            return Ok(File { text, has_bad_bytes: decoder.has_bad_bytes() });
        }
    }
}

/// Answers with a CSV file that is read a page at a time. `read` returns a page, and where the next one starts.
pub fn download<At: 'static>(
    host: Rc<dyn Host>,
    header: &str,
    start: At,
    read: impl Fn(At) -> Result<(String, Option<At>), Failure> + 'static,
) -> Answer {
    let mut rest = Some(start);
    let pages = std::iter::from_fn(move || {
        let (page, next) = read(rest.take()?).or_log(&*host, "exporting a file").unzip();
        rest = next.flatten();
        Some(page)
    });
    Answer::csv_pages(std::iter::once(Some(header.into())).chain(pages))
}
