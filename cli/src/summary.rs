//! A plan, told to a person.

use fogcut_solver::{Cut, Figures, Objective, Outcome, Placement, Problem, Solution, Stop};
use fogcut_words::{count, show_number, show_objective, show_rate, show_time};

use crate::terminal::{percent, safe, some, table};

const MOST_GROUPS: usize = 12;

pub fn outcome(problem: &Problem, title: &str, algorithm: &str, outcome: &Outcome) -> String {
    let size =
        [count(problem.sites().len(), "site"), count(problem.application().operators().len(), "operator")];
    let mut text = format!("{}: {}\n", safe(title), size.join(", "));
    let reason = outcome.why_no_plan(problem).unwrap_or_default();
    let headline = outcome.status.describe();
    let Some(solution) = &outcome.solution else {
        text += &format!("{headline}: {reason}.\n");
        if outcome.infeasibility.as_ref().is_some_and(|why| why.min_bandwidth.is_some()) {
            text += "--relax gives the best-effort plan.\n";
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
    format!(
        "{text}\n{}\n{}",
        groups(problem, &placements),
        table(&facts(problem, solution, outcome.stopped, &placements))
    )
}

fn operators(problem: &Problem, cut: &Cut) -> String {
    let names = problem.application().names(cut);
    if names.is_empty() { "nothing".into() } else { some(names.into_iter(), 6) }
}

pub fn site_names(problem: &Problem, sites: &[usize], most: usize) -> String {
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
        let rate: f64 = sites.iter().map(|&site| problem.sites().rates()[site]).sum();
        rows.push([
            operators(problem, cut),
            sites.len().to_string(),
            show_rate(rate * problem.traffic(cut)),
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

fn facts(
    problem: &Problem,
    solution: &Solution,
    stopped: Option<Stop>,
    placements: &[Placement],
) -> Vec<[String; 2]> {
    let Figures { cru, nru, traffic, moves, objective_value: objective, .. } = solution.figures;
    let mut rows = Vec::new();
    let mut row = |label: &str, text: String| rows.push([label.to_owned(), text]);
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
            row("Budget", format!("binds, at a price of {} for each MB/s", show_number(price * 1e6, 4)))
        }
        None => {}
    }
    if problem.headroom() > 0.0 {
        row("Headroom", format!("planned for rates up to {} higher", percent(problem.headroom())));
    }
    row("Fullest", fullest(problem, placements));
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

fn fullest(problem: &Problem, placements: &[Placement]) -> String {
    let mut top: Vec<(f64, usize)> = Vec::new();
    for placement in placements {
        let compute = problem.compute(problem.resource(), placement.cut);
        for &site in placement.sites.iter().filter(|_| compute > 0.0) {
            let full = problem.sites().rates()[site] * compute / problem.capacity(problem.resource(), site);
            if full > top.get(2).map_or(0.0, |third| third.0) {
                top.insert(top.partition_point(|other| other.0 >= full), (full, site));
                top.truncate(3);
            }
        }
    }
    let shown: Vec<_> = top
        .iter()
        .map(|&(full, site)| format!("{} ({})", problem.sites().name(site), percent(full)))
        .collect();
    if shown.is_empty() { "no site uses any of its capacity".into() } else { shown.join(", ") }
}
