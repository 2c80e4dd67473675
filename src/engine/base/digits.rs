//! Numbers in the English of reports and of messages to staff.

pub fn grouped(number: impl Into<u64>) -> String {
    match number.into() {
        small @ ..1_000 => small.to_string(),
        large => format!("{},{:03}", grouped(large / 1_000), large % 1_000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_grouped() {
        assert_eq!([0u32, 999, 1_000, 1_002_030].map(grouped), ["0", "999", "1,000", "1,002,030"]);
    }
}
