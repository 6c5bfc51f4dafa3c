//! Rows that sum others are skipped or warned of, and real sites are kept.

mod common;

use common::{read, warnings};

/// The sites' names, and the warnings, for rows that are written `name rate capacity` and split by commas.
fn judged(rows: &str) -> (String, String) {
    let line = |row: &str| row.split(' ').collect::<Vec<_>>().join(",").replace('_', " ") + "\n";
    let table: String = rows.split(", ").map(line).collect();
    let file = read(format!("name,rate (MB/s),capacity (GB)\n{table}"), "").unwrap();
    let names: Vec<&str> = file.problem.sites().iter().map(|site| site.name).collect();
    (names.join(" "), warnings(&file))
}

#[test]
fn subtotals_are_skipped_under_any_name() {
    for rows in [
        "g1 1 2, g2 2 2, North_total 3 4, g3 4 2, g4 7 2, South_total 11 4, Grand_Total 14 8",
        "g1 1 2, g2 2 2, Subtotal 3 2, g3 4 2, Subtotal 4 2, g4 7 2",
        "g1 1 2, g2 2 2, g3 4 2, g4 7 2, Zwischensumme 11.004 4",
        "g1 1 2, g2 2 2, g3 4 2, g4 7 2, 合計 14 8",
        "TOTAL: 14 8, g1 1 2, g2 2 2, g3 4 2, g4 7 2",
        "g1 1 2, g2 2 2, _ 3 4, g3 4 2, g4 7 2, _ 11 4",
        "g1 1 2, g2 2 2, North 3, g3 4 2, g4 7 2",
        "g1 1 2, g2 2 2, North 3 4, g3 4 2, g4 7 2, South 11 4, Fleet 14 8",
        "North 3 4, g1 1 2, g2 2 2, South 11 4, g3 4 2, g4 7 2, Grand_Total 14 8",
    ] {
        let (names, told) = judged(rows);
        assert_eq!(names, "g1 g2 g3 g4", "{rows}");
        assert!(told.contains("skipped the row") && !told.contains("taken for"), "{rows}: {told}");
    }
    let lone = "g0 5 1, West 5 1, g1 1 2, g2 2 2, North 3 4, g3 4 2, g4 7 2, South 11 4";
    assert_eq!(judged(lone).0, "g0 g1 g2 g3 g4");
}

#[test]
fn a_row_that_may_be_a_site_is_kept_and_named() {
    for (rows, doubted) in [
        ("g1 1 2, g2 2 2, North 3 4, g3 4 2, g4 7 2", "North"),
        ("g1 1 2, g2 2 2, g3 4 2, All 7 2", "All"),
        ("g1 1 2, g2 3 2, Average 2 2", "Average"),
        ("g1 1 2, g2 3 2, Total 9 4", "Total"),
    ] {
        let (names, told) = judged(rows);
        assert_eq!(names.split(' ').count(), rows.split(", ").count(), "{rows}");
        assert!(told.contains(&format!("the row {doubted:?} is taken for a site")), "{rows}: {told}");
    }
}

#[test]
fn sites_that_add_up_by_chance_are_left_in_peace() {
    for rows in [
        "g1 1 1, g2 1 1, g3 2 2, g4 1 1, g5 1 1, g6 2 2",
        "a 1 2, b 2 2, c 3 4",
        "harbour 1 2, airport 1 2, mill 3 4, dock 3 4",
        "harbour 1 2, airport 2 2, mill 3 2",
        "harbour 0 2, airport 0 2, Summerhill 0 4",
    ] {
        let (names, told) = judged(rows);
        assert_eq!((names.split(' ').count(), told.as_str()), (rows.split(", ").count(), ""), "{rows}");
    }
}

#[test]
fn a_fault_after_a_subtotal_is_in_the_right_row() {
    for (last, cause) in [("g1,5,9", "an earlier site has the same name"), (",5,9", "the name is empty")] {
        let table = format!("name,rate,capacity\ng1,1,9\ng2,2,9\nTotal,3,18\nname,rate,capacity\n{last}\n");
        let message = read(table, "").unwrap_err().message;
        assert!(message.starts_with("row 6, column 1") && message.ends_with(cause), "{message}");
    }
}
