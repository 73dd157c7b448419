//! Checks the `pulumi` sections of the fixtures against real Pulumi. Other fixtures are skipped.

use crate::pulumi::Pulumi;
use crate::support::fixtures::{has_at_least, run_each, selected};
use crate::support::yaml;

#[test]
fn pulumi_does_what_each_fixture_says() {
    let mut fixtures = selected();
    fixtures.retain(|fixture| fixture.sections("pulumi ").next().is_some());
    run_each(&fixtures, |fixture| {
        let pulumi = Pulumi::around("current", fixture.dir());
        let run = pulumi.run("up --yes --skip-preview -s dev");
        for (verb, body) in fixture.sections("pulumi ") {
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
