//! Checks the `pulumi` sections of the fixtures against real Pulumi. Other fixtures are skipped.
//!
//! A section holds on both pairs, unless it names one, as in `pulumi on newest fails`. To save time,
//! the pair `newest` runs only the fixtures that name it and a sample of the rest.
//! `PYAMLFIX_PAIRS=newest` runs them all there.

use crate::pulumi::{Pulumi, pairs_or};
use crate::support::fixtures::{Fixture, has_at_least, run_each, selected};
use crate::support::yaml;

/// Returns the verb and the body of each section that holds on `pair`.
fn expectations<'f>(fixture: &'f Fixture, pair: &str) -> Vec<(&'f str, &'f str)> {
    let on_pair = |(heading, body): (&'f str, &'f str)| match heading.strip_prefix("on ") {
        None => Some((heading, body)),
        Some(rest) => {
            let (named, verb) = rest.split_once(' ').unwrap();
            assert!(PAIRS.contains(&named), "{}: no pair is named {named}", fixture.name);
            (named == pair).then_some((verb, body))
        }
    };
    fixture.sections("pulumi ").filter_map(on_pair).collect()
}

/// Picks a quarter of the fixtures by their names, so a new fixture does not change the others.
fn is_sampled(fixture: &Fixture) -> bool {
    fixture.sections("pulumi on ").next().is_some()
        || fixture.name.bytes().map(usize::from).sum::<usize>() % 4 == 0
}

const PAIRS: [&str; 2] = ["current", "newest"];

#[test]
fn pulumi_does_what_each_fixture_says() {
    let is_narrowed = ["PYAMLFIX_PAIRS", "PYAMLFIX_FIXTURES"].map(std::env::var_os) != [None, None];
    for pair in pairs_or(&PAIRS).into_iter().filter(|pair| PAIRS.contains(pair)) {
        println!("on the {pair} pair");
        let mut fixtures = selected();
        fixtures.retain(|fixture| !expectations(fixture, pair).is_empty());
        fixtures.retain(|fixture| pair == "current" || is_narrowed || is_sampled(fixture));
        deploy_each(&fixtures, pair);
    }
}

fn deploy_each(fixtures: &[Fixture], pair: &'static str) {
    run_each(fixtures, |fixture| {
        let mut pulumi = Pulumi::around(pair, fixture.dir());
        pulumi.hooked = pulumi.dir.read("Pulumi.yaml").contains("pyamlfix compile");
        let run = pulumi.run("up --yes --skip-preview -s dev");
        for (verb, body) in expectations(fixture, pair) {
            match verb {
                "fails" => {
                    assert!(run.code != 0 && run.all().contains(body.trim()), "{}", run.all())
                }
                "sends" => {
                    let (received, expected) = (pulumi.received(), yaml(body));
                    assert_eq!(run.code, 0, "{}", run.all());
                    assert!(has_at_least(&received, &expected), "{received}\nlacks {expected}");
                    assert_eq!(
                        received.as_object().unwrap().len(),
                        expected.as_object().unwrap().len(),
                        "{received}"
                    );
                }
                _ => panic!("no section is named `pulumi {verb}`"),
            }
        }
    });
}
