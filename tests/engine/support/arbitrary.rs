//! Generated input for the property tests.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

/// The same cases on every run. `PROPTEST_RNG_SEED` picks others, and `PROPTEST_CASES` more.
pub fn repeatable() -> ProptestConfig {
    let config = ProptestConfig::default();
    let rng_seed = match config.rng_seed {
        RngSeed::Random => RngSeed::Fixed(1),
        chosen => chosen,
    };
    ProptestConfig { rng_seed, failure_persistence: None, ..config }
}

/// Any JSON, with mostly the field names that Anteroom knows.
pub fn json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        any::<Option<bool>>().prop_map(|it| json!(it)),
        (0..1_000).prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        "open|/a/\\*|192\\.0\\.2\\.0/24|.{0,8}".prop_map(Value::from),
    ];
    let inner = leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from), object(inner)]
    });
    object(inner)
}

fn object(values: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    let names = "title|routes|bypass|cidrs|ratePerMinute|burst|maxActive|sessionSeconds|poll|minMs|\
                 maxMs|state|count|available|ttlSeconds|[a-z]{3}";
    prop::collection::vec((names, values), 0..3).prop_map(Value::from_iter)
}

/// Valid settings, often at their limits.
pub fn settings() -> impl Strategy<Value = Value> {
    let count = || select(&[1, 2, 5, 60, 6_000, 10_000_000]);
    let maybe_count = || prop::option::of(count());
    let limits = (prop_oneof![Just(0), count()], maybe_count(), maybe_count());
    let seconds = prop::array::uniform5(select(&[2, 10, 300, 604_800]));
    let poll = prop::array::uniform2(select(&[200, 1_000, 60_000, 600_000]));
    let state = select(&["open", "open", "open", "off", "paused", "closed"]);
    (limits, seconds, poll, state).prop_map(|((rate, burst, cap), seconds, [a, b], state)| {
        let [session, max_session, token, turn, late] = seconds;
        json!({
            "ratePerMinute": rate, "burst": burst, "maxActive": cap, "state": state,
            "sessionSeconds": session, "maxSessionSeconds": max_session, "tokenSeconds": token,
            "turnSeconds": turn, "lateSeconds": late,
            "poll": { "minMs": a.min(b), "maxMs": a.max(b) },
        })
    })
}
