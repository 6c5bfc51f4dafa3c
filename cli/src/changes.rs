//! What a new plan changes, told to the person who must act on it.

use fogcut_solver::{Change, Problem};
use fogcut_words::count;

use crate::summary::site_names;
use crate::terminal::some;

const MOST_CHANGES: usize = 48;
const MOST_NAMES: usize = 30;

/// `gone` are the old plan's sites that the problem no longer has.
pub fn text(problem: &Problem, changes: &[Change], gone: &[String]) -> String {
    if changes.is_empty() && gone.is_empty() {
        return "\nNo site changes.\n".into();
    }
    let mut text = String::from("\nChanges\n");
    text.extend(changes.iter().take(MOST_CHANGES).map(|change| lines(problem, change)));
    if !gone.is_empty() {
        let names = some(gone.iter().map(String::as_str), MOST_NAMES);
        text += &format!("  {}, gone: {names}\n", count(gone.len(), "site"));
    }
    if changes.len() > MOST_CHANGES || changes.iter().any(|change| change.sites.len() > MOST_NAMES) {
        text += "  --changes FILE lists every site.\n";
    }
    text
}

fn lines(problem: &Problem, change: &Change) -> String {
    let remark = change.kind.remark();
    let sites = site_names(problem, &change.sites, MOST_NAMES);
    let mut text = format!("  {}{remark}: {sites}\n", count(change.sites.len(), "site"));
    for (action, operators) in [("- stop ", &change.stop), ("+ start", &change.start)] {
        let names = problem.application().names(operators);
        if !names.is_empty() {
            text += &format!("    {action} {}\n", some(names.into_iter(), MOST_NAMES));
        }
    }
    text
}
