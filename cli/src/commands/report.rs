use std::path::PathBuf;

use fogcut_formats::Error;
use fogcut_reports::Campaign;

use crate::{Exit, terminal};

#[derive(clap::Args, Default)]
#[command(after_help = "Example:\n  fogcut report results")]
pub struct Args {
    /// Folders of results. Their shards are merged
    #[arg(value_name = "DIR", required = true)]
    pub folders: Vec<PathBuf>,
    /// The folder for the report [default: the first folder of results]
    #[arg(long, short, value_name = "DIR")]
    pub output: Option<PathBuf>,
    /// Report only on these solvers
    #[arg(long, value_name = "SOLVERS", value_delimiter = ',', requires = "output")]
    pub only: Vec<String>,
    /// Report only on these groups of instances
    #[arg(long, value_name = "GROUPS", value_delimiter = ',', requires = "output")]
    pub group: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let mut campaign = Campaign::read(&args.folders)?;
    campaign.keep(&args.group, &args.only).map_err(|cause| Error::new(&args.folders[0], cause))?;
    campaign.warnings.iter().for_each(terminal::warn);
    let folder = args.output.as_ref().unwrap_or(&args.folders[0]);
    campaign.write(folder)?;
    terminal::print(&format!(
        "{}\nWrote {}",
        terminal::table(&campaign.summary()),
        folder.join("report.html").display()
    ))?;
    Ok(Exit::Done)
}
