//! Fuzzes the placeholder parser.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| pyamlfix::fuzzing::placeholders(text));
