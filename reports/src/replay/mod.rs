//! A replay's totals and charts.

mod history;

use fogcut_solver::{Algorithm, Figures, Hindsight, OPTIMAL_GAP, Objective, Step, Totals};
use fogcut_words::{count, grouped, show_number, show_percent, show_rate};

use self::history::{Figure, History};
use crate::table::{Cell, Table, mark_best};
use crate::{Chart, RCS_IS_RECONSTRUCTED, Report, Scale, Unit};

const DIGITS: usize = 7;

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
    /// A sentence for each bound that hindsight gave.
    bounds: Vec<String>,
}

impl Summary {
    /// A summary with no steps yet, for runs with these labels. Each is totalled at every one of the move costs.
    pub fn new<'a>(objective: Objective, move_costs: &[f64], labels: impl Iterator<Item = &'a str>) -> Self {
        let mut summary = Self {
            objective,
            move_costs: move_costs.to_vec(),
            runs: Vec::new(),
            last_time: String::new(),
            bounds: Vec::new(),
        };
        labels.for_each(|label| _ = summary.add_run(label));
        summary
    }

    /// Adds a run with no steps yet, and gives its index.
    pub fn add_run(&mut self, label: &str) -> usize {
        let label = label.to_owned();
        self.runs.push(Run {
            label,
            totals: Totals::default(),
            history: History::new(),
            first_without_plan: None,
        });
        self.runs.len() - 1
    }

    /// Adds the bound that hindsight gave at a move cost.
    pub fn add_bound(&mut self, move_cost: f64, found: &Hindsight) {
        let mut sentence = format!(
            "At {move_cost:?} a move, no plans that keep the limits total less than {}. Hindsight's are within {} of that.",
            show_number(found.lower_bound, DIGITS),
            show_percent(if found.gap() <= OPTIMAL_GAP { 0.0 } else { found.gap() }, 2)
        );
        if found.overloaded_steps > 0 {
            let steps = count(found.overloaded_steps, "step");
            sentence +=
                &format!(" At the {steps} with no legal plan, the bound is for plans that send the least.");
        }
        self.bounds.push(sentence);
    }

    /// Adds a step of the run at that index. The totals include it.
    pub fn add(&mut self, run: usize, time: &str, step: &Step, totals: &Totals) {
        let figures = [
            self.usage(&step.figures),
            step.figures.traffic,
            totals.moves as f64,
            totals.total_objective(0.0),
        ];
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

    fn row(&self, run: &Run) -> Option<Vec<Cell>> {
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

        let total = |&cost: &f64| {
            let total = totals.total_objective(cost);
            let text = show_number(total, DIGITS);
            if self.is_a_rival(run) { Cell::scored(text, total) } else { format!("({text})").into() }
        };
        Some(row.into_iter().map(Cell::from).chain(self.move_costs.iter().map(total)).collect())
    }

    /// A total that was had by breaking the limits is no rival to the others.
    fn is_a_rival(&self, run: &Run) -> bool {
        self.runs.iter().all(|other| run.totals.no_plan <= other.totals.no_plan)
    }

    fn marked_table(&self) -> Table {
        let mut rows: Vec<Vec<Cell>> = self.runs.iter().filter_map(|run| self.row(run)).collect();
        mark_best(&mut rows);
        Table::new(&self.header(), rows)
    }

    /// The totals of the runs that have taken a step, header first.
    pub fn table(&self) -> Vec<Vec<String>> {
        self.marked_table().texts()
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
        if !self.runs.iter().all(|run| self.is_a_rival(run)) {
            notes.push(
                "A total in brackets had no plan at more steps than another had, so it cannot be compared."
                    .into(),
            );
        }
        notes.extend(self.bounds.iter().cloned());
        notes
    }

    /// The totals, and a chart for each figure. The objective's comes first.
    pub fn report(&self) -> Report {
        let mut report = Report::new("Replay of a trace");
        report.text(self.extent().unwrap_or_default());
        report.marked_table(
            "totals",
            self.marked_table(),
            "What each algorithm did over all steps. The least total is in bold.",
        );
        report.text(self.notes().join(" "));
        if self.runs.iter().any(|run| run.label == Algorithm::Rcs.name()) {
            report.text(RCS_IS_RECONSTRUCTED);
        }
        // A file's name stays the same whatever the objective, so that scripts find it.
        let mut charts = [
            ("ru", self.usage_name(), Figure::Usage),
            ("traffic", "traffic", Figure::Traffic),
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
        for &move_cost in self.move_costs.iter().filter(|_| self.runs.len() > 1) {
            self.add_excess(&mut report, move_cost);
        }
        report
    }

    /// The totals are too near one another to be told apart, so this draws their differences.
    fn add_excess(&self, report: &mut Report, move_cost: f64) {
        let so_far = |run: &Run| -> Vec<(f64, f64)> {
            let sums = run.history.points(Figure::ObjectiveSoFar).zip(run.history.points(Figure::MovesSoFar));
            sums.map(|((step, objective), (_, moves))| (step, objective + move_cost * moves)).collect()
        };
        let rank = |run: &Run| (run.totals.no_plan, run.totals.total_objective(move_cost).to_bits());
        let Some(best) = self.runs.iter().min_by_key(|run| rank(run)) else { return };
        let least = so_far(best);
        let mut chart = Chart::new("time", "total so far, above the best").x_names(best.history.times());
        for run in &self.runs {
            chart = chart.line(
                &run.label,
                so_far(run).iter().zip(&least).map(|(own, least)| (own.0, own.1 - least.1)),
            );
        }
        let caption = format!(
            "How far each total is above that of {}, the best of those that keep the limits, at {move_cost:?} a move.",
            best.label
        );
        report.chart("excess", chart, caption);
    }

    fn chart(&self, label: &str, figure: Figure) -> Chart {
        let times = self.runs.iter().take(1).flat_map(|run| run.history.times());
        let unit = match figure {
            Figure::Usage | Figure::ObjectiveSoFar => Unit::Plain,
            Figure::Traffic => Unit::Rate,
            Figure::MovesSoFar => Unit::Count,
        };
        let chart = Chart::new("time", label)
            .scales(Scale::Linear, Scale::FromZero)
            .units(Unit::Plain, unit)
            .x_names(times);
        self.runs.iter().fold(chart, |chart, run| chart.line(&run.label, run.history.points(figure)))
    }
}
