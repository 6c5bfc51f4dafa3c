//! A plan, told to a person.

use fogcut_solver::knapsack::Packing;
use fogcut_solver::{
    Baseline, Cut, Figures, Objective, Outcome, Placement, Problem, SiteMeter, Solution, Stop,
};
use fogcut_words::{count, show_money, show_number, show_objective, show_rate, show_time};

use crate::terminal::{percent, safe, some, table};

const MOST_GROUPS: usize = 12;
const FULLEST_SHOWN: usize = 3;

/// What `fogcut solve` prints.
pub fn outcome(problem: &Problem, title: &str, algorithm: &str, outcome: &Outcome) -> String {
    let size =
        [count(problem.sites().len(), "site"), count(problem.application().operators().len(), "operator")];
    let mut text = format!("{}: {}\n", safe(title), size.join(", "));
    let reason = outcome.why_no_plan(problem).unwrap_or_default();
    let headline = outcome.headline();
    let Some(solution) = &outcome.solution else {
        text += &format!("{headline}: {reason}.\n");
        if let Some(why) = &outcome.infeasibility {
            let offer =
                if why.sites.is_empty() { "gives the best-effort plan" } else { "plans for the other sites" };
            text += &format!("--relax {offer}.\n");
        }
        return text;
    };
    let score = problem.objective().describe(&solution.figures);
    let time = show_time(outcome.solve_time.as_secs_f64());
    text += &format!("{headline}: {score} ({algorithm}, {time})\n");
    if !outcome.status.has_legal_plan() {
        text += &format!("Note that {reason}.\n");
    }
    let placements = solution.plan.placements();
    let regions = fogcut_reports::plan::regions(problem, solution, MOST_GROUPS);
    let regions = regions.map_or(String::new(), |(rows, rest)| {
        format!("{}{}\n", table(&rows), if rest.is_empty() { rest } else { format!("  {rest}\n") })
    });
    format!(
        "{text}\n{}\n{regions}{}",
        groups(problem, &placements),
        table(&facts(problem, solution, outcome.stopped))
    )
}

/// What `fogcut knapsack` prints.
pub fn packing(packing: Option<&Packing>, seconds: f64) -> String {
    let Some(packing) = packing else {
        return "Infeasible: the lightest items of all classes are over the capacity.".into();
    };
    let found = format!("profit {}, weight {} ({})", packing.profit, packing.weight, show_time(seconds));
    match packing.stopped {
        None => format!("Proven optimal: {found}"),
        Some(stop) => format!(
            "Not proven optimal: {found}\nStopped by: {}. No profit is above {}.",
            stop.name(),
            packing.upper_bound
        ),
    }
}

fn operators(problem: &Problem, cut: &Cut) -> String {
    let names = problem.application().names(cut);
    if names.is_empty() { "nothing".into() } else { some(names.into_iter(), 6) }
}

pub(crate) fn site_names(problem: &Problem, sites: &[usize], most: usize) -> String {
    some(sites.iter().map(|&site| problem.sites().name(site)), most)
}

fn groups(problem: &Problem, placements: &[Placement]) -> String {
    let mut shown: Vec<&Placement> = placements.iter().collect();
    if shown.len() > MOST_GROUPS {
        shown.sort_by_key(|placement| std::cmp::Reverse(placement.sites.len()));
    }
    let hidden = shown.split_off(shown.len().min(MOST_GROUPS));
    let mut rows = vec![["Runs at the site", "Sites", "Traffic", "Which"].map(String::from)];
    for Placement { cut, sites, .. } in shown {
        rows.push([
            operators(problem, cut),
            sites.len().to_string(),
            show_rate(problem.sent(cut, &problem.source_rates(sites.iter().copied()))),
            site_names(problem, sites, 3),
        ]);
    }
    let rest = count(hidden.iter().map(|placement| placement.sites.len()).sum(), "site");
    table(&rows)
        + &if hidden.is_empty() {
            String::new()
        } else {
            format!("  and {} for {rest}; --json lists them all\n", count(hidden.len(), "more cut"))
        }
}

fn facts(problem: &Problem, solution: &Solution, stopped: Option<Stop>) -> Vec<[String; 2]> {
    let Figures { cru, nru, traffic, moves, objective_value: objective, .. } = solution.figures;
    let mut rows = Vec::new();
    let mut row = |label: &str, text: String| rows.push([label.to_owned(), text]);
    if let Some(cost) = solution.figures.cost {
        let baselines = [
            ("All cloud", Baseline::all_cloud(problem)),
            ("All at the site", Baseline::all_at_the_site(problem)),
        ];
        for (label, baseline) in baselines {
            baseline.into_iter().for_each(|baseline| row(label, saving(cost, &baseline)));
        }
    }
    // Under this objective, a site holds back only where an operator enlarges its stream or does not fit.
    if problem.objective() == Objective::Traffic
        && let Ok(baseline) = Baseline::all_at_the_site(problem)
        && let Some(faults) = baseline.describe_faults().filter(|_| baseline.figures.traffic < traffic)
    {
        row("All at the site", format!("would send {}, but {faults}", show_rate(baseline.figures.traffic)));
    }
    match nru.filter(|_| problem.objective() == Objective::Ru) {
        Some(nru) => {
            let compute = format!("{} × CRU {}", problem.compute_weight(), show_number(cru, 7));
            let network = format!("{} × NRU {}", problem.network_weight(), show_number(nru, 7));
            row("RU", format!("{compute} + {network}"));
        }
        None => row("Compute", format!("{} of a site's capacity on average (CRU)", percent(cru))),
    }
    let all_cloud = problem.all_cloud_traffic();
    let shares =
        [(problem.bandwidth(), "the budget"), (Some(all_cloud).filter(|&all| all > 0.0), "all-cloud")];
    let shares = shares.into_iter().filter_map(|(whole, name)| {
        Some(format!(", {} of {name} ({})", percent(traffic / whole?), show_rate(whole?)))
    });
    row("Traffic", show_rate(traffic) + &shares.collect::<String>());
    match solution.price.filter(|_| problem.bandwidth().is_some()) {
        Some(0.0) => row("Budget", "does not bind".into()),
        Some(price) => {
            let period = if problem.objective() == Objective::Cost { " a month" } else { "" };
            let price = show_number(price * 1e6, 4);
            row("Budget", format!("binds, at a price of {price}{period} for each MB/s"))
        }
        None => {}
    }
    if let Some(cap) = problem.max_cuts() {
        row("Cap", format!("{} of at most {cap}", count(solution.plan.placements().len(), "different cut")));
    }
    if problem.headroom() > 0.0 {
        row("Headroom", format!("planned for rates up to {} higher", percent(problem.headroom())));
    }
    fullest(problem, solution).into_iter().for_each(|(label, sites)| row(&label, sites));
    if problem.previous().is_some() {
        row(
            "Moves",
            format!(
                "{moves} at {} each, so the objective is {}",
                show_number(problem.move_cost(), 6),
                show_objective(objective)
            ),
        );
    }
    let why = stopped.map_or(String::new(), |stop| format!("; stopped by: {}", stop.name()));
    row(
        "Gap",
        match solution.gap.zip(solution.lower_bound) {
            Some((gap, bound)) => {
                format!("{} (no plan is below {}){why}", show_number(gap, 2), show_objective(bound))
            }
            None => format!("unknown: there is no bound{why}"),
        },
    );
    rows
}

/// A baseline's bill, and what a plan with that `cost` saves on it.
fn saving(cost: f64, baseline: &Baseline) -> String {
    let other = baseline.figures.cost.unwrap_or(cost);
    let difference = show_money((other - cost).abs());
    let comparison =
        if other >= cost { format!("saves {difference}") } else { format!("costs {difference} more") };
    let faults = baseline.describe_faults().map_or(String::new(), |faults| format!(" ({faults})"));
    format!("{} a month{faults}, so this plan {comparison}", show_money(other))
}

/// A label for each limit, and the sites that are nearest to it.
fn fullest(problem: &Problem, solution: &Solution) -> Vec<(String, String)> {
    let nearest = SiteMeter::new(problem, &solution.plan)
        .map(|meter| meter.nearest_limits(FULLEST_SHOWN))
        .unwrap_or_default();
    if nearest.is_empty() {
        return vec![("Fullest".into(), "no site uses any of its capacity".into())];
    }
    let mut rows = Vec::new();
    for (limit, sites) in nearest {
        let shown = sites
            .iter()
            .map(|(site, strain)| format!("{} ({})", problem.sites().name(*site), percent(strain.part())));
        let label = if rows.is_empty() { "Fullest" } else { "" };
        rows.push((
            label.into(),
            format!("{}: {}", limit.describe(problem), shown.collect::<Vec<_>>().join(", ")),
        ));
    }
    rows
}
