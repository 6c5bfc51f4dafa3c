//! Flows of any shape are split whole: none is refused, no node is dropped, and every wire still leads somewhere.

use std::collections::{BTreeSet, HashMap};

use fogcut_deploy::{Bundle, Flow, Layout, Survey};
use fogcut_formats::brokers::BrokerSettings;
use fogcut_formats::{FlowFacts, RunsOn};
use fogcut_solver::{Objective, Plan, Problem, Site, Sites};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_json::{Value, json};

fn random_flow(random: &mut ChaCha8Rng) -> Vec<Value> {
    let mut below = |end: usize| random.next_u32() as usize % end;
    let count = 2 + below(12);
    let mut flow = vec![
        json!({ "id": "t0", "type": "tab" }),
        json!({ "id": "t1", "type": "tab" }),
        json!({ "id": "far", "type": "mqtt-broker", "broker": "hub.example.com" }),
    ];
    for index in 0..count {
        let other = format!("n{}", below(count));
        let kinds = [
            json!({ "type": "mqtt in", "topic": "a", "broker": "far" }),
            json!({ "type": "inject" }),
            json!({ "type": "mqtt out", "broker": "far" }),
            json!({ "type": "debug", "console": below(2) == 0, "active": below(3) > 0 }),
            json!({ "type": "function", "func": format!("flow.get('k{}')", below(2)) }),
            json!({ "type": "function", "func": "node.warn(msg)" }),
            json!({ "type": (["join", "file", "ui_text", "http in", "http response", "junction"][below(6)]) }),
            json!({ "type": "catch", "scope": if below(2) == 0 { json!([other]) } else { Value::Null } }),
            json!({ "type": (["link in", "link call"][below(2)]), "links": [other] }),
            json!({ "type": "link out", "mode": (["link", "return"][below(2)]), "links": [other] }),
        ];
        let mut node =
            kinds.get(if index == 0 { 0 } else { below(16) }).cloned().unwrap_or(json!({ "type": "json" }));
        // Most wires lead onward, so that there are long streams as well as loops.
        let mut target =
            || format!("n{}", if below(12) == 0 { 1 + below(count) } else { index + 1 + below(2) });
        node["wires"] = match node["type"].as_str().unwrap() {
            "debug" | "mqtt out" | "link out" => json!([]),
            _ => json!([[target()], [target()]]),
        };
        node["id"] = format!("n{index}").into();
        node["z"] = format!("t{}", below(2)).into();
        flow.push(node);
    }
    flow
}

/// The flows of a site with the smallest cut, of one with the largest, and of the cloud.
fn split(flow: &[Value], home: RunsOn) -> [Vec<Value>; 3] {
    let mut facts = FlowFacts::default();
    facts.runs_on = Some(home);
    let survey = Survey::new(Flow::parse("flows.json", &json!(flow).to_string()).unwrap(), facts).unwrap();
    let application = survey.import().unwrap().draft.application;
    let plan = Plan::new(vec![application.smallest_cut().clone(), application.largest_cut().clone()], [0, 1])
        .unwrap();
    let sites = Sites::from_list(["least", "most"].map(|name| Site::new(name, 1.0).capacity(1e9))).unwrap();
    let problem = Problem::builder(application, sites).objective(Objective::Traffic).build().unwrap();
    let layout = Layout::of_plan(&survey, &problem, &plan, None).unwrap();
    assert_eq!(layout.warnings, [""; 0]);
    let settings = BrokerSettings::default();
    let bundle = Bundle::new(&survey, &layout, &settings).unwrap();
    let folder = tempfile::tempdir().unwrap();
    bundle.write(folder.path()).unwrap();
    let flows: HashMap<String, String> = bundle.engines().map(|engine| (engine.host, engine.flow)).collect();
    ["least", "most", "cloud"].map(|host| {
        serde_json::from_slice(&std::fs::read(folder.path().join(&flows[host])).unwrap()).unwrap()
    })
}

fn ids(flow: &[Value]) -> BTreeSet<&str> {
    flow.iter().map(|node| node["id"].as_str().unwrap()).collect()
}

#[test]
fn any_flow_is_split_whole() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut sends = 0;
    for round in 0..600 {
        let flow = random_flow(&mut random);
        let home = [RunsOn::Gateways, RunsOn::Central][round % 2];
        let [least, most, cloud] = split(&flow, home);
        let receiver = cloud.iter().find(|node| node["id"] == "fogcut-receive").unwrap();
        for site in [&least, &most] {
            let present = &ids(site) | &ids(&cloud);
            assert!(ids(&flow[3..]).is_subset(&present), "{home:?} {}", json!(flow));
            for sender in site.iter().filter(|node| node["func"] == "link.send(route, msg);") {
                let start = sender["initialize"].as_str().unwrap();
                let targets = start.split("\"targets\":\"").nth(1).unwrap().split('"').next().unwrap();
                for target in targets.split(',').filter(|_| start.contains("cloud")) {
                    assert!(ids(&cloud).contains(target));
                    assert!(receiver["initialize"].as_str().unwrap().contains(&format!("\"{target}\"")));
                    sends += 1;
                }
            }
        }
    }
    assert!(sends > 500, "{sends}");
}
