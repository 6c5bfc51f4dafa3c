//! Flink SQL's `COMPILE PLAN` and `EXPLAIN`.

use fogcut_formats::import::parse_job;
use serde_json::json;

use crate::{operators, sinks};

#[test]
fn a_compiled_plan_has_its_exchanges_as_barriers() {
    let plan = json!({
        "flinkVersion": "1.20",
        "nodes": [
            {"id": 1, "description": "TableSourceScan(table=[[c, d, readings, project=[bar]]], fields=[bar])"},
            {"id": 2, "description": "Calc(select=[pump, bar], where=[(bar > 3)])"},
            {"id": 3, "description": "Exchange(distribution=[hash[pump]])",
                "inputProperties": [{"requiredDistribution": {"type": "HASH"}}]},
            {"id": 4, "description": "GroupAggregate(groupBy=[pump])"},
            {"id": 5, "description": "Sink(table=[c.d.peaks], fields=[pump])"},
        ],
        "edges": (1..5).map(|id| json!({"source": id, "target": id + 1})).collect::<Vec<_>>(),
    });
    let imported = parse_job("plan.json", &plan.to_string()).unwrap();
    assert_eq!(operators(&imported), ["Calc[2]<Source: readings[1] 1?", "GroupAggregate[4]<Calc[2] 1?!"]);
    assert_eq!(sinks(&imported), ["Sink: peaks[5]<GroupAggregate[4]"]);
}

const EXPLAINED: &str = "\
+------+
| == Abstract Syntax Tree ==
LogicalSink(table=[c.d.peaks])

== Optimized Execution Plan ==
Calc(select=[pump, bar], where=[(s <> '+- (')])(reuse_id=[1])
+- TableSourceScan(table=[[c, d, readings]], fields=[pump, bar, s])

Sink(table=[c.d.peaks], fields=[pump, peak])
+- Join(joinType=[InnerJoin])
   :- Exchange(distribution=[hash[pump]])
   :  +- Reused(reference_id=[1])
   +- Exchange(distribution=[single])
      +- TableSourceScan(table=[[c, d, pumps]], fields=[pump])

Sink(table=[c.d.raw], fields=[pump, bar])
+- Union(all=[true])
   :- Reused(reference_id=[1])
   +- Calc(select=[pump, 0])
      +- Reused(reference_id=[1])
 |
+------+
1 row in set
";

#[test]
fn an_explanation_is_read_from_its_optimised_tree() {
    let imported = parse_job("plan.txt", EXPLAINED).unwrap();
    assert_eq!(
        operators(&imported),
        ["Calc<Source: readings 1?", "Join<Calc,Source: pumps 1?!", "Calc #2<Calc 1?"]
    );
    assert_eq!(sinks(&imported), ["Sink: peaks<Join", "Sink: raw<Calc #2,Calc"]);
}

#[test]
fn an_explanation_with_json_is_read_from_that() {
    let nodes = json!({"nodes": [
        {"id": 1, "type": "Source: readings[1]"},
        {"id": 2, "type": "Calc[2]", "predecessors": [{"id": 1, "ship_strategy": "FORWARD"}]},
        {"id": 3, "type": "peaks[3]: Writer", "predecessors": [{"id": 2, "ship_strategy": "FORWARD"}]},
    ]});
    let text = format!("{EXPLAINED}\n== Physical Execution Plan ==\n{nodes:#} |\n+---+\n");
    assert_eq!(sinks(&parse_job("plan.txt", &text).unwrap()), ["peaks[3]: Writer<Calc[2]"]);
}
