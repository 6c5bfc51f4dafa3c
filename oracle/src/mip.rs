//! Runs HiGHS on a 0/1 program, and distrusts what comes back.

use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use fogcut_formats::internal::Program;
use fogcut_solver::{Error, Objective, Plan, Problem, Proposal, Settings, Sites, Stop, check};
use highs::{HighsModelStatus, HighsSolutionStatus, RowProblem, Sense};

use crate::Solver;

/// The objective is scaled to about this, since HiGHS's tolerances are absolute.
const OBJECTIVE_SIZE: f64 = 1e7;
/// HiGHS can overrun its own time limit many times over, so after this much more it is left behind.
const GRACE: Duration = Duration::from_secs(1);
/// How many answers that break a limit once rounded are excluded before giving up.
const RETRIES: usize = 20;

struct Answer {
    values: Option<Vec<f64>>,
    bound: Option<f64>,
    stopped: Option<Stop>,
}

pub(crate) fn propose(problem: &Problem, settings: &Settings, solver: Solver) -> Result<Proposal, Error> {
    let deadline = settings.time_limit.and_then(|limit| Instant::now().checked_add(limit));
    let (plan, answer) = legal_plan(problem, settings, solver, deadline)?;
    let Some(mut plan) = plan else { return Ok(Proposal::nothing().stopped(answer.stopped)) };
    // Among the cuts of least traffic, only the frontier knows the one of least compute.
    if solver == Solver::Highs && problem.objective() == Objective::Traffic && problem.previous().is_none() {
        plan = legal_plan(&no_more_traffic(problem, &plan)?, settings, solver, deadline)?.0.unwrap_or(plan);
    }
    // Its bound carries its tolerances, and may be a hair above the checker's value of its own plan.
    let value = check(problem, &plan)?.figures.objective_value;
    let bound =
        answer.bound.map(|bound| if bound <= value * (1.0 + 1e-6) { bound.min(value) } else { bound });
    Ok(Proposal::new(plan).lower_bound(bound).stopped(answer.stopped))
}

/// The problem of least compute in which no site sends more than under `plan`.
fn no_more_traffic(problem: &Problem, plan: &Plan) -> Result<Problem, Error> {
    let rise = 1.0 + problem.headroom();
    let capped = problem.sites().iter().enumerate().map(|(index, site)| {
        site.uplink(
            (site.rate * rise * problem.traffic(plan.cut(index))).max(fogcut_solver::limits::SMALLEST),
        )
    });
    let builder = Problem::builder(problem.application().clone(), Sites::from_list(capped)?)
        .objective(Objective::Compute);
    let builder =
        builder.resource(problem.resource()).send_speed(problem.send_speed()).headroom(problem.headroom());
    builder.bandwidth(problem.bandwidth().unwrap_or(fogcut_solver::limits::LARGEST)).build()
}

fn legal_plan(
    problem: &Problem,
    settings: &Settings,
    solver: Solver,
    deadline: Option<Instant>,
) -> Result<(Option<Plan>, Answer), Error> {
    let program =
        if solver == Solver::Highs { Program::by_operators(problem) } else { Program::by_cuts(problem)? };
    let mut excluded = Vec::new();
    while excluded.len() < RETRIES {
        let mut answer = run(&program, &excluded, settings, deadline)?;
        let Some(values) = answer.values.take() else { return Ok((None, answer)) };
        let plan = program.plan(&values)?;
        if check(problem, &plan)?.violations.is_empty() {
            return Ok((Some(plan), answer));
        }
        excluded.push(values);
    }
    Err(Error::failed("HiGHS kept giving plans that break a limit once they are rounded"))
}

fn run(
    program: &Program,
    excluded: &[Vec<f64>],
    settings: &Settings,
    deadline: Option<Instant>,
) -> Result<Answer, Error> {
    let size: f64 = program.columns.iter().map(|column| column.cost.abs()).sum();
    let scale = if size > 0.0 { OBJECTIVE_SIZE / size } else { 1.0 };
    let mut model = RowProblem::default();
    let columns: Vec<_> = (program.columns.iter())
        .map(|column| {
            let (least, most) = column.fixed.map_or((0, 1), |value| (u8::from(value), u8::from(value)));
            model.add_integer_column(column.cost * scale, least..=most)
        })
        .collect();
    for row in &program.rows {
        let least = if row.equal { row.limit } else { f64::NEG_INFINITY };
        model.add_row(least..=row.limit, row.terms.iter().map(|&(column, value)| (columns[column], value)));
    }
    for values in excluded {
        let ones = values.iter().filter(|&&value| value > 0.5).count() as f64;
        model.add_row(
            ..=ones - 1.0,
            columns.iter().zip(values).map(|(&column, &value)| (column, (value - 0.5).signum())),
        );
    }

    let seconds = deadline
        .map_or(f64::INFINITY, |deadline| deadline.saturating_duration_since(Instant::now()).as_secs_f64());
    let (gap, (sender, receiver)) = (settings.gap, mpsc::channel());
    std::thread::spawn(move || sender.send(optimise(model, gap, seconds, scale)));
    loop {
        let stop = match receiver.recv_timeout(Duration::from_millis(20)) {
            Ok(answer) => return answer.map_err(|cause| Error::failed(format!("HiGHS failed: {cause}"))),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Error::failed("HiGHS ended without an answer"));
            }
            Err(_) if settings.interrupt.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) => {
                Stop::Interrupt
            }
            Err(_) if deadline.is_some_and(|deadline| deadline.elapsed() > GRACE) => Stop::Time,
            Err(_) => continue,
        };
        return Ok(Answer { values: None, bound: None, stopped: Some(stop) });
    }
}

fn optimise(problem: RowProblem, gap: f64, seconds: f64, scale: f64) -> Result<Answer, String> {
    let mut model = problem.try_optimise(Sense::Minimise).map_err(|status| format!("{status:?}"))?;
    model.make_quiet();
    // The defaults (1e-4 and 1e-6) are as large as a heuristic's whole error.
    model.set_option("mip_rel_gap", 0.99 * gap);
    model.set_option("mip_abs_gap", 0.0);
    model.set_option("time_limit", seconds);
    model.set_option("threads", 1);
    let solved = model.try_solve().map_err(|status| format!("{status:?}"))?;
    let stopped = match solved.status() {
        HighsModelStatus::Optimal | HighsModelStatus::Infeasible => None,
        HighsModelStatus::ReachedTimeLimit => Some(Stop::Time),
        other => return Err(format!("{other:?}")),
    };
    let has_plan = solved.primal_solution_status() == HighsSolutionStatus::Feasible;
    let bound = solved.double_info_value(c"mip_dual_bound").ok().filter(|bound| bound.is_finite());
    Ok(Answer {
        values: has_plan.then(|| solved.get_solution().columns().to_vec()),
        bound: bound.map(|bound| bound / scale),
        stopped,
    })
}
