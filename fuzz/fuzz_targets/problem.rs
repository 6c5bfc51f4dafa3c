#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A problem that names a site table would read whatever file the fuzzer thinks of.
    let file = if text.starts_with("{") { "/nowhere/p.json" } else { "/nowhere/p.toml" };
    if !text.contains("\"/")
        && !text.contains("'/")
        && let Ok(document) = fogcut_formats::parse_problem(file, text)
    {
        fogcut_fuzz::solves(&document.problem);
    }
});
