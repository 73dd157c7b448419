//! What `drift` must say of the output of real providers, whether fresh or saved as a fixture.

use serde_json::Value as Json;

pub const FIXTURES: [&str; 5] = [
    "opentofu-aws.json",
    "opentofu-kubernetes.json",
    "pulumi-preview.json",
    "pulumi-refresh.json",
    "pulumi-up.jsonl",
];

/// One line for each change whose cause is known. A replacement also resets what was left unset.
pub fn facts(report: &Json) -> Vec<String> {
    let line = |change: &Json| {
        let fields = ["path", "old", "new", "kind", "equal_as", "cause", "forces_replacement"];
        fields
            .map(|name| change[name].as_str().map_or(change[name].to_string(), str::to_owned))
            .join(" ")
    };
    report["changes"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["cause"] != "unknown")
        .map(line)
        .collect()
}

pub fn expected(fixture: &str) -> &'static [&'static str] {
    match fixture {
        "opentofu-aws.json" => &[
            "production_variants[0].initial_variant_weight 0.10000000149011612 0.1 float32 null read-back true",
            "start_date 2099-03-01T10:00:00Z 2099-03-01T11:00:00+01:00 spelling timestamp read-back false",
        ],
        "opentofu-kubernetes.json" => &[
            "spec[0].limit[0].default.cpu 500m 0.5 spelling quantity read-back false",
            "spec[0].limit[0].default.memory 1Gi 1024Mi spelling quantity read-back false",
        ],
        _ => &["spec.hard[\"limits.cpu\"] 1m 100u real null read-back false"],
    }
}
