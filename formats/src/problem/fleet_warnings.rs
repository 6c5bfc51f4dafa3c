//! What is legal among the keys for unequal fleets, but is likely not what a problem's author meant.

use fogcut_solver::{Application, NodeId, Objective, Problem};
use fogcut_words::{quoted, show_size, some_of, suggestion};
use hashbrown::HashSet;

pub(super) fn about(problem: &Problem) -> Vec<String> {
    let mut warnings = Vec::from_iter(inherited_sizes(problem.application()));
    warnings.extend(hardware_that_no_site_has(problem));
    let prices = problem.money();
    let is_free = prices.price_per_gb + prices.cloud_core_hour + prices.site_core_hour == 0.0;
    if problem.objective() == Objective::Cost
        && is_free
        && problem.sites().iter().all(|site| site.price_per_gb.is_none_or(|price| price == 0.0))
    {
        warnings
            .push("every plan costs 0: give a price_per_gb, a cloud_core_hour or a site_core_hour".into());
    }
    warnings
}

/// The operators upstream of a deadline that give no size for their messages. An operator often changes that size a
/// great deal, as a detector does that turns an image into a label.
fn inherited_sizes(application: &Application) -> Option<String> {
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

fn hardware_that_no_site_has(problem: &Problem) -> Vec<String> {
    let mut needs: Vec<&String> =
        problem.application().operators().iter().flat_map(|operator| &operator.needs).collect();
    if needs.is_empty() {
        return Vec::new();
    }
    let mut tags: Vec<&str> = HashSet::<&String>::from_iter(problem.sites().iter().flat_map(|site| site.has))
        .into_iter()
        .map(String::as_str)
        .collect();
    tags.sort_unstable();
    let known: HashSet<String> = tags.iter().map(|tag| tag.to_ascii_lowercase()).collect();
    needs.retain(|need| !known.contains(&need.to_ascii_lowercase()));
    needs.sort_unstable();
    needs.dedup();
    let Some(first) = needs.first() else { return Vec::new() };
    let hint = if tags.is_empty() { "; list each site's under has".into() } else { suggestion(first, tags) };
    vec![format!("no site has the hardware {}, so what needs it stays in the cloud{hint}", some_of(&needs))]
}
