//! The problem as an outside solver gets it.

use std::io::{self, Write};

use fogcut_solver::{Cut, FrontierCut, Problem, Site, SiteOptions, frontier, site_options};

use crate::problem::shape::{CutEntry, FrontierEntry, OptionEntry, ProblemShape, SiteEntry};
use crate::value::{Pairs, Rate};
use crate::{Draft, version};

/// Writes a problem as JSON in bare numbers, with its [`frontier`](fogcut_solver::frontier) and each site's
/// prices, so that a short script can solve it. [`read_problem`](crate::read_problem) reads it back.
///
/// Any previous plan, with its move cost, is left out. A problem that is not [plain](Problem::is_plain) has no
/// frontier, and is written with each site's options instead.
///
/// # Errors
/// `out` fails, or the problem has headroom, which a file has no place for.
pub fn write_json(out: impl Write, problem: &Problem, frontier: &[FrontierCut]) -> io::Result<()> {
    if !problem.is_plain() {
        return write_json_with_options(
            out,
            problem,
            Some(&site_options(problem).map_err(io::Error::other)?),
        );
    }
    write_plain(out, problem, frontier, None)
}

/// Writes one step of a trace. It is as [`write_json`] has it, but a plain problem has options too, since only their
/// costs include the moves.
///
/// # Errors
/// As for [`write_json`].
pub fn write_step_json(out: impl Write, problem: &Problem) -> io::Result<()> {
    let options = site_options(problem).map_err(io::Error::other)?;
    if !problem.is_plain() {
        return write_json_with_options(out, problem, Some(&options));
    }
    write_plain(out, problem, &frontier(problem).map_err(io::Error::other)?, Some(&options))
}

fn write_plain(
    out: impl Write,
    problem: &Problem,
    frontier: &[FrontierCut],
    options: Option<&SiteOptions>,
) -> io::Result<()> {
    let entry = |cut: &FrontierCut| FrontierEntry {
        fog: names(problem, &cut.cut),
        compute: cut.compute,
        traffic: cut.traffic,
    };
    let mut file = ProblemShape {
        frontier: Some(frontier.iter().map(entry).collect()),
        cuts: options.map(|options| cut_entries(problem, options)),
        ..Draft::from(problem).file()
    };
    if options.is_some()
        || problem.sites().iter().any(|site| !site.has.is_empty() || site.price_per_gb.is_some())
    {
        file.format = Some(version::SECOND);
    }
    write(out, problem, &file, |index, site| {
        let (compute_price, traffic_price) = problem.prices(index);
        SiteEntry {
            rate: Some(Rate(site.rate)),
            compute_price: Some(compute_price),
            traffic_price: Some(traffic_price),
            options: options.map(|options| option_entries(options, index)),
            ..SiteEntry::without_load(site)
        }
    })
}

/// Writes a problem as JSON in bare numbers, with each site's [options](fogcut_solver::site_options) if they are given.
///
/// It has no `frontier`, and each site has `rates` and no `rate`. So a script that was written for plain problems
/// fails on it, and does not solve another problem.
///
/// # Errors
/// As for [`write_json`].
pub fn write_json_with_options(
    out: impl Write,
    problem: &Problem,
    options: Option<&SiteOptions>,
) -> io::Result<()> {
    let cuts = options.map(|options| cut_entries(problem, options));
    let file = ProblemShape { format: Some(version::SECOND), cuts, ..Draft::from(problem).file() };
    write(out, problem, &file, |index, site| {
        let sources = problem.application().sources().iter().enumerate();
        let rates =
            sources.map(|(source, each)| (each.name.clone(), Rate(problem.source_rate(index, source))));
        SiteEntry {
            rates: Some(Pairs(rates.collect())),
            options: options.map(|options| option_entries(options, index)),
            ..SiteEntry::without_load(site)
        }
    })
}

fn cut_entries(problem: &Problem, options: &SiteOptions) -> Vec<CutEntry> {
    options.cuts().iter().map(|cut| CutEntry { fog: names(problem, cut) }).collect()
}

fn option_entries(options: &SiteOptions, site: usize) -> Vec<OptionEntry> {
    options
        .at(site)
        .map(|each| OptionEntry { cut: each.cut, cost: each.cost, traffic: each.traffic })
        .collect()
}

fn names(problem: &Problem, cut: &Cut) -> Vec<String> {
    problem.application().names(cut).into_iter().map(str::to_owned).collect()
}

/// Writes the sites one at a time, after the rest of the file.
fn write(
    mut out: impl Write,
    problem: &Problem,
    file: &ProblemShape,
    entry: impl Fn(usize, Site) -> SiteEntry,
) -> io::Result<()> {
    if problem.headroom() > 0.0 {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "a problem file has no place for headroom"));
    }
    out.write_all(b"{\n")?;
    for (key, value) in serde_json::json!(file).as_object().into_iter().flatten() {
        writeln!(out, "  \"{key}\": {value},")?;
    }
    out.write_all(b"  \"sites\": [")?;
    for (index, site) in problem.sites().iter().enumerate() {
        out.write_all(if index == 0 { b"\n    " } else { b",\n    " })?;
        serde_json::to_writer(&mut out, &entry(index, site))?;
    }
    out.write_all(b"\n  ]\n}\n")
}
