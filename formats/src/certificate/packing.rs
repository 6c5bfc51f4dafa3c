//! Checks the answer to a bare knapsack.

use std::path::Path;

use fogcut_checker::Effort;
use fogcut_solver::knapsack::Knapsack;
use fogcut_solver::{Certificate, Status};
use serde::{Deserialize, Serialize};

use super::Unproven;
use crate::text::Text;
use crate::{Error, limits};

/// Proves that no packing has more than `most_profit`, or with `None` that nothing fits.
///
/// # Errors
/// The proof fails.
pub fn check_packing(
    knapsack: &Knapsack,
    most_profit: Option<u64>,
    certificate: &Certificate,
) -> Result<(), Unproven> {
    if let Some(own) = certificate.bound.filter(|&own| most_profit.is_none_or(|most| (most as f64) < own)) {
        return Err(Unproven(format!("the certificate only claims that no profit is above {own}")));
    }
    let classes: Vec<_> = knapsack.classes().map(Vec::from_iter).collect();
    fogcut_checker::check_packing(
        &classes,
        knapsack.capacity(),
        most_profit,
        &certificate.proof,
        &Effort::default(),
    )
    .map_err(Unproven::because)
}

/// An answer as `fogcut knapsack --json` prints it. One from another tool needs only `choices`.
#[derive(Clone, Debug, Deserialize)]
pub struct PackingFile {
    status: Option<String>,
    profit: Option<u64>,
    upper_bound: Option<u64>,
    choices: Option<Vec<usize>>,
}

/// What [`PackingFile::verify`] finds.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct PackingVerification {
    /// Whether it takes one item from each class, within the capacity.
    pub valid: bool,
    /// Whether the certificate proves its claim.
    pub proven: bool,
    /// The profit of a valid packing.
    pub profit: Option<u64>,
    /// What it claims that no profit is above. There is none if it claims that nothing fits.
    pub upper_bound: Option<u64>,
    /// Why the claim is not proven.
    pub proof_failure: Option<String>,
}

/// Reads the answer to a knapsack.
///
/// # Errors
/// The file cannot be read, or is not such JSON.
pub fn read_packing(path: impl AsRef<Path>) -> Result<PackingFile, Error> {
    PackingFile::parse(&Text::read_json(path.as_ref(), limits::DATA_BYTES)?)
}

/// Reads an answer from text, as if it were the file at `path`.
///
/// # Errors
/// As for [`read_packing`].
pub fn parse_packing(path: impl AsRef<Path>, text: &str) -> Result<PackingFile, Error> {
    PackingFile::parse(&Text::new(path, text).into_json())
}

impl PackingFile {
    fn parse(text: &Text) -> Result<Self, Error> {
        let file: Self = text.parse()?;
        if file.choices.is_none() && !file.has_status(Status::Infeasible) {
            return Err(Error::new(
                &text.path,
                "this is not the answer to a knapsack: it has no \"choices\"",
            ));
        }
        Ok(file)
    }

    fn has_status(&self, status: Status) -> bool {
        self.status.as_deref() == Some(status.name())
    }

    fn claimed_bound(&self, profit: u64) -> u64 {
        let stated = self.upper_bound.unwrap_or(profit);
        if self.has_status(Status::Optimal) { stated.min(profit) } else { stated }
    }

    /// What is wrong with the answer itself, given the profit of its packing if that is valid.
    fn fault(&self, profit: Option<u64>) -> Option<String> {
        self.choices.as_ref()?;
        let Some(profit) = profit else {
            return Some("the packing does not take one item from each class within the capacity".into());
        };
        if self.has_status(Status::Infeasible) {
            return Some("the answer says that nothing fits, but its own packing does".into());
        }
        let stated = self.profit.filter(|&stated| stated != profit)?;
        Some(format!("the answer states a profit of {stated}, but it is {profit}"))
    }

    /// Checks the packing, and proves its claim. Unless it states a weaker one, that is to be optimal.
    pub fn verify(&self, knapsack: &Knapsack, certificate: &Certificate) -> PackingVerification {
        let profit = self.choices.as_ref().and_then(|choices| profit_of(knapsack, choices));
        let upper_bound = profit.map(|profit| self.claimed_bound(profit));
        let proof = match self.fault(profit) {
            Some(fault) => Err(Unproven(fault)),
            None => check_packing(knapsack, upper_bound, certificate),
        };
        let proof_failure = proof.err().map(|why| why.to_string());
        PackingVerification {
            valid: profit.is_some(),
            proven: proof_failure.is_none(),
            profit,
            upper_bound,
            proof_failure,
        }
    }
}

fn profit_of(knapsack: &Knapsack, choices: &[usize]) -> Option<u64> {
    let items: Vec<_> =
        knapsack.classes().zip(choices).map(|(mut items, &item)| items.nth(item)).collect::<Option<_>>()?;
    let fits = choices.len() == knapsack.classes().len()
        && items.iter().map(|item| item.1).sum::<u64>() <= knapsack.capacity();
    fits.then(|| items.iter().map(|item| item.0).sum())
}
