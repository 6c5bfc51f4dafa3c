//! What one pass over the sites tells, for every later one.

use std::collections::HashMap;

use crate::cuts::{Graph, Kind};
use crate::interval::{Sum, exact};
use crate::model::Model;
use crate::site_terms::Fleet;

pub(crate) struct Census<'a> {
    pub model: &'a Model<'a>,
    pub graph: Graph<'a>,
    pub fleet: Fleet<'a>,
    pub kinds: Vec<Kind<'a>>,
    /// Each site's index among those.
    pub kind_of: Vec<u32>,
}

impl<'a> Census<'a> {
    pub fn new(model: &'a Model<'a>) -> Self {
        let mut kinds: Vec<Kind> = Vec::new();
        let mut indices = HashMap::new();
        let mut kind_of: Vec<u32> = Vec::with_capacity(model.site_count);
        let mut delays = Sum::default();
        let mut kind = Kind::IDLE;
        for site in (0..model.site_count).map(|site| model.sites.site(site)) {
            site.delay.into_iter().for_each(|delay| delays.add(delay));
            kind.set(&site);
            let as_before = kind_of.last().filter(|&&index| kinds[index as usize].is(&kind));
            let index = as_before.or_else(|| indices.get(&kind)).copied().unwrap_or(kinds.len() as u32);
            if index as usize == kinds.len() {
                indices.insert(kind.clone(), index);
                kinds.push(kind.clone());
            }
            kind_of.push(index);
        }
        let fleet = Fleet::new(model, delays.total() / exact(model.site_count as f64));
        Self { model, graph: Graph::new(model), fleet, kinds, kind_of }
    }
}
