#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(knapsack) = fogcut_formats::parse_knapsack("k.txt", text) {
        knapsack.solve(&fogcut_fuzz::brief()).unwrap();
    }
});
