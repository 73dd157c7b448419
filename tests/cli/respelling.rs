//! Seeded properties of `drift`: respelling a value never makes it `real`, and changing it never
//! makes it `spelling`.

use crate::support::Dir;
use fastrand::Rng;
use serde_json::{Map, Value as Json, json};

/// Each writes the whole number of its smallest unit that it is given, in a spelling of its choice.
const SPELLERS: [fn(u64, &mut Rng) -> String; 6] =
    [cores, bytes, go_duration, iso_duration, timestamp, document];

fn pick<const N: usize>(choices: [String; N], rng: &mut Rng) -> String {
    rng.choice(choices).unwrap()
}

fn cores(millis: u64, rng: &mut Rng) -> String {
    let decimal = format!("{}.{:03}", millis / 1000, millis % 1000);
    pick([format!("{millis}m"), format!("{millis}000u"), format!("{millis}e-3"), decimal], rng)
}

fn bytes(half_mebibytes: u64, rng: &mut Rng) -> String {
    let mebibytes = format!("{}.{}Mi", half_mebibytes / 2, half_mebibytes % 2 * 5);
    pick(
        [mebibytes, format!("{}Ki", half_mebibytes * 512), (half_mebibytes << 19).to_string()],
        rng,
    )
}

fn go_duration(seconds: u64, rng: &mut Rng) -> String {
    let split = format!("{}h{}m{}s", seconds / 3600, seconds / 60 % 60, seconds % 60);
    pick([split, format!("{seconds}s"), format!("{seconds}000ms"), format!("+{seconds}.0s")], rng)
}

fn iso_duration(seconds: u64, rng: &mut Rng) -> String {
    let split = format!("PT{}H{}M{}S", seconds / 3600, seconds / 60 % 60, seconds % 60);
    pick([split, format!("PT{seconds}S"), format!("P0DT{}M{}.0S", seconds / 60, seconds % 60)], rng)
}

fn timestamp(seconds: u64, rng: &mut Rng) -> String {
    let (offset, zone) =
        rng.choice([(0, "Z"), (0, ".000+00:00"), (330, "+05:30"), (-480, "-08:00")]).unwrap();
    let local = 86_400 + seconds as i64 % 2_000_000 + offset * 60;
    let (day, hour, minute, second) =
        (1 + local / 86_400, local / 3600 % 24, local / 60 % 60, local % 60);
    format!("2026-03-{day:02}T{hour:02}:{minute:02}:{second:02}{zone}")
}

fn document(number: u64, rng: &mut Rng) -> String {
    let number = pick([number.to_string(), format!("{number}.0"), format!("{number}.00e0")], rng);
    let text = pick([r#""a/b""#.to_owned(), r#""\u0061\/b""#.to_owned()], rng);
    let mut members = [
        format!("\"n\": [1, {{\"m\":{number}}}]"),
        format!("\"t\":{text}"),
        "\"z\":null".to_owned(),
    ];
    rng.shuffle(&mut members);
    format!("{{{}}}", members.join(rng.choice([",", ",\n  "]).unwrap()))
}

/// Returns each change between pairs of values whose numbers `other` relates.
fn changes(other: fn(u64, &mut Rng) -> u64) -> Vec<Json> {
    let (mut rng, mut before, mut after) = (Rng::with_seed(13), Map::new(), Map::new());
    for index in 0..6000 {
        let (speller, digits) = (SPELLERS[index % SPELLERS.len()], rng.u32(1..10));
        let number = rng.u64(..10u64.pow(digits));
        before.insert(format!("v{index}"), speller(number, &mut rng).into());
        after.insert(format!("v{index}"), speller(other(number, &mut rng), &mut rng).into());
    }
    let change = json!({"actions": ["update"], "before": before, "after": after});
    let plan = json!({"format_version": "1.2", "resource_changes": [{"address": "a.b", "change": change}]});
    let report = Dir::new(&[]).run_with("drift --output-format json", &[], plan.to_string()).json();
    report["changes"].as_array().unwrap().clone()
}

#[test]
fn respelling_a_value_never_makes_it_real() {
    let changes = changes(|number, _| number);
    assert!(changes.len() > 4000);
    changes.iter().for_each(|change| assert_eq!(change["kind"], "spelling", "{change}"));
}

#[test]
fn changing_a_value_never_makes_it_spelling() {
    let changes = changes(|number, rng| number + rng.choice([1, 60, 1000, 1024, 3600]).unwrap());
    assert_eq!(changes.len(), 6000);
    changes.iter().for_each(|change| assert_eq!(change["kind"], "real", "{change}"));
}
