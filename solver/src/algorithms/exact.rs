//! The knapsack engine, run on the sites.

use super::{Answer, Fleet, Task};
use crate::knapsack::{Arithmetic, Request, Tolerance, relax, search};

pub(super) fn run(task: Task<impl Fleet>) -> Option<Answer> {
    let request = Request {
        capacity: task.problem.usable_budget(),
        arithmetic: Arithmetic::Real,
        tolerance: Tolerance::Gap(task.watch.gap()),
    };
    let centre = relax(&task.sites, request.capacity, request.arithmetic, task.threads)?;
    let found = search(&task.sites, centre, request, task.watch, task.threads);
    Some(Answer {
        cuts: found.items,
        bound: Some(found.bound),
        price: Some(found.price),
        stopped: found.stopped,
        statistics: Some(found.statistics),
        hints: Some(found.hints),
    })
}
