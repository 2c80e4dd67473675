//! The draw is a shuffle, and a fair one.

use anteroom::engine::base::{Draw, Number, Place, Seed};
use proptest::prelude::*;

use crate::support::arbitrary::repeatable;

/// Seeds that differ in a few bits only, which is the hard case for a weak shuffle.
fn draws(entrants: u32, count: u32) -> impl Iterator<Item = Draw> {
    (0..count).map(move |nth| {
        let mut seed = Seed::default();
        seed.0[..4].copy_from_slice(&nth.to_le_bytes());
        Draw { seed, entrants }
    })
}

fn place(draw: &Draw, number: u32) -> usize {
    draw.place_of(Number(number)).0 as usize - 1
}

fn is_one_to_one(draw: Draw) -> bool {
    let mut places: Vec<_> = (1..=draw.entrants).map(|number| place(&draw, number)).collect();
    places.sort_unstable();
    places.into_iter().eq(0..draw.entrants as usize)
}

/// Pearson's test, failing at five standard deviations.
fn assert_uniform(counts: &[u32]) {
    let expected = f64::from(counts.iter().sum::<u32>()) / counts.len() as f64;
    let chi_squared: f64 =
        counts.iter().map(|&count| (f64::from(count) - expected).powi(2) / expected).sum();
    let freedom = counts.len() as f64 - 1.0;
    assert!(
        chi_squared < freedom + 5.0 * (2.0 * freedom).sqrt() + 5.0,
        "{chi_squared} for {counts:?}"
    );
}

proptest! {
    #![proptest_config(repeatable())]

    #[test]
    fn every_entrant_gets_a_place_of_their_own(seed: [u8; 32], entrants in 0..3_000u32) {
        let draw = Draw { seed: Seed(seed), entrants };
        prop_assert!(is_one_to_one(draw));
    }

    #[test]
    fn entrants_stay_within_the_draw_and_later_joiners_follow_in_order(seed: [u8; 32], entrants: u32, number in 1..=u32::MAX) {
        let place = Draw { seed: Seed(seed), entrants }.place_of(Number(number));
        if number > entrants {
            prop_assert_eq!(place, Place(number));
        } else {
            prop_assert!((1..=entrants).contains(&place.0));
        }
    }
}

#[test]
fn it_is_one_to_one_around_each_change_of_size_and_for_a_million() {
    for entrants in [1, 2, 255, 256, 257, 1_024, 1_025, 65_536, 65_537, 1_000_000] {
        assert!(draws(entrants, 1).all(is_one_to_one), "{entrants}");
    }
}

#[test]
fn over_many_seeds_each_entrant_is_as_likely_to_get_any_place() {
    for entrants in [2, 7, 50, 300, 1_000_000] {
        let bins = entrants.min(50) as usize;
        for number in [1, entrants / 2, entrants] {
            let mut counts = vec![0; bins];
            draws(entrants, 5_000)
                .for_each(|draw| counts[place(&draw, number) * bins / entrants as usize] += 1);
            assert_uniform(&counts);
        }
    }
}

#[test]
fn where_one_entrant_comes_says_nothing_of_the_next_to_arrive() {
    let mut counts = [0; 100];
    for draw in draws(100_000, 10_000) {
        counts[place(&draw, 1) / 10_000 * 10 + place(&draw, 2) / 10_000] += 1;
    }
    assert_uniform(&counts);
}

#[test]
fn within_one_draw_places_are_unrelated_to_arrival() {
    for draw in draws(20_000, 5) {
        let mut counts = [0; 100];
        (1..=20_000).for_each(|number| {
            counts[(number as usize - 1) / 2_000 * 10 + place(&draw, number) / 2_000] += 1
        });
        assert_uniform(&counts);
    }
}
