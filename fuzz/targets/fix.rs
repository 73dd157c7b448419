//! Fuzzes `render`, `check` and `fix`. The input is a program and a stack file, separated by `===`.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (program, stack) = text.split_once("===").unwrap_or((text, ""));
    pyamlfix::fuzzing::fix(program, stack);
});
