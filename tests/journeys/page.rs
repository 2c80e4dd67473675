//! What a tab shows, read from the answer as a person and the page's script would read it.

use std::fmt;

use anteroom::engine::base::{Millis, SECOND};
use anteroom::host::Received;
use serde_json::Value;

use crate::host::Reply;

#[derive(Clone, Debug, Default)]
pub enum Page {
    #[default]
    Blank,
    /// Any page of the shop's but a confirmation. Each has the form.
    Shop,
    /// The shop has taken the order with this text.
    Confirmation(String),
    /// The shop's own page for signing in, which then goes on to this URL.
    Login(String),
    Waiting(Box<Waiting>),
    Notice(Notice),
    /// Something that is no page, such as JSON.
    Broken(String),
}

#[derive(Clone, Debug, Default)]
pub struct Waiting {
    pub event: String,
    pub state: String,
    pub reason: String,
    /// Null on a page for someone who has no place.
    pub standing: Value,
    pub reference: Option<String>,
    pub refresh: Option<Millis>,
    /// Where a reload without scripts leads.
    pub refresh_url: Option<String>,
    /// What its `data-form` says has become of a form.
    pub form_fate: String,
    pub form: Option<HeldForm>,
    pub code_url: Option<String>,
    pub login_url: Option<String>,
    pub return_to: Option<String>,
}

/// A form that a waiting page carries.
#[derive(Clone, Debug)]
pub struct HeldForm {
    pub action: String,
    pub text: String,
    /// The URL under which the page's script keeps it in the tab's history.
    pub kept_at: Option<String>,
    /// The URL of the frame that follows the queue when there are no scripts.
    pub frame_url: String,
}

#[derive(Clone, Debug)]
pub struct Notice {
    pub name: String,
    /// Each link's id and URL, best first.
    pub links: Vec<(String, String)>,
    pub has_button: bool,
    pub refresh: Option<Millis>,
}

impl Page {
    pub fn of(reply: &Reply) -> Self {
        if reply.is_from_origin() {
            return reply.header("x-confirms").map_or(Self::Shop, Self::Confirmation);
        }
        let Some((head, main)) = reply.body.split_once("<main") else {
            return Self::Broken(format!("{} {:.200}", reply.status, reply.body));
        };
        let meta_refresh = attribute_of(head, "http-equiv=\"refresh\"", "content");
        let meta_refresh = meta_refresh.as_ref().and_then(|content| content.split_once("; url="));
        let seconds = |text: &str| text.parse::<u64>().ok().map(|seconds| seconds * SECOND);
        let data = |name| attribute(main, &format!("data-{name}")).unwrap_or_default();
        if data("state") == "notice" {
            let link = |tag| attribute(tag, "id").zip(attribute(tag, "href"));
            return Self::Notice(Notice {
                name: data("notice"),
                links: main.split("<a").skip(1).filter_map(link).collect(),
                has_button: main.contains("id=\"use\""),
                refresh: meta_refresh.and_then(|(delay, _)| seconds(delay)),
            });
        }
        let form = || {
            Some(HeldForm {
                action: attribute_of(main, "id=\"held-form\"", "action")?,
                text: attribute_of(main, "name=\"note\"", "value")?,
                kept_at: attribute_of(main, "id=\"held\"", "data-kept-at"),
                frame_url: attribute_of(main, "id=\"queue-frame\"", "src")?,
            })
        };
        let reference =
            main.split_once("id=\"reference\">").and_then(|(_, on)| on.split('<').next());
        Self::Waiting(Box::new(Waiting {
            event: data("event"),
            state: data("state"),
            reason: data("reason"),
            standing: serde_json::from_str(&data("standing")).unwrap(),
            reference: reference.filter(|text| !text.is_empty()).map(String::from),
            refresh: seconds(&data("refresh-seconds")),
            refresh_url: meta_refresh.map(|(_, url)| url.into()),
            form_fate: data("form"),
            form: form(),
            code_url: attribute_of(main, "id=\"code-box\"", "action"),
            login_url: attribute_of(main, "id=\"login\"", "href"),
            return_to: Some(data("return-to")).filter(|url| !url.is_empty()),
        }))
    }

    pub fn waiting(&self) -> Option<&Waiting> {
        if let Self::Waiting(waiting) = self { Some(waiting) } else { None }
    }

    pub fn is_notice(&self, name: &str) -> bool {
        matches!(self, Self::Notice(notice) if notice.name == name)
    }
}

impl Waiting {
    /// Shows a standing, as the card does on the page and in the element.
    pub fn show(&mut self, standing: Value) {
        let status = standing["status"].as_str().unwrap().to_lowercase();
        let is_paused = standing["paused"] == true;
        self.state = if status == "queued" && is_paused { "paused".into() } else { status };
        self.reason = match standing["reason"].as_str() {
            _ if self.state == "admitted" => &self.form_fate,
            Some(reason) => reason,
            None if standing["stock"] == 0 => "soldOut",
            None if is_paused && self.state != "paused" => "paused",
            None => "",
        }
        .into();
        self.reference = standing["reference"].as_str().map(String::from);
        self.standing = standing;
    }
}

impl fmt::Display for Page {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Blank => f.write_str("nothing"),
            Self::Shop => f.write_str("the shop"),
            Self::Confirmation(_) => f.write_str("confirmation"),
            Self::Login(_) => f.write_str("the login"),
            Self::Waiting(page) => {
                f.write_str(format!("waiting {} {}", page.state, page.reason).trim())
            }
            Self::Notice(notice) => write!(f, "notice {}", notice.name),
            Self::Broken(what) => f.write_str(what),
        }
    }
}

/// The value of an attribute that comes after `mark` in the same tag.
fn attribute_of(html: &str, mark: &str, name: &str) -> Option<String> {
    attribute(html.split_once(mark)?.1.split('>').next()?, name)
}

/// The value of the first attribute with this name.
fn attribute(html: &str, name: &str) -> Option<String> {
    let value = html.split_once(&format!(" {name}=\""))?.1.split('"').next()?;
    let escapes = [("&quot;", "\""), ("&#x2f;", "/"), ("&#x27;", "'"), ("&amp;", "&")];
    Some(
        escapes
            .iter()
            .fold(value.into(), |text: String, (escape, plain)| text.replace(escape, plain)),
    )
}
