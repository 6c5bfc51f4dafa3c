use std::path::PathBuf;

use fogcut_deploy::{Flow, OperatorFigures, Samples, SourceFigures};
use fogcut_formats::units::Dimension;
use fogcut_words::{show_number, show_percent, show_rate, show_size};

use super::import::DraftArgs;
use crate::flows::{self, FlowArgs};
use crate::options::positive;
use crate::{Exit, terminal};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  fogcut profile examples/sentiment/flows.json --samples examples/sentiment/samples.jsonl --site-table examples/sentiment/sites.csv --time-limit 5 -o sentiment.toml"
)]
pub struct Args {
    /// The flows.json. Its inputs and outputs are replaced, so nothing outside is touched
    flow: PathBuf,
    /// Sample messages, one JSON value on each line
    #[arg(long, value_name = "FILE")]
    samples: PathBuf,
    /// Stop timing the operators after this long, even if their speeds have not settled
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = positive(Dimension::Time))]
    time_limit: f64,
    #[command(flatten)]
    draft: DraftArgs,
    #[command(flatten)]
    facts: FlowArgs,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    args.draft.check_output(&[&args.flow, &args.samples])?;
    let survey = args.facts.survey(Flow::read(&args.flow)?, None)?;
    let samples = Samples::read(&args.samples, &survey)?;
    let spinner = terminal::progress(None).with_message("profiling in Node-RED");
    let profile = fogcut_deploy::profile(&survey, &samples, args.time_limit, terminal::interrupt())?;
    drop(spinner);
    flows::note_survey(&survey);
    terminal::note(&sources_table(&profile.sources));
    terminal::note(&operators_table(&profile.operators));
    args.draft.write(profile.imported)
}

fn sources_table(sources: &[SourceFigures]) -> String {
    let mut rows = vec![["Source", "Message", "Rate"].map(String::from)];
    for source in sources {
        let size = source.message_size.map_or("no samples".into(), show_size);
        let rate = source.rate.map(|rate| format!("{} msgs/s", show_number(rate, 4)));
        rows.push([source.name.clone(), size, rate.unwrap_or("the samples have no fogcut_time".into())]);
    }
    format!("\n{}\n", terminal::table(&rows))
}

fn operators_table(operators: &[OperatorFigures]) -> String {
    let mut rows = vec![["Operator", "Speed", "Spread between batches"].map(String::from)];
    for operator in operators {
        rows.push([
            operator.name.clone(),
            show_rate(operator.speed),
            format!("±{}", show_percent(operator.spread, 2)),
        ]);
    }
    if operators.is_empty() { String::new() } else { format!("{}\n", terminal::table(&rows)) }
}
