//! A replay's steps and totals on standard output. Each step is printed as it comes.

use std::io;

use fogcut_benches::Lane;
use fogcut_formats::answers::{ReplayHindsight, ReplayStep, ReplayTotals, ReplayWriter};
use fogcut_reports::replay::Summary;
use fogcut_solver::Step;
use fogcut_words::show_rate;

use crate::terminal;

pub(crate) enum Printer {
    Json(ReplayWriter),
    /// A row for each step, and then the summary.
    Rows {
        has_header: bool,
    },
    Summary,
}

impl Printer {
    pub fn json() -> io::Result<Self> {
        let mut start = Vec::new();
        let writer = ReplayWriter::start(&mut start)?;
        terminal::emit(None, |out| out.write_all(&start))?;
        Ok(Self::Json(writer))
    }

    pub fn step(
        &mut self,
        stored: &ReplayStep,
        lane: &Lane,
        step: &Step,
        summary: &Summary,
    ) -> io::Result<()> {
        match self {
            Self::Json(writer) => terminal::emit(None, |out| writer.step(out, stored)),
            Self::Rows { has_header } => {
                if !std::mem::replace(has_header, true) {
                    terminal::print(&row([
                        "Time",
                        "Algorithm",
                        "Status",
                        summary.usage_name(),
                        "Traffic",
                        "Moves",
                        "",
                    ]))?;
                }
                terminal::print(&row([
                    &terminal::safe(stored.time()),
                    &lane.label,
                    step.status.name(),
                    &summary.show_usage(&step.figures),
                    &show_rate(step.figures.traffic),
                    &step.figures.moves.to_string(),
                    if step.previous_breaks { "old plan breaks" } else { "" },
                ]))
            }
            Self::Summary => Ok(()),
        }
    }

    pub fn finish(
        self,
        lanes: &[Lane],
        summary: &Summary,
        hindsight: Option<&ReplayHindsight>,
        is_complete: bool,
    ) -> io::Result<()> {
        let (before, after) = match self {
            Self::Json(writer) => {
                let totals: Vec<ReplayTotals> =
                    lanes.iter().map(|lane| lane.stored_totals(summary.move_costs())).collect();
                return terminal::emit(None, |out| writer.finish(out, &totals, hindsight, is_complete));
            }
            Self::Rows { .. } => ("\n", ""),
            Self::Summary => ("", "\n--steps prints every step, and --output DIR writes them with charts."),
        };
        summary_text(summary).map_or(Ok(()), |text| terminal::print(&format!("{before}{text}{after}")))
    }
}

/// What each algorithm did over all steps, unless there were none.
pub fn summary_text(summary: &Summary) -> Option<String> {
    let extent = summary.extent()?;
    Some(format!("{extent}\n\n{}\n{}", terminal::table(&summary.table()), summary.notes().join("\n")))
}

/// Later rows are not known yet, so the columns have fixed widths.
fn row([time, algorithm, status, usage, traffic, moves, remark]: [&str; 7]) -> String {
    let line = format!("  {time:20} {algorithm:16} {status:10} {usage:13} {traffic:11} {moves:6} {remark}");
    line.trim_end().into()
}
