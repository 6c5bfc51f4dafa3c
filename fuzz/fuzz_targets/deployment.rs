#![no_main]

use fogcut_solver::throughput::{Model, best_split, size_for};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(file) = fogcut_formats::parse_deployment("deployment.toml", text) else { return };
    let predictions = [Model::Flow, Model::Paper].map(|model| file.deployment.predict(model));
    for prediction in predictions.into_iter().flatten() {
        assert!(prediction.throughput <= prediction.offered * (1.0 + 1e-9), "{prediction:?}");
    }
    let _ = (best_split(&file.deployment), size_for(&file.deployment, 5e6));
});
