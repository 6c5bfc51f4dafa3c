//! One page on a plan: what it saves, what each site runs, and which sites are nearest their limits.

mod drawing;
mod layout;

use fogcut_solver::{Baseline, Error, Figures, Outcome, Placement, Problem, SiteMeter, Solution, advise};
use fogcut_words::{count, grouped, show_number, show_percent, show_rate, some_of};

use self::drawing::{Canvas, KEY};
use crate::Report;

/// The cuts that most sites run are shown, up to this many.
const MOST_CUTS: usize = 100;
const MOST_REGIONS: usize = 200;
const NEAREST_SHOWN: usize = 5;

/// The report on an outcome, which may have no plan.
pub fn report(problem: &Problem, title: &str, outcome: &Outcome) -> Result<Report, Error> {
    let mut report = Report::new(title);
    let size = format!(
        "{} and {}",
        count(problem.sites().len(), "site"),
        count(problem.application().operators().len(), "operator")
    );
    let score = outcome
        .solution
        .as_ref()
        .map(|solution| format!(": {}", problem.objective().describe(&solution.figures)));
    report.text(format!("{}{}. The problem has {size}.", outcome.headline(), score.unwrap_or_default()));
    if problem.headroom() > 0.0 {
        report
            .text(format!("Every limit is judged at rates {} higher.", show_percent(problem.headroom(), 4)));
    }
    for advice in advise(problem, outcome.solution.as_ref().map(|solution| &solution.plan)) {
        report.text(format!("Warning: {}.", advice.describe(problem)));
    }
    why_no_plan(&mut report, problem, outcome);
    if let Some(solution) = &outcome.solution {
        saving(&mut report, problem, solution)?;
        nearest_limits(&mut report, problem, &SiteMeter::new(problem, &solution.plan)?);
        if let Some((rows, rest)) = regions(problem, solution, MOST_REGIONS) {
            report.heading("Regions");
            let header: Vec<&str> = rows[0].iter().map(String::as_str).collect();
            report.table("regions", &header, rows[1..].to_vec(), rest);
        }
        cuts(&mut report, problem, solution.plan.placements());
    }
    Ok(report)
}

fn why_no_plan(report: &mut Report, problem: &Problem, outcome: &Outcome) {
    match outcome.infeasibility.as_ref().filter(|why| !why.sites.is_empty()) {
        Some(why) => {
            report.heading("Sites that no cut fits");
            let rows = why.sites.iter().map(|site| vec![site.describe(problem)]);
            report.table(
                "unfit",
                &["What each needs"],
                rows,
                "An exact figure is in brackets, in bare units.",
            );
        }
        None => outcome
            .why_no_plan(problem)
            .into_iter()
            .for_each(|reason| report.text(format!("Note that {reason}."))),
    }
}

fn saving(report: &mut Report, problem: &Problem, solution: &Solution) -> Result<(), Error> {
    let objective = problem.objective();
    let faults = |plan: &Baseline| plan.describe_faults().unwrap_or_else(|| "none".into());
    let own = solution.figures.before_moves(objective);
    let row = |name: &str, figures: &Figures, saving: String, faults: String| {
        let value = objective.describe_amount(figures.before_moves(objective));
        vec![name.to_owned(), value, saving, show_rate(figures.traffic), show_percent(figures.cru, 3), faults]
    };
    let mut rows = vec![row(
        "This plan",
        &solution.figures,
        String::new(),
        faults(&Baseline::of(problem, &solution.plan)?),
    )];
    for (name, baseline) in [
        ("All cloud", Baseline::all_cloud(problem)?),
        ("All at the site", Baseline::all_at_the_site(problem)?),
    ] {
        let other = baseline.figures.before_moves(objective);
        let saving = if other > own && other.is_finite() {
            format!("{} ({})", objective.describe_amount(other - own), show_percent(1.0 - own / other, 3))
        } else {
            "nothing".into()
        };
        rows.push(row(name, &baseline.figures, saving, faults(&baseline)));
    }
    report.heading("What it saves");
    let header = ["Plan", "Objective", "This plan saves", "Traffic", "Mean capacity in use", "Limits broken"];
    let budget =
        problem.bandwidth().map_or(String::new(), |budget| format!(" The budget is {}.", show_rate(budget)));
    let gap = solution.gap.map_or(String::new(), |gap| {
        format!(" No legal plan is better by more than a relative {}.", show_number(gap, 2))
    });
    report.table(
        "saving",
        &header,
        rows,
        format!("In the other two, every site runs as little or as much as it may.{budget}{gap}"),
    );
    Ok(())
}

fn nearest_limits(report: &mut Report, problem: &Problem, meter: &SiteMeter) {
    let mut rows = Vec::new();
    for (limit, sites) in meter.nearest_limits(NEAREST_SHOWN) {
        for (place, (site, strain)) in sites.into_iter().enumerate() {
            rows.push(vec![
                if place == 0 { limit.describe(problem) } else { String::new() },
                problem.sites().name(site).to_owned(),
                limit.describe_amount(strain.used),
                limit.describe_amount(strain.allowed),
                show_percent(strain.part(), 3),
            ]);
        }
    }
    if !rows.is_empty() {
        report.heading("The sites nearest each limit");
        let caption = "CPU is in cores like those that the operators were measured on.";
        report.table("limits", &["Limit", "Site", "Uses", "Of", "Part"], rows, caption);
    }
}

/// A table of up to so many regions, header first, and a line on the rest. Those where more bandwidth is worth most
/// come first, and then the fullest.
pub fn regions(problem: &Problem, solution: &Solution, most: usize) -> Option<(Vec<Vec<String>>, String)> {
    let regions = Some(problem.regions()).filter(|regions| !regions.is_empty())?;
    let price = |region: usize| solution.region_prices.get(region).copied();
    let part = |region: usize| solution.figures.region_traffic[region] / regions[region].bandwidth;
    let mut order: Vec<usize> = (0..regions.len()).collect();
    order.sort_by_key(|&region| std::cmp::Reverse((price(region).map(f64::to_bits), part(region).to_bits())));
    let mut rows =
        vec![["Region", "Traffic", "Bandwidth", "Part", "One more MB/s saves"].map(String::from).to_vec()];
    for &region in order.iter().take(most) {
        rows.push(vec![
            regions[region].name.clone(),
            show_rate(solution.figures.region_traffic[region]),
            show_rate(regions[region].bandwidth),
            show_percent(part(region), 4),
            match price(region) {
                Some(0.0) => "nothing: it does not bind".into(),
                Some(price) => problem.objective().describe_amount(price * 1e6),
                None => "not known".into(),
            },
        ]);
    }
    let rest = &order[most.min(order.len())..];
    let binding = rest.iter().filter(|&&region| price(region) > Some(0.0)).count();
    let note = format!(
        "and {}, of which {} bind; --json lists them all",
        count(rest.len(), "more region"),
        grouped(binding)
    );
    Some((rows, if rest.is_empty() { String::new() } else { note }))
}

fn cuts(report: &mut Report, problem: &Problem, mut placements: Vec<Placement>) {
    placements.sort_by_key(|placement| std::cmp::Reverse(placement.sites.len()));
    let canvas = Canvas::new(problem);
    report.heading("What each site runs");
    report.text(if canvas.is_some() { KEY } else { "The graph is too large to draw." });
    for (index, Placement { cut, sites, .. }) in placements.iter().take(MOST_CUTS).enumerate() {
        let rates = problem.source_rates(sites.iter().copied());
        let names = some_of(sites.iter().map(|&site| problem.sites().name(site)));
        let caption = format!(
            "Cut {}: {}, sending {}. They are {names}.",
            index + 1,
            count(sites.len(), "site"),
            show_rate(problem.sent(cut, &rates))
        );
        match &canvas {
            Some(canvas) => {
                report.figure("cut", canvas.draw(cut, &problem.application().flows(&rates)), caption)
            }
            None => {
                let operators = problem.application().names(cut);
                let last = some_of(operators.iter().rev());
                report.text(format!(
                    "{caption} They run {}, ending in {last}.",
                    count(operators.len(), "operator")
                ));
            }
        }
    }
    if placements.len() > MOST_CUTS {
        report.text(format!("Rarer cuts, {} of them, are left out.", grouped(placements.len() - MOST_CUTS)));
    }
}
