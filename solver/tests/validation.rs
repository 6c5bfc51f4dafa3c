//! Bad input is named, illegal plans are caught, and infeasibility is explained.

mod support;

use fogcut_solver::{Algorithm, Application, Operator, Plan, Problem, Proposal, Settings, Sink, Site, Sites};
use fogcut_solver::{Source, Status, Violation, check, solve, solve_with};
use support::{draws, holds, paper_application, paper_problem, run};

fn application(operators: impl IntoIterator<Item = Operator>) -> Result<Application, fogcut_solver::Error> {
    Application::new([Source::new("readings")], operators, [Sink::new("out", ["b"])])
}

fn operator(name: &str, inputs: &[&str]) -> Operator {
    Operator::new(name, inputs.iter().copied()).cost(1.0)
}

#[test]
fn a_bad_graph_is_refused_with_its_cause() {
    let a = || operator("a", &["readings"]);
    let b = || operator("b", &["a"]);
    let tiny = |name, input| operator(name, &[input]).selectivity(1e-30);
    let underflow =
        vec![tiny("1", "readings"), tiny("2", "1"), tiny("3", "2"), tiny("4", "3"), tiny("a", "4"), b()];
    for (operators, cause) in [
        (vec![operator("a", &["readings", "c"]), b(), operator("c", &["b"])], "cycle: a -> b -> c -> a"),
        (vec![operator("b", &["b"])], "cycle: b -> b"),
        (vec![operator("b", &["reading"])], "did you mean \"readings\"?"),
        (vec![a(), operator("b", &["readings"])], "\"a\": its output reaches no sink"),
        (vec![a(), a(), b()], "same name"),
        (vec![a().replicable(false), b().pinned(true)], "must run \"a\", which is not replicable"),
        (vec![a().selectivity(f64::NAN), b()], "\"a\": selectivity is NaN"),
        (vec![a().cost(-1.0), b()], "\"a\": cost is -1"),
        (vec![a().speed(0.0), b()], "\"a\": speed is 0"),
        (vec![operator("b", &[])], "no inputs"),
        (vec![operator("b", &["out"])], "is a sink"),
        (underflow, "underflow"),
    ] {
        let message = application(operators).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn bad_sites_are_refused_by_name() {
    let good = Site::new("a", 1.0).capacity(1.0);
    for (second, cause) in [
        (good, "\"a\": an earlier site has the same name"),
        (Site::new("b", 1.0), "\"b\": it has no capacity"),
        (Site::new("b", f64::INFINITY), "\"b\": rate is inf"),
        (Site::new("b", 1e300), "\"b\": rate is 1e300, outside the limits"),
        (Site::new("b", 1.0).capacity(1.0).uplink(0.0), "\"b\": uplink is 0"),
        (Site::new("b", 1.0).capacity(1.0).delay(1.0), "\"a\": it has no delay"),
    ] {
        let build = |sites| Problem::builder(paper_application(), sites).bandwidth(1.0).build();
        let message = Sites::from_list([good, second]).and_then(build).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_checker_agrees_with_brute_force_on_which_cuts_are_legal() {
    holds(200, 0.5, draws(6, 1..=1), |draw| {
        let problem = draw.with_budget(1.0, 1.0);
        let (legal, count) = (support::reference::legal_cuts(&problem), draw.operators.len());
        for set in 0..1 << count {
            let plan =
                Plan::new(vec![(0..count).filter(|index| set >> index & 1 == 1).collect()], [0]).unwrap();
            let of_limits = |v: &Violation| {
                matches!(v, Violation::Budget { .. } | Violation::Capacity { .. } | Violation::Uplink { .. })
            };
            let accepted = check(&problem, &plan).unwrap().violations.iter().all(of_limits);
            assert_eq!(accepted, legal.iter().any(|entry| entry.0 == *plan.cut(0)));
        }
        legal.len() < 1 << count
    });
}

#[test]
fn a_limit_met_exactly_holds_and_one_just_missed_does_not() {
    for (factor, broken) in [(1.0, 0), (1.0 - 5e-13, 0), (1.0 - 2e-12, 3)] {
        let sites =
            Sites::from_list([Site::new("a", 10.0).capacity(15.0 * factor).uplink(8.0 * factor)]).unwrap();
        let problem = Problem::builder(paper_application(), sites).bandwidth(8.0 * factor).build().unwrap();
        let plan = Plan::new(vec![[0].into_iter().collect()], [0]).unwrap();
        assert_eq!(check(&problem, &plan).unwrap().violations.len(), broken);
        assert_eq!(run(&problem, Algorithm::Exact).solution.is_some(), broken == 0);
    }
}

#[test]
fn an_illegal_plan_or_a_false_bound_never_gets_out() {
    let problem = paper_problem(&[100.0]);
    let propose = |operators: &[usize], bound: f64| {
        let plan = Plan::new(vec![operators.iter().copied().collect()], [0]).unwrap();
        solve_with(&problem, &Settings::default(), |_, _| Ok(Proposal::new(plan).lower_bound(bound)))
    };
    assert_eq!(propose(&[0, 1, 2], 0.0).unwrap().status, Status::Feasible);
    assert!(propose(&[2], 0.0).unwrap_err().message.contains("checker rejected"));
    assert!(propose(&[0, 1, 2], 9.0).unwrap_err().message.contains("above its own plan"));
}

#[test]
fn the_stated_mend_is_enough_and_no_less_is() {
    holds(1500, 0.08, draws(6, 1..=8), |mut draw| {
        let problem = draw.problem();
        let Some(why) = run(&problem, Algorithm::Exact).infeasibility else { return false };
        if let Some(least) = why.min_bandwidth {
            assert_eq!(run(&draw.with_budget(1.0, least), Algorithm::Exact).status, Status::Optimal);
            assert_eq!(
                run(&draw.with_budget(1.0, least * (1.0 - 1e-9)), Algorithm::Exact).status,
                Status::Infeasible
            );
            let mut settings = Settings::default();
            settings.relax = true;
            assert_eq!(solve(&problem, &settings).unwrap().status, Status::Relaxed);
            return true;
        }
        draw.sites = vec![draw.sites[why.sites[0].site].clone()];
        for (factor, mended) in [(1.0, true), (1.0 - 1e-9, false)] {
            let (mut roomier, mut faster) = (draw.clone(), draw.clone());
            if let Some(capacity) = why.sites[0].min_capacity {
                roomier.sites[0].capacity = capacity * factor;
                assert_eq!(run(&roomier.with_budget(1.0, 1e9), Algorithm::Exact).solution.is_some(), mended);
            }
            if let Some(uplink) = why.sites[0].min_uplink {
                faster.sites[0].uplink = Some(uplink * factor);
                assert_eq!(run(&faster.with_budget(1.0, 1e9), Algorithm::Exact).solution.is_some(), mended);
            }
        }
        true
    });
}

#[test]
fn an_outside_algorithm_cannot_pass_off_nonsense() {
    let sites = Sites::from_list([Site::new("a", 1.0).capacity(1e9)]).unwrap();
    let problem = Problem::builder(paper_application(), sites).bandwidth(10.0).build().unwrap();
    for (operator, price, cause) in
        [(0, -1.0, "price is -1"), (0, f64::NAN, "price is NaN"), (usize::MAX, 0.0, "no operator")]
    {
        let plan = Plan::new(vec![[operator].into_iter().collect()], [0]).unwrap();
        let outcome = solve_with(&problem, &Settings::default(), |_, _| Ok(Proposal::new(plan).price(price)));
        assert!(outcome.unwrap_err().message.contains(cause), "{cause}");
    }
}
