//! Works out the `PULUMI_CONFIG` that the hook gets, with no code of the product's.
//!
//! Secrets arrive decrypted and unmarked: the host gives the hook no `PULUMI_CONFIG_SECRET_KEYS`.

use super::yaml;
use serde_json::{Map, Value as Json};
use std::collections::HashMap;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

/// Stands for each secret and each value from ESC.
pub const MADE_UP_WORD: &str = "sorrel";

/// Merges as the CLI does: the stack file wins over ESC, which sets `esc_keys`, and ESC wins over
/// the project's defaults.
pub fn sent_config(project_file: &str, stack_file: &str, esc_keys: &[&str]) -> String {
    // Only `serde_yaml` accepts loose indentation, as Pulumi does.
    let [project, stack] =
        [project_file, stack_file].map(|text| load(text).unwrap_or_else(|| yaml(text)));
    let name = project["name"].as_str().unwrap();
    let full_key = |key: &str| {
        if key.contains(':') { key.replacen(":config:", ":", 1) } else { format!("{name}:{key}") }
    };
    let entries = |file: &Json| file["config"].as_object().cloned().unwrap_or_default();
    let mut config = Map::new();
    config.extend(esc_keys.iter().map(|key| (full_key(key), MADE_UP_WORD.into())));
    config.extend(entries(&stack).into_iter().map(|(key, value)| (full_key(&key), value)));
    for (key, declaration) in entries(&project) {
        let default = match &declaration {
            Json::Object(fields) => fields.get("default").or(fields.get("value")),
            short_form => Some(short_form),
        };
        let Some(default) = default.filter(|value| !value.is_null()) else { continue };
        // Only in the project file is a dotted key a path.
        let (key, path) = key.split_at(key.find(['.', '[']).unwrap_or(key.len()));
        if !path.is_empty() || !config.contains_key(&full_key(key)) {
            let steps = Vec::from_iter(path.split(['.', '[']).skip(1));
            set_default(config.entry(full_key(key)).or_insert(Json::Null), &steps, default);
        }
    }
    let texts = config.into_iter().map(|(key, value)| {
        let text = match decrypt(value) {
            Json::Null => String::new(),
            Json::String(text) => text,
            other => other.to_string(),
        };
        (key, Json::from(text))
    });
    Json::Object(texts.collect()).to_string()
}

/// Each step is a field, or an index with its closing bracket.
fn set_default(value: &mut Json, steps: &[&str], default: &Json) {
    let Some((step, rest)) = steps.split_first() else {
        if value.is_null() {
            *value = default.clone();
        }
        return;
    };
    let index = step.strip_suffix(']').and_then(|index| index.parse::<usize>().ok());
    if value.is_null() {
        *value = if index.is_some() { Json::Array(Vec::new()) } else { Map::new().into() };
    }
    match (value, index) {
        (Json::Array(items), Some(index)) => {
            items.resize(items.len().max(index + 1), Json::Null);
            set_default(&mut items[index], rest, default);
        }
        (Json::Object(fields), None) => {
            set_default(fields.entry(*step).or_insert(Json::Null), rest, default);
        }
        _ => {}
    }
}

fn decrypt(value: Json) -> Json {
    match value {
        Json::Object(it) if it.len() == 1 && it.get("secure").is_some_and(Json::is_string) => {
            MADE_UP_WORD.into()
        }
        Json::Object(fields) => fields.into_iter().map(|(name, it)| (name, decrypt(it))).collect(),
        Json::Array(items) => items.into_iter().map(decrypt).collect(),
        scalar => scalar,
    }
}

/// Reads the first document. Unlike `serde_yaml`, it tells `007` from `"007"`.
fn load(text: &str) -> Option<Json> {
    let mut parser = Parser::new_from_str(text.trim_start_matches('\u{feff}'));
    let (mut open, mut anchors) = (Vec::<(usize, Vec<Json>)>::new(), HashMap::new());
    loop {
        let (anchor, value) = match parser.next_token().ok()?.0 {
            Event::StreamEnd => return Some(Json::Null),
            Event::MappingStart(anchor, _) | Event::SequenceStart(anchor, _) => {
                open.push((anchor, Vec::new()));
                continue;
            }
            Event::MappingEnd => open.pop().map(|(anchor, parts)| (anchor, mapping(&parts)))?,
            Event::SequenceEnd => open.pop().map(|(anchor, items)| (anchor, items.into()))?,
            Event::Scalar(text, TScalarStyle::Plain, anchor, None) => (anchor, plain_scalar(&text)),
            Event::Scalar(text, _, anchor, _) => (anchor, text.into()),
            Event::Alias(anchor) => (0, anchors.get(&anchor).cloned()?),
            _ => continue,
        };
        let Some((_, parts)) = open.last_mut() else { return Some(value) };
        anchors.insert(anchor, value.clone());
        parts.push(value);
    }
}

/// Builds a map from keys and values in turn, and applies `<<`.
fn mapping(parts: &[Json]) -> Json {
    let name = |key: &Json| key.as_str().map_or(key.to_string(), str::to_owned);
    let mut map = Map::from_iter(parts.chunks(2).map(|pair| (name(&pair[0]), pair[1].clone())));
    let merged = match map.remove("<<") {
        Some(Json::Array(maps)) => maps,
        other => Vec::from_iter(other),
    };
    for (name, value) in merged.iter().filter_map(Json::as_object).flatten() {
        map.entry(name).or_insert(value.clone());
    }
    map.into()
}

/// Resolves an unquoted scalar as Go's YAML library does. A date with a time stays as it is.
fn plain_scalar(text: &str) -> Json {
    let digits = text.replace('_', "");
    let (sign, unsigned) = digits.strip_prefix('-').map_or((1, &*digits), |rest| (-1, rest));
    let prefixes = [("0x", 16), ("0o", 8), ("0b", 2), ("0", 8), ("", 10)];
    let integer = prefixes.into_iter().find_map(|(prefix, radix)| {
        i64::from_str_radix(unsigned.strip_prefix(prefix)?, radix).ok()?.checked_mul(sign)
    });
    let float = digits.parse::<f64>().ok().filter(|number| number.is_finite());
    match (text, integer, float) {
        ("" | "~" | "null" | "Null" | "NULL", ..) => Json::Null,
        ("true" | "True" | "TRUE", ..) => true.into(),
        ("false" | "False" | "FALSE", ..) => false.into(),
        (_, Some(integer), _) => integer.into(),
        (_, _, Some(float)) => float.to_string().parse::<i64>().map_or(float.into(), Json::from),
        _ if text.replace(|it: char| it.is_ascii_digit(), "0") == "0000-00-00" => {
            format!("{text} 00:00:00 +0000 UTC").into()
        }
        _ => text.into(),
    }
}
