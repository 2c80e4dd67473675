//! The export of `build/rehearse.wasm`. Its only caller is `cli/rehearse/thread.js`, and both sides send JSON.

use serde::Serialize;

use super::{Outcome, Progress};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Message {
    Progress(Progress),
    Outcome(Box<Outcome>),
    Refusal(String),
    Panic(String),
}

#[link(wasm_import_module = "command")]
unsafe extern "C" {
    /// Copies the request to `start`.
    fn read(start: *mut u8);
    fn tell(start: *const u8, length: usize);
}

/// Runs the request, which is `length` bytes long.
#[unsafe(no_mangle)]
extern "C" fn rehearse(length: usize) {
    // A failed allocation traps with no panic, so this message is what tells the two apart.
    std::panic::set_hook(Box::new(|panic| send(Message::Panic(panic.to_string()))));
    let mut bytes = vec![0; length];
    // SAFETY: the caller writes as many bytes as it has said.
    unsafe { read(bytes.as_mut_ptr()) };
    let outcome = serde_json::from_slice(&bytes)
        .map_err(|error| format!("the options cannot be read: {error}"))
        .and_then(|request| super::rehearse(request, |progress| send(Message::Progress(progress))));
    send(outcome.map(Box::new).map_or_else(Message::Refusal, Message::Outcome));
}

fn send(message: Message) {
    let bytes = serde_json::to_vec(&message).expect("a message that is JSON");
    // SAFETY: the caller only reads these bytes, and only during the call.
    unsafe { tell(bytes.as_ptr(), bytes.len()) };
}
