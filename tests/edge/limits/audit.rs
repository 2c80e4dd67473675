//! The audit log and the report are bounded by bytes, however large the edits were.

use anteroom::engine::base::budget::MIB;
use serde_json::{Value, json};

use crate::host::Site;

fn reword(site: &Site, keys: usize, edit: usize) {
    let strings: Value = (0..keys).map(|key| (format!("k{key}"), format!("{edit:0999}"))).collect();
    let template = format!("{edit:04000}");
    site.patch("sale", json!({ "page": { "template": template, "strings": strings } }));
}

fn latest_changes(site: &Site) -> Value {
    site.admin("GET", "/audit?limit=1", Value::Null).ok()["entries"][0]["changes"].take()
}

#[test]
fn a_few_changes_of_wording_are_listed_and_many_are_put_together_beside_the_other_changes() {
    let site = Site::with_sale(json!({}));
    reword(&site, 3, 1);
    assert!(latest_changes(&site)["page.strings.k2"]["after"].is_string());

    reword(&site, 200, 2);
    let changes = latest_changes(&site);
    let paths = Vec::from_iter(changes.as_object().unwrap().keys());
    assert_eq!(paths, ["page.strings", "page.template"]);
    assert!(changes.to_string().len() < 20_000);
}

#[test]
fn long_entries_come_in_pages_of_two_megabytes_and_none_is_missed() {
    let site = Site::with_sale(json!({}));
    (0..250).for_each(|edit| reword(&site, 7, edit));

    let report = site.admin("GET", "/events/sale/report", Value::Null);
    assert!(report.body.len() < 3 * MIB && report.ok()["timelineCut"] == true);

    let (mut ids, mut before) = (Vec::new(), Some(String::new()));
    while let Some(id) = before {
        let reply = site.admin("GET", &format!("/audit?limit=1000&before={id}"), Value::Null);
        assert!(reply.body.len() < 3 * MIB);
        let page = reply.ok();
        ids.extend(page["entries"].as_array().unwrap().iter().map(|entry| entry["id"].to_string()));
        before = page["next"].as_str().map(String::from);
    }
    assert!(ids.len() == 251 && ids.is_sorted_by(|newer, older| newer > older), "{}", ids.len());
}
