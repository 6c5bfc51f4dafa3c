//! The exact search. [`Search::run`] is the algorithm, and [`schedule`] says when each part of it runs.

use super::cardinality_pass;
use super::classes::Classes;
use super::context::{Context, Request};
use super::core::{Core, Wanted};
use super::core_bound::{CoreBound, Reach};
use super::incumbent::Change;
use super::method::Method;
use super::moves;
use super::program::Program;
use super::relaxation::Relaxation;
use super::schedule::{self, Rounds, THRESHOLD_MARGIN};
use super::tree::Tree;
use crate::settings::Watch;
use crate::sum::accurate_sum;
use crate::threads::{CHUNK, Threads};
use crate::{Statistics, Stop};

pub(crate) struct Searched {
    pub items: Vec<u32>,
    pub price: f64,
    /// No solution costs less.
    pub bound: f64,
    /// Without a stop, no solution is better by more than the tolerance.
    pub stopped: Option<Stop>,
    pub statistics: Statistics,
    /// For a checker of the bound. They are whole only if the settings ask for a certificate.
    pub hints: fogcut_certificate::Knapsack,
}

pub(crate) fn search(
    classes: &impl Classes,
    centre: Relaxation,
    request: Request,
    watch: &Watch,
    threads: Threads,
) -> Searched {
    let context = Context::new(&centre, request, watch);
    let mut search =
        Search { classes, centre: &centre, capacity: request.capacity, threads, context, cardinality: None };
    let stop = search.run().err();
    let Context { incumbent, bound, method, record, statistics, .. } = search.context;

    let stopped = (!incumbent.is_proven_by(bound)).then(|| stop.unwrap_or(Stop::Precision));
    let items = with_changes(centre.items, &incumbent.changes);
    let hints = method.hints(centre.price, || record.finish());
    Searched { items, price: centre.price, bound, stopped, statistics, hints }
}

fn with_changes(mut items: Vec<u32>, changes: &[Change]) -> Vec<u32> {
    changes.iter().for_each(|&(class, item)| items[class as usize] = item);
    items
}

struct Search<'a, C> {
    classes: &'a C,
    centre: &'a Relaxation,
    capacity: f64,
    threads: Threads,
    context: Context<'a>,
    /// The last cardinality bound that helped.
    cardinality: Option<cardinality_pass::Prices>,
}

impl<'a, C: Classes> Search<'a, C> {
    /// Cheap trials come first: among many classes, a good solution is usually within the tolerance of the
    /// Lagrangian bound, and nothing more needs proving.
    fn run(&mut self) -> Result<(), Stop> {
        let steps = [
            Self::try_a_few_swaps_of_wide_classes,
            Self::try_classes_near_the_price,
            Self::try_a_spread_of_classes,
            Self::bound_the_number_of_moves,
            Self::bound_cardinality_of_all_classes,
            Self::search_the_whole_core,
        ];
        for step in steps {
            if !self.context.is_proven() {
                step(self)?;
            }
        }
        Ok(())
    }

    /// With no good incumbent, the core of wide classes would hold nearly all their items.
    fn try_a_few_swaps_of_wide_classes(&mut self) -> Result<(), Stop> {
        let width = self.classes.width();
        if !schedule::are_wide(self.classes.len(), width) {
            return Ok(());
        }
        let wanted = Wanted {
            among: Some(self.centre.around_the_split(schedule::wide_trial_classes(width))),
            threshold: self.low_threshold(),
            most_for_a_class: schedule::CHEAPEST_FOR_A_CLASS,
        };
        self.trial(wanted, schedule::NEAR_TRIAL_WORK)
    }

    fn try_classes_near_the_price(&mut self) -> Result<(), Stop> {
        if self.centre.near.len() == self.classes.len() {
            return Ok(());
        }
        let wanted = Wanted { among: Some(&self.centre.near), ..Wanted::all_below(self.low_threshold()) };
        self.trial(wanted, schedule::NEAR_TRIAL_WORK)
    }

    /// A good solution has few swaps above this.
    fn low_threshold(&self) -> f64 {
        let tolerance = self.context.best() - self.context.cutoff();
        tolerance.max(schedule::NEAR_TRIAL_SHARE * self.context.threshold())
    }

    /// The classes near the price may all be of one size, and then it takes one from further off to fill the slack.
    fn try_a_spread_of_classes(&mut self) -> Result<(), Stop> {
        let count = self.classes.len();
        if !schedule::is_worth_spreading(count) {
            return Ok(());
        }
        let mut among = self.centre.near.clone();
        among.extend(
            (0..schedule::SPREAD_CLASSES).map(|index| (index * count / schedule::SPREAD_CLASSES) as u32),
        );
        among.sort_unstable();
        among.dedup();
        let wanted = Wanted { among: Some(&among), ..Wanted::all_below(self.context.threshold()) };
        self.trial(wanted, schedule::spread_trial_work(count))
    }

    /// Looks for solutions among some of the classes. It proves nothing about the others.
    fn trial(&mut self, wanted: Wanted, work: usize) -> Result<(), Stop> {
        self.context.limits.watch.check()?;
        let core = self.collect(wanted);
        self.run_trial(&core, work)
    }

    fn run_trial(&mut self, core: &Core, work: usize) -> Result<(), Stop> {
        self.context.statistics.trials += 1;
        match self.run_program(core, Reach::Trial { work }) {
            Err(Stop::Memory) => Ok(()),
            outcome => outcome,
        }
    }

    /// A cardinality bound that settled a trial's classes may well settle them all, with no core to store.
    fn promising_prices(&self) -> Option<cardinality_pass::Prices> {
        self.cardinality.filter(|prices| prices.bound >= self.context.cutoff())
    }

    fn bound_the_number_of_moves(&mut self) -> Result<(), Stop> {
        let Some(prices) = self.promising_prices() else { return Ok(()) };
        self.context.limits.watch.check()?;
        if let Some((bound, method)) =
            moves::bound(self.classes, self.centre, &prices, self.capacity, self.threads)
        {
            self.context.raise_bound(bound, method);
            self.context.statistics.cardinality_passes += 1;
        }
        Ok(())
    }

    fn bound_cardinality_of_all_classes(&mut self) -> Result<(), Stop> {
        let Some(prices) = self.promising_prices() else { return Ok(()) };
        let bound = cardinality_pass::bound(
            self.classes,
            &self.centre.items,
            &prices,
            &mut self.context,
            self.threads,
        )?;
        self.context.raise_bound(bound, Method::by_weight(&prices, THRESHOLD_MARGIN * prices.threshold));
        self.context.statistics.cardinality_passes += 1;
        Ok(())
    }

    fn search_the_whole_core(&mut self) -> Result<(), Stop> {
        let Some(mut core) = self.fix_by_reduced_cost()? else { return self.search_what_fits_in_memory() };
        if schedule::is_crowded(core.swaps.len(), core.classes.len()) {
            self.try_the_cheapest_swaps(&core)?;
            core = core.below(self.context.price, THRESHOLD_MARGIN * self.context.threshold(), usize::MAX);
            self.context.open(&core);
        }
        self.context.statistics.core_classes = core.classes.len();
        let mut program = self.start_program(&core, Reach::Whole);
        let mut tree = None;
        let mut rounds = Rounds::new(core.swaps.len(), C::SHARE_ITEMS);

        while let Some(running) = program.as_mut().filter(|running| !running.is_finished(&self.context)) {
            match running.advance(rounds.program_turn(), &mut self.context) {
                Err(Stop::Memory) => break,
                outcome => outcome?,
            }
            if !running.is_finished(&self.context) {
                let gap_before = self.gap();
                self.advance_tree(&mut tree, rounds.tree_turn())?;
                rounds.advance(gap_before, self.gap());
            }
        }
        // Unless there is a proof, the program ran out of memory, or its rounding is more than the gap allows.
        let is_out_of_memory = program.is_some_and(|program| !program.is_finished(&self.context));
        drop(core);
        self.finish_with_the_tree(tree, is_out_of_memory)
    }

    /// With hundreds of swaps in a class, one stage is dear. A good solution makes only the cheapest of them, and
    /// once it is known, most of the others are fixed.
    fn try_the_cheapest_swaps(&mut self, core: &Core) -> Result<(), Stop> {
        let cheapest = core.below(self.context.price, f64::INFINITY, schedule::CHEAPEST_FOR_A_CLASS);
        self.run_trial(&cheapest, schedule::crowded_trial_work(core.swaps.len()))?;
        self.context.open(core);
        Ok(())
    }

    /// Every swap that a better solution could make, unless they do not fit in memory.
    fn fix_by_reduced_cost(&mut self) -> Result<Option<Core>, Stop> {
        self.context.open(&Core::default());
        loop {
            self.context.limits.watch.check()?;
            // The threshold depends on the rounding of the swaps, which is known only once they are in hand.
            let threshold = THRESHOLD_MARGIN * self.context.threshold().max(0.0) + f64::MIN_POSITIVE;
            let core = self.collect(Wanted::all_below(threshold));
            if core.is_cut_short {
                return Ok(None);
            }
            self.context.open(&core);
            if self.context.threshold() <= threshold {
                return Ok(Some(core));
            }
        }
    }

    fn advance_tree(&mut self, tree: &mut Option<Tree<'a, C>>, work: usize) -> Result<(), Stop> {
        self.measure_incumbent();
        if tree.is_none() {
            // The threshold is a difference from the centre's cost, so this core is widened by the error in that.
            let error = 4.0 * self.context.ledger.cost_error() + f64::MIN_POSITIVE;
            let threshold = THRESHOLD_MARGIN * self.context.threshold().max(0.0) + error;
            let core = self.collect(Wanted::all_below(threshold));
            if core.is_cut_short {
                return Err(Stop::Memory);
            }
            *tree =
                Some(Tree::new(self.classes, &self.centre.items, &core, self.capacity, &mut self.context)?);
        }
        tree.as_mut().map_or(Ok(()), |tree| tree.advance(work, &mut self.context))
    }

    /// Sums the incumbent's cost from its own items, which frees it of the centre's rounding.
    fn measure_incumbent(&mut self) {
        if self.context.incumbent.is_measured {
            return;
        }
        let changes = std::mem::take(&mut self.context.incumbent.changes);
        let items = with_changes(self.centre.items.clone(), &changes);
        let costs = items.iter().enumerate().map(|(class, &item)| self.classes.figures(class, item).0);
        self.context.adopt_measured(accurate_sum(costs), changes);
    }

    /// The tree needs little memory and centres each node afresh, so it can finish what the program could not.
    fn finish_with_the_tree(&mut self, mut tree: Option<Tree<'a, C>>, may_give_up: bool) -> Result<(), Stop> {
        let mut work = schedule::FIRST_TURN_ALONE;
        while !self.context.is_proven() && !tree.as_ref().is_some_and(Tree::is_finished) {
            let gap_before = self.gap();
            self.advance_tree(&mut tree, work)?;
            if may_give_up && !Rounds::has_helped(gap_before, self.gap()) {
                return Err(Stop::Memory);
            }
            work = work.saturating_mul(2);
        }
        Ok(())
    }

    /// Searches the swaps below ever lower thresholds until some fit. A solution with any other swap costs at
    /// least that threshold more than the Lagrangian bound, so even this proves something.
    fn search_what_fits_in_memory(&mut self) -> Result<(), Stop> {
        let threshold_before = self.context.threshold();
        let mut threshold = threshold_before;
        let mut core = Core::default();
        for _ in 0..schedule::SMALLER_THRESHOLDS {
            self.context.limits.watch.check()?;
            threshold /= schedule::THRESHOLD_DIVISOR;
            core = self.collect(Wanted::all_below(threshold));
            if !core.is_cut_short {
                break;
            }
        }
        let reach = match core.is_cut_short {
            true => Reach::Trial { work: schedule::FIRST_TURN_ALONE },
            false => Reach::Below { threshold },
        };
        match self.run_program(&core, reach) {
            Ok(()) | Err(Stop::Memory) => drop(core),
            stopped => return stopped,
        }
        // A better incumbent fixes more swaps, and then the rest may fit.
        let may_fit_now = self.context.threshold() < threshold_before / 2.0;
        if may_fit_now && !self.context.is_proven() {
            self.search_the_whole_core()
        } else {
            Err(Stop::Memory)
        }
    }

    fn run_program(&mut self, core: &Core, reach: Reach) -> Result<(), Stop> {
        self.context.open(core);
        let Some(mut program) = self.start_program(core, reach) else { return Ok(()) };
        let outcome = program.advance(usize::MAX, &mut self.context);
        self.cardinality = program.bound.useful_cardinality.or(self.cardinality);
        outcome
    }

    /// The dynamic program on a core, unless the core's bounds leave it nothing to do.
    fn start_program<'c>(&mut self, core: &'c Core, reach: Reach) -> Option<Program<'c>> {
        let mut bound = CoreBound::new(core, reach, &mut self.context);
        // Where cardinality helped on a part of the classes, it is worth its cost at once on more of them.
        if self.cardinality.is_some() {
            bound.add_cardinality(core, &mut self.context);
        }
        self.cardinality = bound.useful_cardinality.or(self.cardinality);
        (!bound.is_enough(&self.context)).then(|| Program::new(core, bound, &mut self.context))
    }

    fn collect(&mut self, wanted: Wanted) -> Core {
        let within = |bytes| Core::collect(self.classes, self.centre, wanted, bytes, self.threads);
        let known = self.context.limits.known_memory();
        let is_small = wanted.among.map_or(self.classes.len(), <[u32]>::len) <= CHUNK;
        let first_try = is_small.then(|| within(known));
        first_try.filter(|core| !core.is_cut_short).unwrap_or_else(|| within(self.context.limits.memory()))
    }

    fn gap(&self) -> f64 {
        self.context.incumbent.cost - self.context.bound
    }
}
