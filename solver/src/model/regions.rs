//! Backhaul links that sites share, in a tree under the problem's budget.

use fogcut_words::{quoted, suggestion};
use hashbrown::HashMap;

use super::Sites;
use crate::limits::{self, Owner};
use crate::{Error, Subject};

/// A link that carries the traffic of all sites in or below it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Region {
    /// A name that no other region has.
    pub name: String,
    /// The most bytes a second that it carries.
    pub bandwidth: f64,
    /// The region that it sends through. With none, it hangs from the top.
    pub parent: Option<String>,
}

impl Region {
    /// A region that hangs from the top.
    pub fn new(name: impl Into<String>, bandwidth: f64) -> Self {
        Self { name: name.into(), bandwidth, parent: None }
    }

    /// Sets the region that it sends through.
    #[must_use]
    pub fn parent(self, name: impl Into<String>) -> Self {
        Self { parent: Some(name.into()), ..self }
    }
}

/// The regions, with their names looked up.
#[derive(Clone, Debug, Default)]
pub(crate) struct Regions {
    pub list: Vec<Region>,
    pub parents: Vec<Option<u32>>,
    /// The region for each of the sites' labels.
    pub of_label: Vec<Option<u32>>,
}

impl Regions {
    pub fn new(list: Vec<Region>, sites: &Sites) -> Result<Self, Error> {
        if list.len() > limits::REGIONS {
            return Err(Error::too_large(format!(
                "{} regions are past the limit of {}",
                list.len(),
                limits::REGIONS
            )));
        }
        let owner = |index: usize| Owner { subject: Subject::Region(index), name: &list[index].name };
        let mut index_of: HashMap<&str, u32> = HashMap::with_capacity(list.len());
        for (index, region) in list.iter().enumerate() {
            owner(index).has_usable_name()?;
            owner(index).positive("bandwidth", region.bandwidth)?;
            if index_of.insert(&region.name, index as u32).is_some() {
                return Err(owner(index).error("name", "an earlier region has the same name"));
            }
        }
        let find = |name: Option<&String>| {
            let Some(name) = name else { return Ok(None) };
            let hint = || suggestion(name, list.iter().map(|region| region.name.as_str()));
            index_of
                .get(name.as_str())
                .map(|&index| Some(index))
                .ok_or_else(|| format!("unknown region {}{}", quoted(name), hint()))
        };
        let parent = |(index, region): (usize, &Region)| {
            find(region.parent.as_ref()).map_err(|cause| owner(index).error("parent", cause))
        };
        let parents: Vec<Option<u32>> = list.iter().enumerate().map(parent).collect::<Result<_, _>>()?;
        for index in 0..list.len() {
            require_shallow(&list, &parents, index).map_err(|cause| owner(index).error("parent", cause))?;
        }
        let labelled = |(number, label)| {
            let first_site =
                || (0..sites.len()).find(|&site| sites.regions.number(site) == number).unwrap_or(0);
            find(label).map_err(|cause| sites.owner(first_site()).error("region", cause))
        };
        let of_label = sites.regions.by_number().enumerate().map(labelled).collect::<Result<_, _>>()?;
        drop(index_of);
        Ok(Self { list, parents, of_label })
    }
}

/// Refuses a region that is too far below the top, or never reaches it.
fn require_shallow(list: &[Region], parents: &[Option<u32>], region: usize) -> Result<(), String> {
    let upward = std::iter::successors(Some(region), |&region| parents[region].map(|parent| parent as usize));
    if upward.clone().nth(limits::REGION_DEPTH).is_none() {
        return Ok(());
    }
    let path: Vec<usize> = upward.take(limits::REGION_DEPTH + 1).collect();
    match (1..path.len()).find(|&end| path[..end].contains(&path[end])) {
        Some(end) => {
            let names: Vec<String> = path[..=end].iter().map(|&region| quoted(&list[region].name)).collect();
            Err(format!("its parents form a cycle: {}", names.join(" -> ")))
        }
        None => Err(format!("it is more than the limit of {} levels below the top", limits::REGION_DEPTH)),
    }
}
