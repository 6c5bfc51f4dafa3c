//! The largest inputs that are accepted. Later releases may raise them.

use fogcut_words::quoted;

use crate::{Error, Subject};

/// Sites in a problem.
pub const SITES: usize = 20_000_000;
/// Sources, operators and sinks in an application, together.
pub const NODES: usize = 20_000;
/// Edges in an application.
pub const EDGES: usize = 100_000;
/// Cuts on an application's frontier.
pub const FRONTIER: usize = 100_000;
/// Sources in an application whose sites give a rate for each.
pub const RATED_SOURCES: usize = 250;
/// Sinks with a deadline.
pub const DEADLINES: usize = 100;
/// Options at all sites together, where each site has [its own](crate::site_options).
pub const OPTIONS: usize = 100_000_000;
/// Different cuts among those options.
pub const OPTION_CUTS: usize = 1_000_000;
/// Cuts that a problem with a cap chooses among. Its sites times those cuts are within [`OPTIONS`].
pub const CAPPED_CUTS: usize = 2000;
/// Steps times sites times cuts, in a [`Horizon`](crate::Horizon). Its cuts are within [`CAPPED_CUTS`].
pub const HINDSIGHT_OPTIONS: usize = 100_000_000;
/// Regions in a problem.
pub const REGIONS: usize = 1_000_000;
/// Regions on the way from a site to the top.
pub const REGION_DEPTH: usize = 16;
/// Bytes in a name.
pub const NAME_BYTES: usize = 4096;
/// The least figure other than 0. With [`LARGEST`], it keeps the solver's products inside `f64`.
pub const SMALLEST: f64 = 1e-30;
/// The greatest figure.
pub const LARGEST: f64 = 1e30;

/// What an edge may carry for each byte of a site's stream, after all the factors upstream of it.
pub(crate) const FLOW: std::ops::RangeInclusive<f64> = 1e-120..=1e60;

/// A limit holds within this relative amount, so a plan that meets one exactly is legal.
const TOLERANCE: f64 = 1e-12;

/// The part of each limit that today's rates may use. An amount is legal if it is at most the limit times this.
/// The solver and the checker both round in just this order, so that they agree to the last bit.
pub(crate) fn usable_part(headroom: f64) -> f64 {
    (1.0 + TOLERANCE) / (1.0 + headroom)
}

#[inline]
pub(crate) fn is_usable_name(name: &str) -> bool {
    name.len() <= NAME_BYTES && !name.bytes().all(|byte| byte.is_ascii_whitespace())
}

/// Whether a character parts the hardware tags in a list, and so cannot be in one.
#[doc(hidden)]
pub fn is_tag_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';')
}

/// Names the owner of some figures in the errors about them.
#[derive(Clone, Copy)]
pub(crate) struct Owner<'a> {
    pub subject: Subject,
    pub name: &'a str,
}

impl Owner<'_> {
    pub const WHOLE: Self = Self { subject: Subject::Whole, name: "" };

    pub fn error(self, key: &'static str, cause: impl std::fmt::Display) -> Error {
        let kind = match self.subject {
            Subject::Whole => return Error::about(self.subject, cause.to_string()).key(key),
            Subject::Source(_) => "source",
            Subject::Operator(_) => "operator",
            Subject::Sink(_) => "sink",
            Subject::Site(_) => "site",
            Subject::Region(_) => "region",
            Subject::Machine(_) => "machine",
            Subject::Link(_) => "link",
        };
        Error::about(self.subject, format!("{kind} {:?}: {cause}", self.name)).key(key)
    }

    /// A figure that is absent passes.
    #[inline(always)]
    pub fn non_negative(self, key: &'static str, value: impl Into<Option<f64>>) -> Result<(), Error> {
        match value.into() {
            Some(value) if value != 0.0 => self.in_range(key, value, "0 or more"),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    pub fn positive(self, key: &'static str, value: impl Into<Option<f64>>) -> Result<(), Error> {
        match value.into() {
            Some(value) => self.in_range(key, value, "above 0"),
            None => Ok(()),
        }
    }

    #[inline]
    fn in_range(self, key: &'static str, value: f64, wanted: &str) -> Result<(), Error> {
        if (SMALLEST..=LARGEST).contains(&value) { Ok(()) } else { Err(self.refuse(key, value, wanted)) }
    }

    #[cold]
    fn refuse(self, key: &'static str, value: f64, wanted: &str) -> Error {
        let cause = if !value.is_finite() {
            format!("{key} is {value}, but must be a finite number")
        } else if value <= 0.0 {
            format!("{key} is {value:?}, but must be {wanted}")
        } else {
            format!("{key} is {value:e}, outside the limits of {SMALLEST:e} to {LARGEST:e}")
        };
        self.error(key, cause)
    }

    #[inline]
    pub fn has_usable_name(self) -> Result<(), Error> {
        if is_usable_name(self.name) { Ok(()) } else { Err(self.refuse_name()) }
    }

    /// A tag is one word, so that a table's cell can list several.
    #[inline]
    pub fn has_usable_tags(self, key: &'static str, tags: &[String]) -> Result<(), Error> {
        let is_word = |tag: &String| is_usable_name(tag) && !tag.contains(is_tag_separator);
        match tags.iter().position(|tag| !is_word(tag)) {
            Some(entry) => {
                let cause = format!("{key} lists {}, but each tag must be one word", quoted(&tags[entry]));
                Err(self.error(key, cause).entry(entry))
            }
            None => Ok(()),
        }
    }

    pub fn has_usable_rates(self, rates: &[f64]) -> Result<(), Error> {
        if !(1..=RATED_SOURCES).contains(&rates.len()) {
            let cause =
                format!("it has rates for {} sources, and the limits are 1 to {RATED_SOURCES}", rates.len());
            return Err(self.error("rates", cause));
        }
        for (source, &rate) in rates.iter().enumerate() {
            self.non_negative("rate", rate).map_err(|error| error.key("rates").entry(source))?;
        }
        Ok(())
    }

    #[cold]
    fn refuse_name(self) -> Error {
        if self.name.trim_ascii().is_empty() {
            return self.error("name", "the name is empty");
        }
        let start: String = self.name.chars().take(20).collect();
        let cause = format!("the name is longer than the limit of {NAME_BYTES} bytes");
        Owner { name: &start, ..self }.error("name", cause)
    }
}
