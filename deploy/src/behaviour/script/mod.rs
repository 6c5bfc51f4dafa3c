//! What a function node's JavaScript uses beyond its message.
//!
//! The code runs in a sandbox, so all that it can reach is behind the names that it does not declare. A name that is
//! not known to be harmless holds the node. This guards against mistakes, and not against code that hides what it does.

mod names;
mod objects;

use std::collections::HashSet;

use names::Syntax;
use serde_json::Value;
use tree_sitter::{Node, Parser};

use super::properties::{SITE_PROPERTY, names_the_request};
use super::{Behaviour, Callee, Hold, Scope};
use crate::flow::{items, text};

/// Each name is looked up in all that is around it, so the depth must be small.
const DEEPEST: usize = 400;
const VALUES: [&str; 6] = ["msg", "undefined", "NaN", "Infinity", "arguments", "console"];
/// These give the same on any host, unless something is stored on them.
const LIBRARIES: [&str; 49] = [
    "Math",
    "JSON",
    "Object",
    "Array",
    "String",
    "Number",
    "Boolean",
    "BigInt",
    "Symbol",
    "RegExp",
    "Map",
    "Set",
    "WeakMap",
    "WeakSet",
    "Promise",
    "Reflect",
    "Error",
    "TypeError",
    "RangeError",
    "SyntaxError",
    "parseInt",
    "parseFloat",
    "isNaN",
    "isFinite",
    "encodeURI",
    "encodeURIComponent",
    "decodeURI",
    "decodeURIComponent",
    "escape",
    "unescape",
    "ArrayBuffer",
    "DataView",
    "Int8Array",
    "Uint8Array",
    "Uint8ClampedArray",
    "Int16Array",
    "Uint16Array",
    "Int32Array",
    "Uint32Array",
    "Float32Array",
    "Float64Array",
    "BigInt64Array",
    "BigUint64Array",
    "Buffer",
    "URL",
    "URLSearchParams",
    "util",
    "RED",
    "promisify",
];
/// The kinds of syntax that can name a property.
const KEYS: [&str; 3] = ["property_identifier", "shorthand_property_identifier_pattern", "string_fragment"];
const TIMERS: [&str; 4] = ["setTimeout", "setInterval", "clearTimeout", "clearInterval"];
const LOGGERS: [&str; 5] = ["log", "warn", "error", "debug", "trace"];
const OWN_MEMBERS: [&str; 7] = ["send", "done", "status", "id", "name", "path", "outputCount"];
/// Members of `RED.util` that reach context or variables.
const REACHING: [&str; 4] =
    ["getSetting", "evaluateNodeProperty", "prepareJSONataExpression", "evaluateEnvProperty"];

pub(super) struct Reader(Parser);

impl Reader {
    pub fn new() -> Self {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_javascript::LANGUAGE.into()).expect("the grammar fits the parser");
        Self(parser)
    }

    pub fn read(&mut self, node: &Value, behaviour: &mut Behaviour) {
        for library in items(&node["libs"]) {
            behaviour.hold(Hold::Unclear(format!("the module {}", text(library, "module"))));
        }
        let modules: Vec<&str> = items(&node["libs"]).map(|library| text(library, "var")).collect();
        // The On Start code is read first, since the others may use what it leaves behind.
        for key in ["initialize", "func", "finalize"] {
            let code = text(node, key);
            let tree = self.0.parse(code, None).filter(|tree| !tree.root_node().has_error());
            let Some(syntax) = tree.as_ref().and_then(|tree| Syntax::new(tree.root_node(), code, DEEPEST))
            else {
                behaviour.hold(Hold::Unclear("code that does not parse".into()));
                behaviour.starts |= key == "initialize";
                continue;
            };
            let has_code = syntax.items[1..].iter().any(|item| item.node.kind() != "comment");
            if has_code && key != "func" {
                // What runs at the start or the end has no message, so it is there for what it leaves behind.
                behaviour.hold(Hold::State);
            }
            if has_code && key == "initialize" {
                behaviour.starts = true;
                if syntax.items.iter().any(|item| matches!(syntax.text(item.node), "send" | "setInterval")) {
                    behaviour.hold(Hold::SelfStarting);
                }
            }
            Script { syntax, behaviour }.read(&modules);
        }
    }
}

struct Script<'a> {
    syntax: Syntax<'a>,
    behaviour: &'a mut Behaviour,
}

impl<'a> Script<'a> {
    fn read(mut self, modules: &[&str]) {
        let mut waits = false;
        for item in 0..self.syntax.items.len() {
            let text = self.syntax.text(self.syntax.items[item].node);
            self.behaviour.makes_objects |= self.syntax.makes_an_object(item);
            if KEYS.contains(&self.syntax.kind(item)) {
                self.behaviour.reads_request |= names_the_request(text);
            }
            match self.syntax.kind(item) {
                "this" if !self.is_in_a_method(item) => self.behaviour.hold(Hold::State),
                "with_statement" | "import" => self.unclear(self.syntax.kind(item)),
                "await" => waits = true,
                "property_identifier" if text == "then" => waits = true,
                "property_identifier" if is_local_time(text) => self.behaviour.hold(Hold::Clock),
                "property_identifier" if REACHING.contains(&text) => self.unclear(text),
                _ => self.behaviour.reads_site |= text == SITE_PROPERTY,
            }
        }
        let mut unknown = self.syntax.free_names();
        unknown.retain(|&item| !self.read_known(item) && !modules.contains(&self.name(item)));
        let assigned: HashSet<&str> =
            unknown.iter().filter(|&&item| self.is_assigned(item)).map(|&item| self.name(item)).collect();
        for item in if waits { unknown } else { self.syntax.without_scratch(unknown) } {
            // The sandbox keeps an undeclared variable from one message to the next.
            let is_kept = assigned.contains(self.name(item)) || self.behaviour.starts;
            let is_an_escape =
                matches!(self.name(item), "eval" | "Function" | "globalThis" | "require" | "process");
            if is_kept && !is_an_escape {
                self.behaviour.hold(Hold::State);
            } else {
                self.unclear(self.name(item));
            }
        }
    }

    fn name(&self, item: usize) -> &'a str {
        self.syntax.text(self.syntax.items[item].node)
    }

    fn unclear(&mut self, what: &str) {
        self.behaviour.hold(Hold::Unclear(what.to_owned()));
    }

    /// Anywhere else, `this` may be the sandbox.
    fn is_in_a_method(&self, item: usize) -> bool {
        let binds = |&kind: &&str| {
            kind == "class_body" || kind == "method_definition" || kind.starts_with("function_")
        };
        let binder = self.syntax.ancestors(item).map(|around| self.syntax.kind(around)).find(binds);
        binder.is_some_and(|kind| !kind.starts_with("function_"))
    }

    /// For `a` in `a.b`, the whole expression and `b`.
    fn member(&self, item: usize) -> Option<(usize, &'a str)> {
        let whole = Some(self.syntax.parent(item))
            .filter(|_| self.syntax.fills(item, "object", "member_expression"))?;
        Some((whole, self.syntax.text(self.syntax.items[whole].node.child_by_field_name("property")?)))
    }

    /// The arguments that something is called or constructed with.
    fn arguments(&self, item: usize) -> Option<Node<'a>> {
        let is_called = self.syntax.fills(item, "function", "call_expression")
            || self.syntax.fills(item, "constructor", "new_expression");
        self.syntax.items[self.syntax.parent(item)]
            .node
            .child_by_field_name("arguments")
            .filter(|_| is_called)
    }

    /// The first argument of a call, if it is plain text.
    fn literal_argument(&self, item: usize) -> Option<&'a str> {
        let first = self.arguments(item)?.named_child(0)?;
        let is_text = matches!(first.kind(), "string" | "template_string") && first.named_child_count() == 1;
        let fragment = first.named_child(0).filter(|part| is_text && part.kind() == "string_fragment")?;
        Some(self.syntax.text(fragment))
    }

    /// Whether a name, or anything inside what it names, is written to.
    fn is_assigned(&self, mut item: usize) -> bool {
        while self.syntax.items[item].field == "object" {
            item = self.syntax.parent(item);
        }
        let target = self.syntax.pattern(item);
        let parent = self.syntax.kind(self.syntax.parent(target));
        let is_left = self.syntax.items[target].field == "left";
        parent == "update_expression"
            || (is_left && (parent.contains("assignment") || parent == "for_in_statement"))
    }

    /// Notes a use of one of the sandbox's own names, and says whether it was one.
    fn read_known(&mut self, item: usize) -> bool {
        match self.name(item) {
            "context" => match self.member(item) {
                Some((shared, "flow")) => self.read_context(Scope::Flow, shared),
                Some((shared, "global")) => self.read_context(Scope::Global, shared),
                Some(_) => self.behaviour.hold(Hold::State),
                None => {
                    [Scope::Flow, Scope::Global].into_iter().for_each(|scope| self.read_context(scope, item))
                }
            },
            "flow" => self.read_context(Scope::Flow, item),
            "global" => self.read_context(Scope::Global, item),
            "env" => {
                let name = self.member(item).and_then(|(get, _)| self.literal_argument(get));
                self.behaviour.reads_variable(name);
            }
            "node" => self.read_own_node(item),
            "Date" => self.read_date(item),
            "Intl" => self.behaviour.hold(Hold::Clock),
            name if TIMERS.contains(&name) => self.behaviour.hold(Hold::State),
            name if VALUES.contains(&name) => self.behaviour.logs |= name == "console",
            name if LIBRARIES.contains(&name) => {
                let declared = self.syntax.items[self.syntax.parent(item)].node.child_by_field_name("name");
                // Math holds only functions and numbers, so taking those out of it leaves no way back to it.
                let is_taken_apart =
                    name == "Math" && declared.is_some_and(|names| names.kind() == "object_pattern");
                let is_renamed = (self.syntax.fills(item, "value", "variable_declarator") && !is_taken_apart)
                    || self.syntax.fills(item, "right", "assignment_expression");
                if self.is_assigned(item) || is_renamed {
                    self.behaviour.hold(Hold::State);
                }
            }
            _ => return false,
        }
        true
    }

    fn read_context(&mut self, scope: Scope, item: usize) {
        let key = match self.member(item) {
            Some((method, "get" | "set")) => self.literal_argument(method),
            _ => None,
        };
        self.behaviour.uses_context(scope, key);
    }

    fn read_own_node(&mut self, item: usize) {
        match self.member(item) {
            _ if self.is_assigned(item) => self.behaviour.hold(Hold::State),
            Some((method, "linkcall")) => {
                let callee =
                    self.literal_argument(method).map_or(Callee::Any, |name| Callee::Named(name.into()));
                self.behaviour.calls.insert(callee);
            }
            Some((_, name)) if LOGGERS.contains(&name) => self.behaviour.logs = true,
            Some((_, name)) if OWN_MEMBERS.contains(&name) => {}
            Some((_, name)) => self.unclear(&format!("node.{name}")),
            None => self.unclear("node"),
        }
    }

    /// A date that is made from one value does not read the clock. One that is made from parts is in local time.
    fn read_date(&mut self, item: usize) {
        let is_constructed = self.syntax.fills(item, "constructor", "new_expression");
        let is_of_one_value =
            is_constructed && self.arguments(item).is_some_and(|list| list.named_child_count() == 1);
        let method = self.member(item).map(|(_, name)| name);
        if is_of_one_value || method == Some("parse") {
            self.behaviour.parses_dates = true;
        } else if method != Some("UTC") && !self.syntax.fills(item, "right", "binary_expression") {
            self.behaviour.hold(Hold::Clock);
        }
    }
}

/// Whether a method's result depends on its host's time zone or language.
fn is_local_time(method: &str) -> bool {
    const PARTS: [&str; 8] =
        ["FullYear", "Year", "Month", "Date", "Day", "Hours", "Minutes", "TimezoneOffset"];
    let part = method.strip_prefix("get").or(method.strip_prefix("set"));
    part.is_some_and(|part| PARTS.contains(&part))
        || method.starts_with("toLocale")
        || matches!(method, "toDateString" | "toTimeString" | "localeCompare")
}
