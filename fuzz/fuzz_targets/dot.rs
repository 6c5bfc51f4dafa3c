#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| fogcut_fuzz::imports(text));
