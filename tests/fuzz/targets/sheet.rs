//! Any file is read, or refused by its row.

#![no_main]

use anteroom::engine::base::Piece;
use anteroom::engine::base::import::Sheet;
use anteroom::engine::board::sheet::BoardSheet;

libfuzzer_sys::fuzz_target!(|rows: &str| {
    for header in ["", "member,name,score\n", "score;member\r"] {
        let (start, end) = rows.split_at(rows.floor_char_boundary(rows.len() / 2));
        let first = Piece { text: &[header, start].concat(), has_bad_bytes: true, is_last: false };
        let last = Piece { text: end, is_last: true, ..first };
        let read = BoardSheet::open(first).and_then(|mut sheet| {
            [first, last].into_iter().try_for_each(|piece| sheet.read(piece, |_| Ok(())))
        });
        assert!(read.is_ok() || read.is_err_and(|problem| problem.detail.starts_with("row ")));
    }
});
