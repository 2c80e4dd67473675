//! The files that the build would embed.

use std::cell::RefCell;
use std::fs;
use std::path::Path;

thread_local! {
    /// The name of each file that this test has read.
    pub static FILES_READ: RefCell<Vec<String>> = RefCell::default();
}

/// Reads a file of `public/` by the name that the build gives it. Scripts and styles are not bundled here.
pub fn public_file(name: &str) -> Option<String> {
    FILES_READ.with_borrow_mut(|names| names.push(name.into()));
    let root = Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .find(|folder| folder.join("public").is_dir())?;
    if name.starts_with("locales/") {
        return fs::read_to_string(root.join("public").join(name)).ok();
    }
    let list = fs::read_to_string(root.join("scripts/lib/public-files.js")).ok()?;
    let source = |line: &str| {
        let (listed, source) =
            line.trim().strip_prefix('"')?.strip_suffix("\",")?.split_once("\": \"")?;
        (listed == name).then(|| root.join("public").join(source))
    };
    fs::read_to_string(list.lines().find_map(source)?).ok()
}
