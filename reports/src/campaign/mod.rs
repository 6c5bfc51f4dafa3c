//! A campaign's results, merged from its shards and judged against one another.

mod comparison;
mod paper;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use fogcut_formats::Error;
use fogcut_formats::files::{write_atomically, write_csv};
use fogcut_formats::results::{Record, Verdict, read_results};
use fogcut_judge::{Shard, judge_together};
use fogcut_words::some_of;

use crate::{RCS_IS_RECONSTRUCTED, Report};

/// The runs in some folders of results.
pub struct Campaign {
    runs: Vec<Record>,
    /// Each instance's best objective, from any legal plan.
    best: HashMap<String, f64>,
    /// What is missing or repeated, in words.
    pub warnings: Vec<String>,
}

/// Each value once, in the order of first appearance.
fn distinct<'a>(values: impl Iterator<Item = &'a String>) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    values.map(String::as_str).filter(|value| seen.insert(*value)).collect()
}

fn results_files(folder: &Path) -> Result<Vec<(Shard, PathBuf)>, Error> {
    let entries =
        folder.read_dir().map_err(|error| Error::new(folder, format!("cannot read the folder: {error}")))?;
    let mut files: Vec<_> = entries
        .flatten()
        .filter_map(|entry| Some((Shard::of_file(entry.file_name().to_str()?)?, entry.path())))
        .collect();
    files.sort_by_key(|(shard, _)| (shard.count, shard.index));
    if files.is_empty() {
        Err(Error::new(folder, "there are no results here; `fogcut bench` writes them"))
    } else {
        Ok(files)
    }
}

impl Campaign {
    /// Reads and merges every results file in the folders.
    pub fn read(folders: &[PathBuf]) -> Result<Self, Error> {
        let (mut runs, mut warnings, mut shards) =
            (Vec::new(), Vec::new(), BTreeMap::<usize, BTreeSet<usize>>::new());
        for folder in folders {
            for (shard, path) in results_files(folder)? {
                let records = read_results(&path)?;
                if let Some(last) = records.last().filter(|last| last.planned > records.len()) {
                    warnings.push(format!(
                        "Shard {}/{} is unfinished: it has {} of {} runs.",
                        shard.index,
                        shard.count,
                        records.len(),
                        last.planned
                    ));
                }
                shards.entry(shard.count).or_default().insert(shard.index);
                runs.extend(records);
            }
        }
        for (count, present) in shards {
            let missing: Vec<_> = (1..=count)
                .filter(|index| !present.contains(index))
                .map(|index| format!("{index}/{count}"))
                .collect();
            warnings
                .extend((!missing.is_empty()).then(|| format!("Missing shards: {}.", missing.join(", "))));
        }
        let mut checksums = HashMap::new();
        if let Some(run) =
            runs.iter().find(|run| **checksums.entry(&run.instance).or_insert(&run.checksum) != run.checksum)
        {
            let cause =
                format!("two different problems are both named {:?}, so report on them apart", run.instance);
            return Err(Error::new(folders.last().cloned().unwrap_or_default(), cause));
        }
        let (mut seen, mut repeated) = (HashSet::new(), BTreeSet::new());
        repeated.extend(
            runs.extract_if(.., |run: &mut Record| !seen.insert((run.instance.clone(), run.solver.clone())))
                .map(|run| run.solver),
        );
        if !repeated.is_empty() {
            warnings.push(format!(
                "Some runs of {} are in more than one file. The first of each counts.",
                some_of(repeated)
            ));
        }
        if runs.is_empty() {
            return Err(Error::new(folders.first().cloned().unwrap_or_default(), "no run has finished yet"));
        }
        let best = judge_together(&mut runs);
        Ok(Self { runs, best, warnings })
    }

    /// The table of solvers, header first.
    pub fn summary(&self) -> Vec<Vec<String>> {
        std::iter::once(comparison::SUMMARY.map(String::from).into())
            .chain(comparison::summary(self, None))
            .collect()
    }

    /// Writes the report in every format, with `runs.csv` and `best.csv`.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        self.report().write(folder)?;
        write_atomically(folder.join("runs.csv"), |out| write_csv(out, self.run_rows()))?;
        write_atomically(folder.join("best.csv"), |out| write_csv(out, self.best_rows()))
    }

    /// Every run, with its verdict among all the others.
    pub fn runs(&self) -> &[Record] {
        &self.runs
    }

    /// Its tables and charts.
    pub fn report(&self) -> Report {
        let suites = distinct(self.runs.iter().map(|run| &run.suite));
        let all = |field: fn(&Record) -> String| {
            self.runs.iter().map(field).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join("; ")
        };
        let mut report = Report::new(format!("fogcut benchmark: {}", suites.join(", ")));
        report.text(format!(
            "{} runs on {} instances of {}. Time limit: {}. Run by fogcut {} on {}.",
            self.runs.len(),
            self.instances().len(),
            all(|run| format!("{} version {}", run.suite, run.suite_version)),
            all(|run| format!("{} s", run.time_limit)),
            all(|run| run.fogcut.clone()),
            all(|run| run.hardware.clone())
        ));
        self.warnings.iter().for_each(|warning| report.text(format!("INCOMPLETE. {warning}")));
        if self.solvers().contains(&"rcs") {
            report.text(RCS_IS_RECONSTRUCTED);
        }
        if suites.contains(&"paper") && paper::has_its_groups(self) {
            paper::add(self, &mut report);
        }
        comparison::add(self, &mut report);
        report
    }

    fn solvers(&self) -> Vec<&str> {
        distinct(self.runs.iter().map(|run| &run.solver))
    }

    fn instances(&self) -> Vec<&str> {
        distinct(self.runs.iter().map(|run| &run.instance))
    }

    fn groups(&self) -> Vec<&str> {
        distinct(self.runs.iter().map(|run| &run.group))
    }

    fn runs_of<'a>(
        &'a self,
        solver: &'a str,
        group: Option<&'a str>,
    ) -> impl Iterator<Item = &'a Record> + Clone {
        self.runs
            .iter()
            .filter(move |run| run.solver == solver && group.is_none_or(|group| run.group == group))
    }

    /// How far a run's plan is above the best known, relative to that.
    fn gap(&self, run: &Record) -> Option<f64> {
        let (value, best) = (run.objective_value?, *self.best.get(&run.instance)?);
        Some(if value == best { 0.0 } else { value / best - 1.0 })
    }

    fn run_rows(&self) -> Vec<Vec<String>> {
        let header = "instance,group,sites,seed,solver,verdict,objective_value,lower_bound,gap_to_best,own_seconds,outside_seconds,peak_bytes,detail";
        let row = |run: &Record| {
            let names = [
                &run.instance,
                &run.group,
                &run.sites.to_string(),
                &run.seed.to_string(),
                &run.solver,
                &run.verdict.name().to_owned(),
            ]
            .map(String::clone);
            let figures = [
                run.objective_value,
                run.lower_bound,
                self.gap(run),
                run.own_seconds,
                Some(run.outside_seconds),
                Some(run.peak_bytes as f64),
            ];
            [&names[..], &figures.map(cell), &[run.detail.clone().unwrap_or_default()]].concat()
        };
        std::iter::once(header.split(',').map(String::from).collect())
            .chain(self.runs.iter().map(row))
            .collect()
    }

    /// The bound is fogcut's own, since no one can check another solver's.
    fn best_rows(&self) -> Vec<Vec<String>> {
        let mut bounds = BTreeMap::new();
        for run in &self.runs {
            let own = run
                .lower_bound
                .filter(|_| run.algorithm.as_deref() == Some("exact") && run.verdict != Verdict::FalseClaim);
            let bound: &mut Option<f64> = bounds.entry(&run.instance).or_default();
            *bound = [*bound, run.best_bound, own].into_iter().flatten().reduce(f64::max);
        }
        let row = |(instance, bound): (&String, _)| {
            vec![instance.clone(), cell(self.best.get(instance).copied()), cell(bound)]
        };
        std::iter::once(["instance", "best", "bound"].map(String::from).into())
            .chain(bounds.into_iter().map(row))
            .collect()
    }
}

fn cell(value: Option<f64>) -> String {
    value.map_or(String::new(), |value| value.to_string())
}
