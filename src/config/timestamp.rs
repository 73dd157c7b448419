//! The dates that go-yaml recognises, printed as the CLI prints them.

/// `2024-1-5` gives `2024-01-05 00:00:00 +0000 UTC`. Anything that is no date gives `None`.
pub(super) fn normalise(text: &str) -> Option<String> {
    let mut rest = text;
    let year = number(&mut rest, 4, 4, "-")?;
    let month = number(&mut rest, 1, 2, "-")?;
    let day = number(&mut rest, 1, 2, "")?;
    let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let days = match month {
        2 => 28 + u32::from(leap),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => return None,
    };
    let time = if rest.is_empty() { "00:00:00 +0000 UTC".to_owned() } else { time(rest)? };
    (1..=days).contains(&day).then(|| format!("{year:04}-{month:02}-{day:02} {time}"))
}

fn time(text: &str) -> Option<String> {
    let zoned = text.starts_with(['T', 't']);
    let mut rest = if zoned { text.get(1..)? } else { text.strip_prefix(' ')?.trim_start() };
    let hour = number(&mut rest, 1, 2, ":").filter(|&it| it < 24)?;
    let minute = number(&mut rest, 1, 2, ":").filter(|&it| it < 60)?;
    let second = number(&mut rest, 1, 2, "").filter(|&it| it < 60)?;
    let mut fraction = String::new();
    if let Some(digits) = rest.strip_prefix(['.', ',']) {
        let length = digits.bytes().take_while(u8::is_ascii_digit).count();
        rest = digits.get(length..).filter(|_| length > 0)?;
        fraction = format!(".{}", digits.get(..length.min(9))?);
    }
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    let zone = match (zoned, rest) {
        (false, "") | (true, "Z" | "+00:00" | "-00:00") => "+0000 UTC".to_owned(),
        (false, _) => return None,
        (true, _) => {
            let sign = rest.get(..1).filter(|sign| matches!(*sign, "+" | "-"))?;
            rest = rest.get(1..)?;
            let hours = number(&mut rest, 2, 2, ":").filter(|&it| it <= 24)?;
            let minutes = number(&mut rest, 2, 2, "").filter(|&it| it <= 60 && rest.is_empty())?;
            format!("{sign}{hours:02}{minutes:02} {sign}{hours:02}{minutes:02}")
        }
    };
    Some(format!("{hour:02}:{minute:02}:{second:02}{fraction} {zone}"))
}

/// Takes `least` to `most` digits and the separator after them.
fn number(rest: &mut &str, least: usize, most: usize, separator: &str) -> Option<u32> {
    let length = rest.bytes().take(most).take_while(u8::is_ascii_digit).count();
    let (digits, after) = rest.split_at_checked(length).filter(|_| length >= least)?;
    *rest = after.strip_prefix(separator)?;
    digits.parse().ok()
}
