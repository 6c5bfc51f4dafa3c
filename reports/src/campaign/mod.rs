//! A campaign's results, merged from its shards and judged against one another.

mod curves;
mod pairs;
mod paper;
mod rows;
mod scores;
mod summary;
mod weights;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use fogcut_formats::Error;
use fogcut_formats::files::{write_atomically, write_csv};
use fogcut_formats::results::{Record, read_results};
use fogcut_judge::{Shard, judge_together};
use fogcut_words::{count, distinct, require_known, show_time, some_of};

use crate::table::Table;
use crate::{RCS_IS_RECONSTRUCTED, Report};

/// The runs in some folders of results.
pub struct Campaign {
    runs: Vec<Record>,
    /// Each instance's best objective, from any legal plan.
    best: HashMap<String, f64>,
    /// Every solver that was read, so that each has one style in the charts, whichever others are left out.
    palette: Vec<String>,
    /// What is missing, repeated or mixed, in words.
    pub warnings: Vec<String>,
}

fn key(run: &Record) -> (String, String, u32) {
    (run.instance.clone(), run.solver.clone(), run.repeat)
}

/// A file's runs, with each retry in the place of the run that it retried.
fn last_tries(records: Vec<Record>) -> Vec<Record> {
    let mut runs: Vec<Record> = Vec::new();
    let mut places = HashMap::new();
    for run in records {
        match places.get(&key(&run)).filter(|_| run.retries > 0) {
            Some(&place) => runs[place] = run,
            None => {
                places.insert(key(&run), runs.len());
                runs.push(run);
            }
        }
    }
    runs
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
                let planned = records.last().map_or(0, |last| last.planned);
                let records = last_tries(records);
                if planned > records.len() {
                    warnings.push(format!(
                        "Shard {}/{} is unfinished: it has {} of {} runs.",
                        shard.index,
                        shard.count,
                        records.len(),
                        planned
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
        repeated.extend(runs.extract_if(.., |run: &mut Record| !seen.insert(key(run))).map(|run| run.solver));
        if !repeated.is_empty() {
            warnings.push(format!(
                "Some runs of {} are in more than one file. The first of each counts.",
                some_of(repeated)
            ));
        }
        let mut setups = HashMap::new();
        let mixed = distinct(
            runs.iter()
                .filter(|run| *setups.entry((&run.suite, &run.solver)).or_insert(&run.setup) != &run.setup)
                .map(|run| run.solver.as_str()),
        );
        if !mixed.is_empty() {
            warnings.push(format!(
                "The runs of {} do not all have the same command and limits, and are counted as one.",
                some_of(mixed)
            ));
        }
        if runs.is_empty() {
            return Err(Error::new(folders.first().cloned().unwrap_or_default(), "no run has finished yet"));
        }
        let best = judge_together(&mut runs);
        let palette = solvers_of(&runs).into_iter().map(String::from).collect();
        Ok(Self { runs, best, palette, warnings })
    }

    /// Leaves out all other groups and solvers than these, where any are named. The best known values stay those of all runs.
    pub fn keep(&mut self, groups: &[String], solvers: &[String]) -> Result<(), String> {
        require_known("group", groups, &self.groups())?;
        require_known("solver", solvers, &self.solvers())?;
        let is_kept = |names: &[String], name: &String| names.is_empty() || names.contains(name);
        self.runs.retain(|run| is_kept(groups, &run.group) && is_kept(solvers, &run.solver));
        if self.runs.is_empty() { Err("those solvers have no runs in those groups".into()) } else { Ok(()) }
    }

    /// What a caption must add where processes that were forked are set beside ones that were started.
    fn note_on_forks(&self) -> &'static str {
        let is_forked = |run: &Record| run.setup.starts_with("the Python function");
        if self.runs.iter().any(is_forked) && !self.runs.iter().all(is_forked) {
            " Python functions were forked, so their outside time and memory leave out a start that the others' include."
        } else {
            ""
        }
    }

    /// The table of solvers, header first.
    pub fn summary(&self) -> Vec<Vec<String>> {
        Table::new(&summary::HEADER, summary::rows(self, None)).texts()
    }

    /// Writes the report in every format, and its figures in bare numbers.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        self.report().write(folder)?;
        let write = |(name, rows)| write_atomically(folder.join(name), |out| write_csv(out, rows));
        rows::files(self).into_iter().try_for_each(write)
    }

    /// Every run, with its verdict among all the others.
    pub fn runs(&self) -> &[Record] {
        &self.runs
    }

    /// Its tables and charts.
    pub fn report(&self) -> Report {
        let suites = distinct(self.runs.iter().map(|run| run.suite.as_str()));
        let all = |field: fn(&Record) -> String| {
            self.runs.iter().map(field).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join("; ")
        };
        let mut report = Report::new(format!("fogcut benchmark: {}", suites.join(", ")));
        let time_limits = all(|run| match run.steps {
            Some(steps) => format!("{} for each step of a trace", show_time(run.time_limit / steps as f64)),
            None => format!("{} s", run.time_limit),
        });
        report.setting = format!(" Suite: {}. Time limit: {time_limits}.", suites.join(", "));
        report.text(format!(
            "{} on {} of {}. Time limit: {time_limits}. Run by fogcut {} on {}.",
            count(self.runs.len(), "run"),
            count(self.instances().len(), "instance"),
            all(|run| format!("{} version {}", run.suite, run.suite_version)),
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
        let sections = [
            summary::add_solvers,
            pairs::add,
            weights::add,
            curves::add_profiles,
            summary::add_groups,
            curves::add_convergence,
            curves::add_sizes,
            summary::add_failures,
        ];
        sections.into_iter().for_each(|add| add(self, &mut report));
        report
    }

    fn solvers(&self) -> Vec<&str> {
        solvers_of(&self.runs)
    }

    fn instances(&self) -> Vec<&str> {
        distinct(self.runs.iter().map(|run| run.instance.as_str()))
    }

    fn groups(&self) -> Vec<&str> {
        distinct(self.runs.iter().map(|run| run.group.as_str()))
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

    fn runs_in<'a>(&'a self, group: &'a str) -> impl Iterator<Item = &'a Record> {
        self.runs.iter().filter(move |run| run.group == group)
    }
}

/// In the order of their first runs.
fn solvers_of(runs: &[Record]) -> Vec<&str> {
    distinct(runs.iter().map(|run| run.solver.as_str()))
}
