use std::path::{Path, PathBuf};

use anyhow::Result;
use fogcut_deploy::Flow;
use fogcut_formats::FlowFacts;
use fogcut_formats::files::{has_extension, read_text};
use fogcut_formats::import::{Imported, parse_job};
use fogcut_formats::units::Dimension;
use fogcut_solver::Application;
use fogcut_words::count;

use crate::flows::{self, FlowArgs};
use crate::options::{TableArgs, positive};
use crate::{Exit, inputs, terminal};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  fogcut import examples/import/flink-details.json --site-table examples/import/gateways.csv -o job.toml"
)]
pub struct Args {
    /// The engine's own description of the job
    file: PathBuf,
    #[command(flatten)]
    draft: DraftArgs,
    #[command(flatten)]
    facts: FlowArgs,
}

// How to finish and write an imported problem.
#[derive(clap::Args)]
pub struct DraftArgs {
    /// A CSV or .xlsx table of sites. Columns that --column does not map are mapped by their headings
    #[arg(long, value_name = "FILE")]
    site_table: Option<PathBuf>,
    #[command(flatten)]
    table: TableArgs,
    /// The budget for all sites together, such as "1 Gbit/s"
    #[arg(long, value_name = "RATE", value_parser = positive(Dimension::Rate))]
    bandwidth: Option<f64>,
    /// The size of a message, for a table that counts messages [default: measured, or else assumed]
    #[arg(long, value_name = "SIZE", requires = "site_table", value_parser = positive(Dimension::Size))]
    message_size: Option<f64>,
    /// What one device sends, for a table that counts devices [default: assumed]
    #[arg(long, value_name = "RATE", requires = "site_table", value_parser = positive(Dimension::Rate))]
    device_rate: Option<f64>,
    /// Write to this file, not to standard output
    #[arg(long, short, value_name = "PROBLEM")]
    output: Option<PathBuf>,
    /// Write JSON, not TOML
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    args.draft.check_output(&[&args.file])?;
    let text = read_text(&args.file, fogcut_formats::limits::TEXT_BYTES)?;
    if !Flow::is_flow(&text) {
        if args.facts.facts() != FlowFacts::default() {
            terminal::warn("the flags for a Node-RED flow had no effect: this is another engine's job");
        }
        return args.draft.write(parse_job(&args.file, &text)?);
    }
    let survey = args.facts.survey(Flow::parse(&args.file, &text)?, None)?;
    let imported = survey.import()?;
    flows::note_survey(&survey);
    args.draft.write(imported)
}

/// The table's path as the problem file should give it: short if it is in or below that file's folder.
fn table_path(table: &Path, output: Option<&Path>) -> std::io::Result<String> {
    let table = std::path::absolute(table)?;
    let folder = output.map(std::path::absolute).transpose()?.map(|output| output.with_file_name(""));
    Ok(folder.and_then(|folder| table.strip_prefix(folder).ok()).unwrap_or(&table).display().to_string())
}

/// A source's measured size would otherwise take the place of the one that the user gives.
fn with_source_sizes(application: &Application, size: f64) -> Result<Application> {
    let mut sources = application.sources().to_vec();
    sources.iter_mut().for_each(|source| source.message_size = source.message_size.and(Some(size)));
    Ok(Application::new(sources, application.operators().to_vec(), application.sinks().to_vec())?)
}

fn assumed_figures(application: &Application) -> usize {
    let operators = application.operators();
    let inputs = operators.iter().flat_map(|operator| &operator.inputs);
    let inputs = inputs.chain(application.sinks().iter().flat_map(|sink| &sink.inputs));
    operators.iter().map(|operator| operator.assumed.len()).sum::<usize>()
        + inputs.filter(|input| input.assumed).count()
        + application.sources().iter().filter(|source| source.assumed).count()
}

impl DraftArgs {
    /// Refuses an output that would replace an input, or that could not be read back.
    pub fn check_output(&self, files: &[&PathBuf]) -> Result<()> {
        if let Some(path) = self.output.as_ref().filter(|path| self.json && has_extension(path, "toml")) {
            anyhow::bail!(fogcut_formats::Error::new(path, "with --json, the name must end in .json"));
        }
        inputs::refuse_to_overwrite(&self.output, files.iter().copied().chain(&self.site_table))
    }

    pub fn write(&self, imported: Imported) -> Result<Exit> {
        let Imported { mut draft, message_size, warnings, .. } = imported;
        let mut warnings: Vec<String> = warnings.into_iter().map(|warning| warning.message).collect();
        draft.bandwidth = self.bandwidth;
        if let Some(size) = self.message_size {
            draft.application = with_source_sizes(&draft.application, size)?;
        }
        draft.columns = self.table.columns();
        draft.sheet.clone_from(&self.table.sheet);
        if let Some(table) = &self.site_table {
            (draft.message_size, draft.device_rate) = (self.message_size.or(message_size), self.device_rate);
            warnings.extend(draft.fit_site_table(table)?.into_iter().map(|warning| warning.message));
            draft.site_table = Some(table_path(table, self.output.as_deref())?);
            for (flag, given, kept) in [
                ("message-size", self.message_size, draft.message_size),
                ("device-rate", self.device_rate, draft.device_rate),
            ] {
                warnings.extend(
                    (given.is_some() && kept.is_none())
                        .then(|| format!("--{flag} had no effect: the table has no column that needs it")),
                );
            }
        } else {
            draft.site_table = Some("sites.csv".into());
            draft.comments.push("Put your sites in sites.csv, with the columns name, rate and capacity, or import with --site-table.".into());
            draft.comments.extend(
                message_size.map(|size| {
                    format!("For rates in messages a second, the measured message_size is {size}.")
                }),
            );
        }
        let guesses = assumed_figures(&draft.application);
        warnings.extend((guesses > 0).then(|| {
            format!("marked as assumed: {} that the input does not give", count(guesses, "figure"))
        }));
        warnings.iter().for_each(terminal::warn);

        let is_json = self.json || self.output.as_deref().is_some_and(|path| has_extension(path, "json"));
        let text = if is_json { draft.to_json() } else { draft.to_toml() };
        terminal::emit(self.output.as_deref(), |out| out.write_all(text.as_bytes()))?;
        Ok(Exit::Done)
    }
}
