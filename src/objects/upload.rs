//! An operator's file on its way to an object, which reads it a piece at a time.

use crate::edge::http::body::{check_size, cut_short};
use crate::engine::base::{Code, Failure, MAX_CSV_BYTES, MINUTE, Millis, PIECE_BYTES, Piece};
use crate::host::{BodyStream, CallKind, Decoder, Host, Pending};

/// How long one piece may take to arrive. Past that the upload has stalled, and must give the next import its turn.
const PATIENCE: Millis = MINUTE / 2;

pub struct Upload {
    body: Box<dyn BodyStream>,
    decoder: Box<dyn Decoder>,
    received: u64,
    text: String,
}

impl Upload {
    /// Opens the file that has come with a call.
    pub fn open(host: &dyn Host, kind: CallKind, charset: &str) -> Result<Self, Failure> {
        let CallKind::Upload(body) = kind else { return Err(cut_short().into()) };
        let decoder = host.decoder(charset).ok_or_else(|| {
            let detail = format!("Content-Type: {charset:.40} is not a charset that browsers know");
            Code::InvalidRequest.because(detail)
        })?;
        check_size(body.declared_length().unwrap_or(0), MAX_CSV_BYTES)?;
        Ok(Self { body, decoder, received: 0, text: String::new() })
    }

    /// Opens a file that the object has written itself.
    pub fn of_text(host: &dyn Host, text: String) -> Result<Self, Failure> {
        Self::open(host, CallKind::Upload(Box::new(OwnFile { text, sent: 0 })), "utf-8")
    }

    pub async fn next_piece(&mut self, host: &dyn Host) -> Result<Piece<'_>, Failure> {
        let is_last = host.within(PATIENCE, self.fill()).await.ok_or_else(cut_short)??;
        Ok(Piece { text: &self.text, has_bad_bytes: self.decoder.has_bad_bytes(), is_last })
    }

    /// Replaces the text with the next piece, and returns whether the file has ended.
    async fn fill(&mut self) -> Result<bool, Failure> {
        // Chunks are small, and each call to the decoder has a cost.
        let mut bytes = Vec::new();
        let mut has_ended = false;
        while !has_ended && bytes.len() < PIECE_BYTES {
            match self.body.next_chunk().await.map_err(|_| cut_short())? {
                Some(chunk) => bytes.extend(chunk),
                None => has_ended = true,
            }
        }
        self.received += bytes.len() as u64;
        check_size(self.received, MAX_CSV_BYTES)?;
        self.text = self.decoder.decode(Some(&bytes))?;
        if has_ended {
            self.text += &self.decoder.decode(None)?;
        }
        Ok(has_ended)
    }
}

struct OwnFile {
    text: String,
    sent: usize,
}

impl BodyStream for OwnFile {
    fn next_chunk(&mut self) -> Pending<'_, Result<Option<Vec<u8>>, Failure>> {
        let chunk = self.text.as_bytes()[self.sent..].chunks(PIECE_BYTES).next().map(Vec::from);
        self.sent += chunk.as_ref().map_or(0, Vec::len);
        Box::pin(async { Ok(chunk) })
    }

    fn declared_length(&self) -> Option<u64> {
        None
    }
}
