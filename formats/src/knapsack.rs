//! Bare multiple-choice knapsacks: `classes capacity`, then for each class `k` and k pairs `profit weight`.

use std::path::Path;

use fogcut_solver::knapsack::Knapsack;

use crate::error::quoted;
use crate::files::{read_text, tidied};
use crate::{Error, limits};

/// Reads a knapsack file.
///
/// # Errors
/// The file cannot be read, holds anything but whole numbers, or its counts do not match its lines.
pub fn read_knapsack(path: impl AsRef<Path>) -> Result<Knapsack, Error> {
    parse_knapsack(&path, &read_text(path.as_ref(), limits::DATA_BYTES)?)
}

/// Reads a knapsack from text, as if it were the file at `path`.
///
/// # Errors
/// As for [`read_knapsack`].
pub fn parse_knapsack(path: impl AsRef<Path>, text: &str) -> Result<Knapsack, Error> {
    let (mut numbers, mut opened, mut found) = (Vec::new(), None, 0);
    for (index, line) in tidied(text).lines().enumerate() {
        let fault = |cause: String| Error::new(&path, cause).on_line(index + 1);
        numbers.clear();
        for word in line.split_whitespace() {
            numbers.push(
                word.parse::<u64>().map_err(|_| {
                    fault(format!("{} is not a whole number from 0 to 2^64 - 1", quoted(word)))
                })?,
            );
        }
        match (&numbers[..], &mut opened) {
            ([], _) => {}
            (&[classes, capacity], None) => opened = Some((Knapsack::new(capacity), classes)),
            (_, None) => {
                return Err(fault("the first line must be two numbers: the classes and the capacity".into()));
            }
            (_, Some((_, classes))) if found == *classes => {
                return Err(fault(format!("there are more classes than the {classes} on the first line")));
            }
            (&[items, ref pairs @ ..], Some((knapsack, _))) => {
                if items.checked_mul(2) != Some(pairs.len() as u64) {
                    return Err(fault(format!(
                        "the class has {items} items, each a profit and a weight, but {} numbers follow",
                        pairs.len()
                    )));
                }
                let pairs = pairs.as_chunks().0.iter().map(|&[profit, weight]| (profit, weight));
                knapsack.push_class(pairs).map_err(|error| fault(error.message))?;
                found += 1;
            }
        }
    }
    match opened {
        Some((knapsack, classes)) if found == classes => Ok(knapsack),
        Some((_, classes)) => {
            Err(Error::new(path, format!("the first line says {classes} classes, but there are {found}")))
        }
        None => Err(Error::new(path, "the file is empty")),
    }
}
