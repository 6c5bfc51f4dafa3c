//! Runs what a suite's results file does not hold yet.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use fogcut_formats::files::create_folder;
use fogcut_formats::read_problem;
use fogcut_formats::results::Record;
use fogcut_judge::Shard;
use fogcut_solver::Error;
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use crate::journal::Journal;
use crate::prepared::Prepared;
use crate::suite::{Case, Origin, best_known, scrambled};
use crate::{Contender, Host, Suite};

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

    /// The solvers of each instance that fall to a shard. A solver's sequence of plans stays in one shard.
    fn share(&self, shard: Shard) -> Vec<(&Case, Vec<&Contender>)> {
        let of_case = |(index, case): (usize, &Case)| {
            let is_ours = |contender: &&Contender| {
                (if contender.is_stateful() { case.chain } else { index }) % shard.count == shard.index - 1
            };
            self.contenders
                .iter()
                .filter(|contender| !case.skip.contains(&contender.name))
                .filter(is_ours)
                .collect()
        };
        self.cases.iter().zip(self.cases.iter().enumerate().map(of_case)).collect()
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
                Some(setup) if *setup != run.setup => format!("{:?} as {}", run.solver, run.setup),
                _ => continue,
            };
            bail!(fogcut_formats::Error::new(
                folder,
                format!("this folder has results of {other}; use another folder or name")
            ));
        }
        // A bad file should stop the campaign now, not hours in.
        let mut checksums = HashMap::new();
        for case in &self.cases {
            let site_table = match &case.origin {
                Origin::File(path) => read_problem(path)?.site_table,
                Origin::Generated(_) => None,
            };
            checksums.insert(&case.name, case.checksum(site_table)?);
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

/// Runs a shard of a suite into a folder.
pub fn run_campaign(
    suite: &Suite,
    shard: Shard,
    folder: &Path,
    host: &Host,
    mut tell: impl FnMut(Event),
) -> Result<()> {
    create_folder(&folder.join("plans"))?;
    let (mut journal, earlier) = Journal::open(&folder.join(shard.file_name()))?;
    suite.validate(&earlier, folder)?;
    let done: HashSet<(&str, &str)> =
        earlier.iter().map(|run| (run.instance.as_str(), run.solver.as_str())).collect();
    let is_due =
        |case: &Case, contender: &Contender| !done.contains(&(case.name.as_str(), contender.name.as_str()));
    let share = suite.share(shard);
    let due: usize = share
        .iter()
        .map(|(case, contenders)| contenders.iter().filter(|contender| is_due(case, contender)).count())
        .sum();
    tell(Event::Started { planned: done.len() + due, done: done.len() });

    let mut shared = Record::new(&suite.name, suite.version);
    shared.planned = done.len() + due;
    shared.time_limit = suite.time_limit;
    shared.hardware = hardware();
    // A fixed name, so that what a killed campaign left here is cleared by the next.
    let scratch =
        std::path::absolute(folder.join(format!(".fogcut-scratch-{}-of-{}", shard.index, shard.count)))?;
    let known = best_known()?;
    let mut previous: HashMap<(usize, &str), PathBuf> = HashMap::new();
    for (case, contenders) in &share {
        let mut prepared = None;
        for contender in contenders {
            let kept = folder
                .join("plans")
                .join(format!("{:016x}.json", scrambled(&format!("{}\n{}", case.name, contender.name))));
            if is_due(case, contender) {
                tell(Event::Running(&contender.name, &case.name));
                let instance = match &mut prepared {
                    Some(instance) => instance,
                    none => none.insert(Prepared::new(
                        case,
                        &scratch,
                        &shared,
                        known.get(case.name.as_str()).copied(),
                        host,
                    )?),
                };
                let record = instance.run(
                    suite,
                    contender,
                    host,
                    previous.get(&(case.chain, &contender.name)),
                    &kept,
                )?;
                journal.append(&record)?;
                tell(Event::Finished(&record));
            }
            if kept.exists() {
                previous.insert((case.chain, &contender.name), kept);
            }
        }
    }
    let _ = std::fs::remove_dir_all(scratch);
    Ok(())
}
