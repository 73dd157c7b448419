//! A program and a stack file, with `===` between them, into `render`, `check` and `fix`.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (program, stack) = text.split_once("===").unwrap_or((text, ""));
    pyamlfix::fuzzing::fix(program, stack);
});
