//! Any file is read, or refused by its row.

#![no_main]

use anteroom::engine::base::Upload;
use anteroom::engine::board::sheet::Sheet;

libfuzzer_sys::fuzz_target!(|rows: &str| {
    for header in ["", "member,name,score\n", "score;member\r"] {
        let text = [header, rows].concat();
        let read = Sheet::open(Upload { text: &text, has_bad_bytes: true })
            .and_then(|sheet| sheet.lines().try_for_each(|line| line.map(drop)));
        assert!(read.is_ok() || read.is_err_and(|problem| problem.detail.starts_with("row ")));
    }
});
