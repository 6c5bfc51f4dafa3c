//! Traces as people and monitoring tools export them give the same steps, or a message that names a flag.

mod common;

use fogcut_formats::{AmbiguousUnits, Error, Fill, ProblemFile, Trace, TraceOptions};

const SITES: &str = "name,rate,capacity\ngw1,10,1000000\ngw2,20,1000000\n";
const RATES: [[f64; 2]; 2] = [[900.0, 400.0], [950.0, 420.0]];

#[derive(Debug, Default)]
struct Read {
    times: Vec<String>,
    rates: Vec<Vec<f64>>,
    warnings: String,
}

fn open(
    file: &ProblemFile,
    text: &str,
    set: impl FnOnce(&mut TraceOptions),
) -> Result<(Trace, impl Drop), Error> {
    let saved = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&saved, text).unwrap();
    let mut options = TraceOptions::default();
    set(&mut options);
    Ok((Trace::open_with(&saved, file, &options)?, saved))
}

fn read_for(file: &ProblemFile, text: &str, set: impl FnOnce(&mut TraceOptions)) -> Result<Read, Error> {
    let (mut trace, _saved) = open(file, text, set)?;
    let mut read = Read::default();
    for step in &mut trace {
        let step = step?;
        read.times.push(step.time);
        read.rates.push(step.rates);
    }
    read.warnings = trace.take_warnings().iter().map(ToString::to_string).collect();
    Ok(read)
}

fn read(text: &str, set: impl FnOnce(&mut TraceOptions)) -> Result<Read, Error> {
    read_for(&common::read(SITES, "").unwrap(), text, set)
}

/// Checks that a trace is refused by a message with that `flag`, and reads it with the option `set`.
#[track_caller]
fn settled(text: &str, flag: &str, set: impl FnOnce(&mut TraceOptions)) -> Read {
    let refusal = read(text, |_| {}).unwrap_err().message;
    assert!(refusal.contains(flag), "{refusal}");
    read(text, set).unwrap()
}

const INFLUX: &str = "#group,false,false,false,false,true\r
#datatype,string,long,dateTime:RFC3339,double,string\r
#default,_result,,,,\r
,result,table,_time,_value,host\r
,,0,2026-01-01T00:00:00Z,900,gw1\r
,,0,2026-01-01T01:00:00Z,950,gw1\r
\r
#group,false,false,true,true,false,false,true\r
#datatype,string,long,dateTime:RFC3339,string,dateTime:RFC3339,double,string\r
#default,_result,,,,,,\r
,result,table,_start,host,_time,_value,rack\r
,,1,2025-01-01T00:00:00Z,gw2,2026-01-01T00:00:00Z,400,b\r
,,1,2025-01-01T00:00:00Z,gw2,2026-01-01T01:00:00Z,420,b\r
";

const PROMETHEUS: &str = r#"{"status": "success", "data": {"resultType": "matrix", "result": [
    {"metric": {"job": "edge", "site": "gw2"}, "values": [[1767225600, "400"], [1767229200.000, "4.2e2"]]},
    {"metric": {"job": "edge", "site": "gw1"}, "values": [[1767225600, "900"], [1767229200, "950"]]}]}}"#;

#[test]
fn every_export_gives_the_same_steps() {
    for text in [
        "time,gw1,gw2\n0,900,400\n1,950,420\n",
        "\u{feff}sep=,\r\n\"Time\",\"GW 2\",\"gw1:9100\"\r\n2026-01-01 00:00:00,400 B/s,0.9 kB/s\r\n2026-01-01 01:00:00,420 B/s,950 B/s\r\n",
        ",time,gw1 (kB/s),gw2 B/s\n0,mon,0.9,400\n1,tue,0.95,420\n",
        "Time,\"rx{job=\"\"a,b\"\", host=\"\"gw1\"\"}\",net.mean {host: gw2}\n0,900,400\n1,950,420\n",
        ",result,table,_time,gw1,gw2\n,,0,2026-01-01T00:00:00Z,900,400\n,,0,2026-01-01T01:00:00Z,950,420\n",
        "\"Series\";\"Time\";\"Value\"\n\"gw1\";\"2026-01-01T00:00:00Z\";900\n\"gw1\";\"2026-01-01T01:00:00Z\";950\n\
         \"gw2\";\"2026-01-01T02:00:00+01:00\";420\n\"gw2\";\"2026-01-01T00:00:00Z\";400\n",
        "time,site,value\n10,gw2,420\n9,gw1,900\n10,gw1,950\n9,gw2,400\ntime,site,value\n9,gw2,400\n",
        "t,site,source,rate (B/s)\n0,gw1,a,800\n0,gw1,b,100\n0,gw2,a,400\n1,gw1,a,900\n1,gw1,b,50\n1,gw2,a,420\n",
        "date,time,gateway,state,temp,load\n2026-01-02,1:00,gw1,hot,80,950\n2026-01-01,23:00,gw1,ok,20,900\n\
         2026-01-02,1:00,gw2,ok,21,420\n2026-01-01,23:00,gw2,ok,22,400\n",
        "Time,Series,Value\n0,{host: gw1},900\n0,{host: gw2},400\n1,{host: gw1},950\n1,{host: gw2},420\n",
        INFLUX,
        PROMETHEUS,
    ] {
        let read = read(text, |_| {}).unwrap_or_else(|error| panic!("{text}\n{error}"));
        assert!(read.rates == RATES && read.warnings.is_empty(), "{text}\n{read:?}");
    }
    for text in [INFLUX, PROMETHEUS] {
        assert_eq!(read(text, |_| {}).unwrap().times, ["2026-01-01T00:00:00Z", "2026-01-01T01:00:00Z"]);
    }
    let foreign = "Zeit;Standort;Wert\n2026-01-01;gw1;900\n2026-01-01;gw2;400\n";
    assert_eq!(read(foreign, |_| {}).unwrap().rates, RATES[..1]);
}

#[test]
fn a_flag_picks_the_label_that_names_a_site() {
    let wide =
        "\"Time\",\"{instance=\"\"gw1:9100\"\"}\",\"{instance=\"\"gw2:9100\"\"}\"\n0,900,400\n1,950,420\n";
    let json = PROMETHEUS.replace("site", "instance").replace("gw1", "gw1:9100").replace("gw2", "gw2:9100");
    for text in [wide, &json] {
        let read =
            settled(text, "--site-label instance", |options| options.site_label = Some("instance".into()));
        assert_eq!(read.rates, RATES);
    }
    let link = "time,from,to,value\n0,gw1,gw2,900\n0,gw2,gw1,400\n";
    assert_eq!(
        settled(link, "--site-label", |options| options.site_label = Some("to".into())).rates,
        [[400.0, 900.0]]
    );
}

#[test]
fn a_flag_fills_gaps() {
    for text in [
        "\"Time\",\"gw1\",\"gw2\"\n0,900,NaN\n1,,420\n2,910,410\n",
        "time,site,value\n2,gw1,910\n2,gw2,410\n1,gw2,420\n0,gw1,900\n0,gw2,null\n",
    ] {
        let held = settled(text, "--fill previous", |options| options.fill = Some(Fill::Previous));
        assert_eq!(held.rates, [[900.0, 20.0], [900.0, 420.0], [910.0, 410.0]]);
        assert!(held.warnings.ends_with("--fill previous filled 2 gaps"), "{}", held.warnings);
        let zeroed = settled(text, "--fill zero", |options| options.fill = Some(Fill::Zero));
        assert_eq!(zeroed.rates, [[900.0, 0.0], [0.0, 420.0], [910.0, 410.0]]);
    }
    let silent = settled("t,gw1\n0,900\n", "--fill", |options| options.fill = Some(Fill::Previous));
    assert!(silent.rates == [[900.0, 20.0]] && silent.warnings.contains("no series for the site \"gw2\""));
}

#[test]
fn a_flag_skips_extra_series() {
    for text in ["Time,gw1,gw2,gw3\n0,900,400,x\n", "time,site,value\n7,gw3,1\n0,gw1,900\n0,gw2,400\n"] {
        let read = settled(text, "--skip-extra", |options| options.skip_extra = true);
        assert!(read.rates == RATES[..1] && read.warnings.contains("gw3"), "{read:?}");
    }
}

#[test]
fn a_flag_settles_a_unit() {
    let text = "\u{feff}sep=,\n\"Time\",\"gw1\",\"gw2\"\n0,9.5 kB/s,1.20 Mb/s\n1,850 B/s,12 kb/s\n";
    for (meaning, rate) in [(AmbiguousUnits::Bits, 1500.0), (AmbiguousUnits::Bytes, 12_000.0)] {
        let read = settled(text, "--ambiguous-units", |options| options.ambiguous_units = Some(meaning));
        assert_eq!(read.rates, [[9500.0, 150_000.0], [850.0, rate]]);
    }
    assert_eq!(
        read(PROMETHEUS, |options| options.unit = Some("kbit/s".into())).unwrap().rates[0],
        [112_500.0, 50_000.0]
    );
    let counter = PROMETHEUS.replace(r#""job": "edge""#, r#""__name__": "bytes_total""#);
    assert_eq!(settled(&counter, "--unit", |options| options.unit = Some("B/s".into())).rates, RATES);
}

#[test]
fn two_series_of_a_site_are_never_mixed_in_silence() {
    for text in [
        "time,host,_field,value\n0,gw1,in,900\n0,gw1,out,5\n0,gw2,in,400\n",
        "time,host,dir,value\n0,gw1,in,900\n0,gw1,out,5\n0,gw2,in,400\n",
        "Time,{host: gw1, dir: in};{host: gw1, dir: out};{host: gw2, dir: in}\n0;900;5;400\n"
            .replacen(',', ";", 1)
            .as_str(),
    ] {
        assert_eq!(
            settled(text, "--sum-series", |options| options.sum_series = true).rates,
            [[905.0, 400.0]]
        );
        let label = if text.contains("dir") { "dir" } else { "_field" };
        let chosen = settled(text, "--select", |options| options.select.push((label.into(), "in".into())));
        assert_eq!(chosen.rates, RATES[..1]);
    }
    let apart = "time,host,_field,value\n0,gw1,in,900\n1,gw1,temperature,5\n0,gw2,in,400\n";
    let refusal = read(apart, |options| options.fill = Some(Fill::Previous)).unwrap_err().message;
    assert!(refusal.starts_with("row 3") && refusal.ends_with("--select '_field=in'"), "{refusal}");
}

#[test]
fn flags_name_a_long_tables_columns_and_its_times() {
    let text = "time,site,rx,tx\n0,gw1,900,1\n0,gw2,400,2\n";
    assert_eq!(
        settled(text, "--value-column", |options| options.value_column = Some("rx".into())).rates,
        RATES[..1]
    );
    let text = "tick,site,value\n0,gw1,900\n0,gw2,400\n";
    assert_eq!(
        settled(text, "--time-column", |options| options.time_column = Some("tick".into())).rates,
        RATES[..1]
    );
    let text = "time,site,value\n1/2/2026,gw1,950\n1/2/2026,gw2,420\n2/1/2026,gw1,900\n2/1/2026,gw2,400\n";
    assert_eq!(
        settled(text, "--time-format", |options| options.time_format = Some("%d/%m/%Y".into())).rates,
        RATES
    );
}

#[test]
fn a_trace_that_runs_backward_or_only_rises_is_warned_of() {
    let backward = read("Time,gw1,gw2\n2026-01-02,1,1\n2026-01-01,1,1\n", |_| {}).unwrap().warnings;
    assert!(backward.contains("row 3: \"2026-01-01\" is earlier"), "{backward}");
    let rows: String = (0..20).map(|step| format!("{step},{step}0,{step}00\n")).collect();
    assert!(read(&format!("t,gw1,gw2\n{rows}"), |_| {}).unwrap().warnings.contains("counters"));
}

#[test]
fn a_trace_is_read_as_its_sites_were_and_names_its_faults() {
    let file = common::read("name,devices,capacity\na,1,9\nb,1,9\n", "device_rate = 10").unwrap();
    let read =
        read_for(&file, "\u{feff}Week 1\r\nhour;B;a\r\n0:00;1.250;2,5\r\n1:00;7 B/s;2 devices\r\n", |_| {})
            .unwrap();
    assert!(read.times[0] == "0:00" && read.rates == [[25.0, 12_500.0], [20.0, 7.0]], "{read:?}");
    for (text, cause) in [
        ("t,a,b,c\n", "row 1, column 4 (\"c\"): the problem has no such site"),
        ("t,a,b\n0,1,2\nTotal,1,2\n", "row 3: this looks like a row of totals"),
        ("t,a\n", "row 1: there is no series for the site \"b\""),
        ("a,b\n1,2\n", "The first column must be the time"),
        ("t,a,b\n0,1,2\n1,,2\n", "row 3, column 2 (\"a\"): there is no reading"),
        ("t,a,b\n0,1,-2\n", "row 2, column 3 (\"b\"): \"-2\" is negative"),
        ("t,a,b\n0,1,2\n\"1,1,2\n2,1,2\n", "row 3: a quote"),
        (
            "t,site,value\n0,a,1\n2026-01-01,b,1\n",
            "row 3, column 1 (\"t\"): the time \"2026-01-01\" cannot be compared",
        ),
        (
            r#"{"status":"error","errorType":"bad_data","error":"parse error"}"#,
            "the query failed: \"parse error\"",
        ),
        (
            r#"[{"metric":{"site":"a"},"values":[[0,"+Inf"]]}]"#,
            "series 1: at 1970-01-01T00:00:00Z, \"+Inf\" is outside",
        ),
    ] {
        let message = read_for(&file, text, |_| {}).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn sites_may_have_numbers_for_names() {
    let file = common::read("name,rate,capacity\n1,1,9\n2,1,9\n", "").unwrap();
    for text in ["hour,1,2\n0,2,1\n1,1,2\n", "hour,zone,count\n0,1,2\n0,2,1\n1,1,1\n1,2,2\n"] {
        assert_eq!(read_for(&file, text, |_| {}).unwrap().rates, [[2.0, 1.0], [1.0, 2.0]], "{text}");
    }
}

#[test]
fn a_peak_is_a_sites_own_highest_rate_or_a_quantile_of_them() {
    let file = common::read(SITES, "").unwrap();
    let rows: String =
        (1..=100).map(|step| format!("{step},{},{}\n", step * 37 % 101, 1000 - step)).collect();
    let peaks = |quantile| {
        open(&file, &format!("t,gw1,gw2\n{rows}"), |_| {}).unwrap().0.peaks(quantile).map(|step| step.rates)
    };
    assert_eq!(peaks(1.0).unwrap(), [100.0, 999.0]);
    assert_eq!(peaks(0.95).unwrap(), [95.0, 994.0]);
    assert_eq!(peaks(0.07).unwrap(), [7.0, 906.0]);
    assert!(peaks(0.0).is_err() && peaks(1.5).is_err());
}
