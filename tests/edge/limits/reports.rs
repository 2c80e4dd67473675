//! A scrape of metrics holds only the figures of each Room.

use anteroom::edge::upstream::reports;
use anteroom::engine::settings::CatalogItem;
use serde_json::json;

use crate::host::Site;
use crate::support::id;

#[test]
fn a_scrape_keeps_the_stats_of_a_room_and_drops_its_snapshot() {
    let site = Site::with_sale(json!({}));
    site.queue("sale", 3);
    let reports = site.run(reports::gather(&*site.host(), &[CatalogItem::Event(id("sale"))]));
    let kept = &json!(reports)["rooms"]["sale"];
    assert_eq!(kept["stats"]["waiting"], 3);
    assert_eq!(kept.get("snapshot"), None);
}
