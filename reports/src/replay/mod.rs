//! A replay's totals and charts.

mod history;

use fogcut_solver::{Algorithm, Figures, Objective, Step, Totals};
use fogcut_words::{count, grouped, show_number, show_rate};

use self::history::{Figure, History};
use crate::{Chart, RCS_IS_RECONSTRUCTED, Report, Scale};

const DIGITS: usize = 7;
const MEGABYTES: f64 = 1e-6;

/// What one algorithm did at one move cost.
struct Run {
    label: String,
    totals: Totals,
    history: History,
    first_without_plan: Option<String>,
}

/// What several algorithms did on one trace.
pub struct Summary {
    objective: Objective,
    move_costs: Vec<f64>,
    runs: Vec<Run>,
    last_time: String,
}

impl Summary {
    /// A summary with no steps yet, for runs with these labels. Each is totalled at every one of the move costs.
    pub fn new<'a>(objective: Objective, move_costs: &[f64], labels: impl Iterator<Item = &'a str>) -> Self {
        let run = |label: &str| Run {
            label: label.to_owned(),
            totals: Totals::default(),
            history: History::new(),
            first_without_plan: None,
        };
        Self {
            objective,
            move_costs: move_costs.to_vec(),
            runs: labels.map(run).collect(),
            last_time: String::new(),
        }
    }

    /// Adds a step of the run at that index. The totals include it.
    pub fn add(&mut self, run: usize, time: &str, step: &Step, totals: &Totals) {
        let figures = [self.usage(&step.figures), step.figures.traffic * MEGABYTES, totals.moves as f64];
        let run = &mut self.runs[run];
        run.totals.clone_from(totals);
        run.history.push(time, figures);
        if !step.status.has_legal_plan() {
            run.first_without_plan.get_or_insert_with(|| time.to_owned());
        }
        time.clone_into(&mut self.last_time);
    }

    /// The move costs that are compared.
    pub fn move_costs(&self) -> &[f64] {
        &self.move_costs
    }

    /// The figure that is shown beside traffic: RU or the cost where that is the objective, and otherwise CRU.
    pub fn usage_name(&self) -> &'static str {
        match self.objective {
            Objective::Ru => "RU",
            Objective::Cost => "monthly cost",
            Objective::Compute | Objective::Traffic | _ => "CRU",
        }
    }

    fn usage(&self, figures: &Figures) -> f64 {
        figures.cost.or(figures.ru.filter(|_| self.objective == Objective::Ru)).unwrap_or(figures.cru)
    }

    /// That figure of a step.
    pub fn show_usage(&self, figures: &Figures) -> String {
        show_number(self.usage(figures), DIGITS)
    }

    fn minimises_traffic(&self) -> bool {
        self.objective == Objective::Traffic
    }

    /// A sentence on how many steps there were, and when, if there were any.
    pub fn extent(&self) -> Option<String> {
        let run = self.runs.first()?;
        let (_, first_time) = run.history.times().next()?;
        Some(format!("{}, from {first_time} to {}.", count(run.totals.steps, "step"), self.last_time))
    }

    fn header(&self) -> Vec<String> {
        let total = |cost: &f64| {
            if self.move_costs.len() > 1 { format!("Total at {cost:?}") } else { "Total".into() }
        };
        let mut header = Vec::from(["Algorithm", "Steps", "Proven", "No plan"].map(String::from));
        header.extend((!self.minimises_traffic()).then(|| format!("Mean {}", self.usage_name())));
        header.extend(["Mean traffic", "Moves", "Old plan breaks"].map(String::from));
        header.extend(self.move_costs.iter().map(total));
        header
    }

    fn row(&self, run: &Run) -> Option<Vec<String>> {
        let totals = &run.totals;
        let mut row =
            vec![run.label.clone(), grouped(totals.steps), grouped(totals.proven), grouped(totals.no_plan)];
        let mean = totals.total_objective(0.0) / totals.steps as f64;
        row.extend((!self.minimises_traffic()).then(|| show_number(mean, DIGITS)));
        row.extend([
            show_rate(totals.mean_traffic()?),
            grouped(totals.moves),
            grouped(totals.previous_breaks),
        ]);
        row.extend(self.move_costs.iter().map(|&cost| show_number(totals.total_objective(cost), DIGITS)));
        Some(row)
    }

    /// The totals of the runs that have taken a step, header first.
    pub fn table(&self) -> Vec<Vec<String>> {
        std::iter::once(self.header()).chain(self.runs.iter().filter_map(|run| self.row(run))).collect()
    }

    /// What the table's columns mean.
    pub fn notes(&self) -> Vec<String> {
        let figure = if self.minimises_traffic() { "traffic, in bytes a second," } else { self.usage_name() };
        let moves = match self.move_costs[..] {
            [cost] => format!("{cost:?}"),
            _ => "that cost".into(),
        };
        let mut notes = vec![
            format!(
                "Total: what is minimised. It is {figure} summed over the steps, plus {moves} for each move."
            ),
            "No plan: steps that took the relaxed plan, or kept the old one because some site fits no cut."
                .into(),
            "Old plan breaks: steps whose load would have broken a limit under the plan of the step before."
                .into(),
        ];
        let first_failure = |run: &Run| {
            Some(format!("{} first had no plan at {}.", run.label, run.first_without_plan.as_ref()?))
        };
        notes.extend(self.runs.iter().filter_map(first_failure));
        notes
    }

    /// The totals, and a chart for each figure. The objective's comes first.
    pub fn report(&self) -> Report {
        let mut report = Report::new("Replay of a trace");
        report.text(self.extent().unwrap_or_default());
        let header = self.header();
        let header: Vec<&str> = header.iter().map(String::as_str).collect();
        report.table(
            "totals",
            &header,
            self.runs.iter().filter_map(|run| self.row(run)),
            self.notes().join(" "),
        );
        if self.runs.iter().any(|run| run.label == Algorithm::Rcs.name()) {
            report.text(RCS_IS_RECONSTRUCTED);
        }
        // A file's name stays the same whatever the objective, so that scripts find it.
        let mut charts = [
            ("ru", self.usage_name(), Figure::Usage),
            ("traffic", "traffic (MB/s)", Figure::Traffic),
            ("moves", "moves so far", Figure::MovesSoFar),
        ];
        if self.minimises_traffic() {
            charts.swap(0, 1);
        }
        for (index, (name, label, figure)) in charts.into_iter().enumerate() {
            let role = if index == 0 { ", which is the objective" } else { "" };
            let is_merged = self.runs.iter().any(|run| run.history.is_merged());
            let merging = if is_merged { " Each point is the mean of several steps." } else { "" };
            report.chart(name, self.chart(label, figure), format!("Over time: {label}{role}.{merging}"));
        }
        report
    }

    fn chart(&self, label: &str, figure: Figure) -> Chart {
        let times = self.runs.iter().take(1).flat_map(|run| run.history.times());
        let chart = Chart::new("time", label).scales(Scale::Linear, Scale::FromZero).x_names(times);
        self.runs.iter().fold(chart, |chart, run| chart.line(&run.label, run.history.points(figure)))
    }
}
