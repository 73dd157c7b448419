//! Fuzzes the YAML loader.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| pyamlfix::fuzzing::load(text));
