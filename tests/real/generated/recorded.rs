//! What a deployment sent, in the form of one stack of `pyamlfix values`.

use crate::pulumi::Pulumi;
use crate::support::yaml;
use serde_json::{Value as Json, json};

const SECRET_MARK: &str = "4dabf18193072939515e22adb298388d";
const FUNCTION: &str = "probe:index:echo";

#[derive(Clone)]
pub struct Recorded(Json);

impl Recorded {
    /// `None` if the function was never called: the host swallows a failure in a secret argument.
    pub fn take(pulumi: &Pulumi, stack: &str) -> Option<Self> {
        let (mut resources, calls) = (pulumi.received(), pulumi.calls());
        let functions = json!([{"function": FUNCTION, "arguments": calls.get(FUNCTION)?}]);
        resources["found"] = calls["found"].clone();
        let mut outputs = outputs_in(&yaml(&pulumi.state_file(stack))["checkpoint"]["latest"]);
        if outputs.to_string().contains(SECRET_MARK) {
            let export = pulumi.run(&format!("stack export --show-secrets -s {stack}")).ok();
            outputs = outputs_in(&export.json()["deployment"]);
        }
        Some(Self(json!({"resources": resources, "functions": functions, "outputs": outputs})))
    }

    /// In clear. An input that was left out is null.
    pub fn at(&self, pointer: &str) -> Json {
        in_clear(&self.0).pointer(pointer).cloned().unwrap_or_default()
    }

    /// Whether the input is a secret, holds one, or is inside one.
    pub fn is_secret(&self, pointer: &str) -> bool {
        let mut around =
            pointer.match_indices('/').filter_map(|(end, _)| self.0.pointer(&pointer[..end]));
        around.any(|value| unwrapped(value).is_some())
            || self.0.pointer(pointer).is_some_and(|it| it.to_string().contains(SECRET_MARK))
    }

    #[track_caller]
    pub fn assert_is_predicted(&self, predicted: &Json) {
        assert_eq!(predicted["stops"], json!([]), "Pulumi did not fail");
        for (part, secrets) in [
            ("resources", Secrets::Marked),
            ("outputs", Secrets::Marked),
            ("functions", Secrets::Unmarked),
        ] {
            let (predicted, recorded) = (&predicted[part], &self.0[part]);
            assert!(
                agrees(predicted, recorded, secrets),
                "`values` gave\n{predicted}\nbut Pulumi sent\n{recorded}"
            );
        }
    }
}

fn outputs_in(deployment: &Json) -> Json {
    let mut resources = deployment["resources"].as_array().unwrap().iter();
    resources.find(|it| it["type"] == "pulumi:pulumi:Stack").unwrap()["outputs"].clone()
}

/// A provider's function is not told which of its arguments are secret.
#[derive(Clone, Copy, PartialEq)]
enum Secrets {
    Marked,
    Unmarked,
}

/// The value inside Pulumi's wrapper for a secret.
fn unwrapped(value: &Json) -> Option<Json> {
    value.get(SECRET_MARK)?;
    value.get("value").cloned().or_else(|| serde_json::from_str(value["plaintext"].as_str()?).ok())
}

fn in_clear(value: &Json) -> Json {
    match (unwrapped(value), value) {
        (Some(inner), _) => in_clear(&inner),
        (_, Json::Array(items)) => items.iter().map(in_clear).collect(),
        (_, Json::Object(entries)) => {
            entries.iter().map(|(name, it)| (name.clone(), in_clear(it))).collect()
        }
        (_, Json::Number(number)) => json!(number.as_f64()),
        _ => value.clone(),
    }
}

fn agrees(predicted: &Json, recorded: &Json, secrets: Secrets) -> bool {
    match (predicted, recorded) {
        _ if predicted == "[unknown]" => true,
        _ if predicted == "[secret]" => {
            secrets == Secrets::Unmarked || unwrapped(recorded).is_some()
        }
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agrees(a, b, secrets))
        }
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len()
                && a.iter().all(|(name, a)| b.get(name).is_some_and(|b| agrees(a, b, secrets)))
        }
        _ => unwrapped(recorded).is_none() && in_clear(predicted) == in_clear(recorded),
    }
}
