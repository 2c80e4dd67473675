//! What a relay keeps for streams that nobody reads is bounded by bytes.

use anteroom::engine::base::SECOND;
use anteroom::engine::base::budget::MIB;
use serde_json::json;

use crate::host::Site;

#[test]
fn stalled_streams_with_long_messages_are_dropped_within_12_mib_a_relay_and_a_reader_stays() {
    const RELAYS: usize = 2;
    let site = Site::with_sale(json!({ "expectedCrowd": 100 }));
    let mut streams = Vec::new();
    for visitor in site.queue("sale", 100) {
        streams.extend((0..8).map(|_| visitor.call("GET", "stream").wire.unwrap()));
    }
    let reader = streams.pop().unwrap();

    // Fewer than the 16 messages at which any stream is dropped.
    for nth in 0..6 {
        site.patch("sale", json!({ "message": format!("{nth}{}", "🎫".repeat(1_999)) }));
        for _ in 0..10 {
            site.pass(SECOND / 10);
            reader.unread.take();
        }
        let open = streams.iter().filter(|stream| stream.closed.get().is_none());
        let unread: usize = open.map(|stream| stream.unread.borrow().concat().len()).sum();
        assert!(unread <= RELAYS * 12 * MIB, "{unread}");
    }
    assert!(streams.iter().all(|stream| stream.closed.get().is_some()));
    assert_eq!(reader.closed.get(), None);
}
