//! Numbers and times, as people read them.

use crate::engine::base::{HOUR, MINUTE, Millis, SECOND};

pub fn count(number: impl Into<u64>) -> String {
    match number.into() {
        small @ ..1_000 => small.to_string(),
        large => format!("{},{:03}", count(large / 1_000), large % 1_000),
    }
}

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
    fn thousands_are_grouped() {
        assert_eq!([0u32, 999, 1_000, 1_002_030].map(count), ["0", "999", "1,000", "1,002,030"]);
    }

    #[test]
    fn a_time_is_given_in_its_two_largest_units() {
        assert_eq!([1_500, 61_000, 3_720_000].map(time), ["1.5 s", "1 min 1 s", "1 h 2 min"]);
    }
}
