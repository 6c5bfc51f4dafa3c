//! One run of HiGHS on a 0/1 program, on a thread that can be left behind.

use std::collections::HashMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use fogcut_mip::Program;
use fogcut_solver::{Error, Settings, Stop};
use highs::{HighsModelStatus, HighsSolutionStatus, RowProblem, Sense};

/// The objective is scaled to about this, since HiGHS's tolerances are absolute.
const OBJECTIVE_SIZE: f64 = 1e7;
/// HiGHS can overrun its own time limit many times over, so after this much more it is left behind.
const GRACE: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(20);
/// HiGHS is asked for this part of the gap, so that the checker's sums still meet the whole.
const GAP_MARGIN: f64 = 0.99;

pub(crate) struct Answer {
    /// A value for each column.
    pub values: Option<Vec<f64>>,
    pub bound: Option<f64>,
    pub stopped: Option<Stop>,
}

/// Solves the program, with each of the `excluded` answers ruled out.
pub(crate) fn run(
    program: &Program,
    excluded: &[Vec<f64>],
    settings: &Settings,
    deadline: Option<Instant>,
) -> Result<Answer, Error> {
    let costs = program.blocks().flat_map(|block| block.columns).map(|column| column.cost);
    let size = costs.fold(program.constant_cost().abs(), |size, cost| size + cost.abs());
    let scale = if size > 0.0 { OBJECTIVE_SIZE / size } else { 1.0 };
    let model = model(program, scale, excluded);
    let time_left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
    let seconds = time_left.map_or(f64::INFINITY, |left| left.as_secs_f64());
    let gap = settings.gap;

    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(optimise(model, gap, seconds, scale)));
    loop {
        match receiver.recv_timeout(POLL) {
            Ok(answer) => return answer.map_err(|cause| Error::failed(format!("HiGHS failed: {cause}"))),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Error::failed("HiGHS ended without an answer"));
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        let is_interrupted = settings.is_cancelled();
        if is_interrupted || deadline.is_some_and(|deadline| deadline.elapsed() > GRACE) {
            let stop = if is_interrupted { Stop::Interrupt } else { Stop::Time };
            return Ok(Answer { values: None, bound: None, stopped: Some(stop) });
        }
    }
}

fn model(program: &Program, scale: f64, excluded: &[Vec<f64>]) -> RowProblem {
    let mut model = RowProblem::default();
    let one = model.add_integer_column(program.constant_cost() * scale, 1..=1);
    let constant_term = |constant: f64| (constant != 0.0).then_some((one, constant));
    let mut columns = vec![one];
    let mut budget_terms: HashMap<usize, Vec<_>> = HashMap::new();
    let mut open_rows = Vec::new();
    for block in program.blocks() {
        let first = columns.len();
        for column in &block.columns {
            let range = column.fixed.map_or(0..=1, |value| u8::from(value)..=u8::from(value));
            columns.push(model.add_integer_column(column.cost * scale, range));
        }
        let term = |(column, coefficient): (usize, f64)| (columns[first + column], coefficient);
        for row in &block.rows {
            if let Some(cut) = row.opened_cut() {
                open_rows.push((term(row.terms[0]), cut));
                continue;
            }
            let least = if row.is_equality { row.limit } else { f64::NEG_INFINITY };
            let terms = row.terms.iter().copied().map(term);
            model.add_row(least..=row.limit, terms.chain(constant_term(row.constant)));
        }
        for (number, budget) in program.budgets_of(&block) {
            budget_terms.entry(number).or_default().extend(budget.terms(&block).map(term));
        }
    }
    for (number, budget) in program.budgets() {
        let terms = budget_terms.remove(&number).unwrap_or_default();
        model.add_row(..=budget.limit, terms.into_iter().chain(constant_term(budget.constant)));
    }
    if let Some((cuts, most)) = program.cap() {
        let open: Vec<_> = (0..cuts).map(|_| model.add_integer_column(0.0, 0..=1)).collect();
        open_rows.into_iter().for_each(|(taken, cut)| model.add_row(..=0.0, [taken, (open[cut], -1.0)]));
        model.add_row(..=most as f64, open.iter().map(|&column| (column, 1.0)));
    }
    for values in excluded {
        // A no-good cut: at least one column must differ.
        let values = &values[..columns.len()];
        let ones = values.iter().filter(|&&value| value > 0.5).count() as f64;
        let signs = values.iter().map(|value| (value - 0.5).signum());
        model.add_row(..=ones - 1.0, columns.iter().copied().zip(signs));
    }
    model
}

fn optimise(problem: RowProblem, gap: f64, seconds: f64, scale: f64) -> Result<Answer, String> {
    let mut model = problem.try_optimise(Sense::Minimise).map_err(|status| format!("{status:?}"))?;
    model.make_quiet();
    // The defaults (1e-4 and 1e-6) are as large as a heuristic's whole error.
    model.set_option("mip_rel_gap", GAP_MARGIN * gap);
    model.set_option("mip_abs_gap", 0.0);
    model.set_option("time_limit", seconds);
    model.set_option("threads", 1);
    let solved = model.try_solve().map_err(|status| format!("{status:?}"))?;
    let status = solved.status();
    let is_out_of_time = status == HighsModelStatus::ReachedTimeLimit;
    if !is_out_of_time && !matches!(status, HighsModelStatus::Optimal | HighsModelStatus::Infeasible) {
        return Err(format!("{status:?}"));
    }
    let has_plan = solved.primal_solution_status() == HighsSolutionStatus::Feasible;
    let bound = solved.double_info_value(c"mip_dual_bound").ok().filter(|bound| bound.is_finite());
    Ok(Answer {
        values: has_plan.then(|| solved.get_solution().columns().to_vec()),
        bound: bound.map(|bound| bound / scale),
        stopped: is_out_of_time.then_some(Stop::Time),
    })
}
