//! Compiles and renders operators' templates, as a Wasm module of its own.
//!
//! A template can overflow the stack, use up the memory or run for hours, and no check can tell
//! beforehand. Here that traps an instance that holds nothing of value. `platform/sandbox.js` is
//! the only caller. It passes UTF-8 text in and out through one buffer.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::error::Error;

use minijinja::Environment;
use minijinja::value::Serde;

/// It ends in `.html`, which is what turns escaping on.
const NAME: &str = "waiting.html";

/// Many times what the built-in page needs. A template that loops for longer is given up on.
const FUEL: u64 = 50_000;

thread_local! {
    /// The input before a run, and the output after it.
    static BUFFER: RefCell<Vec<u8>> = RefCell::default();

    /// Templates by their source. The caller bounds this, by dropping an instance that has grown.
    static COMPILED: RefCell<BTreeMap<String, Environment<'static>>> = RefCell::default();
}

/// Makes the buffer `length` bytes long, for the caller to fill.
#[unsafe(no_mangle)]
extern "C" fn resize_buffer(length: usize) {
    BUFFER.set(vec![0; length]);
}

#[unsafe(no_mangle)]
extern "C" fn buffer_start() -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| buffer.as_mut_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn buffer_length() -> usize {
    BUFFER.with_borrow(Vec::len)
}

/// Runs the template at the start of the buffer on the JSON context that follows it.
///
/// Returns whether it succeeded, and leaves the page or the error's message in the buffer.
#[unsafe(no_mangle)]
extern "C" fn run(template_length: usize) -> bool {
    // A panic's message is all that tells its trap from that of a failed allocation.
    std::panic::set_hook(Box::new(|panic| {
        BUFFER.set(panic.payload_as_str().unwrap_or("a panic").into());
    }));
    let input = BUFFER.take();
    let (template, context) = input.split_at(template_length);
    let page = render(template, context);
    let is_rendered = page.is_ok();
    BUFFER.set(page.unwrap_or_else(|error| error.to_string()).into());
    is_rendered
}

/// With an empty `context` this only compiles the template, and the page is empty.
fn render(template: &[u8], context: &[u8]) -> Result<String, Box<dyn Error>> {
    let source = str::from_utf8(template)?;
    COMPILED.with_borrow_mut(|compiled| {
        let environment = match compiled.entry(source.into()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(compile(source)?),
        };
        if context.is_empty() {
            return Ok(String::new());
        }
        let context: serde_json::Value = serde_json::from_slice(context)?;
        Ok(environment.get_template(NAME)?.render(Serde(context))?)
    })
}

fn compile(source: &str) -> Result<Environment<'static>, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_fuel(Some(FUEL));
    environment.add_template_owned(NAME, source.to_owned())?;
    Ok(environment)
}
