//! What may move, and why the rest may not.

use fogcut_deploy::{Flow, Survey, Whereabouts};
use fogcut_formats::{Error, FlowFacts, RunsOn};
use serde_json::{Value, json};

fn survey_of(flow: &Value, facts: Value) -> Result<Survey, Error> {
    Survey::new(Flow::parse("flows.json", &flow.to_string())?, serde_json::from_value(facts).unwrap())
}

fn stored(name: &str) -> Value {
    let path = format!("{}/tests/flows/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

fn of(survey: &Survey, id: &str) -> Whereabouts {
    survey.whereabouts().into_iter().find(|each| each.node.ends_with(&format!("[{id}]"))).unwrap()
}

/// The ids of the nodes that are not at `place`, each with its own.
fn elsewhere(survey: &Survey, place: &str) -> String {
    let others = survey.whereabouts().into_iter().filter(|each| each.place != place);
    let entry = |each: Whereabouts| {
        format!("{}:{}", each.node.rsplit('[').next().unwrap().trim_end_matches(']'), each.place)
    };
    others.map(entry).collect::<Vec<_>>().join(" ")
}

/// A node between an input and a debug node, with any others beside them.
fn around(mut node: Value, others: Value) -> Value {
    for (key, value) in [("id", json!("it")), ("z", json!("tab")), ("wires", json!([["out"]]))] {
        node[key] = value;
    }
    let mut flow = vec![
        json!({ "id": "tab", "type": "tab", "env": [
            { "name": "LIMIT", "type": "num", "value": "4" },
            { "name": "ALIAS", "type": "env", "value": "SITE" },
            { "name": "KEY", "type": "cred" },
        ] }),
        json!({ "id": "in", "type": "udp in", "z": "tab", "wires": [["it"]] }),
        node,
        json!({ "id": "out", "type": "debug", "z": "tab", "console": true, "wires": [] }),
    ];
    flow.extend(others.as_array().unwrap().clone());
    flow.into()
}

fn why(node: Value, others: Value) -> String {
    of(&survey_of(&around(node, others), json!({})).unwrap(), "it").why
}

const FREE: &str = "does the same on any host";

#[test]
fn a_gateways_flow_moves_only_what_is_safe() {
    for (name, moved) in [
        ("dashboard", ""),
        ("debug-off", "peek:any"),
        ("fixed-client-id", ""),
        ("hardware", ""),
        ("hidden-state", "linkcall:either water:either ret:either o:cloud"),
        ("http-endpoint", ""),
        ("inject-once", ""),
        ("link-one-sided", "f:either o1:cloud o2:cloud"),
        ("local-topic", ""),
        ("onstart-state", "o:cloud"),
        ("polled-device", ""),
        ("retry-loop", ""),
        ("self-starting", ""),
        ("shared-context", ""),
        ("site-variable", ""),
        ("subflow-link-call", "sub:either o:cloud g:either ret:either"),
        ("websocket-reply", ""),
        ("wildcard", "f:either o:cloud"),
    ] {
        let survey = survey_of(&stored(name), json!({})).unwrap();
        assert_eq!(elsewhere(&survey, "site"), moved, "{name}");
        assert_eq!(survey.import().unwrap().draft.flow.unwrap().runs_on, Some(RunsOn::Gateways));
    }
}

#[test]
fn so_does_a_central_one() {
    for (name, moved) in [
        ("dashboard", "in:site"),
        ("debug-off", "in:site peek:any shrink:either"),
        ("fixed-client-id", "in:site f:either"),
        ("hardware", ""),
        ("http-endpoint", "in:site shrink:either"),
        ("local-topic", "in:site clean:either"),
        ("onstart-state", "in:site"),
        ("retry-loop", "in:site shrink:either"),
        ("self-starting", "in:site tidy:either"),
        ("shared-context", ""),
        ("site-variable", "in:site"),
        ("websocket-reply", ""),
    ] {
        let survey = survey_of(&stored(name), json!({ "runs_on": "central" })).unwrap();
        assert_eq!(elsewhere(&survey, "cloud"), moved, "{name}");
        survey.import().unwrap();
    }
}

#[test]
fn a_flow_that_reads_only_a_public_broker_seems_central() {
    let mut flow = stored("debug-off");
    flow[1]["broker"] = "hub.example.com".into();
    assert!(survey_of(&flow, json!({})).unwrap().home_in_words().contains("seems to run centrally"));
    let on_gateways = survey_of(&flow, json!({ "runs_on": "gateways" })).unwrap();
    assert_eq!(elsewhere(&on_gateways, "site"), "peek:any shrink:either out:cloud");
    assert!(on_gateways.supplies().concat().contains("send for all sites under one login"));
    flow[1]["clientid"] = "gateway-7".into();
    assert_eq!(elsewhere(&survey_of(&flow, json!({ "runs_on": "gateways" })).unwrap(), "site"), "peek:any");
}

#[test]
fn a_functions_code_is_read_by_its_scopes() {
    for (code, reason) in [
        ("msg.payload = msg.payload.flow.rate; return msg;", FREE),
        ("// flow.get('a')\nconst context = { a: 'global.get' }; return { payload: context.a };", FREE),
        (
            "const { a, b: [c = 1, ...d] } = msg; for (const e of d) try { f(e) } catch (g) { h = () => g }; var h; function f(i) { return a + c + i }",
            FREE,
        ),
        (
            "total = 0; for (i = 0; i < 3; i++) total += i; for (k in msg) total += k.length; return { total };",
            FREE,
        ),
        (
            "class A { b() { return this.c } }; return { payload: [1].map(Number), at: new Date(msg.at), is: msg.at instanceof Date };",
            FREE,
        ),
        ("const { cos, PI } = Math; return { payload: cos(PI), tab: env.get('NR_FLOW_NAME') };", FREE),
        ("if (!msg.url) throw new Error('no'); return { payload: new URL(msg.url).pathname };", FREE),
        ("msg.payload = [new Float32Array(2), new Map(), [1].map(n => n), msg.req]; return msg;", FREE),
        ("msg.payload = new URL(msg.url); return msg;", "an object with methods"),
        ("class A { get b() { return 1 } }; return { payload: new A() };", "an object with methods"),
        ("const e = new Error('no'); e.code = 7; return { e };", "an object with methods"),
        ("return { payload: { get b() { return 1 } } };", "an object with methods"),
        ("msg.scale = n => 2 * n; return msg;", "an object with methods"),
        ("msg.site = env.get('NR_SITE_ID');", "variable \"NR_SITE_ID\""),
        ("return msg.payload > env.get('LIMIT') ? msg : null;", FREE),
        ("total = (typeof total === 'undefined' ? 0 : total) + 1;", "keeps state"),
        ("if (msg.reset) last = 0; return { payload: last };", "keeps state"),
        ("if (msg.reset) { last = 0; } return { last };", "keeps state"),
        ("msg.old = f(); last = msg.payload; function f() { return last }", "keeps state"),
        ("last = msg.payload; await null; return { last };", "keeps state"),
        ("{ let n = 0; } n++;", "keeps state"),
        ("[a, b] = [b, 1];", "keeps state"),
        ("this.n = 1;", "keeps state"),
        ("Math.n = (Math.n ?? 0) + 1;", "keeps state"),
        ("const m = Math; m.n++;", "keeps state"),
        ("context.set('n', 1);", "keeps state"),
        ("setTimeout(() => node.send(msg), 5);", "keeps state"),
        ("const { get } = flow; return get('a');", "shared context"),
        ("return context.global.get('a');", "shared context"),
        ("msg.site = env.get('SITE');", "variable \"SITE\""),
        ("msg.site = env.get(`ALIAS`);", "variable \"SITE\""),
        ("msg.key = env.get('KEY');", "variable \"KEY\""),
        ("msg.site = env.get(msg.topic);", "worked out"),
        ("msg.at = Date.now();", "clock"),
        ("msg.at = new Date;", "clock"),
        ("msg.hour = new Date(msg.at).getHours();", "clock"),
        ("globalThis.n = 1;", "\"globalThis\""),
        ("eval(msg.payload);", "\"eval\""),
        ("RED.util.getSetting(node.id, 'A');", "\"getSetting\""),
        ("return {{;", "does not parse"),
    ] {
        let why = why(json!({ "type": "function", "func": code }), json!([]));
        assert!(why.contains(reason), "{code}: {why}");
    }
    let nested = format!("return {}1{};", "[".repeat(100_000), "]".repeat(100_000));
    assert!(why(json!({ "type": "function", "func": nested }), json!([])).contains("does not parse"));
}

#[test]
fn so_are_other_nodes_settings() {
    let change = |to: &str, kind: &str| json!({ "type": "change", "rules": [{ "t": "set", "p": "a", "to": to, "tot": kind }] });
    for (node, reason) in [
        (change("flow", "str"), FREE),
        (change("LIMIT", "env"), FREE),
        (change("${SITE}", "str"), "variable \"SITE\""),
        (change("a-${SITE}", "env"), "variable \"SITE\""),
        (change("a", "global"), "shared context"),
        (change("", "date"), "clock"),
        (change("$flowContext('a') + 1", "jsonata"), "shared context"),
        (change("$env('SITE')", "jsonata"), "variable \"SITE\""),
        (change("$now()", "jsonata"), "clock"),
        (json!({ "type": "template", "template": "{{{ global[file].a }}}" }), "shared context"),
        (json!({ "type": "template", "template": "{{payload.flow.a}}" }), FREE),
        (json!({ "type": "switch", "rules": [{ "t": "neq", "vt": "prev" }] }), "keeps state"),
        (json!({ "type": "function", "initialize": "// Runs once.\n" }), FREE),
        (json!({ "type": "function", "initialize": "node.send({});" }), "starts by itself"),
        (json!({ "type": "function", "libs": [{ "var": "fs", "module": "fs" }] }), "module fs"),
        (json!({ "type": "http request", "url": "https://api.example.com/{{topic}}" }), FREE),
        (json!({ "type": "http request", "url": "http://plc.local/a" }), "local address"),
        (json!({ "type": "http request", "url": "" }), "does not fix"),
        (json!({ "type": "smooth" }), "does not know"),
    ] {
        let why = why(node.clone(), json!([]));
        assert!(why.contains(reason), "{node}: {why}");
    }
}

#[test]
fn a_subflow_is_what_is_inside_it() {
    let inside = |code: &str, env: Value| {
        let subflow = json!([
            { "id": "s", "type": "subflow", "env": [{ "name": "GAIN", "type": "num", "value": "1" }] },
            { "id": "inner", "type": "function", "z": "s", "func": code, "wires": [] },
        ]);
        why(json!({ "type": "subflow:s", "env": env }), subflow)
    };
    assert!(inside("env.get('GAIN') * env.get('LIMIT')", json!([])).contains(FREE));
    assert!(
        inside("env.get('GAIN')", json!([{ "name": "GAIN", "type": "env", "value": "SITE" }]))
            .contains("\"SITE\"")
    );
    assert!(inside("flow.get('a')", json!([])).contains("keeps state across"));
    assert!(inside("flow.get('$parent.a')", json!([])).contains("shared context"));
    let in_itself = json!([{ "id": "s", "type": "subflow" }, { "id": "inner", "type": "subflow:s", "z": "s", "wires": [] }]);
    assert!(why(json!({ "type": "subflow:s" }), in_itself).contains("subflows within"));
}

#[test]
fn a_catch_is_tied_to_its_nodes_unless_every_host_can_run_its_handlers() {
    let with_catch = |scope: Value, handler: &str, next: Value| {
        let others = json!([
            { "id": "catch", "type": "catch", "z": "tab", "scope": scope, "wires": [["handler"]] },
            { "id": "handler", "type": handler, "z": "tab", "wires": next },
        ]);
        survey_of(&around(json!({ "type": "json" }), others), json!({})).unwrap()
    };
    assert_eq!(
        elsewhere(&with_catch(Value::Null, "debug", json!([])), "site"),
        "it:either out:cloud catch:any handler:any"
    );
    assert_eq!(elsewhere(&with_catch(Value::Null, "file", json!([])), "site"), "out:cloud");
    assert_eq!(elsewhere(&with_catch(json!(["in"]), "file", json!([])), "site"), "it:either out:cloud");
    assert!(of(&with_catch(json!(["it"]), "file", json!([])), "it").why.contains("feeds \"file [handler]\""));
}

#[test]
fn state_is_each_sites_or_the_fleets_and_its_unit_goes_with_it() {
    let others =
        json!([{ "id": "other", "type": "function", "z": "tab", "func": "flow.get('n.a')", "wires": [] }]);
    let flow = around(json!({ "type": "function", "func": "flow.set('n', 1)" }), others);
    for (facts, place, state) in [
        (json!({}), "site", "each site's"),
        (json!({ "fleet_state": ["it"] }), "cloud", "the fleet's"),
        (json!({ "runs_on": "central" }), "cloud", "the fleet's"),
        (json!({ "runs_on": "central", "site_state": ["other"] }), "site", "each site's"),
    ] {
        let survey = survey_of(&flow, facts).unwrap();
        for id in ["it", "other"] {
            assert_eq!((of(&survey, id).place.as_str(), of(&survey, id).state), (place, state));
        }
    }
}

#[test]
fn what_the_user_says_is_followed_or_refused_with_its_cause() {
    let flow = around(json!({ "type": "smooth", "name": "mean" }), json!([]));
    for name in ["it", "mean", "smooth", "mean [it]"] {
        assert_eq!(of(&survey_of(&flow, json!({ "portable": [name] })).unwrap(), "it").place, "either");
    }
    assert_eq!(elsewhere(&survey_of(&stored("wildcard"), json!({ "stay": ["o"] })).unwrap(), "site"), "");
    let refusal = |flow: &Value, facts: Value| survey_of(flow, facts).err().unwrap().to_string();
    assert!(refusal(&flow, json!({ "stay": ["meen"] })).contains("did you mean \"mean\"?"));
    let backward = refusal(&stored("polled-device"), json!({ "fleet_state": ["scale"] }));
    assert!(
        backward.contains("\"store [store]\" must be at the site")
            && backward.contains("\"scale [scale]\", which must be in the cloud"),
        "{backward}"
    );
}

#[test]
fn a_unit_is_one_operator_and_a_stream_is_sent_once() {
    let import = |name: &str| {
        Survey::new(Flow::parse("f", &stored(name).to_string()).unwrap(), FlowFacts::default())
            .unwrap()
            .import()
            .unwrap()
            .draft
    };
    let unit = import("subflow-link-call");
    assert_eq!(unit.application.operators().len(), 1);
    assert_eq!(unit.application.operators()[0].name, "S and 2 more [sub]");
    assert_eq!((unit.send_once, unit.max_cores), (false, Some(1.0)));
    assert!(import("link-one-sided").send_once);
    assert_eq!(import("debug-off").application.sinks().len(), 1);
}

#[test]
fn a_node_that_reads_a_request_stays_with_its_endpoint() {
    for (node, moved) in [
        (
            json!({ "type": "function", "func": "const res = msg.payload; return { res };" }),
            "it:either out:cloud",
        ),
        (json!({ "type": "function", "func": "return { payload: msg.req?.params.device };" }), "out:cloud"),
        (
            json!({ "type": "function", "func": "const { req } = msg; return { payload: req.ip };" }),
            "out:cloud",
        ),
        (json!({ "type": "template", "template": "{{req.query.unit}}" }), "out:cloud"),
    ] {
        let mut flow = around(node, json!([]));
        flow[1]["type"] = "http in".into();
        assert_eq!(elsewhere(&survey_of(&flow, json!({})).unwrap(), "site"), moved, "{flow}");
    }
}

#[test]
fn what_a_split_changes_around_a_central_flow_is_said() {
    let rule = json!({ "t": "set", "p": "at", "to": "$toMillis(payload)", "tot": "jsonata" });
    let mut flow = around(
        json!({ "type": "change", "rules": [rule] }),
        json!([{ "id": "b", "type": "mqtt-broker", "broker": "hub.example.com" }]),
    );
    for (node, kind) in [(1, "mqtt in"), (3, "mqtt out")] {
        flow[node]["type"] = kind.into();
        flow[node]["broker"] = "b".into();
        flow[node]["topic"] = kind.into();
    }
    let supplies = survey_of(&flow, json!({ "runs_on": "central" })).unwrap().supplies().concat();
    assert!(
        supplies.contains("still publish to the central broker") && supplies.contains("time zone"),
        "{supplies}"
    );
}
