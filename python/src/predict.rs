//! What a deployment delivers.

use fogcut::forecast;
use fogcut_formats::answers::PredictAnswer;
use fogcut_formats::{memory, read_deployment};
use fogcut_solver::throughput::{Deployment, Model, Prediction};
use fogcut_words::by_name;
use pyo3::prelude::*;

use crate::answer::Answer;
use crate::errors::{Result, invalid};
use crate::plan::Stored;
use crate::problem::Problem;
use crate::work::in_background;

fn model_named(name: &str) -> Result<Model> {
    by_name("model", name, Model::ALL, Model::name).map_err(invalid)
}

fn answer(deployment: &Deployment, prediction: &Prediction, model: Model) -> Result<Answer> {
    let keys = PredictAnswer::new(deployment, prediction, model);
    Ok(Answer::new(&keys, forecast::text(deployment, prediction))?
        .warnings(forecast::unheeded(deployment, model)))
}

#[pyfunction]
pub fn predict_deployment(py: Python, deployment: Stored, model: &str) -> Result<Answer> {
    let model = model_named(model)?;
    in_background(py, move |_| {
        let file = match deployment {
            Stored::Json(json) => memory::deployment_of_values(json)?,
            Stored::File(path) => read_deployment(path)?,
        };
        let prediction = file.deployment.predict(model).map_err(|fault| file.locate(&fault))?;
        let answer = answer(&file.deployment, &prediction, model)?;
        Ok(answer.warnings(&file.warnings).warnings(forecast::unlinked(&file.deployment)))
    })
}

#[pyfunction]
pub fn predict_plan(py: Python, problem: Problem, plan: Stored, model: &str) -> Result<Answer> {
    let model = model_named(model)?;
    in_background(py, move |_| {
        let label = plan.label();
        let (plan, warnings) = plan.plan_file()?.legal_plan(&label, problem.get())?;
        let deployment = Deployment::from_plan(problem.get(), &plan)?;
        Ok(answer(&deployment, &deployment.predict(model)?, model)?.warnings(warnings))
    })
}
