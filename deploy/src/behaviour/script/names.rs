//! Finds the names in JavaScript that the code itself does not declare.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use tree_sitter::Node;

const FUNCTIONS: [&str; 6] = [
    "function_declaration",
    "generator_function_declaration",
    "function_expression",
    "generator_function",
    "arrow_function",
    "method_definition",
];
const BLOCKS: [&str; 5] =
    ["statement_block", "for_statement", "for_in_statement", "catch_clause", "switch_body"];

/// A node of the syntax tree. Tree-sitter finds a parent by walking down from the root, so this keeps it.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub node: Node<'a>,
    parent: Option<usize>,
    /// The field of its parent that it fills.
    pub field: &'a str,
    /// The nearest block and the nearest function around it. The whole program is both.
    block: usize,
    function: usize,
}

/// A syntax tree's nodes in the order of the text.
pub(super) struct Syntax<'a> {
    pub items: Vec<Item<'a>>,
    code: &'a str,
}

impl<'a> Syntax<'a> {
    /// Lists a tree, unless it is deeper than `deepest`.
    pub fn new(root: Node<'a>, code: &'a str, deepest: usize) -> Option<Self> {
        let mut items = vec![Item { node: root, parent: None, field: "", block: 0, function: 0 }];
        let mut way = vec![0];
        let mut cursor = root.walk();
        loop {
            if !cursor.goto_first_child() {
                way.pop();
                while !cursor.goto_next_sibling() {
                    if !cursor.goto_parent() {
                        return Some(Self { items, code });
                    }
                    way.pop();
                }
            }
            let parent = *way.last().filter(|_| way.len() <= deepest)?;
            let Item { node, block, function, .. } = items[parent];
            let is_function = FUNCTIONS.contains(&node.kind());
            way.push(items.len());
            items.push(Item {
                node: cursor.node(),
                parent: Some(parent),
                field: cursor.field_name().unwrap_or_default(),
                block: if is_function || BLOCKS.contains(&node.kind()) { parent } else { block },
                function: if is_function { parent } else { function },
            });
        }
    }

    pub fn text(&self, node: Node) -> &'a str {
        self.code.get(node.byte_range()).unwrap_or_default()
    }

    pub fn kind(&self, item: usize) -> &'a str {
        self.items[item].node.kind()
    }

    /// An item's parent. The root stands for its own.
    pub fn parent(&self, item: usize) -> usize {
        self.items[item].parent.unwrap_or(0)
    }

    /// Whether an item fills that field of a parent of that kind.
    pub fn fills(&self, item: usize, field: &str, kind: &str) -> bool {
        self.items[item].field == field && self.kind(self.parent(item)) == kind
    }

    pub fn ancestors(&self, item: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.items[item].parent, |&item| self.items[item].parent)
    }

    /// The outermost pattern that a name is bound by, as `[a, b]` for `a`, or else the name itself.
    pub fn pattern(&self, mut item: usize) -> usize {
        loop {
            let is_bound = match self.kind(self.parent(item)) {
                "array_pattern" | "object_pattern" | "rest_pattern" => true,
                "pair_pattern" => self.items[item].field == "value",
                "assignment_pattern" | "object_assignment_pattern" => self.items[item].field == "left",
                _ => false,
            };
            if !is_bound {
                return item;
            }
            item = self.parent(item);
        }
    }

    /// The scope that a name is declared in, if this is its declaration.
    fn declared_in(&self, name: usize) -> Option<usize> {
        let pattern = self.pattern(name);
        let Item { field, block, function, .. } = self.items[pattern];
        let parent = self.parent(pattern);
        match (self.kind(parent), field) {
            ("variable_declarator", "name") => {
                Some(if self.kind(self.parent(parent)) == "variable_declaration" { function } else { block })
            }
            ("for_in_statement", "left") => {
                let keyword = self.items[parent].node.child_by_field_name("kind")?;
                Some(if keyword.kind() == "var" { function } else { block })
            }
            ("function_declaration" | "generator_function_declaration", "name") => {
                Some(self.items[parent].block)
            }
            ("formal_parameters", _)
            | ("arrow_function" | "catch_clause", "parameter")
            | ("function_expression" | "generator_function" | "class_declaration", "name") => Some(block),
            _ => None,
        }
    }

    /// Each use of a name that no scope around it declares.
    pub fn free_names(&self) -> Vec<usize> {
        let is_name = |&item: &usize| {
            matches!(
                self.kind(item),
                "identifier" | "shorthand_property_identifier" | "shorthand_property_identifier_pattern"
            )
        };
        let name = |item: usize| self.text(self.items[item].node);
        let mut declared = HashSet::new();
        let mut uses = Vec::new();
        for item in (0..self.items.len()).filter(is_name) {
            match self.declared_in(item) {
                Some(scope) => _ = declared.insert((scope, name(item))),
                None => uses.push(item),
            }
        }
        uses.retain(|&item| !self.ancestors(item).any(|scope| declared.contains(&(scope, name(item)))));
        uses
    }

    /// Drops the uses of undeclared names that cannot see an earlier message's value.
    ///
    /// Many flows write `total = 0` without `let`. That is harmless if every use comes after such an assignment, in
    /// the block that holds it, and the code never waits.
    pub fn without_scratch(&self, uses: Vec<usize>) -> Vec<usize> {
        // For each name, the bytes in which it surely has a value from this message.
        let mut fresh: HashMap<&str, Range<usize>> = HashMap::new();
        let mut others = Vec::new();
        for item in uses {
            let node = self.items[item].node;
            if fresh.get(self.text(node)).is_some_and(|bytes| self.runs_within(item, bytes)) {
                continue;
            }
            match self.sure_after(item) {
                Some(bytes) => _ = fresh.insert(self.text(node), bytes),
                None => others.push(item),
            }
        }
        others
    }

    /// Whether an item runs only when those bytes do. A declared function can be called from all over its block.
    fn runs_within(&self, item: usize, bytes: &Range<usize>) -> bool {
        let start = |item: usize| self.items[item].node.start_byte();
        let mut hoisted =
            self.ancestors(item).filter(|&around| self.kind(around).ends_with("function_declaration"));
        let is_confined = |function: usize| {
            start(function) < bytes.start || bytes.contains(&start(self.items[function].block))
        };
        bytes.contains(&start(item)) && hoisted.all(is_confined)
    }

    /// If a name is being assigned outright, the bytes that run only after that.
    fn sure_after(&self, name: usize) -> Option<Range<usize>> {
        let node = |item: usize| self.items[item].node;
        if self.fills(name, "left", "for_in_statement") {
            return Some(node(self.parent(name)).child_by_field_name("body")?.byte_range());
        }
        let assignment = self.parent(name);
        let statement = self.parent(assignment);
        let holder = match self.kind(statement) {
            "for_statement" if self.items[assignment].field == "initializer" => statement,
            "expression_statement" => self.parent(statement),
            _ => return None,
        };
        let is_in_order = holder == statement || matches!(self.kind(holder), "program" | "statement_block");
        (is_in_order && self.fills(name, "left", "assignment_expression"))
            .then(|| node(assignment).end_byte()..node(holder).end_byte())
    }
}
