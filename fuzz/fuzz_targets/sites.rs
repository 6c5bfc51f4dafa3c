#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut overrides = fogcut_formats::Overrides::default();
    overrides.site_table = Some(fogcut_fuzz::file_of(bytes));
    for problem in [fogcut_fuzz::CITY_FILE, fogcut_fuzz::GATEWAYS_FILE] {
        if let Ok(document) = fogcut_formats::read_problem_with(problem, &overrides) {
            fogcut_fuzz::solves(&document.problem);
        }
    }
});
