//! What is legal among the keys for unequal fleets, but is likely not what a problem's author meant.

use std::collections::BTreeSet;

use fogcut_solver::{Application, NodeId, Objective, Problem};
use fogcut_words::{quoted, show_size, some_of, suggestion};

use super::loads::Loads;
use super::shape::ProblemShape;

/// A source that emits less than one message in this many seconds, at every site, may have lost its unit.
const QUIET_SECONDS: f64 = 100.0;
/// So may a memory that holds less than this many seconds of its site's stream.
const TINY_SECONDS: f64 = 1e-3;
const NEGATIONS: [&str; 6] = ["no", "not", "non", "without", "kein", "sans"];

pub(super) fn about(file: &ProblemShape, problem: &Problem, loads: &Loads) -> Vec<String> {
    let mut warnings = doubtful_hardware(problem);
    warnings.extend(empty_regions(problem));
    if problem.objective() == Objective::Cost {
        warnings.extend(missing_prices(file, problem));
    }
    if problem.sites().has_source_rates() {
        warnings.extend(forgotten_units(problem, loads));
    }
    warnings
}

fn empty_regions(problem: &Problem) -> Option<String> {
    let regions = problem.regions();
    if regions.is_empty() {
        return None;
    }
    let mut has_sites = vec![false; regions.len()];
    for site in 0..problem.sites().len() {
        problem.regions_of(site).for_each(|region| has_sites[region] = true);
    }
    let empty = some_of(
        regions.iter().zip(has_sites).filter(|(_, has_sites)| !has_sites).map(|(region, _)| &region.name),
    );
    (!empty.is_empty()).then(|| format!("no site is in or below the region {empty}"))
}

fn missing_prices(file: &ProblemShape, problem: &Problem) -> Option<String> {
    let prices = problem.money();
    let sites = || problem.sites().iter();
    let is_free = prices.price_per_gb + prices.cloud_core_hour + prices.site_core_hour == 0.0;
    if is_free && sites().all(|site| site.price_per_gb.is_none_or(|price| price == 0.0)) {
        return Some("every plan costs 0: give a price_per_gb, a cloud_core_hour or a site_core_hour".into());
    }
    let is_any_unpriced = problem.sites().stored().price_per_gb.iter().any(|price| price.is_infinite());
    if file.price_per_gb.is_some() || !is_any_unpriced {
        return None;
    }
    let unpriced = some_of(sites().filter(|site| site.price_per_gb.is_none()).map(|site| site.name));
    Some(format!("sending is free at {unpriced}, since neither they nor the problem have a price_per_gb"))
}

fn forgotten_units(problem: &Problem, loads: &Loads) -> Vec<String> {
    let sites = 0..problem.sites().len();
    let is_quiet = |&(source, size): &(usize, &Option<f64>)| {
        let mut rates = sites.clone().map(|site| problem.source_rate(site, source));
        size.is_some_and(|size| {
            rates.clone().all(|rate| rate * QUIET_SECONDS < size) && rates.any(|rate| rate > 0.0)
        })
    };
    let quiet = some_of(
        loads.source_sizes.iter().enumerate().filter(is_quiet).map(|(source, _)| &loads.sources[source]),
    );
    let mut warnings = Vec::new();
    if !quiet.is_empty() {
        warnings.push(format!(
            "at every site, {quiet} emits under one message in {QUIET_SECONDS} s. Is msgs/s missing? A source's bare rate is bytes a second"
        ));
    }
    let mut busy = problem.sites().iter().filter(|site| site.rate > 0.0).peekable();
    if let Some(first) = busy.peek().copied()
        && busy.all(|site| site.capacity.is_some_and(|bytes| bytes < site.rate * TINY_SECONDS))
    {
        let capacity = show_size(first.capacity.unwrap_or(0.0));
        warnings.push(format!(
            "every site's memory is tiny beside its stream: {} has {capacity}. Is a unit missing?",
            quoted(first.name)
        ));
    }
    warnings
}

/// The operators upstream of a deadline that give no size for their messages. An operator often changes that size a
/// great deal, as a detector does that turns an image into a label.
pub(super) fn inherited_sizes(application: &Application) -> Option<String> {
    let has_deadline =
        |node: NodeId| matches!(node, NodeId::Sink(sink) if application.sinks()[sink].deadline.is_some());
    let mut is_timed = vec![false; application.operators().len()];
    let mut is_size_used = is_timed.clone();
    for edge in application.edges().iter().filter(|edge| has_deadline(edge.to)) {
        let Some(sender) = edge.from.operator() else { continue };
        is_timed[sender] = true;
        // A sink does no work, so the size counts only where the message can cross a link to it.
        let can_cross = application.largest_cut().contains(sender)
            && !application.is_at_site(edge.to, application.largest_cut());
        is_size_used[sender] |= can_cross;
    }
    for &operator in application.order().iter().rev() {
        let inputs = application.operators()[operator].inputs.iter().filter(|_| is_timed[operator]);
        for sender in inputs.filter_map(|input| application.find(&input.from)?.operator()).collect::<Vec<_>>()
        {
            is_timed[sender] = true;
            is_size_used[sender] = true;
        }
    }
    let inherits = |&operator: &usize| {
        is_size_used[operator] && application.operators()[operator].message_size.is_none()
    };
    let inheriting: Vec<usize> = application.order().iter().copied().filter(inherits).collect();
    let last = NodeId::Operator(*inheriting.last()?);
    Some(format!(
        "a deadline rests on the message size that {} inherited from upstream, such as {} for {}; give each its own message_size",
        some_of(inheriting.iter().map(|&operator| &application.operators()[operator].name)),
        show_size(application.message_size(last)?),
        quoted(application.name(last))
    ))
}

fn doubtful_hardware(problem: &Problem) -> Vec<String> {
    let operators = problem.application().operators().iter();
    let needs: BTreeSet<String> =
        operators.flat_map(|operator| &operator.needs).map(|tag| tag.to_ascii_lowercase()).collect();
    if needs.is_empty() {
        return Vec::new();
    }
    let mut tags = BTreeSet::new();
    let mut first_doubt = None;
    for site in problem.sites().first_with_each_hardware() {
        let own: Vec<String> = site.has.iter().map(|tag| tag.to_ascii_lowercase()).collect();
        first_doubt = first_doubt.or_else(|| Some((site, doubt(&own, &needs)?)));
        tags.extend(own);
    }
    let mut warnings = Vec::from_iter(first_doubt.map(|(site, reading)| {
        format!(
            "site {} has {}, which is read as {reading}; list just its tags, split by spaces",
            quoted(site.name),
            quoted(&site.has.join(" "))
        )
    }));
    let absent: Vec<&String> = needs.difference(&tags).collect();
    if let Some(first) = absent.first() {
        let hint = if tags.is_empty() {
            "; list each site's under has".into()
        } else {
            suggestion(first, tags.iter().map(String::as_str))
        };
        warnings.push(format!(
            "no site has the hardware {}, so no site can run what needs it{hint}",
            some_of(&absent)
        ));
    }
    warnings
}

/// How a site's tags are read, if they seem to say the opposite: `no gpu`, `gpu/tpu` or `gup`.
fn doubt(tags: &[String], needs: &BTreeSet<String>) -> Option<String> {
    let is_negation = |word: &str| NEGATIONS.contains(&word);
    if let Some(pair) = tags.windows(2).find(|pair| is_negation(&pair[0]) && needs.contains(&pair[1])) {
        return Some(format!("having {}", quoted(&pair[1])));
    }
    let letters = |tag: &str| {
        let mut letters: Vec<char> = tag.chars().collect();
        letters.sort_unstable();
        letters
    };
    let seems_to_be = |tag: &String, need: &String| {
        let mut words = tag.split(|character: char| !character.is_alphanumeric());
        let is_listed_in_it = !words.clone().any(is_negation) && words.any(|word| word == need);
        is_listed_in_it || (tag.len() == need.len() && letters(tag) == letters(need))
    };
    let unknown = || tags.iter().filter(|tag| !needs.contains(*tag));
    let missed =
        needs.iter().find(|need| !tags.contains(need) && unknown().any(|tag| seems_to_be(tag, need)))?;
    Some(format!("lacking {}", quoted(missed)))
}
