//! A patch is refused as the caller's fault, or gives settings that can be shown and sent back.

#![no_main]

use anteroom::engine::base::json;
use anteroom::engine::settings::Settings;
use serde_json::json;

libfuzzer_sys::fuzz_target!(|fields: &str| {
    let current = Settings::parse(&json!({ "ratePerMinute": 60 })).unwrap();
    match json::object(&format!("{{{fields}}}")).and_then(|patch| current.patched(&patch)) {
        Ok(settings) => assert_eq!(Settings::parse(&json!(settings)), Ok(settings)),
        Err(problem) => assert!(matches!(problem.code.status(), 400 | 422)),
    }
});
