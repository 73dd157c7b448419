//! The promise, on generated projects and real Pulumi: in every shape, each input receives what
//! was intended, or else pyamlfix blocks the run and names the cause.
//!
//! Each project is made from a seed, with placeholders, secrets and saved types. It is deployed
//! with a value from `--config` too, and again after a user's edits. Beyond the promise, enough
//! runs must go through, `values` must equal what the provider recorded, no secret may be in the
//! state in clear, and a right input with no expected type must stay as it was. `tally` names and
//! counts the few excuses.
//!
//! `PYAMLFIX_SEEDS=0..300` tries more projects, and `PYAMLFIX_SEEDS=17..18` one. `-- --nocapture`
//! prints the counts.

mod predicted;
mod promise;
mod recorded;
mod tally;
mod trial;

use crate::pulumi::pairs_or;
use crate::support::seeds;
use std::panic::{AssertUnwindSafe, catch_unwind};
use tally::Tally;
use trial::{Ciphertexts, Trial};

/// One CLI and host pair from each release range of Pulumi.
const PAIRS: [&str; 4] = ["current", "newest", "older", "typed"];

const SEED_COUNT: u64 = 8;
/// The newest host differs little from the current one, so it gets fewer projects.
const SEED_COUNT_ON_NEWEST: u64 = 3;

fn try_out(seed: u64, pair: &'static str, ciphertexts: &Ciphertexts, tally: &mut Tally) {
    let mut trial = Trial::new(seed, pair, ciphertexts, tally);
    trial.deploy_with_pulumi_alone();

    trial.start_rendered();
    if trial.check_and_deploy("render --force -s dev", "dev") {
        trial.deploy_with_a_later_value();
    }

    trial.start_hooked();
    trial.deploy("dev");

    trial.start_plain();
    trial.check_and_deploy("-s prod", "prod");
    if trial.check_and_deploy("-s dev", "dev") {
        trial.deploy_with_a_later_value();
    }
    trial.edit_as_a_user();
    trial.check_and_deploy("-s dev", "dev");

    if trial.init("hooked") {
        trial.deploy("prod");
        trial.deploy_with_a_later_value();
        if trial.init("plain") {
            trial.check_and_deploy("-s dev", "dev");
        }
    }
}

fn on_pair(pair: &'static str) {
    let (ciphertexts, mut tally, mut failed) = (Ciphertexts::new(pair), Tally::default(), vec![]);
    let count = if pair == "newest" { SEED_COUNT_ON_NEWEST } else { SEED_COUNT };
    for seed in seeds(count) {
        if catch_unwind(AssertUnwindSafe(|| try_out(seed, pair, &ciphertexts, &mut tally))).is_err()
        {
            failed.push(seed);
        }
    }
    println!("{pair}: {tally:#?}");
    assert!(failed.is_empty(), "on the {pair} pair, these seeds failed: {failed:?}");
    if seeds(count).count() >= tally::FEWEST_SEEDS {
        tally.assert_that_enough_was_checked();
        // That release alone refuses most generated projects, for a number in quotes.
        if pair != "typed" {
            tally.assert_that_pulumi_alone_was_compared();
        }
    }
}

#[test]
fn every_input_receives_what_was_intended_or_the_run_is_blocked() {
    std::thread::scope(|scope| {
        for pair in pairs_or(&PAIRS) {
            scope.spawn(move || on_pair(pair));
        }
    });
}
