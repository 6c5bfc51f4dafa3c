//! Node-RED's `settings.js`. It carries the code of `runtime/link`, so that a host needs no other file or package.

use fogcut_formats::brokers::BrokerSettings;
use serde_json::{Value, json};

macro_rules! modules {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../runtime/link/", $name)))),*] };
}

const MODULES: &[(&str, &str)] = &modules![
    "engine.js",
    "inbox.js",
    "journal.js",
    "live.js",
    "main.js",
    "meter.js",
    "passage.js",
    "origin.js",
    "outbox.js",
    "packing.js",
    "pieces.js",
    "seen.js"
];

const HEAD: &str = "// Node-RED's settings for a flow that fogcut has split, with the code that carries its messages between hosts.
// To use settings of your own too, put the path of their file in FOGCUT_SETTINGS.
const modules = {};
const loaded = {};
function load(name) {
  if (!modules[name]) return require(name);
  if (!loaded[name]) modules[name]((loaded[name] = { exports: {} }), loaded[name].exports, load);
  return loaded[name].exports;
}
";

/// The file's text. The `extra` settings take the place of any others.
pub(crate) fn engine_settings(settings: &BrokerSettings, extra: &Value) -> String {
    let module = |(name, code): &(&str, &str)| {
        format!("\nmodules[\"./{name}\"] = (module, exports, require) => {{\n{code}}};\n")
    };
    let modules: String = MODULES.iter().map(module).collect();
    let ports = json!({ "local_port": settings.local_port, "engine_port": settings.engine_port });
    format!("{HEAD}{modules}\nmodule.exports = load(\"./main.js\").settings({ports}, {extra});\n")
}
