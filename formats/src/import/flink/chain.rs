//! The operators that Flink has chained into one vertex. They form a tree, which it writes in two ways.

/// An operator in a chain. A chain lists each one after the one that feeds it.
#[derive(Debug, Default)]
pub(super) struct Chained {
    pub name: String,
    /// The operator in the same chain that feeds it.
    pub parent: Option<usize>,
    pub is_sink: bool,
    /// Whether it is downstream of a sink, as a committer is.
    pub follows_sink: bool,
}

impl Chained {
    pub fn new(name: &str, parent: Option<usize>) -> Self {
        Self { name: name.trim().to_owned(), parent, ..Self::default() }
    }
}

/// A vertex's chain, which is never empty.
///
/// The name has the operators' short names, but a comma or bracket in one of them can be misread. The description
/// has no such trouble, so it is used if the two disagree.
pub(super) fn parse(name: Option<&str>, description: &str) -> Vec<Chained> {
    let described = from_tree(description);
    let named = from_arrows(&name.unwrap_or(description).replace('\n', " "));
    let is_tree = described.len() > 1;
    if is_tree && (name.is_none() || named.len() != described.len()) { described } else { named }
}

/// The depth and text of a line of a drawn tree, such as `:  +- Map`. A root's depth is 0.
pub(super) fn tree_line(line: &str) -> (usize, &str) {
    let mut rest = line;
    for depth in 1.. {
        match rest.split_at_checked(3) {
            Some(("+- " | ":- ", text)) => return (depth, text),
            Some(("   " | ":  ", deeper)) => rest = deeper,
            _ => break,
        }
    }
    (0, line)
}

fn from_tree(description: &str) -> Vec<Chained> {
    let mut chain = Vec::new();
    let mut ancestors = Vec::new();
    for (depth, text) in description.lines().map(tree_line) {
        // A later line with no branch mark is the rest of a long description.
        if depth > 0 || chain.is_empty() {
            ancestors.truncate(depth);
            chain.push(Chained::new(text, ancestors.last().copied()));
            ancestors.push(chain.len() - 1);
        }
    }
    chain
}

/// Reads `a -> (b -> c, d)`, in which `a` feeds `b` and `d`.
fn from_arrows(text: &str) -> Vec<Chained> {
    let mut chain: Vec<Chained> = Vec::new();
    // The operators whose lists of children are still open.
    let mut forks = Vec::new();
    let mut parent = None;
    let mut rest = text;
    loop {
        let (name, after) = rest.split_at(name_length(rest, !forks.is_empty()));
        chain.push(Chained::new(name, parent));
        rest = after;
        while let Some(after) = rest.strip_prefix(')') {
            forks.pop();
            rest = after;
        }
        if let Some(after) = rest.strip_prefix(" -> ") {
            parent = Some(chain.len() - 1);
            rest = after.strip_prefix('(').inspect(|_| forks.push(chain.len() - 1)).unwrap_or(after);
        } else if rest.trim().is_empty() {
            return chain;
        } else {
            parent = forks.last().copied().or(Some(0));
            rest = rest.strip_prefix(", ").unwrap_or(rest);
        }
    }
}

/// How much of the text is one operator's name, which may have brackets of its own with commas inside.
fn name_length(text: &str, is_in_fork: bool) -> usize {
    let mut depth = 0_usize;
    for (at, c) in text.char_indices() {
        let ends_branch = is_in_fork && depth == 0 && (c == ')' || text[at..].starts_with(", "));
        if ends_branch || text[at..].starts_with(" -> ") {
            return at;
        }
        match c {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::parse;

    fn shown(name: Option<&str>, description: &str) -> String {
        let chain = parse(name, description);
        let parent = |parent: Option<usize>| parent.map_or("", |parent| &chain[parent].name);
        chain.iter().map(|own| format!("{}>{}", parent(own.parent), own.name)).collect::<Vec<_>>().join(" | ")
    }

    #[test]
    fn both_spellings_of_a_chain_give_its_tree() {
        let expected = ">a | a>b | b>W(x, y) | b>d | a>e";
        assert_eq!(shown(Some("a -> (b -> (W(x, y), d), e)"), ""), expected);
        assert_eq!(shown(None, "a\n:- b\n:  :- W(x, y)\n:  +- d\n+- e\n"), expected);
        assert_eq!(shown(None, "a -> (b -> (W(x, y), d), e)"), expected);
    }

    #[test]
    fn the_description_settles_a_name_that_can_be_misread() {
        assert_eq!(shown(Some("a -> (b, c, d)"), "a\n:- b, c\n+- d\n"), ">a | a>b, c | a>d");
    }
}
