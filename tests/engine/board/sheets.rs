//! CSV as spreadsheets save it and as people type it.

use anteroom::engine::base::import::{Line, Sheet};
use anteroom::engine::base::spreadsheet::{from_text_cell, rows, to_csv};
use anteroom::engine::base::{MINUTE, PIECE_BYTES, Piece, Timestamp};
use anteroom::engine::board::sheet::BoardSheet;
use anteroom::engine::protocol::Score;
use proptest::prelude::*;
use serde_json::json;

use crate::support::START;
use crate::support::arbitrary::repeatable;
use crate::support::league::League;

type Lines = Result<Vec<(String, Option<String>, i64)>, String>;

fn read(text: &str) -> Lines {
    read_pieces(&[text])
}

fn read_pieces(texts: &[&str]) -> Lines {
    let piece =
        |at: usize| Piece { text: texts[at], has_bad_bytes: false, is_last: at + 1 == texts.len() };
    let mut sheet = BoardSheet::open(piece(0)).map_err(|problem| problem.detail)?;
    let mut lines = Vec::new();
    for at in 0..texts.len() {
        let read = sheet.read(piece(at), |Line { id, values: (score, name, _), .. }| {
            lines.push((id, name, score.points()));
            Ok(())
        });
        read.map_err(|problem| problem.detail)?;
    }
    Ok(lines)
}

#[test]
fn the_same_table_reads_the_same_however_it_was_saved() {
    let expected = vec![("007".into(), Some("Zoë, Jr".into()), 1_200), ("1e5".into(), None, -5)];
    for text in [
        "member,name,score\n007,\"Zoë, Jr\",1200\n1e5,,-5\n",
        "\u{feff}\"member\",\"name\",\"score\"\r\n\"007\",\"Zoë, Jr\",\"1,200\"\r\n1e5,,(5)",
        "member;name;score\r007;Zoë, Jr;1.200,00\r1e5;;−5\r",
        "sep=;\r\nScore;Notes;MEMBER;Name\r\n1\u{a0}200;\"two\nlines\";007;Zoë, Jr\r\n-5;;1e5\r\n",
        "Season one\t\t\n\nmember\tname\tscore\n007\tZoë, Jr\t1200.0\n\t\t\n1e5\t\t-5\t\t\n\n",
        "member, name, score,,\n \"007\" ,\"Zoë, Jr\", +1200,,\n1e5, , -5,,\n",
    ] {
        assert_eq!(read(text), Ok(expected.clone()), "{text:?}");
    }
}

#[test]
fn an_error_names_the_row_as_a_spreadsheet_would_and_nothing_is_imported() {
    let mut league = League::new(json!({}));
    for (rows, detail) in [
        ("b,x", "row 5: score: \"x\" is not a whole number"),
        ("b", "row 5: score: is empty"),
        (",3", "row 5: member: is empty"),
        ("b,1.200", "row 5: score: \"1.200\" could be a fraction or thousands"),
        ("b,1,200,x", "row 5: has more cells than the header"),
        ("b,1,\"open\nc,2", "row 5: a quote is opened and never closed"),
        ("b,1, \"x, y\"", "row 5: a quote is opened and never closed, or has a space before it"),
        ("Zo\u{fffd},1", "row 5: member: \"Zo\u{fffd}\" is not in the charset given"),
        ("b,1,\"ditto\nc,2,\nd,3,\"ditto", "row 5: a quote is opened and never closed"),
        ("1.23457E+11,2", "row 5: member: \"1.23457E+11\" is a number that has lost digits"),
        ("b,2\nTotal général,3", "row 6: is a total of the rows above"),
        ("b,1\n\nA,2\na,3", "row 8: member: \"a\" is also in row 3"),
    ] {
        for ending in ["\n", "\r\n", "\r"] {
            let text = format!("\nmember,score,notes\na,1,\"two\nlines\"\n\n{rows}\n");
            let refusal = league.import(&text.replace('\n', ending)).unwrap_err().detail;
            assert!(refusal.starts_with(detail), "{refusal}");
        }
    }
    assert_eq!(league.top(), []);
}

#[test]
fn a_row_is_bounded_and_a_gap_between_rows_is_not() {
    let long = |text: &str| text.repeat(2 * PIECE_BYTES);
    for (rows, detail) in [
        (format!("a,1,{}", long("x")), "row 2: is longer than 256 KiB".into()),
        (format!("a,1,\"{}", long("b,2\n")), "row 2: a quote is opened and never closed".into()),
        (format!("a,1{}b,x", long("\r\n")), format!("row {}: score", 2 + 2 * PIECE_BYTES)),
    ] {
        let refusal = League::new(json!({})).import(&format!("member,score,notes\n{rows}"));
        assert!(refusal.as_ref().unwrap_err().detail.starts_with::<&str>(&detail), "{refusal:?}");
    }
}

#[test]
fn a_file_with_no_usable_header_says_what_it_needs() {
    for (text, detail) in [
        ("", "expected a header"),
        ("id,points\n1,2", "expected a header"),
        ("member,score,Score\n1,2,3", "has two columns named score"),
        ("m\0e\0m\0b\0e\0r\0", "this is not CSV in the charset given"),
    ] {
        assert!(read(text).unwrap_err().starts_with(&format!("row 1: {detail}")), "{text:?}");
    }
}

#[test]
fn a_score_is_read_only_where_it_can_mean_one_thing() {
    let read = |cell, commas_group| Score::parse(cell, commas_group).ok().map(Score::points);
    for (cell, points) in [
        ("1,234,567", 1_234_567),
        ("1.234.567", 1_234_567),
        ("12,34,567", 1_234_567),
        ("1'234", 1_234),
        ("1,234.00", 1_234),
        ("1234.000", 1_234),
        ("0,000", 0),
        ("007", 7),
        ("-1.234E+03", -1_234),
        ("3,500e1", 35),
        ("0E+00", 0),
    ] {
        assert_eq!([read(cell, true), read(cell, false)], [Some(points); 2], "{cell}");
    }
    assert_eq!([read("1,200", true), read("1,200", false)], [Some(1_200), None]);
    for cell in [
        "1.000",
        "1.5",
        "12,5",
        "1,234.5",
        "1.2E+11",
        "1.25E+01",
        "1e-1",
        "e5",
        "1,20,0",
        "1 2",
        "--1",
        ".",
        "5%",
        "9007199254740992",
    ] {
        assert_eq!([read(cell, true), read(cell, false)], [None; 2], "{cell}");
    }
}

#[test]
fn an_export_holds_no_formula() {
    let mut league = League::new(json!({}));
    league.set("=1+1", -2);
    assert_eq!(league.export(), "\u{feff}rank,member,name,score\r\n1,'=1+1,'=1+1,-2\r\n");
}

#[test]
fn no_separator_starts_a_formula_and_every_cell_reads_back_as_it_was() {
    let texts = [
        "x1;=1+1;y",
        "a\t@b",
        "a\n+b",
        "a; -b",
        "a;\"=b",
        "'=a;''-b",
        "＝1",
        "-007",
        "it's;'x",
        "-5",
    ];
    for text in texts {
        let csv = to_csv([["first", text].map(String::from)].into_iter());
        let starts = csv.split([',', ';', '\t', '\n']).map(|it| it.trim_start_matches([' ', '"']));
        let runs = |cell: &str| cell.starts_with(['=', '+', '-', '@', '＝']);
        assert_eq!(starts.filter(|it| runs(it)).count(), 0, "{csv}");
        assert_eq!(from_text_cell(rows(&csv, b',').next().unwrap().cell(1)), text);
    }
}

#[test]
fn a_large_export_has_everyone_once_and_is_in_order_once_the_board_has_ended() {
    let mut league = League::new(json!({ "endsAt": Timestamp(START + MINUTE) }));
    let rows: String = (0..10_000).map(|member| format!("{member},{member}\n")).collect();
    league.import(&format!("member,score\n{rows}")).unwrap();
    let mut live = read(&league.export()).unwrap();
    live.sort_by_key(|(_, _, score)| -score);
    league.now = START + MINUTE;
    assert_eq!(live.len(), 10_000);
    assert_eq!(read(&league.export()), Ok(live));
}

#[test]
fn a_large_live_board_with_equal_scores_imports_back_with_the_same_ranks() {
    let (mut league, mut copy) = (League::new(json!({})), League::new(json!({})));
    let rows: String = (0..6_000).rev().map(|id| format!("m{id:04},{}\n", id % 2)).collect();
    league.import(&format!("member,score\n{rows}")).unwrap();
    copy.import(&league.export()).unwrap();
    assert_eq!(copy.member("m5999").unwrap().rank, 1);
    assert!(copy.export() == league.export());
}

#[test]
fn equal_scores_follow_the_column_rank_and_then_their_rows() {
    let mut league = League::new(json!({}));
    league.set("old", 5);
    league.import("Rank,member,score\n,a,5\n9,b,5\n2,c,5\n2,d,5\nn/a,e,5\n7,f,6\n").unwrap();
    league.set("new", 5);
    let members = Vec::from_iter(league.top().into_iter().map(|(member, _)| member));
    assert_eq!(members, ["f", "old", "c", "d", "b", "a", "e", "new"]);
}

proptest! {
    #![proptest_config(repeatable())]

    #[test]
    fn an_export_imports_back_whole(
        lines in prop::collection::vec(("[-='@\",;0a é]{1,5}", "[-='+\",;a é]{0,5}", -2..2i64), 0..8),
    ) {
        let (mut league, mut copy) = (League::new(json!({})), League::new(json!({})));
        for (member, name, score) in lines {
            let _ = league.write(json!({ "member": member, "name": name, "set": score }), None);
        }
        copy.import(&league.export()).unwrap();
        prop_assert_eq!(copy.export(), league.export());
    }

    #[test]
    fn a_file_reads_the_same_wherever_it_is_cut(
        cells in prop::collection::vec("[ab],1,|é,2,\"|\"|\"\"|[\r\n]|\r\n|\r\n|[ ,x]", 0..12),
    ) {
        let (header, rows) = ("member,score,name\r", cells.concat());
        let whole = read(&[header, &rows].concat());
        let each = Vec::from_iter([header].into_iter().chain(rows.split_inclusive(|_| true)));
        prop_assert_eq!(&read_pieces(&each), &whole);
        for (at, _) in rows.char_indices() {
            prop_assert_eq!(&read_pieces(&[&[header, &rows[..at]].concat(), &rows[at..]]), &whole);
        }
    }

    #[test]
    fn any_file_is_imported_or_refused_by_its_row(rows in "[\",;\t\r\n 1.a'é\u{feff}-]{0,40}") {
        if let Err(refusal) = League::new(json!({})).import(&format!("member,score\n{rows}")) {
            prop_assert!(refusal.detail.starts_with("row "), "{}", refusal);
        }
    }
}
