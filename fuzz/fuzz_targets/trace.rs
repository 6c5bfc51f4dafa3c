#![no_main]

use fogcut_formats::{AmbiguousUnits, Fill, Trace, TraceOptions};
use fogcut_fuzz::{CITY, file_of, solves};

/// Settles all that a trace can leave open, so that more of them are read to the end.
fn lenient() -> TraceOptions {
    let mut options = TraceOptions::default();
    options.skip_extra = true;
    options.sum_series = true;
    options.fill = Some(Fill::Previous);
    options.ambiguous_units = Some(AmbiguousUnits::Bits);
    options
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = file_of(bytes);
    for options in [TraceOptions::default(), lenient()] {
        let Ok(trace) = Trace::open_with(&file, &CITY, &options) else { continue };
        for step in trace.map_while(Result::ok) {
            solves(&CITY.problem.clone().with_rates(step.rates).unwrap());
        }
    }
});
