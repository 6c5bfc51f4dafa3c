//! One algorithm's way through a trace, in memory that does not grow with the trace's length.

const MOST_POINTS: usize = 512;

/// What is charted of a step.
#[derive(Clone, Copy)]
pub(super) enum Figure {
    /// RU or CRU.
    Usage,
    Traffic,
    MovesSoFar,
    /// The objective summed so far, without the cost of the moves.
    ObjectiveSoFar,
}

const FIGURES: usize = 4;

/// Sums over some neighbouring steps.
struct Span {
    /// The time of the first of them.
    time: String,
    first_step: usize,
    steps: usize,
    sums: [f64; FIGURES],
}

impl Span {
    fn absorb(&mut self, next: &Self) {
        self.steps += next.steps;
        self.sums.iter_mut().zip(next.sums).for_each(|(sum, more)| *sum += more);
    }
}

/// Neighbouring steps are merged as it goes on.
pub(super) struct History {
    spans: Vec<Span>,
    /// The steps in a full span.
    span_length: usize,
}

impl History {
    pub fn new() -> Self {
        Self { spans: Vec::new(), span_length: 1 }
    }

    /// Adds a step, with a value for each [`Figure`].
    pub fn push(&mut self, time: &str, figures: [f64; FIGURES]) {
        let first_step = self.spans.last().map_or(1, |last| last.first_step + last.steps);
        self.spans.push(Span { time: time.to_owned(), first_step, steps: 1, sums: figures });
        if let [.., open, step] = self.spans.as_mut_slice()
            && open.steps < self.span_length
        {
            open.absorb(step);
            self.spans.pop();
        }
        if self.spans.len() > MOST_POINTS {
            self.span_length *= 2;
            self.spans.dedup_by(|next, kept| {
                let has_room = kept.steps < self.span_length;
                if has_room {
                    kept.absorb(next);
                }
                has_room
            });
        }
    }

    pub fn is_merged(&self) -> bool {
        self.span_length > 1
    }

    /// Each span's mean step and figure.
    pub fn points(&self, figure: Figure) -> impl Iterator<Item = (f64, f64)> {
        self.spans.iter().map(move |span| {
            let steps = span.steps as f64;
            (span.first_step as f64 + (steps - 1.0) / 2.0, span.sums[figure as usize] / steps)
        })
    }

    /// Each span's first step and its time.
    pub fn times(&self) -> impl Iterator<Item = (f64, &str)> {
        self.spans.iter().map(|span| (span.first_step as f64, span.time.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use super::{Figure, History};

    #[test]
    fn a_long_history_stays_small_and_keeps_its_shape() {
        let mut history = History::new();
        for step in (1..=100_000).map(f64::from) {
            history.push(&step.to_string(), [2.0 * step, 7.0, 0.0, 0.0]);
        }
        assert!((256..=513).contains(&history.points(Figure::Usage).count()));
        assert!(history.points(Figure::Usage).all(|(step, figure)| figure == 2.0 * step));
        assert!(history.points(Figure::Traffic).all(|(_, figure)| figure == 7.0));
        assert!(history.times().all(|(step, time)| time == step.to_string()));
    }
}
