//! Bare multiple-choice knapsacks.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use fogcut_formats::answers::KnapsackAnswer;
use fogcut_formats::certificate::{self, Subject};
use fogcut_formats::memory::label;
use fogcut_formats::read_knapsack;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::answer::{Answer, written};
use crate::errors::{Result, invalid};
use crate::settings::Settings;
use crate::work::{in_background, search};

/// The answer without its choices, those choices, and any certificate.
type Packed<'py> = (Answer, Option<Bound<'py, PyArray1<i64>>>, Option<String>);

#[pyclass(frozen, module = "_fogcut.native")]
pub struct Knapsack {
    knapsack: Arc<fogcut_solver::knapsack::Knapsack>,
    read_seconds: f64,
}

#[pymethods]
impl Knapsack {
    /// The items are listed class after class, and `sizes` says how many each class has.
    #[new]
    fn new(
        py: Python,
        profits: PyReadonlyArray1<u64>,
        weights: PyReadonlyArray1<u64>,
        sizes: PyReadonlyArray1<u64>,
        capacity: u64,
    ) -> Result<Self> {
        let started = Instant::now();
        let (profits, weights, sizes) = (profits.as_slice()?, weights.as_slice()?, sizes.as_slice()?);
        py.detach(|| {
            let mut knapsack = fogcut_solver::knapsack::Knapsack::new(capacity);
            knapsack.reserve(profits.len());
            let mut items = profits.iter().copied().zip(weights.iter().copied());
            for (class, &size) in sizes.iter().enumerate() {
                let pushed = knapsack.push_class(items.by_ref().take(size as usize));
                pushed.map_err(|cause| invalid(format!("class {class}: {cause}")))?;
            }
            Ok(Self { knapsack: knapsack.into(), read_seconds: started.elapsed().as_secs_f64() })
        })
    }

    #[staticmethod]
    fn read(py: Python, path: PathBuf) -> Result<Self> {
        let started = Instant::now();
        let knapsack = in_background(py, move |_| Ok(read_knapsack(path)?))?;
        Ok(Self { knapsack: knapsack.into(), read_seconds: started.elapsed().as_secs_f64() })
    }

    /// Whether the checker proves an answer, with its choices, by that certificate.
    fn proves(&self, py: Python, answer: String, proof: String) -> Result<bool> {
        let knapsack = self.knapsack.clone();
        in_background(py, move |_| {
            let proof = certificate::parse(label("certificate"), &proof)?;
            Ok(certificate::parse_packing(label("packing"), &answer)?
                .verify(&knapsack, &proof.certificate)
                .proven)
        })
    }

    fn solve<'py>(&self, py: Python<'py>, settings: &Settings) -> Result<Packed<'py>> {
        let knapsack = self.knapsack.clone();
        let started = Instant::now();
        let (mut packing, proof) = search(py, &settings.0, self.knapsack.classes().len(), move |settings| {
            if !settings.certify {
                return Ok((knapsack.solve(settings)?, None));
            }
            let (packing, proof) = knapsack.solve_certified(settings)?;
            Ok((packing, Some(written(|out| certificate::write(out, &proof, Subject::Knapsack))?)))
        })?;
        let seconds = started.elapsed().as_secs_f64();
        let choices = packing.as_mut().map(|packing| std::mem::take(&mut packing.choices));
        let choices =
            choices.map(|items| Vec::from_iter(items.into_iter().map(|item| item as i64)).into_pyarray(py));
        let keys = KnapsackAnswer::new(packing.as_ref(), self.read_seconds, seconds);
        Ok((Answer::new(&keys, fogcut::summary::packing(packing.as_ref(), seconds))?, choices, proof))
    }
}
