#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(trace) = fogcut_formats::Trace::open(fogcut_fuzz::file_of(bytes), &fogcut_fuzz::CITY) else {
        return;
    };
    for step in trace.map_while(Result::ok) {
        fogcut_fuzz::solves(&fogcut_fuzz::CITY.problem.clone().with_rates(step.rates).unwrap());
    }
});
