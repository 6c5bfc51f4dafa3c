//! Runs what a suite's results file does not hold yet.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use fogcut_formats::files::create_folder;
use fogcut_formats::results::Record;
use fogcut_judge::Shard;
use fogcut_solver::Error;
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use crate::case::Case;
use crate::journal::Journal;
use crate::names::scrambled;
use crate::prepared::{PLAN, Prepared, Run};
use crate::suite::best_known;
use crate::{Contender, Host, Suite};

/// Which of a suite's runs to make.
#[derive(Clone, Copy)]
pub struct Part {
    /// The shard that they fall to.
    pub shard: Shard,
    /// Whether those that have failed are made again.
    pub retries_failures: bool,
}

/// What a campaign tells of its progress.
pub enum Event<'a> {
    /// It has `planned` runs, of which an earlier try finished `done`.
    #[expect(missing_docs, reason = "named in the line above")]
    Started { planned: usize, done: usize },
    /// A solver starts on an instance.
    Running(&'a str, &'a str),
    /// A run is recorded.
    Finished(&'a Record),
}

fn hardware() -> String {
    let system = System::new_with_specifics(
        RefreshKind::nothing()
            .with_cpu(CpuRefreshKind::nothing())
            .with_memory(MemoryRefreshKind::nothing().with_ram()),
    );
    let processor = system.cpus().first().map_or("an unknown processor", |cpu| cpu.brand().trim());
    let (cores, memory) = (system.cpus().len(), system.total_memory() as f64 / f64::from(1 << 30));
    format!(
        "{processor}, {cores} cores, {memory:.0} GiB, {} {}",
        std::env::consts::OS,
        std::env::consts::ARCH
    )
}

impl Suite {
    pub(crate) fn setup(&self, contender: &Contender) -> String {
        format!("{} within {} s and {} bytes", contender.describe(), self.time_limit, self.memory_limit)
    }

    /// The runs on an instance that fall to a shard, as solvers and repeats. A solver's sequence of plans stays in one shard.
    fn runs_on<'a>(
        &'a self,
        index: usize,
        case: &'a Case,
        shard: Shard,
    ) -> impl Iterator<Item = (&'a Contender, u32)> {
        let contenders = self.contenders.iter().filter(|contender| !case.skip.contains(&contender.name));
        let repeated = |contender: &'a Contender| {
            (1..=contender.repeats.unwrap_or(self.repeats)).map(move |repeat| (contender, repeat))
        };
        contenders.flat_map(repeated).filter(move |&(contender, repeat)| {
            let place = if case.is_in_a_sequence_for(contender) { case.chain } else { index };
            (place + repeat as usize - 1) % shard.count == shard.index - 1
        })
    }

    fn validate(&self, earlier: &[Record], folder: &Path) -> Result<()> {
        let mut setups = HashMap::new();
        if let Some(twice) = self
            .contenders
            .iter()
            .find(|contender| setups.insert(&contender.name, self.setup(contender)).is_some())
        {
            bail!(Error::invalid(format!("two solvers are named {:?}", twice.name)));
        }
        if setups.is_empty() {
            bail!(Error::invalid("there are no solvers; list some in the suite, or give --solver"));
        }
        for run in earlier {
            let other = match setups.get(&run.solver) {
                _ if (&run.suite, run.suite_version) != (&self.name, self.version) => {
                    format!("the suite {:?}, version {}", run.suite, run.suite_version)
                }
                Some(setup) if *setup != run.setup => {
                    format!("{:?} as {}, and it is now {setup}", run.solver, run.setup)
                }
                _ => continue,
            };
            bail!(fogcut_formats::Error::new(
                folder,
                format!("this folder has results of {other}; use another folder or name")
            ));
        }
        // A bad file should stop the campaign now, not hours in.
        let mut checksums = HashMap::new();
        for (_, case) in self.kept_cases() {
            checksums.insert(&case.name, case.read_files()?);
        }
        if let Some(run) =
            earlier.iter().find(|run| checksums.get(&run.instance).is_some_and(|sum| *sum != run.checksum))
        {
            let cause = format!(
                "this folder has results of {:?} from other files than today's; use another folder",
                run.instance
            );
            bail!(fogcut_formats::Error::new(folder, cause));
        }
        Ok(())
    }
}

/// Runs a part of a suite into a folder.
pub fn run_campaign(
    suite: &Suite,
    part: Part,
    folder: &Path,
    host: &Host,
    mut tell: impl FnMut(Event),
) -> Result<()> {
    let Part { shard, retries_failures } = part;
    create_folder(folder)?;
    let (mut journal, earlier) = Journal::open(&folder.join(shard.file_name()))?;
    suite.validate(&earlier, folder)?;
    // A retry comes later in the file, and so replaces what it retried.
    let recorded: HashMap<(&str, &str, u32), &Record> =
        earlier.iter().map(|run| ((run.instance.as_str(), run.solver.as_str(), run.repeat), run)).collect();
    let find = |case: &Case, contender: &Contender, repeat| {
        recorded.get(&(case.name.as_str(), contender.name.as_str(), repeat)).copied()
    };
    let stands = |run: &&Record| !(retries_failures && run.verdict.is_failure());
    let mut planned = recorded.len();
    let mut done = recorded.len();
    for (index, case) in suite.kept_cases() {
        for found in
            suite.runs_on(index, case, shard).map(|(contender, repeat)| find(case, contender, repeat))
        {
            planned += usize::from(found.is_none());
            done -= usize::from(found.is_some_and(|run| !stands(&run)));
        }
    }
    tell(Event::Started { planned, done });

    let mut shared = Record::new(&suite.name, suite.version);
    shared.planned = planned;
    shared.time_limit = suite.time_limit;
    shared.hardware = hardware();
    // A fixed name, so that what a killed campaign left here is cleared by the next.
    let scratch =
        std::path::absolute(folder.join(format!(".fogcut-scratch-{}-of-{}", shard.index, shard.count)))?;
    let known = best_known()?;
    let mut carried: HashMap<(usize, &str, u32), PathBuf> = HashMap::new();
    for (index, case) in suite.kept_cases() {
        let mut prepared = None;
        for (contender, repeat) in suite.runs_on(index, case, shard) {
            let sequence =
                case.is_in_a_sequence_for(contender).then_some((case.chain, contender.name.as_str(), repeat));
            let found = find(case, contender, repeat);
            let plan = if let Some(run) = found.filter(stands) {
                kept_plan(run, folder)
            } else {
                tell(Event::Running(&contender.name, &case.name));
                let instance = match &mut prepared {
                    Some(instance) => instance,
                    none => none.insert(Prepared::new(
                        case,
                        &scratch,
                        &shared,
                        known.get(&case.name).copied(),
                        host,
                    )?),
                };
                let retries = found.map_or(0, |failed| failed.retries + 1);
                let before = sequence.and_then(|sequence| carried.get(&sequence)).map(PathBuf::as_path);
                let mut record =
                    instance.run(suite, &Run { contender, repeat, retries, before }, host, folder)?;
                journal.append(&mut record)?;
                tell(Event::Finished(&record));
                kept_plan(&record, folder)
            };
            carried.extend(sequence.zip(plan));
        }
    }
    let _ = std::fs::remove_dir_all(scratch);
    Ok(())
}

/// The file with a run's legal plan, if it has one. The first release kept them in a folder of their own.
fn kept_plan(run: &Record, folder: &Path) -> Option<PathBuf> {
    let hashed = || format!("plans/{:016x}.json", scrambled(&format!("{}\n{}", run.instance, run.solver)));
    let file = folder.join(run.files.as_ref().map_or_else(hashed, |files| format!("{files}/{PLAN}")));
    (run.objective_value.is_some() && file.exists()).then_some(file)
}
