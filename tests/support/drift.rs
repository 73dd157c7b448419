//! What `drift` must say of the output of real providers, whether fresh or saved as a fixture.

use serde_json::Value as Json;

pub const FIXTURES: [&str; 5] = [
    "opentofu-aws.json",
    "opentofu-kubernetes.json",
    "pulumi-preview.json",
    "pulumi-refresh.json",
    "pulumi-up.jsonl",
];

fn brief(value: &Json) -> String {
    match value {
        Json::String(text) => text.clone(),
        Json::Object(_) => "{..}".to_owned(),
        _ => value.to_string(),
    }
}

/// One line for each change.
pub fn facts(report: &Json) -> Vec<String> {
    let line = |change: &Json| {
        let fields = ["path", "old", "new", "kind", "equal_as", "cause", "forces_replacement"];
        fields.map(|name| brief(&change[name])).join(" ")
    };
    report["changes"].as_array().unwrap().iter().map(line).collect()
}

pub fn expected(fixture: &str) -> &'static [&'static str] {
    match fixture {
        "opentofu-aws.json" => &[
            "production_variants[0].initial_variant_weight 0.10000000149011612 0.1 float32 null read-back true",
            "data_capture_config[0] {..} null real null unknown false",
            "start_date 2099-03-01T10:00:00Z 2099-03-01T11:00:00+01:00 spelling timestamp read-back false",
        ],
        "opentofu-kubernetes.json" => &[
            "spec[0].limit[0].default.cpu 500m 0.5 spelling quantity read-back false",
            "spec[0].limit[0].default.memory 1Gi 1024Mi spelling quantity read-back false",
        ],
        _ => &["spec.hard[\"limits.cpu\"] 1m 100u real null read-back false"],
    }
}
