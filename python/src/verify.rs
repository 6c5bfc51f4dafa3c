//! Checking a plan, and a proof.

use fogcut::verdict;
use fogcut_formats::answers::VerifyAnswer;
use fogcut_formats::certificate::{self, CertificateFile, Subject};
use fogcut_formats::memory;
use pyo3::prelude::*;

use crate::answer::Answer;
use crate::errors::{Result, invalid};
use crate::plan::Stored;
use crate::problem::Problem;
use crate::work::in_background;

/// The answer, and whether the command would exit with 0.
#[pyfunction]
pub fn verify(
    py: Python,
    problem: Problem,
    plan: Stored,
    certificate: Option<Stored>,
) -> Result<(Answer, bool)> {
    in_background(py, move |_| {
        let problem = problem.get();
        let file = plan.plan_file()?;
        let found = match certificate.map(certificate_in).transpose()? {
            Some(proof) if proof.subject == Subject::Knapsack => {
                return Err(invalid("the certificate is for a bare knapsack, and not for a problem"));
            }
            Some(proof) => file.verify_with(problem, &proof.certificate)?,
            None => file.verify(problem)?,
        };
        let answer = Answer::new(&VerifyAnswer::new(problem, &found), verdict::text(problem, &file, &found))?;
        Ok((answer.warnings(&found.warnings), found.holds()))
    })
}

fn certificate_in(stored: Stored) -> Result<CertificateFile> {
    Ok(match stored {
        Stored::Json(json) => certificate::parse(memory::label("certificate"), &json)?,
        Stored::File(path) => certificate::read(path)?,
    })
}
