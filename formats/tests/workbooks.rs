//! A workbook gives the sites that it shows, or a message.

mod common;

use common::{figures, read_in, warnings};
use fogcut_formats::{Error, ProblemFile, read_sites};
use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};

fn read(workbook: &mut Workbook, extra: &str) -> Result<ProblemFile, Error> {
    let folder = tempfile::tempdir().unwrap();
    workbook.save(folder.path().join("sites.xlsx")).unwrap();
    read_in(folder.path(), "sites.xlsx", extra)
}

/// Adds a sheet with a row for each of some sites, each with a rate of 10 and a capacity of 1000.
fn add_sheet<'a>(workbook: &'a mut Workbook, name: &str, sites: &[&str]) -> &'a mut Worksheet {
    let sheet = workbook.add_worksheet().set_name(name).unwrap();
    sheet.write_row(0, 0, ["name", "rate", "capacity", "uplink", "note"]).unwrap();
    for (row, site) in (1..).zip(sites) {
        sheet.write(row, 0, *site).unwrap().write_row(row, 1, [10, 1000]).unwrap();
    }
    sheet
}

#[test]
fn a_workbook_gives_the_same_sites_as_text() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "Read me").unwrap();
    let sheet = workbook.add_worksheet();
    sheet.merge_range(0, 0, 0, 3, "Gateways", &Format::new()).unwrap();
    sheet.write_row(2, 1, ["name", "rate (kB/s)", "capacity (MiB)"]).unwrap();
    sheet.write(3, 1, "0042").unwrap().write_row(3, 2, [1.25, 1.5]).unwrap();
    sheet.write(5, 1, "東京").unwrap().write(5, 2, "2.5 B/s").unwrap().write(5, 3, 2048).unwrap();
    assert_eq!(figures(&read(&mut workbook, "").unwrap()), common::EXPECTED);
}

#[test]
fn the_visible_sheet_is_read_and_named_and_any_can_be_chosen() {
    let mut workbook = Workbook::new();
    add_sheet(&mut workbook, "2023", &["old"]).set_hidden(true);
    add_sheet(&mut workbook, "2024", &["new"]).set_active(true);
    add_sheet(&mut workbook, "Planned", &["next"]);

    let file = read(&mut workbook, "").unwrap();
    assert_eq!(figures(&file)[0].0, "new");
    let told = r#"read the sheet "2024", and not "2023", "Planned"; choose one with --sheet"#;
    assert!(warnings(&file).contains(told), "{}", warnings(&file));

    for (sheet, site) in [("2023", "old"), ("'planned'", "next")] {
        let file = read(&mut workbook, &format!("sheet = {sheet}")).unwrap();
        assert_eq!(figures(&file)[0].0, site);
        assert!(!warnings(&file).contains("choose one"));
    }
    let message = read(&mut workbook, "sheet = 'Planed'").unwrap_err().message;
    assert!(message.ends_with(r#""2023", "2024", "Planned"; did you mean "Planned"?"#), "{message}");
}

#[test]
fn a_formula_counts_by_its_stored_value() {
    let with_uplink = |column, stored: &str| {
        let mut workbook = Workbook::new();
        let sheet = add_sheet(&mut workbook, "Sites", &["a"]).set_formula_result_default(stored);
        sheet.write_formula(1, column, Formula::new("B2*2")).unwrap();
        read(&mut workbook, "")
    };
    assert_eq!(with_uplink(3, "20").unwrap().problem.sites().at(0).uplink, Some(20.0));

    for (column, stored) in [(1, "0"), (3, "")] {
        let told = warnings(&with_uplink(column, stored).unwrap());
        assert!(told.contains("no formula in this sheet has stored anything but 0"), "{told}");
    }
    assert!(!warnings(&with_uplink(4, "0").unwrap()).contains("formula"), "the notes are not read");

    let unstored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/unstored-formula.xlsx");
    let message = read_sites(unstored, None).unwrap_err().message;
    let cause = r#"row 2, column 4 ("uplink"): this is a formula with no stored value"#;
    assert!(message.starts_with("sheet ") && message.contains(cause), "{message}");
}

#[test]
fn a_merged_limit_holds_for_each_of_its_rows() {
    let mut workbook = Workbook::new();
    let sheet = add_sheet(&mut workbook, "Sites", &["a", "b", "c", "d"]);
    sheet.merge_range(1, 3, 3, 3, "5 kB/s", &Format::new()).unwrap();
    let file = read(&mut workbook, "").unwrap();
    let uplinks: Vec<_> = file.problem.sites().iter().map(|site| site.uplink).collect();
    assert_eq!(uplinks, [Some(5000.0), Some(5000.0), Some(5000.0), None]);
    assert_eq!(warnings(&file).matches(r#"column 4 ("uplink"): this cell is merged"#).count(), 1);
}

#[test]
fn a_cell_merged_across_two_figures_is_refused() {
    let mut workbook = Workbook::new();
    add_sheet(&mut workbook, "Sites", &["a"]).merge_range(1, 2, 1, 3, "1000", &Format::new()).unwrap();
    let message = read(&mut workbook, "").unwrap_err().message;
    assert!(message.contains(r#"row 2, column 4 ("uplink"): this cell is merged"#), "{message}");
}

#[test]
fn headings_may_be_merged_over_two_rows() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    for (column, heading) in (0..).zip(["name", "rate", "capacity"]) {
        sheet.merge_range(0, column, 1, column, heading, &Format::new()).unwrap();
    }
    sheet.write(1, 3, "note").unwrap().write(2, 0, "a").unwrap().write_row(2, 1, [10, 1000]).unwrap();
    assert_eq!(figures(&read(&mut workbook, "").unwrap()), [("a", 10.0, Some(1000.0))]);
}
