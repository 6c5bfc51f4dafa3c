//! What is legal in a problem file, but is likely not what its author meant.

use fogcut_solver::{Application, NodeId, Objective, OperatorFigure, Problem, Resource};
use fogcut_words::{show_number, show_rate, some_of};

use super::fleet_warnings;
use super::loads::Loads;
use super::shape::ProblemShape;

/// The warnings that hold whatever the sites.
pub(super) fn about_the_graph(file: &ProblemShape, application: &Application) -> Vec<String> {
    let mut warnings = odd_graph(application);
    warnings.extend(assumed(application));
    if let Some(guess) = &file.assumed {
        let unchanged = [
            ("device_rate", guess.device_rate.is_some() && guess.device_rate == file.device_rate),
            ("message_size", guess.message_size.is_some() && guess.message_size == file.message_size),
        ];
        warnings.extend(unchanged.iter().filter(|entry| entry.1).map(|(key, _)| is_assumed(key)));
    }
    warnings.extend(fleet_warnings::inherited_sizes(application));
    warnings
}

/// All warnings, given those [about the graph](about_the_graph).
pub(super) fn about(
    file: &ProblemShape,
    of_graph: &[String],
    problem: &Problem,
    loads: &Loads,
    has_table: bool,
) -> Vec<String> {
    let mut warnings = idle_keys(file, problem, loads, has_table);
    warnings.extend_from_slice(of_graph);
    warnings.extend(fleet_warnings::about(file, problem, loads));
    warnings.extend(forgotten_units(problem));
    warnings
}

/// A file is read whatever format it states, but an older release would fail on it without saying why.
pub(super) fn understated_format(file: &ProblemShape) -> Option<String> {
    let needed = file.oldest_format();
    let stated = file.format.filter(|&stated| stated < needed)?;
    Some(format!("the file says format = {stated}, but has keys of format {needed}; write format = {needed}"))
}

fn idle_keys(file: &ProblemShape, problem: &Problem, loads: &Loads, has_table: bool) -> Vec<String> {
    let columns = problem.sites().stored();
    let unweighted = problem.objective() != Objective::Ru;
    let objective = format!("the objective is {:?}", problem.objective().name());
    let is_billed = problem.objective() == Objective::Cost;
    let has_deadlines = problem.application().has_deadlines();
    let prices = problem.money();
    let is_work_priced = is_billed && prices.cloud_core_hour + prices.site_core_hour > 0.0;
    let no_cpu = !(problem.has_figures_for(Resource::Cpu) || has_deadlines || is_work_priced);
    let is_all_by_source =
        || problem.sites().has_source_rates() && problem.sites().iter().all(|site| site.rates.is_some());
    // A flow's profile writes all that it measured, and the user meant nothing by that.
    let is_by_hand = file.flow.is_none();
    let has_own_sizes = is_by_hand && file.operators.iter().any(|operator| operator.message_size.is_some());
    let no_memory = !problem.has_figures_for(Resource::Memory);
    let without_cpu = "the resource is memory, and checking CPU too needs a speed on every operator and cores at every site";
    let without_memory = "the resource is cpu, and checking memory too needs a cost on every operator and a capacity at every site";
    let placed = file.sources.iter().any(|source| source.on.is_some())
        || file.operators.iter().any(|operator| operator.on.is_some())
        || file.sinks.iter().any(|sink| sink.on.is_some());
    let idle = [
        (
            "device_rate",
            file.device_rate.is_some() && !loads.by_devices.contains(&true),
            "no site gives devices",
        ),
        (
            "message_size",
            file.message_size.is_some()
                && !(loads.counts_messages || loads.sources_count_messages || file.needs_message_sizes()),
            "no column of a site table counts messages",
        ),
        ("[columns]", file.columns.is_some() && !has_table, "the sites are not in a table"),
        ("sheet", file.sheet.is_some() && !has_table, "the sites are not in a table"),
        ("compute_weight", file.compute_weight.is_some() && unweighted, &objective),
        ("network_weight", file.network_weight.is_some() && unweighted, &objective),
        ("delay", unweighted && !has_deadlines && !columns.delay.is_empty(), &objective),
        ("the prices", !is_billed && (file.has_prices() || !columns.price_per_gb.is_empty()), &objective),
        (
            "an operator's message_size",
            has_own_sizes && !file.needs_message_sizes(),
            "no sink has a deadline",
        ),
        (
            "engine_delay",
            is_by_hand && file.engine_delay.is_some() && !has_deadlines,
            "no sink has a deadline",
        ),
        (
            "a source's share",
            is_by_hand && file.sources.iter().any(|source| source.share.is_some()) && is_all_by_source(),
            "every site has a rate for each source",
        ),
        ("send_speed", no_cpu && file.send_speed.is_some(), without_cpu),
        ("send_time", no_cpu && file.send_time.is_some(), without_cpu),
        ("speed", no_cpu && file.operators.iter().any(|operator| operator.speed.is_some()), without_cpu),
        ("cores", no_cpu && !columns.cores.is_empty(), without_cpu),
        ("relative_speed", no_cpu && !columns.relative_speed.is_empty(), without_cpu),
        ("cost", no_memory && file.operators.iter().any(|operator| operator.cost.is_some()), without_memory),
        (
            "window",
            no_memory && file.operators.iter().any(|operator| operator.window.is_some()),
            without_memory,
        ),
        (
            "footprint",
            no_memory && file.operators.iter().any(|operator| operator.footprint.is_some()),
            without_memory,
        ),
        ("capacity", no_memory && !columns.capacity.is_empty(), without_memory),
        ("on", placed, "it is for deployments"),
        ("a source's rate", file.sources.iter().any(|source| source.rate.is_some()), "it is for deployments"),
        ("cuts, with the sites' options,", file.cuts.is_some(), "they are worked out afresh"),
        ("frontier, with the sites' prices,", file.frontier.is_some(), "it is worked out afresh"),
    ];
    let idle: Vec<_> = idle.into_iter().filter(|entry| entry.1).collect();
    let sentence = |same: &[(&str, bool, &str)]| {
        let keys: Vec<&str> = same.iter().map(|entry| entry.0).collect();
        format!("{} had no effect on the plan: {}", keys.join(" and "), same[0].2)
    };
    idle.chunk_by(|a, b| a.2 == b.2).map(sentence).collect()
}

fn odd_graph(application: &Application) -> Vec<String> {
    let mut seen = hashbrown::HashSet::new();
    let repeated: Vec<_> =
        application.edges().iter().filter(|edge| !seen.insert((edge.from, edge.to))).collect();
    let read: hashbrown::HashSet<NodeId> = seen.into_iter().map(|(from, _)| from).collect();
    let unread: Vec<_> = (0..application.sources().len())
        .map(NodeId::Source)
        .filter(|source| !read.contains(source))
        .collect();
    let shares: f64 = (0..application.sources().len()).map(|source| application.source_share(source)).sum();
    let mut warnings = Vec::new();
    if !repeated.is_empty() {
        warnings.push(format!(
            "an input is listed twice, and counts twice, in {}",
            some_of(repeated.iter().map(|edge| application.name(edge.to)))
        ));
    }
    if !unread.is_empty() {
        warnings.push(format!(
            "nothing reads {}, so that share of the stream is dropped",
            some_of(unread.into_iter().map(|node| application.name(node)))
        ));
    }
    if (shares - 1.0).abs() > 1e-3 {
        warnings.push(format!("the sources' shares add up to {}, not 1", show_number(shares, 4)));
    }
    warnings
}

/// A warning for each kind of figure that still has its guessed value.
pub(crate) fn assumed(application: &Application) -> impl Iterator<Item = String> {
    let operators = application.operators();
    let figures = [OperatorFigure::Selectivity, OperatorFigure::Cost, OperatorFigure::Speed].map(|figure| {
        let guessed = operators.iter().filter(|operator| operator.assumed.contains(&figure));
        (format!("{} of", figure.name()), some_of(guessed.map(|operator| &operator.name)))
    });
    let sources = application.sources().iter().filter(|source| source.assumed).map(|source| &source.name);
    let readers = operators.iter().map(|operator| (&operator.name, &operator.inputs));
    let readers = readers.chain(application.sinks().iter().map(|sink| (&sink.name, &sink.inputs)));
    let readers = readers.filter(|(_, inputs)| inputs.iter().any(|input| input.assumed));
    let shares = [
        ("share of".into(), some_of(sources)),
        ("share of an input of".into(), some_of(readers.map(|(name, _)| name))),
    ];
    let guesses = figures.into_iter().chain(shares).filter(|(_, names)| !names.is_empty());
    guesses.map(|(figure, names)| is_assumed(&format!("{figure} {names}")))
}

fn is_assumed(figure: &str) -> String {
    format!("the {figure} is assumed, not measured; replace it with your own figure")
}

fn forgotten_units(problem: &Problem) -> Vec<String> {
    let (application, resource) = (problem.application(), problem.resource());
    let demands = application.largest_cut().operators().map(|operator| problem.demand(resource, operator));
    let lightest = demands.filter(|&demand| demand > 0.0).fold(f64::INFINITY, f64::min);
    // These go by the columns, since a whole site has a name, which may have to be written out first.
    let columns = problem.sites().stored();
    let given = |column: &[f64], site: usize| column.get(site).copied().filter(|figure| figure.is_finite());
    let busy = || columns.rate.iter().copied().enumerate().filter(|&(_, rate)| rate > 0.0);
    let Some((first, rate)) = busy().next() else { return Vec::new() };
    let name = || problem.sites().name(first);
    let mut warnings = Vec::new();
    // The demands go by the sources' shares.
    if lightest.is_finite()
        && !problem.sites().has_source_rates()
        && busy().all(|(site, rate)| rate * lightest > problem.capacity(resource, site))
    {
        warnings.push(format!(
            "no site can host any operator: {:?} has {}, and the lightest needs {}. Is a unit missing? A bare number is bytes, or bytes a second",
            name(),
            resource.describe(problem.capacity(resource, first)),
            resource.describe(rate * lightest)
        ));
    }
    let starved = |limit: f64, rate: f64| limit < 1e-3 * rate;
    let has_starved_uplink =
        |(site, rate)| given(columns.uplink, site).is_some_and(|uplink| starved(uplink, rate));
    if busy().all(has_starved_uplink) {
        warnings.push(format!(
            "every uplink is under a thousandth of its site's stream: {:?} has {}. Is a unit missing?",
            name(),
            show_rate(columns.uplink[first])
        ));
    }
    if let Some(budget) = problem.bandwidth().filter(|&budget| starved(budget, rate)) {
        warnings.push(format!(
            "the bandwidth is only {}, and {:?} alone reads {}. Is a unit missing?",
            show_rate(budget),
            name(),
            show_rate(rate)
        ));
    }
    let is_tiny =
        |(site, rate)| rate < 1000.0 && given(columns.capacity, site).is_some_and(|bytes| bytes > 1e6 * rate);
    if problem.bandwidth().is_some_and(|budget| budget > 1e5) && busy().all(is_tiny) {
        warnings.push(format!(
            "every site's rate is tiny beside its memory: {:?} reads {}. Is a unit or a message_size missing?",
            name(),
            show_rate(rate)
        ));
    }
    warnings
}
