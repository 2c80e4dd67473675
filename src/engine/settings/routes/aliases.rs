//! The other paths at which frameworks and servers serve a page, or take its forms.
//!
//! The gate cannot know which server is behind it, so a route covers all of these paths. The comments in [`SHAPES`] say
//! which frameworks use each shape.

use Shape::*;

/// A page that a path may stand for.
#[derive(Debug)]
pub struct Alias {
    pub page: String,
    /// The path can only be a request for this page's data, so it is bypassed exactly when the page is.
    pub is_certain: bool,
}

/// One way in which a server spells a page's path. The texts are in lower case.
#[derive(Clone, Copy)]
enum Shape {
    /// The page's path, followed by this text.
    DataEnding(&'static str),
    /// The page's path, followed by this text and then anything.
    DataBelow(&'static str),
    /// Any base path, then this folder, this many arbitrary segments, the page's path, and this ending.
    DataFolder(&'static str, usize, &'static str),
    /// A segment that names the file or the action which would have been run anyway.
    DefaultName,
    /// A script's path, and anything below it.
    BelowScript,
    /// The page's path, and an extension.
    Format,
    /// The page's path is in the query, after the first text. The second text goes in front of it.
    InQuery(&'static str, &'static str),
}

/// Only the first `Data` shape that fits is used. Each other shape is tried on the path and on earlier shapes' results.
const SHAPES: &[Shape] = &[
    // Next.js: the Pages Router, whose extra segment is the build's id; and the App Router, on a host
    // that serves its payloads as files.
    DataFolder("/_next/data/", 1, ".json"),
    DataBelow(".segments/"),
    DataBelow("/__next."),
    DataEnding(".prefetch.rsc"),
    // React Router and Remix. Next.js has the last too.
    DataEnding("/_root.data"),
    DataEnding("/_.data"),
    DataEnding(".data"),
    DataEnding("/_root.rsc"),
    DataEnding("/_.rsc"),
    DataEnding(".rsc"),
    // SvelteKit, which leaves out the slash after `.html`.
    DataEnding("/__data.json"),
    DataEnding("__data.json"),
    // Nuxt.
    DataEnding("/_payload.json"),
    DataEnding("/_payload.js"),
    // Gatsby.
    DataFolder("/page-data/", 0, "/page-data.json"),
    // Qwik.
    DataEnding("/q-data.json"),
    // Vike.
    DataEnding(".pagecontext.json"),
    // WordPress's API, and CodeIgniter with no rewriting.
    InQuery("rest_route=", "/wp-json/"),
    InQuery("/", "/"),
    // Front controllers, as in Symfony, Laravel, Magento and WordPress; any server's index files; and the
    // default action of ASP.NET MVC and Yii.
    DefaultName,
    // PHP, CGI and ASP.NET hand the rest of the path to the script.
    BelowScript,
    // Rails, Spring, Django REST framework and Shopify accept a format extension, and file servers accept `.html`.
    Format,
];

const DEFAULT_NAMES: [&str; 4] = ["index", "default.aspx", "app.php", "app_dev.php"];

const SCRIPTS: [&str; 10] =
    ["php", "phtml", "asp", "aspx", "ashx", "jsp", "do", "cfm", "cgi", "pl"];

/// Extensions of static files. A `GET` of `/buy.css` is not taken for a request for the page `/buy`.
const FILES: [&str; 31] = [
    "css",
    "js",
    "mjs",
    "map",
    "wasm",
    "webmanifest",
    "png",
    "jpg",
    "jpeg",
    "gif",
    "webp",
    "avif",
    "svg",
    "ico",
    "bmp",
    "woff",
    "woff2",
    "ttf",
    "otf",
    "eot",
    "mp4",
    "webm",
    "mov",
    "mp3",
    "m4a",
    "ogg",
    "wav",
    "vtt",
    "pdf",
    "zip",
    "gz",
];

/// The pages that a request may be for, other than its `path` itself. `is_form` is whether it sends something.
pub(super) fn aliases(path: &str, query: &str, is_form: bool) -> Vec<Alias> {
    // Most requests can match no shape, and skip the table.
    if !path.contains('.') && !query.contains(['/', '%']) && without_default_names(path).is_none() {
        return Vec::new();
    }
    let mut found = Vec::new();
    if let Some(page) = page_of_data(path) {
        let page = without_default_names(&page).unwrap_or(page);
        let unlocalised = without_locale(&page).filter(|_| path.contains("/_next/data/"));
        found.push(Alias { page, is_certain: true });
        found.extend(unlocalised.map(|page| Alias { page, is_certain: false }));
    }
    let mut paths = vec![path.to_owned()];
    for shape in SHAPES {
        for index in 0..paths.len() {
            paths.extend(shape.pages(&paths[index], query, is_form));
        }
    }
    found.extend(paths.into_iter().skip(1).map(|page| Alias { page, is_certain: false }));
    found
}

/// Returns the path of the page whose data a framework fetches from `path`, if it has the shape of that.
pub fn page_of_data(path: &str) -> Option<String> {
    SHAPES.iter().find_map(|shape| shape.page_of_data(path))
}

impl Shape {
    fn page_of_data(self, path: &str) -> Option<String> {
        // Only ASCII is lowered, so that an offset in the copy is one in the path too.
        let lower = path.to_ascii_lowercase();
        let page = match self {
            DataEnding(ending) => path[..lower.strip_suffix(ending)?.len()].into(),
            DataBelow(marker) => path[..lower.find(marker)?].into(),
            DataFolder(folder, extra, ending) => {
                let path = &path[..lower.strip_suffix(ending)?.len()];
                let base = lower.find(folder)?;
                let page = path.get(base + folder.len()..)?.splitn(extra + 1, '/').nth(extra)?;
                format!("{}/{page}", &path[..base])
            }
            _ => return None,
        };
        Some(or_root(page))
    }

    fn pages(self, path: &str, query: &str, is_form: bool) -> Vec<String> {
        match self {
            DefaultName => without_default_names(path).into_iter().collect(),
            BelowScript => {
                let mut folders = path.match_indices('/').map(|(at, _)| &path[..at]);
                folders.find(|folder| is_script(folder)).map(String::from).into_iter().collect()
            }
            Format => {
                let (folder, name) =
                    path.trim_end_matches('/').rsplit_once('/').unwrap_or_default();
                // Rails runs the action for any format, even one in which it cannot answer.
                let is_page = is_form || !has_extension(name, &FILES);
                let mut stems = vec![name.split_once('.'), name.rsplit_once('.')];
                stems.dedup();
                let stems = stems.into_iter().flatten().map(|(stem, _)| stem);
                stems
                    .filter(|stem| is_page && !stem.is_empty())
                    .map(|stem| format!("{folder}/{stem}"))
                    .collect()
            }
            InQuery("/", _) if !is_script(path) => Vec::new(),
            InQuery(start, prefix) => {
                let query = super::spelling::decode(query);
                // If a parameter is repeated, PHP uses its last value.
                let rest = query.rsplit('&').find_map(|part| part.strip_prefix(start));
                let page = rest.map(|rest| [prefix, rest.trim_start_matches('/')].concat());
                page.into_iter().collect()
            }
            _ => Vec::new(),
        }
    }
}

/// Whether a server would run the file that a path ends with, whatever follows it.
pub(super) fn is_script(path: &str) -> bool {
    has_extension(path, &SCRIPTS)
}

/// Whether a segment is one of [`DEFAULT_NAMES`]. `index` may have any extension but a static file's.
pub(super) fn is_default_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    let is_listed = |text: &str| DEFAULT_NAMES.iter().any(|known| known.eq_ignore_ascii_case(text));
    is_listed(name) || (is_listed(stem) && !has_extension(name, &FILES))
}

/// Returns a page's file name without its extension, since many servers serve the page under that name too.
pub(super) fn page_stem(name: &str) -> Option<&str> {
    let is_page = is_script(name) || has_extension(name, &["html", "htm"]);
    name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| is_page && !stem.is_empty())
}

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    let (_, own) = name.rsplit_once('.').unwrap_or_default();
    extensions.iter().any(|listed| listed.eq_ignore_ascii_case(own))
}

/// The path without its default names, such as `index.php`. `None` if it has none.
fn without_default_names(path: &str) -> Option<String> {
    path.split('/').any(is_default_name).then(|| {
        or_root(path.split('/').filter(|name| !is_default_name(name)).collect::<Vec<_>>().join("/"))
    })
}

/// Removes a leading locale. Next.js puts even the default one in a data path, though the page's own path omits it.
fn without_locale(page: &str) -> Option<String> {
    let first = page.split('/').nth(1)?;
    let language = first.split('-').next()?;
    let is_locale = first == "default"
        || (language.len() == 2 && language.bytes().all(|byte| byte.is_ascii_alphabetic()));
    is_locale.then(|| or_root(page[1 + first.len()..].into()))
}

fn or_root(path: String) -> String {
    if path.is_empty() { "/".into() } else { path }
}
