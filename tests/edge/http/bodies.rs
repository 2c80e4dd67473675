//! A stranger's body takes memory only for its text, within one budget for the isolate.

use anteroom::edge::http::body::BodyBudget;
use anteroom::edge::http::form::{Encoding, FormReader};
use anteroom::engine::base::Code;

const MIB: usize = 1 << 20;

#[test]
fn a_flood_of_empty_fields_is_refused_in_its_first_piece() {
    let mut reader = FormReader::new(&Encoding::UrlEncoded).unwrap();
    assert_eq!(reader.push("a&".repeat(2_048).as_bytes()), None);
}

#[test]
fn a_file_is_read_past_and_not_kept_however_it_is_cut_up() {
    let part = |header: &str, text: &str| {
        format!("--x\r\nContent-Disposition: form-data; {header}\r\n\r\n{text}\r\n")
    };
    let body = [
        part(r#"name="photo"; filename="me.png""#, &"\r\n-".repeat(MIB)),
        part(r#"name="none"; filename="""#, ""),
        part(r#"name="größe""#, "4\r\n2"),
        "--x--\r\n".into(),
    ]
    .concat();
    for size in [7, 4_096, 70_001] {
        let mut reader = FormReader::new(&Encoding::Multipart { boundary: "x".into() }).unwrap();
        for piece in body.as_bytes().chunks(size) {
            reader.push(piece).unwrap();
            assert!(reader.kept_bytes() < 32 << 10);
        }
        let fields = reader.finish().unwrap();
        let fields: Vec<_> = fields.iter().map(|it| (&*it.name, &*it.value, it.is_file)).collect();
        assert_eq!(
            fields,
            [("photo", "me.png", true), ("none", "", true), ("größe", "4\r\n2", false)]
        );
    }
}

#[test]
fn large_bodies_share_one_budget_and_never_crowd_out_a_small_one() {
    let budget = BodyBudget::default();
    let shares: Vec<_> = (0..20).map(|_| budget.share()).collect();
    assert_eq!(shares.iter().filter(|it| it.resize(MIB).is_ok()).count(), 8);
    assert_eq!(budget.share().resize(MIB).unwrap_err().code, Code::Overloaded);
    assert_eq!(budget.share().resize(2_000), Ok(()));

    shares[0].give_back();
    assert_eq!(budget.share().resize(MIB), Ok(()));
}
