//! Finds context, variables and the clock in a node's settings: typed values, JSONata and templates.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

use super::{Behaviour, Hold, Scope};
use crate::Flow;

/// The property by which a node in the cloud knows a message's site.
pub(super) const SITE_PROPERTY: &str = "fogcut_site";
/// Keys that are for people, or hold JavaScript, which is parsed instead.
const SKIPPED: [&str; 8] =
    ["name", "info", "inputLabels", "outputLabels", "func", "initialize", "finalize", "wires"];
/// A typed value has its type under its own key and one of these, as `to` has under `tot`.
const TYPE_ENDS: [&str; 3] = ["Type", "type", "t"];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// A call of a JSONata function, with its first argument if that is plain text.
static JSONATA: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"\$(flowContext|globalContext|env|now|millis|moment|toMillis|eval)\b(?:\s*\(\s*["']([^"'\\]*)["']\s*[,)])?"#,
    )
});
/// A tag such as `{{flow[file].limit}}`.
static MUSTACHE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\{\{[{#^&\s]*(flow|global|env)(?:\[\w+\])?\.([^\s}]+)"));
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$[{(]([^\s})]+)[})]"));

/// Reads a node's settings, and those of its configuration nodes.
pub(super) fn read(flow: &Flow, node: &Value, behaviour: &mut Behaviour) {
    read_value(node, behaviour);
    for configuration in flow.configuration(node) {
        read_value(&flow.nodes[configuration], behaviour);
    }
    // Node-RED replaces a whole value of the form `${NAME}`, whatever its key.
    for key in SKIPPED {
        read_whole_variable(node[key].as_str().unwrap_or_default(), behaviour);
    }
}

fn read_value(value: &Value, behaviour: &mut Behaviour) {
    match value {
        Value::String(text) => read_text(text, behaviour),
        Value::Array(items) => items.iter().for_each(|item| read_value(item, behaviour)),
        Value::Object(map) => {
            for (key, inner) in map.iter().filter(|(key, _)| !SKIPPED.contains(&key.as_str())) {
                read_value(inner, behaviour);
                let typed =
                    TYPE_ENDS.iter().find_map(|end| key.strip_suffix(end)).filter(|key| !key.is_empty());
                if let Some((typed, kind)) = typed.zip(inner.as_str()) {
                    read_typed(kind, value[typed].as_str().unwrap_or_default(), behaviour);
                }
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// Reads a value that has one of Node-RED's types.
pub(super) fn read_typed(kind: &str, value: &str, behaviour: &mut Behaviour) {
    match kind {
        "flow" => behaviour.uses_context(Scope::Flow, Some(value)),
        "global" => behaviour.uses_context(Scope::Global, Some(value)),
        "env" if value.contains("${") => {
            VARIABLE.captures_iter(value).for_each(|found| behaviour.reads_variable(Some(&found[1])));
        }
        "env" => behaviour.reads_variable(Some(value)),
        "date" => behaviour.hold(Hold::Clock),
        "prev" => behaviour.hold(Hold::State),
        _ => read_text(value, behaviour),
    }
}

fn read_whole_variable(text: &str, behaviour: &mut Behaviour) {
    if let Some(found) = VARIABLE.captures(text).filter(|found| found[0].len() == text.len()) {
        behaviour.reads_variable(Some(&found[1]));
    }
}

/// Whether some text may name `msg.req` or `msg.res`.
pub(super) fn names_the_request(text: &str) -> bool {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .any(|word| word == "req" || word == "res")
}

fn read_text(text: &str, behaviour: &mut Behaviour) {
    behaviour.reads_site |= text.contains(SITE_PROPERTY);
    behaviour.reads_request |= names_the_request(text);
    if !text.contains(['$', '{']) {
        return;
    }
    read_whole_variable(text, behaviour);
    for found in JSONATA.captures_iter(text).chain(MUSTACHE.captures_iter(text)) {
        let key = found.get(2).map(|key| key.as_str());
        match &found[1] {
            "flowContext" | "flow" => behaviour.uses_context(Scope::Flow, key),
            "globalContext" | "global" => behaviour.uses_context(Scope::Global, key),
            "env" => behaviour.reads_variable(key),
            "toMillis" => behaviour.parses_dates = true,
            "eval" => behaviour.hold(Hold::Unclear("$eval".into())),
            _ => behaviour.hold(Hold::Clock),
        }
    }
}
