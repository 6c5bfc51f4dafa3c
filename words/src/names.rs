//! Users' names, quoted, listed and looked up.

const MOST_QUOTED_CHARACTERS: usize = 80;
const MOST_LISTED: usize = 8;
/// Edit distance is quadratic, so long names and long lists are cut short before they are compared.
const MOST_COMPARED_CHARACTERS: usize = 64;
const MOST_COMPARED_NAMES: usize = 20_000;
/// How alike two names must be for one to be suggested, from 0 to 1.
const LEAST_LIKENESS: f64 = 0.5;

/// A user's text in quotes, with control characters escaped and a long one cut short.
pub fn quoted(text: &str) -> String {
    let start: String = text.chars().take(MOST_QUOTED_CHARACTERS).collect();
    let ellipsis = if start.len() < text.len() { "…" } else { "" };
    format!("{start:?}{ellipsis}")
}

/// The first few of some names in quotes, and how many more there are.
pub fn some_of<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(MOST_LISTED).map(|name| quoted(name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `; did you mean "x"?` for the known name nearest to `name`, or nothing when none is close.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let folded = |text: &str| text.chars().take(MOST_COMPARED_CHARACTERS).collect::<String>().to_lowercase();
    let name = folded(name);
    known
        .into_iter()
        .take(MOST_COMPARED_NAMES)
        .map(|other| (strsim::normalized_damerau_levenshtein(&name, &folded(other)), other))
        .filter(|&(likeness, _)| likeness >= LEAST_LIKENESS)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map_or_else(String::new, |(_, other)| format!("; did you mean {other:?}?"))
}

/// Each name once, in the order of first appearance.
pub fn distinct<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = std::collections::HashSet::new();
    names.into_iter().filter(|name| seen.insert(*name)).collect()
}

/// Requires each of some names to be among the `known`. The error is as for [`by_name`].
pub fn require_known(what: &str, names: &[String], known: &[&str]) -> Result<(), String> {
    names.iter().try_for_each(|name| by_name(what, name, known, |each| each).map(drop))
}

/// The one of `all` that has that name. The error lists the names, and suggests the nearest.
pub fn by_name<'a, T: Copy>(
    what: &str,
    name: &str,
    all: &[T],
    name_of: fn(T) -> &'a str,
) -> Result<T, String> {
    let found = all.iter().copied().find(|&item| name_of(item) == name);
    found.ok_or_else(|| {
        let names: Vec<&str> = all.iter().copied().map(name_of).collect();
        let hint = suggestion(name, names.iter().copied());
        format!("unknown {what} {} (there are {}){hint}", quoted(name), names.join(", "))
    })
}
