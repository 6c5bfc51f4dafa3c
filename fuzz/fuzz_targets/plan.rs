#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (Ok(file), problem) = (fogcut_formats::parse_plan("plan.json", text), &fogcut_fuzz::CITY.problem)
    else {
        return;
    };
    if let Ok(plan) = file.plan(problem) {
        fogcut_solver::check(problem, &plan).unwrap();
    }
    if let Ok(previous) = file.previous(problem) {
        fogcut_fuzz::solves(&problem.clone().with_previous(previous.cuts, 0.01).unwrap());
    }
});
