//! Times and money, as people read them.

use crate::engine::base::{HOUR, MINUTE, Millis, SECOND};

pub fn time(duration: Millis) -> String {
    match duration {
        ..MINUTE => format!("{:.1} s", duration as f64 / SECOND as f64),
        MINUTE..HOUR => format!("{} min {} s", duration / MINUTE, duration % MINUTE / SECOND),
        _ => format!("{} h {} min", duration / HOUR, duration % HOUR / MINUTE),
    }
}

pub fn dollars(amount: f64) -> String {
    format!("${amount:.2}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_given_in_its_two_largest_units() {
        assert_eq!([1_500, 61_000, 3_720_000].map(time), ["1.5 s", "1 min 1 s", "1 h 2 min"]);
    }
}
