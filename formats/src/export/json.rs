//! The problem as an outside solver gets it.

use std::io::{self, Write};

use fogcut_solver::{FrontierCut, Problem};

use crate::Draft;
use crate::problem::shape::{FrontierEntry, ProblemShape, SiteEntry};
use crate::value::{Count, Rate, Ratio, Size, Time};

/// Writes a problem as JSON in bare numbers, with its [`frontier`](fogcut_solver::frontier) and each site's
/// prices, so that a short script can solve it. [`read_problem`](crate::read_problem) reads it back.
///
/// Any previous plan, with its move cost, is left out.
///
/// # Errors
/// `out` fails, or the problem has headroom, which a file has no place for.
pub fn write_json(mut out: impl Write, problem: &Problem, frontier: &[FrontierCut]) -> io::Result<()> {
    if problem.headroom() > 0.0 {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "a problem file has no place for headroom"));
    }
    let entry = |cut: &FrontierCut| {
        let fog = problem.application().names(&cut.cut).into_iter().map(str::to_owned).collect();
        FrontierEntry { fog, compute: cut.compute, traffic: cut.traffic }
    };
    let file =
        ProblemShape { frontier: Some(frontier.iter().map(entry).collect()), ..Draft::from(problem).file() };
    out.write_all(b"{\n")?;
    for (key, value) in serde_json::json!(file).as_object().into_iter().flatten() {
        writeln!(out, "  \"{key}\": {value},")?;
    }
    out.write_all(b"  \"sites\": [")?;
    for (index, site) in problem.sites().iter().enumerate() {
        let (compute_price, traffic_price) = problem.prices(index);
        let entry = SiteEntry {
            name: site.name.into(),
            rate: Some(Rate(site.rate)),
            devices: None,
            capacity: site.capacity.map(Size),
            cores: site.cores.map(Count),
            relative_speed: site.relative_speed.map(Ratio),
            uplink: site.uplink.map(Rate),
            delay: site.delay.map(Time),
            compute_price: Some(compute_price),
            traffic_price: Some(traffic_price),
        };
        out.write_all(if index == 0 { b"\n    " } else { b",\n    " })?;
        serde_json::to_writer(&mut out, &entry)?;
    }
    out.write_all(b"\n  ]\n}\n")
}
