//! A suite's instances as files, for a program that runs its own experiments.

use std::path::Path;

use anyhow::Result;
use fogcut_formats::files::{create_folder, write_atomically, write_csv};

use crate::Suite;
use crate::attempt::write_for_a_solver;
use crate::case::Staged;
use crate::names::file_stem;

const INDEX: &str = "instances.csv";
const TRACE: &str = "trace.csv";
const VALUE: &str = "value (B/s)";
const HEADER: [&str; 8] = ["instance", "group", "folder", "sites", "seed", "move_cost", "best", "bound"];

impl Suite {
    /// Writes a folder for each instance, and a table of them all. It gives their number.
    pub fn export(&self, folder: &Path) -> Result<usize> {
        create_folder(folder)?;
        let mut rows = vec![HEADER.map(String::from)];
        for ((_, case), listed) in self.kept_cases().zip(self.listed()?) {
            let stem = file_stem(&case.name);
            let own = folder.join(&stem);
            let staged = case.stage(&own)?;
            write_atomically(own.join("problem.json"), |out| write_for_a_solver(out, &staged.problem))?;
            let sites = staged.problem.sites().len();
            if case.load.is_some() {
                write_atomically(own.join(TRACE), |out| write_csv(out, trace_rows(&staged)))?;
            }
            let cell = |value: Option<f64>| value.map_or(String::new(), |value| value.to_string());
            rows.push([
                case.name.clone(),
                case.group.clone(),
                stem,
                sites.to_string(),
                case.seed.to_string(),
                cell(listed.move_cost),
                cell(listed.best_known),
                cell(listed.best_bound),
            ]);
        }
        write_atomically(folder.join(INDEX), |out| write_csv(out, &rows))?;
        Ok(rows.len() - 1)
    }
}

/// A long table in bytes a second, which suits both of an instance's problem files. Its times count the steps.
fn trace_rows(Staged { problem, steps, .. }: &Staged) -> impl Iterator<Item = Vec<String>> {
    let sources = problem.application().sources();
    let is_by_source = steps.iter().any(|step| step.source_rates.is_some());
    let header = if is_by_source { &["time", "site", "source", VALUE][..] } else { &["time", "site", VALUE] };
    let rates_at_a_site = if is_by_source { sources.len() } else { 1 };
    let rows = (1_usize..).zip(steps).flat_map(move |(time, step)| {
        step.source_rates.as_ref().unwrap_or(&step.rates).iter().enumerate().map(move |(index, rate)| {
            let site = problem.sites().name(index / rates_at_a_site).to_owned();
            let source = is_by_source.then(|| sources[index % rates_at_a_site].name.clone());
            [Some(time.to_string()), Some(site), source, Some(rate.to_string())]
                .into_iter()
                .flatten()
                .collect()
        })
    });
    std::iter::once(header.iter().map(|&heading| heading.into()).collect()).chain(rows)
}
