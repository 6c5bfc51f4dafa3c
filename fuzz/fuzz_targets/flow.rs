#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(imported) = fogcut_deploy::Flow::parse("flows.json", text)
        .and_then(|flow| fogcut_deploy::Survey::new(flow, Default::default())?.import())
    {
        fogcut_fuzz::reads_back(&imported.draft);
    }
});
