//! The results file, appended to so that a kill at any moment loses at most the run in hand.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use fogcut_formats::results::{Record, read_results};

pub(crate) struct Journal(File);

impl Journal {
    /// Opens the file for this process alone, and gives the runs that it already holds.
    pub fn open(path: &Path) -> Result<(Self, Vec<Record>)> {
        let mut file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(path)
            .with_context(|| format!("cannot open {}", path.display()))?;
        // Some network file systems have no locks, and a campaign should still run there.
        if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() {
            bail!("another campaign is writing to {}", path.display());
        }
        let (records, mut bytes) = (read_results(path)?, Vec::new());
        file.read_to_end(&mut bytes)?;
        file.set_len(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last as u64 + 1))?;
        Ok((Self(file), records))
    }

    pub fn append(&mut self, record: &mut Record) -> Result<()> {
        record.format = record.oldest_format();
        self.0.write_all(format!("{}\n", serde_json::to_string(record)?).as_bytes())?;
        Ok(self.0.sync_data()?)
    }
}
