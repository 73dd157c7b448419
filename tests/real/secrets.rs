//! Where Pulumi puts a secret in the state in clear, and that the safe fix ends it.

use crate::pulumi::{Pulumi, on_each_pair, secret};
use crate::support::{Dir, thing};

#[test]
fn json_text_of_a_structure_shows_its_secret_on_older_releases_until_it_is_fixed() {
    for pair in ["older", "typed"] {
        let pulumi =
            Pulumi::new(pair, Dir::project(&thing("text: {fn::toJSON: '${db}'}"), "other: x"));
        pulumi
            .run("config set-all -s dev --path --plaintext db.host=h --secret db.pin=sorrel88")
            .ok();
        pulumi.up("dev");
        assert!(pulumi.state("dev").contains("sorrel88"), "{pair}");
        pulumi.dir.run("check").exits(1).says("error[stripped-secret]");
        pulumi.dir.run("fix").ok();
        pulumi.up("dev");
        assert!(!pulumi.state("dev").contains("sorrel88"), "{pair}");
    }
}

#[test]
fn a_declaration_alone_makes_no_secret_of_plain_text_until_it_is_fixed() {
    let body = format!("config:\n  pin: {{secret: true}}\n{}", thing("text: ${pin}"));
    on_each_pair(
        || Dir::project(&body, "pin: sorrel88"),
        |pulumi| {
            assert_eq!(pulumi.up("dev")["text"], "sorrel88");
            assert_eq!(pulumi.predicted("dev")["resources"]["it"]["text"], "[unknown]");
            pulumi.dir.run("check").exits(1).says("error[stripped-secret]").never_says("sorrel88");
            pulumi.dir.run("fix").ok().never_says("sorrel88");
            assert_eq!(pulumi.up("dev")["text"], secret("sorrel88"));
            assert_eq!(pulumi.predicted("dev")["resources"]["it"]["text"], "[secret]");
        },
    );
}
