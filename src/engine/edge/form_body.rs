//! Reads the body of a form as it arrives. Anyone can send one, so it keeps only the text, and stops at a limit.

use std::sync::mpsc::{self, Sender, TryRecvError};
use std::task::{Context, Poll, Waker};

use futures_util::{StreamExt, stream};
use multer::{Field, Multipart};
use serde::Serialize;
use serde_json::Value;

use super::input::MAX_BODY_BYTES;
use super::request::Request;

/// The most that is in memory of one form. An escape takes three bytes for each byte of text.
pub const MAX_KEPT_BYTES: usize = 3 * MAX_BODY_BYTES + (64 << 10);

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

#[derive(Debug, PartialEq, Eq, Serialize)]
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
            request.is_form().then(|| request.header("content-type").unwrap_or_default())?;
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
                query.extend_pairs(texts.filter(|it| !it.is_file).map(|it| (it.name, it.value)));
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
            return Some(
                pairs.map(|(name, value)| FormField { name, value, is_file: false }).collect(),
            );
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
    let file = file_name.map(|it| format!("; filename=\"{it}\"")).unwrap_or_default();
    let usual = format!("form-data; name=\"{name}\"{file}");
    let headers = field.headers();
    let is_usual = headers.get_all("content-disposition").iter().all(|it| *it == usual.as_bytes())
        && !headers.contains_key("content-transfer-encoding");
    let value = file_name.map_or_else(|| String::from_utf8_lossy(text).into(), String::from);
    is_usual.then(|| FormField { name: name.into(), value, is_file: file_name.is_some() })
}

fn count_of(wanted: &[u8], bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| wanted.contains(byte)).count()
}
