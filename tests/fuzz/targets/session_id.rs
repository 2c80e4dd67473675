//! A session id that can be read names the same session when it is written out again.

#![no_main]

use anteroom::engine::base::SessionId;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(id) = SessionId::try_from(text.to_owned()) {
        assert_eq!(SessionId::try_from(String::from(id.clone())), Ok(id));
    }
});
