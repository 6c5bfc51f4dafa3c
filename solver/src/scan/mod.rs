//! A problem's sites as knapsack classes: an item for each cut that fits, and nothing stored for each pair.

mod kernel;
mod menu;
mod sites;

pub(crate) use menu::Menu;
pub(crate) use sites::SiteClasses;
