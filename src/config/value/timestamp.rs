//! Recognises the timestamps that go-yaml accepts, and formats them as the Pulumi CLI does.

use jiff::civil::Date;

/// Formats `2024-1-5` as `2024-01-05 00:00:00 +0000 UTC`. Returns `None` for an invalid timestamp.
pub(super) fn normalise_timestamp(text: &str) -> Option<String> {
    let mut rest = text;
    let year = take_number(&mut rest, 4, 4, "-")?;
    let month = take_number(&mut rest, 1, 2, "-")?;
    let day = take_number(&mut rest, 1, 2, "")?;
    let date =
        Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    let time =
        if rest.is_empty() { "00:00:00 +0000 UTC".to_owned() } else { normalise_time(rest)? };
    Some(format!("{date} {time}"))
}

/// Formats the part after the date: `T10:00:00Z` with a zone, or a space and `10:00:00` without.
fn normalise_time(text: &str) -> Option<String> {
    let has_zone = text.starts_with(['T', 't']);
    let mut rest = if has_zone { text.get(1..)? } else { text.strip_prefix(' ')?.trim_start() };
    let hour = take_number(&mut rest, 1, 2, ":").filter(|&number| number < 24)?;
    let minute = take_number(&mut rest, 1, 2, ":").filter(|&number| number < 60)?;
    let second = take_number(&mut rest, 1, 2, "").filter(|&number| number < 60)?;
    let mut fraction = String::new();
    if let Some(digits) = rest.strip_prefix(['.', ',']) {
        let length = digits.bytes().take_while(u8::is_ascii_digit).count();
        rest = digits.get(length..).filter(|_| length > 0)?;
        fraction = format!(".{}", digits.get(..length.min(9))?);
    }
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    let zone = match (has_zone, rest) {
        (false, "") | (true, "Z" | "+00:00" | "-00:00") => "+0000 UTC".to_owned(),
        (false, _) => return None,
        (true, _) => {
            let sign = rest.get(..1).filter(|sign| matches!(*sign, "+" | "-"))?;
            rest = rest.get(1..)?;
            let hours = take_number(&mut rest, 2, 2, ":").filter(|&number| number <= 24)?;
            let minutes = take_number(&mut rest, 2, 2, "")
                .filter(|&number| number <= 60 && rest.is_empty())?;
            format!("{sign}{hours:02}{minutes:02} {sign}{hours:02}{minutes:02}")
        }
    };
    Some(format!("{hour:02}:{minute:02}:{second:02}{fraction} {zone}"))
}

/// Consumes a number and the separator after it from the start of `rest`.
fn take_number(
    rest: &mut &str,
    min_digits: usize,
    max_digits: usize,
    separator: &str,
) -> Option<u32> {
    let length = rest.bytes().take(max_digits).take_while(u8::is_ascii_digit).count();
    if length < min_digits {
        return None;
    }
    let (digits, after) = rest.split_at_checked(length)?;
    *rest = after.strip_prefix(separator)?;
    digits.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_printed_as_go_prints_it() {
        for (text, printed) in [
            ("2024-1-5", "2024-01-05 00:00:00 +0000 UTC"),
            ("0000-02-29", "0000-02-29 00:00:00 +0000 UTC"),
            ("2024-02-29 1:2:3", "2024-02-29 01:02:03 +0000 UTC"),
            ("2024-01-05T10:00:00.500+01:00", "2024-01-05 10:00:00.5 +0100 +0100"),
        ] {
            assert_eq!(normalise_timestamp(text).as_deref(), Some(printed));
        }
    }

    #[test]
    fn an_invalid_date_or_time_is_not_a_timestamp() {
        for text in [
            "2023-02-29",
            "2024-13-01",
            "2024-04-00",
            "24-01-05",
            "2024-01-05T24:00:00Z",
            "2024-01-05T10:00:00",
        ] {
            assert_eq!(normalise_timestamp(text), None, "{text}");
        }
    }
}
