//! The command, run as a user runs it.

mod across_sites;
mod campaigns;
mod certificates;
mod changing_load;
mod data;
mod deploying;
mod evaluation;
mod fleets;
mod hosts;
mod limits;
mod losing_nothing;
mod manual;
mod online;
mod pairs;
mod printing;
mod proofs;
mod python_checker;
mod real_cpu;
mod releases;
mod site_tables;
mod solving;
mod stored_files;
mod throughput;
mod watching;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

const FOGCUT: &str = env!("CARGO_BIN_EXE_fogcut");
const CITY: &str = "examples/city/problem.toml";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A scratch folder in which `examples` and `checker` are the repository's, and `fogcut` is on the path.
struct Desk(tempfile::TempDir);

struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        for folder in ["examples", "checker"] {
            std::os::unix::fs::symlink(root().join(folder), desk.path(folder)).unwrap();
        }
        desk
    }

    /// One that also has the files of some folders in `fixtures`.
    fn with_fixtures(folders: &[&str]) -> Self {
        let desk = Self::new();
        for folder in folders {
            let from = root().join("cli/tests/fixtures").join(folder);
            desk.expect(0, &format!("cp -r '{}'/. .", from.display()));
        }
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new("sh");
        let path =
            format!("{}:{}", Path::new(FOGCUT).parent().unwrap().display(), std::env::var("PATH").unwrap());
        command.args(["-c", line]).current_dir(&self.0).env("PATH", path);
        command
    }

    fn run(&self, line: &str) -> Ran {
        let output = self.command(line).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: output.status.code().unwrap_or(-1), out, err }
    }

    /// Runs a line that must end with that status.
    #[track_caller]
    fn expect(&self, status: i32, line: &str) -> Ran {
        let ran = self.run(line);
        assert_eq!(ran.status, status, "{line}\n{}{}", ran.out, ran.err);
        ran
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        self.expect(0, &format!("{line} --json")).json()
    }
}

impl Ran {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, relative: f64) {
    assert!(
        found.as_f64().is_some_and(|found| (found - expected).abs() <= relative * expected.abs()),
        "{found} is not {expected}"
    );
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// Waits for something that another process does.
#[track_caller]
fn eventually(mut condition: impl FnMut() -> bool) {
    let waited = (0..6000).find(|_| {
        condition() || {
            std::thread::sleep(std::time::Duration::from_millis(10));
            false
        }
    });
    assert!(waited.is_some(), "it never happened");
}

/// Whether a live process has that text in its command line.
fn is_running(marker: &str) -> bool {
    let command_line = |entry: std::fs::DirEntry| std::fs::read(entry.path().join("cmdline")).ok();
    std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(command_line)
        .any(|line| String::from_utf8_lossy(&line).contains(marker))
}
