//! The keys for fleets whose sites differ.

mod common;

use common::warnings;
use fogcut_formats::{Draft, Error, ProblemFile, RunsOn, parse_problem, read_problem, write_site_table};

const GRAPH: &str = r#"
bandwidth = "1 Gbit/s"
sources = [{ name = "camera [c1]", message_size = "2 kB" }, { name = "power" }]
operators = [{ name = "detect", inputs = ["camera [c1]"], selectivity = 0.5, cost = 1, speed = 1e6 }]
sinks = [{ name = "out", inputs = ["detect", "power"] }]
"#;

fn read_graph(graph: &str, table: &str, extra: &str) -> Result<ProblemFile, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("sites.csv"), table).unwrap();
    std::fs::write(folder.path().join("problem.toml"), format!("{graph}sites = 'sites.csv'\n{extra}"))
        .unwrap();
    read_problem(folder.path().join("problem.toml"))
}

fn read(table: &str, extra: &str) -> Result<ProblemFile, Error> {
    read_graph(GRAPH, table, extra)
}

fn rates(file: &ProblemFile) -> Vec<Option<Vec<f64>>> {
    file.problem.sites().iter().map(|site| site.rates.map(<[f64]>::to_vec)).collect()
}

#[track_caller]
fn assert_refused(read: Result<ProblemFile, Error>, cause: &str) {
    let message = read.expect_err("it is refused").to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_source_s_column_may_be_spelt_or_mapped_in_several_ways() {
    for (header, row, extra) in [
        ("rate.camera [c1],rate.power", "6000,", ""),
        ("Rate.Camera [c1] (msgs/s),RATE.POWER kB/s", "3,0", ""),
        ("rate.camera [c1],rate.power", "3 msgs/s,0", "message_size = 5"),
        ("Cam msgs/s,Pwr", "3,", "[columns]\nrate.'camera [c1]' = 'Cam msgs/s'\nrate.power = 'Pwr'"),
        ("Cam,Pwr", "48,", "[columns]\n'rate.camera [c1]' = 'Cam (kbit/s)'\n'rate.power' = 'Pwr'"),
    ] {
        let file = read(&format!("name,capacity,{header}\na,1e9,{row}\nb,1e9,,\n"), extra).unwrap();
        assert_eq!(rates(&file), [Some(vec![6000.0, 0.0]), Some(vec![0.0, 0.0])], "{header}");
    }
}

#[test]
fn a_source_is_never_silenced_by_a_slip() {
    assert_refused(read("name,capacity,rate.powr\na,1,5\n", ""), "did you mean \"power\"");
    assert_refused(read("name,capacity,P\na,1,5\n", "[columns]\nrate.powr = 'P'"), "did you mean \"power\"");
    assert_refused(read("name,capacity,rate.power,Rate.Power\na,1,5,6\n", ""), "columns 3 and 4 are both");
    assert_refused(
        read("name,capacity,rate.power (msgs/s)\na,1,5\n", ""),
        "the source \"power\" needs their size",
    );
    assert_refused(read("name,capacity,rate.power\na,1,-5\n", ""), "row 2, column 3");
    assert_refused(read("name,capacity,rate\na,1,5\n", "[columns]\nrates = 'rate'"), "unknown key \"rates\"");
    assert!(
        warnings(&read("name,capacity,rate.power\na,1e9,5e6\n", "").unwrap())
            .contains("\"camera [c1]\", so it is silent")
    );

    let inline = |site: &str| {
        fogcut_formats::parse_problem(
            "p.toml",
            &format!("{GRAPH}[[sites]]\nname = 'a'\ncapacity = 1\n{site}"),
        )
    };
    assert_refused(inline("rates = { powr = 1 }"), "did you mean \"power\"");
    assert_refused(inline("rates = { power = 1 }\nrate = 1"), "give one");
    assert_eq!(inline("rates = { power = -1 }").unwrap_err().line, Some(9));
}

#[test]
fn a_total_beside_the_sources_stands_in_for_them_or_must_be_their_sum() {
    let table = "name,capacity,rate,rate.power\na,1,7,\nb,1,5,5\n";
    assert_eq!(rates(&read(table, "").unwrap()), [None, Some(vec![0.0, 5.0])]);
    assert_refused(read(&table.replace("5,5", "6,5"), ""), "its sources add up to 5 B/s");
}

#[test]
fn a_format_1_problem_reads_its_table_as_it_always_did() {
    let file =
        common::read("name,capacity,rate,rate.in,has,price_per_gb\na,1e9,7e6,5,a gpu?,ask\n", "").unwrap();
    assert!(file.problem.is_plain() && file.problem.sites().rates() == [7e6]);
    assert!(warnings(&file).contains("skipped the unknown columns \"rate.in\", \"has\", \"price_per_gb\""));
    assert!(Draft::from(&file.problem).to_toml().contains("format = 1"));
    assert!(
        warnings(&read("name,capacity,rate\na,1,1\n", "format = 1").unwrap()).contains("write format = 2")
    );
}

#[test]
fn tags_and_prices_are_read_as_people_write_them_and_are_written_back() {
    let graph = GRAPH.replace("speed = 1e6", "speed = 1e6, needs = ['gpu']");
    let table = "name;capacity;rate.power;Has;Price per GB (€)\na;1;1;GPU, tpu;0,5\nb;1;2;;$2\nc;1;4;gpu  x;1,25 €\nd;1;9;;\n";
    let file = read_graph(&graph, table, "objective = 'cost'\ndecimal = ','").unwrap();
    let sites = file.problem.sites();
    assert_eq!(sites.at(0).has, ["GPU", "tpu"]);
    assert_eq!(
        sites.iter().map(|site| site.price_per_gb).collect::<Vec<_>>(),
        [Some(0.5), Some(2.0), Some(1.25), None]
    );
    assert_refused(
        read_graph(&graph, &table.replace("(€)", "(cents)"), "objective = 'cost'"),
        "unknown unit",
    );

    let mut written = Vec::new();
    write_site_table(&mut written, &file.problem, None).unwrap();
    let again = read_graph(&graph, std::str::from_utf8(&written).unwrap(), "objective = 'cost'").unwrap();
    assert!(again.problem.sites().iter().eq(sites.iter()));
    assert!(
        warnings(&read_graph(&graph, "name,capacity,rate,has\na,1,1,gpus\n", "").unwrap())
            .contains("did you mean \"gpus\"")
    );
}

#[test]
fn a_deadline_needs_its_figures_and_warns_of_an_inherited_size() {
    let graph = GRAPH.replace("\"power\"] }", "\"power\"], deadline = '1 s' }");
    let table = "name,capacity,cores,uplink,rate\na,1e9,1,1e7,1 MB/s\n";
    assert_refused(
        read_graph(&graph, table, ""),
        "source \"power\": it has no message_size, which the deadline of \"out\" needs",
    );
    assert_refused(
        read_graph(&graph, &table.replace("cores", "rack"), "message_size = 9"),
        "it has no cores",
    );
    let inherited = "message size that \"detect\" inherited";
    assert!(warnings(&read_graph(&graph, table, "message_size = 9").unwrap()).contains(inherited));
    let sized = graph.replace("speed = 1e6", "speed = 1e6, message_size = 50");
    assert!(!warnings(&read_graph(&sized, table, "message_size = 9").unwrap()).contains(inherited));
}

#[test]
fn a_price_for_anything_but_a_gigabyte_is_refused() {
    let priced = |heading: &str| {
        read(
            &format!("name,capacity,rate,{heading}\na,1,1,2\n"),
            &format!("objective = 'cost'\n[columns]\nprice_per_gb = '{heading}'"),
        )
    };
    for heading in ["Price per MB", "EUR/MB", "price_per_tb", "Cents per GB", "Price ($/MB)"] {
        assert_refused(priced(heading), "a price is for 1 GB");
    }
    for heading in ["Price per GB", "Tariff", "Data (EUR/GB)"] {
        assert_eq!(priced(heading).unwrap().problem.sites().at(0).price_per_gb, Some(2.0));
    }
    let blank = read("name,capacity,rate,price_per_gb\na,1,1,2\nb,1,1,\n", "objective = 'cost'").unwrap();
    assert!(warnings(&blank).contains("sending is free at \"b\""));
}

#[test]
fn frames_are_messages_and_a_count_with_no_unit_is_doubted() {
    let camera = |heading: &str| {
        read(
            &format!("name,capacity,{heading}\na,1e9,10\n"),
            &format!("[columns]\n'rate.camera [c1]' = '{heading}'"),
        )
        .unwrap()
    };
    assert_eq!(camera("Cam fps").problem.sites().rates(), [20_000.0]);
    assert!(warnings(&camera("Cam msgs")).contains("Is msgs/s missing?"));
    assert!(warnings(&read("name,capacity,rate.power\na,4,1e6\n", "").unwrap()).contains("memory is tiny"));
}

#[test]
fn tags_that_seem_to_say_the_opposite_of_how_they_are_read_are_doubted() {
    let graph = GRAPH.replace("speed = 1e6", "speed = 1e6, needs = ['gpu']");
    let doubts = |cell: &str| {
        warnings(
            &read_graph(&graph, &format!("name,capacity,rate,has\na,1,1,gpu\nb,1,1,{cell}\n"), "").unwrap(),
        )
    };
    assert!(doubts("no GPU").contains("read as having \"gpu\""));
    assert!(["gpu/tpu", "[gpu]", "gup"].iter().all(|cell| doubts(cell).contains("read as lacking \"gpu\"")));
    assert!(["tpu", "no-gpu", "gpu tpu"].iter().all(|cell| !doubts(cell).contains("read as")));
}

#[test]
fn a_site_has_no_more_cores_than_the_engine_can_use() {
    let table = "name,rate,cores\nbig,1,8\nsmall,1,0.5\n";
    let file = read(table, "resource = 'cpu'\nmax_cores = 1").unwrap();
    assert_eq!(file.problem.sites().stored().cores, [1.0, 0.5]);
    assert!(Draft::from(&file.problem).to_toml().contains("max_cores = 1"));
    assert_refused(read(table, "resource = 'cpu'\nmax_cores = 0"), "max_cores");
}

#[test]
fn what_is_said_of_a_flow_is_kept() {
    let table = "name,rate,capacity\na,1,1\n";
    let file = read(table, "[flow]\nruns_on = 'central'\nstay = ['f1']").unwrap();
    let facts = file.flow.clone().unwrap();
    assert_eq!((facts.runs_on, &facts.stay[..]), (Some(RunsOn::Central), &["f1".to_owned()][..]));
    assert_eq!(parse_problem("again.json", &file.to_json()).unwrap().flow, Some(facts));
    assert_refused(read(table, "[flow]\nruns_on = 'moon'"), "gateways");
}

#[test]
fn fitting_a_table_maps_no_column_that_the_problem_cannot_use() {
    let folder = tempfile::tempdir().unwrap();
    let table = folder.path().join("sites.csv");
    std::fs::write(
        &table,
        "Gateway,Region,RAM (GB),Camera msgs/s,Power (kB/s),Total msgs/s\na,north,1,2,3,4\n",
    )
    .unwrap();
    let mut draft =
        Draft::from(read("name,rate,capacity\na,1,1\n", "").unwrap().problem.application().clone());
    draft.flow = Some(Default::default());
    draft.fit_site_table(&table).unwrap();
    draft.site_table = Some("sites.csv".into());
    draft.bandwidth = Some(1e6);
    let file = parse_problem(folder.path().join("p.toml"), &draft.to_toml()).unwrap();
    assert_eq!(rates(&file), [Some(vec![4000.0, 3000.0])]);

    std::fs::write(&table, "Gateway,RAM (GB),Camera msgs/s,Watts (kB/s),Total msgs/s\na,1,2,3,4\n").unwrap();
    draft.columns = Default::default();
    let warnings = draft.fit_site_table(&table).unwrap();
    assert!(warnings[0].message.contains("no column is named after \"power\""), "{warnings:?}");
}
