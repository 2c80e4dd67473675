//! Reads the forms that come to the gate: to find which event one is for, or to keep it through a wait.
//!
//! Anyone can send a form, so only its text is kept, and only up to a limit.

use std::sync::mpsc::{self, Sender, TryRecvError};
use std::task::{Context, Poll, Waker};

use futures_util::{StreamExt, stream};
use multer::{Field, Multipart};
use serde_json::Value;

use super::body::{BodyShare, MAX_BODY_BYTES, check_size, too_large};
use super::request::Request;
use crate::host::{BodyStream, Host, Incoming};

/// The most that is in memory of one form. An escape takes three bytes for each byte of text.
pub const MAX_KEPT_BYTES: usize = 3 * MAX_BODY_BYTES + (64 << 10);

/// The longest form that is worth reading. Its files count, although they are not kept.
const MAX_FORM_BYTES: u64 = 8 << 20;

const MAX_FIELDS: usize = 2_000;

/// A parsed value takes tens of bytes, however short its text.
const MAX_JSON_VALUES: usize = 20_000;

/// The parser of multipart bodies searches all that it holds each time that it is given more.
const PIECE: usize = 16 << 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Encoding {
    UrlEncoded,
    Multipart {
        boundary: String,
    },
    Json,
    /// Some origins find parameters in it, and Anteroom cannot.
    Unreadable,
}

#[derive(Debug, PartialEq, Eq)]
pub struct FormField {
    pub name: String,
    /// For a file, its name, which is empty if none was chosen. No page can fill in a file again.
    pub value: String,
    pub is_file: bool,
}

impl Encoding {
    /// `None` for a request in whose body no origin looks for parameters.
    pub fn of(request: &Request) -> Option<Self> {
        let content_type =
            request.is_write().then(|| request.header("content-type").unwrap_or_default())?;
        let lower = content_type.trim().to_ascii_lowercase();
        // Rack takes a body with no type for a form, and Laravel any type that mentions JSON for that.
        let encoding = if lower.is_empty() || lower.starts_with("application/x-www-form-urlencoded")
        {
            Self::UrlEncoded
        } else if lower.starts_with("multipart/") {
            let boundary = multer::parse_boundary(content_type.trim()).ok();
            let boundary = boundary.filter(|_| lower.matches("boundary=").count() == 1);
            boundary.map_or(Self::Unreadable, |boundary| Self::Multipart { boundary })
        } else if lower.contains("json") {
            Self::Json
        } else {
            return None;
        };
        let extends_ascii = |charset: &str| {
            let families = ["utf-8", "utf8", "us-ascii", "iso-8859", "windows-"];
            families.iter().any(|family| charset.trim_start_matches('"').starts_with(family))
        };
        let is_plain = lower.split("charset=").skip(1).all(extends_ascii)
            && request.header("content-encoding").is_none();
        Some(if is_plain { encoding } else { Self::Unreadable })
    }

    /// Reads the parameters in a request's body, which can still be forwarded afterwards. Returns `None` if they
    /// cannot be read.
    pub async fn read_parameters(
        &self,
        host: &dyn Host,
        incoming: &dyn Incoming,
        share: &BodyShare,
    ) -> Option<String> {
        check_size(incoming.body().declared_length().unwrap_or(0), MAX_KEPT_BYTES).ok()?;
        // The runtime keeps a second copy, for the origin.
        let body = share.read_whole(host, incoming.copy_of_body().ok()?, MAX_KEPT_BYTES, 2).await;
        self.parameters(&body.ok()?)
    }

    /// A whole body's parameters, written as a query. `None` if there is no telling what an origin would find.
    pub fn parameters(&self, body: &[u8]) -> Option<String> {
        let mut query = form_urlencoded::Serializer::new(String::new());
        match self {
            _ if body.is_empty() => {}
            // Some servers also take a semicolon for the end of a parameter.
            Self::UrlEncoded if count_of(b"&;", body) < MAX_FIELDS => {
                return Some(String::from_utf8_lossy(body).into());
            }
            Self::Multipart { boundary } => {
                let mut reader = FormReader::new(self)?;
                reader.push(body)?;
                let fields = reader.finish()?;
                // Servers disagree on which line breaks may come before a boundary.
                let parts = String::from_utf8_lossy(body).matches(&format!("--{boundary}")).count();
                let texts = (parts == fields.len() + 1).then_some(fields)?.into_iter();
                query.extend_pairs(
                    texts.filter(|field| !field.is_file).map(|field| (field.name, field.value)),
                );
            }
            Self::Json if count_of(b",[{", body) < MAX_JSON_VALUES => {
                let document: Value = serde_json::from_slice(body).ok()?;
                for (name, field) in document.as_object().into_iter().flatten() {
                    for value in field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice)
                    {
                        let text = value.as_str().map_or_else(|| value.to_string(), String::from);
                        // A list repeats its name for each value.
                        query.append_pair(&format!("{name:.100}"), &text);
                    }
                }
            }
            _ => return None,
        }
        Some(query.finish())
    }
}

/// A form that was sent while its shopper had to wait. The waiting page carries it, and they send it again with one press.
#[derive(Debug, PartialEq, Eq)]
pub struct KeptForm {
    pub enctype: &'static str,
    pub fields: Vec<FormField>,
}

impl KeptForm {
    /// Returns `None` if the form is too large, or if a page could not send it again as it was.
    pub async fn read(
        host: &dyn Host,
        request: &Request,
        body: Box<dyn BodyStream>,
        share: &BodyShare,
    ) -> Option<Self> {
        let encoding = Encoding::of(request)?;
        let (enctype, longest) = match encoding {
            Encoding::UrlEncoded => ("application/x-www-form-urlencoded", MAX_KEPT_BYTES as u64),
            Encoding::Multipart { .. } => ("multipart/form-data", MAX_FORM_BYTES),
            Encoding::Json | Encoding::Unreadable => return None,
        };
        body.declared_length().filter(|length| *length <= longest)?;
        let mut reader = FormReader::new(&encoding)?;
        let take = |chunk: &[u8]| {
            reader.push(chunk).ok_or_else(|| too_large(MAX_KEPT_BYTES))?;
            Ok(reader.kept_bytes())
        };
        share.read(host, body, take).await.inspect_err(|_| share.give_back()).ok()?;

        let fields = reader.finish()?;
        let texts = || fields.iter().flat_map(|field| [&field.name, &field.value]);
        // A form that is not in UTF-8 has lost characters by now.
        let is_intact = texts().all(|text| !text.contains([char::REPLACEMENT_CHARACTER, '\0']));
        let fits = texts().map(String::len).sum::<usize>() <= MAX_BODY_BYTES;
        (is_intact && fits).then_some(Self { enctype, fields })
    }
}

/// Takes a form's body piece by piece. Once a method has returned `None`, the form is too large or is none.
pub struct FormReader {
    /// What has arrived, and has not been parsed.
    pending: Vec<u8>,
    separators: usize,
    parts: Option<Box<Parts>>,
}

impl FormReader {
    /// `None` unless it is an encoding of a browser's forms.
    pub fn new(encoding: &Encoding) -> Option<Self> {
        let parts = match encoding {
            Encoding::UrlEncoded => None,
            Encoding::Multipart { boundary } => Some(Box::new(Parts::new(boundary))),
            Encoding::Json | Encoding::Unreadable => return None,
        };
        Some(Self { pending: Vec::new(), separators: 0, parts })
    }

    pub fn push(&mut self, bytes: &[u8]) -> Option<()> {
        self.pending.extend(bytes);
        match &mut self.parts {
            None => self.separators += count_of(b"&", bytes),
            Some(parts) if self.pending.len() >= PIECE => {
                parts.parse(std::mem::take(&mut self.pending))?
            }
            Some(_) => {}
        }
        (self.separators < MAX_FIELDS && self.kept_bytes() <= MAX_KEPT_BYTES).then_some(())
    }

    /// All that has arrived, less the contents of files.
    pub fn kept_bytes(&self) -> usize {
        self.pending.len() + self.parts.as_ref().map_or(0, |parts| parts.kept_bytes)
    }

    pub fn finish(self) -> Option<Vec<FormField>> {
        let Some(mut parts) = self.parts else {
            let pairs = form_urlencoded::parse(&self.pending).into_owned();
            let field = |(name, value)| FormField { name, value, is_file: false };
            return Some(pairs.map(field).collect());
        };
        parts.parse(self.pending)?;
        parts.is_complete.then_some(parts.fields)
    }
}

/// Drives the parser of multipart bodies, which is made to read from a stream.
struct Parts {
    input: Sender<Vec<u8>>,
    parser: Multipart<'static>,
    /// The field that is being read, and its text so far.
    current: Option<(Field<'static>, Vec<u8>)>,
    fields: Vec<FormField>,
    kept_bytes: usize,
    is_complete: bool,
}

impl Parts {
    fn new(boundary: &str) -> Self {
        let (input, pieces) = mpsc::channel();
        let pieces = stream::poll_fn(move |_| match pieces.try_recv() {
            Ok(piece) => Poll::Ready(Some(Ok::<_, TryRecvError>(piece))),
            Err(_) => Poll::Pending,
        });
        let parser = Multipart::new(pieces, boundary);
        Self { input, parser, current: None, fields: Vec::new(), kept_bytes: 0, is_complete: false }
    }

    /// Reads as far as it can with this much more.
    fn parse(&mut self, piece: Vec<u8>) -> Option<()> {
        self.kept_bytes += piece.len();
        self.input.send(piece).ok()?;
        let context = &mut Context::from_waker(Waker::noop());
        while !self.is_complete {
            let Some((field, text)) = &mut self.current else {
                let Poll::Ready(next) = self.parser.poll_next_field(context) else { break };
                self.current = next.ok()?.map(|field| (field, Vec::new()));
                self.is_complete = self.current.is_none();
                continue;
            };
            match field.poll_next_unpin(context) {
                Poll::Pending => break,
                Poll::Ready(Some(bytes)) if field.file_name().is_some() => {
                    self.kept_bytes -= bytes.ok()?.len()
                }
                Poll::Ready(Some(bytes)) => text.extend(bytes.ok()?),
                Poll::Ready(None) if self.fields.len() == MAX_FIELDS => return None,
                Poll::Ready(None) => {
                    self.fields.push(finished(field, text)?);
                    self.current = None;
                }
            }
        }
        Some(())
    }
}

/// `None` unless its header is as browsers write it. Servers find different names in any other.
fn finished(field: &Field, text: &[u8]) -> Option<FormField> {
    let (name, file_name) = (field.name()?, field.file_name());
    let file = file_name.map(|name| format!("; filename=\"{name}\"")).unwrap_or_default();
    let usual = format!("form-data; name=\"{name}\"{file}");
    let headers = field.headers();
    let is_usual =
        headers.get_all("content-disposition").iter().all(|line| *line == usual.as_bytes())
            && !headers.contains_key("content-transfer-encoding");
    let value = file_name.map_or_else(|| String::from_utf8_lossy(text).into(), String::from);
    is_usual.then(|| FormField { name: name.into(), value, is_file: file_name.is_some() })
}

fn count_of(wanted: &[u8], bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| wanted.contains(byte)).count()
}
