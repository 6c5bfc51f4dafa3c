//! The grammar of the DOT language, by recursive descent.

use std::collections::BTreeSet;
use std::path::Path;

use fogcut_solver::limits::{EDGES, NODES};
use hashbrown::HashMap;

use super::drawing::{Attributes, Drawing};
use super::tokens::{Token, Tokens};
use crate::Error;
use crate::import::sketch::too_large;
use crate::limits::NESTING;

/// What `node [...]` and `edge [...]` statements set.
#[derive(Clone, Default)]
struct Defaults {
    node: Attributes,
    edge: Attributes,
}

/// A graph or subgraph. A named one can be opened again, and then still has all of this.
#[derive(Default)]
struct Subgraph {
    defaults: Defaults,
    /// Its nodes, with those of the subgraphs inside it.
    members: BTreeSet<usize>,
    inner: HashMap<String, Subgraph>,
}

/// A graph or subgraph whose closing brace is still to come.
#[derive(Default)]
struct Scope {
    subgraph: Subgraph,
    /// Its own defaults, over those of the scopes around it.
    defaults: Defaults,
}

struct Parser<'a> {
    path: &'a Path,
    text: &'a str,
    tokens: Tokens<'a>,
    next: Token<'a>,
    scope: Scope,
    outer_scopes: Vec<Scope>,
    drawing: Drawing,
    /// Edges written so far, repeats included.
    edges_written: usize,
}

/// Whether the text starts as a DOT file does, past any comments.
pub(in crate::import) fn is_dot(text: &str) -> bool {
    matches!(Tokens::new(text).next(), Ok(Token::Fixed("strict" | "digraph" | "graph")))
}

pub(super) fn parse(path: &Path, text: &str) -> Result<Drawing, Error> {
    let mut parser = Parser {
        path,
        text,
        tokens: Tokens::new(text),
        next: Token::End,
        scope: Scope::default(),
        outer_scopes: Vec::new(),
        drawing: Drawing::default(),
        edges_written: 0,
    };
    parser.advance()?;
    parser.graph()?;
    Ok(parser.drawing)
}

impl Parser<'_> {
    fn graph(&mut self) -> Result<(), Error> {
        self.drawing.is_strict = self.accept("strict")?;
        self.drawing.is_directed = !self.accept("graph")?;
        if self.drawing.is_directed {
            self.expect("digraph")?;
        }
        self.drawing.name = self.optional_name()?;
        self.body()?;
        if self.is_at(&["strict", "digraph", "graph"]) {
            return Err(self.fault("a second graph starts here; keep one job in a file"));
        }
        // Graphviz complains of a semicolon here, but draws the graph.
        self.accept(";")?;
        if self.next != Token::End {
            return Err(self.expected("the end of the file"));
        }
        Ok(())
    }

    fn body(&mut self) -> Result<(), Error> {
        self.expect("{")?;
        while !self.accept("}")? {
            self.statement()?;
            self.accept(";")?;
        }
        Ok(())
    }

    fn statement(&mut self) -> Result<(), Error> {
        if let Token::Fixed(kind @ ("graph" | "node" | "edge")) = self.next {
            return self.defaults(kind);
        }
        let Some(name) = self.optional_name()? else {
            if !self.is_at(&["subgraph", "{"]) {
                return Err(self.expected("a statement or `}`"));
            }
            let members = self.subgraph(false)?;
            return self.edges_from(members);
        };
        if self.accept("=")? {
            // One of the graph's own attributes, which only change its layout.
            return self.name().map(drop);
        }
        let nodes = self.node_list(name)?;
        if self.is_at_edge() {
            return self.edges_from(nodes);
        }
        let written = self.attributes()?;
        nodes.into_iter().for_each(|node| self.drawing.nodes[node].attributes.overlay(&written));
        Ok(())
    }

    fn defaults(&mut self, kind: &str) -> Result<(), Error> {
        self.advance()?;
        if !self.is_at(&["["]) {
            return Err(self.expected(&format!("`[` after the keyword `{kind}`")));
        }
        let written = self.attributes()?;
        for defaults in [&mut self.scope.defaults, &mut self.scope.subgraph.defaults] {
            match kind {
                "node" => defaults.node.overlay(&written),
                "edge" => defaults.edge.overlay(&written),
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads the rest of `tails -> b -> {c d} [attributes]`.
    fn edges_from(&mut self, tails: Vec<usize>) -> Result<(), Error> {
        let mut ends = vec![tails];
        while self.is_at_edge() {
            self.expect(if self.drawing.is_directed { "->" } else { "--" })?;
            let heads = match self.optional_name()? {
                Some(name) => self.node_list(name)?,
                None if self.is_at(&["subgraph", "{"]) => self.subgraph(true)?,
                None => return Err(self.expected("a node or subgraph")),
            };
            // An empty end still counts, since listing the other one was work.
            self.edges_written += ends[ends.len() - 1].len().max(1) * heads.len().max(1);
            if self.edges_written > EDGES {
                return Err(too_large(self.path));
            }
            ends.push(heads);
        }
        let written = self.attributes()?;
        for (tails, heads) in ends.iter().zip(&ends[1..]) {
            for &tail in tails {
                for &head in heads {
                    self.drawing.edge(tail, head, &self.scope.defaults.edge, &written);
                }
            }
        }
        Ok(())
    }

    /// Reads the rest of `first:port, b, c`.
    fn node_list(&mut self, first: String) -> Result<Vec<usize>, Error> {
        let mut nodes = vec![self.node(first)?];
        while self.accept(",")? {
            let name = self.name()?;
            nodes.push(self.node(name)?);
        }
        Ok(nodes)
    }

    fn node(&mut self, name: String) -> Result<usize, Error> {
        let node = self.drawing.node(name, &self.scope.defaults.node);
        if node >= NODES {
            return Err(too_large(self.path));
        }
        for scope in self.outer_scopes.iter_mut().chain([&mut self.scope]) {
            scope.subgraph.members.insert(node);
        }
        // A port only says where on the node an edge is drawn.
        while self.accept(":")? {
            self.name()?;
        }
        Ok(node)
    }

    /// Reads a subgraph, and gives its nodes if it is an end of an edge.
    fn subgraph(&mut self, is_head: bool) -> Result<Vec<usize>, Error> {
        if self.outer_scopes.len() == NESTING {
            return Err(self.fault(format!("subgraphs nest deeper than the limit of {NESTING}")));
        }
        let name = if self.accept("subgraph")? { self.optional_name()? } else { None };
        let earlier = name.as_ref().and_then(|name| self.scope.subgraph.inner.remove(name));
        let mut scope =
            Scope { subgraph: earlier.unwrap_or_default(), defaults: self.scope.defaults.clone() };
        scope.defaults.node.overlay(&scope.subgraph.defaults.node);
        scope.defaults.edge.overlay(&scope.subgraph.defaults.edge);

        self.outer_scopes.push(std::mem::replace(&mut self.scope, scope));
        self.body()?;
        let outer = self.outer_scopes.pop().expect("it was pushed above");
        let closed = std::mem::replace(&mut self.scope, outer).subgraph;

        let is_end = is_head || self.is_at_edge();
        let members = if is_end { closed.members.iter().copied().collect() } else { Vec::new() };
        self.scope.subgraph.inner.extend(name.map(|name| (name, closed)));
        Ok(members)
    }

    /// Reads any number of `[key=value, ...]` lists.
    fn attributes(&mut self) -> Result<Attributes, Error> {
        let mut attributes = Attributes::default();
        while self.accept("[")? {
            while !self.accept("]")? {
                let key = self.optional_name()?.ok_or_else(|| self.expected("an attribute or `]`"))?;
                self.expect("=")?;
                attributes.set(&key, &self.name()?);
                self.drawing.note_if_misspelt(&key);
                if self.is_at(&[",", ";"]) {
                    self.advance()?;
                }
            }
        }
        Ok(attributes)
    }

    fn name(&mut self) -> Result<String, Error> {
        self.optional_name()?.ok_or_else(|| self.expected("a name or value"))
    }

    /// A name, number or string. Strings are joined by `+`.
    fn optional_name(&mut self) -> Result<Option<String>, Error> {
        let (mut name, is_string) = match &self.next {
            Token::Bare(name) => ((*name).to_owned(), false),
            Token::Quoted(text) => (text.to_string(), true),
            Token::Fixed(_) | Token::End => return Ok(None),
        };
        self.advance()?;
        while is_string && self.accept("+")? {
            let Token::Quoted(more) = &self.next else { return Err(self.expected("a string after `+`")) };
            name += more;
            self.advance()?;
        }
        Ok(Some(name))
    }

    fn advance(&mut self) -> Result<(), Error> {
        self.next = self.tokens.next().map_err(|cause| self.invalid(&cause))?;
        Ok(())
    }

    fn is_at(&self, any: &[&str]) -> bool {
        matches!(self.next, Token::Fixed(next) if any.contains(&next))
    }

    fn is_at_edge(&self) -> bool {
        self.is_at(&["->", "--"])
    }

    fn accept(&mut self, fixed: &str) -> Result<bool, Error> {
        let is_next = self.is_at(&[fixed]);
        if is_next {
            self.advance()?;
        }
        Ok(is_next)
    }

    fn expect(&mut self, fixed: &str) -> Result<(), Error> {
        if self.accept(fixed)? { Ok(()) } else { Err(self.expected(&format!("`{fixed}`"))) }
    }

    fn expected(&self, what: &str) -> Error {
        self.invalid(&format!("expected {what}, but found {}", self.next.describe()))
    }

    fn invalid(&self, cause: &str) -> Error {
        self.fault(format!("this is not valid DOT: {cause}"))
    }

    fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(self.path, cause).at(self.text, self.tokens.offset)
    }
}
