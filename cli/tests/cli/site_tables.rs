//! Other people's site tables, through `import` and `solve`.

use serde_json::json;

use crate::{Desk, assert_has};

const IMPORT: &str = "fogcut import job.dot --site-table sites.csv --bandwidth 1Gbit/s -o job.toml";

fn desk(table: &str) -> Desk {
    let desk = Desk::new();
    desk.write("job.dot", "digraph { in -> filter -> out }");
    desk.write("sites.csv", table);
    desk
}

/// The first site of the imported problem, in bare numbers.
fn first_site(desk: &Desk, flags: &str) -> serde_json::Value {
    desk.expect(0, &format!("fogcut export job.toml --format json {flags}")).json()["sites"][0].clone()
}

#[test]
fn import_names_the_flags_that_map_other_headings() {
    let desk = desk("sn,num_users,cpu_milli,memory_mib\nedge-a,40,4000,2048\nedge-b,15,2000,1024\n");
    let refusal = desk.expect(2, IMPORT).err;
    assert_has(&refusal, "--column 'name=its heading' --column 'rate=its heading'");
    assert!(!refusal.contains("[columns]"), "{refusal}");

    desk.expect(0, &format!("{IMPORT} --column name=sn --column devices=num_users --device-rate 1kB/s"));
    let site = first_site(&desk, "");
    assert_eq!(
        [&site["name"], &site["rate"], &site["cores"], &site["capacity"]],
        [&json!("edge-a"), &json!(4e4), &json!(4.0), &json!(2_147_483_648.0)]
    );

    desk.write("other.csv", "host,\"users, peak\",cpu_milli,memory_mib\nmill,7,1000,1\n");
    let site = first_site(&desk, "--site-table other.csv --column 'devices=users, peak,name=host'");
    assert_eq!([&site["name"], &site["rate"]], [&json!("mill"), &json!(7e3)]);
    assert_has(&desk.expect(2, &format!("{IMPORT} --column ram=memory_mib")).err, "unknown key \"ram\"");
}

#[test]
fn import_guesses_memory_in_bytes_and_no_figure_from_text() {
    let desk = desk("name,rate,ram_gb\na,1 MB/s,2\n");
    desk.expect(0, IMPORT);
    assert_eq!(first_site(&desk, "")["capacity"], 2e9);

    desk.write(
        "sites.csv",
        "Gateway,RAM (GB),Sensors,Vibration msgs/s,Camera msgs/s,Total msgs/s\ngw-1,1,vib+cam,17,7,24\n",
    );
    desk.expect(0, &format!("{IMPORT} --message-size 1kB"));
    assert_eq!(first_site(&desk, "")["rate"], 24e3);
}
