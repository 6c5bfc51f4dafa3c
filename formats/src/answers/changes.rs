//! `fogcut solve --changes`.

use std::io::{self, Write};

use fogcut_solver::{Change, Problem};

use crate::files::write_csv;

const HEADER: [&str; 4] = ["site", "change", "stop", "start"];

/// Writes a CSV row for each changed site, and for each that is `gone` from the problem.
///
/// # Errors
/// `out` fails.
pub fn write_changes(
    mut out: impl Write,
    problem: &Problem,
    changes: &[Change],
    gone: &[String],
) -> io::Result<()> {
    write_csv(&mut out, change_rows(problem, changes, gone))
}

/// The rows that [`write_changes`] writes, header first.
pub fn change_rows(
    problem: &Problem,
    changes: &[Change],
    gone: &[String],
) -> impl Iterator<Item = [String; 4]> {
    let changed = changes.iter().flat_map(|change| {
        let [stop, start] =
            [&change.stop, &change.start].map(|cut| problem.application().names(cut).join("; "));
        let names = change.sites.iter().map(|&site| problem.sites().name(site));
        names.map(move |name| [name, change.kind.name(), &stop, &start].map(String::from))
    });
    let gone = gone.iter().map(|name| [name, "gone", "", ""].map(String::from));
    std::iter::once(HEADER.map(String::from)).chain(changed).chain(gone)
}
