//! From one time's readings, some of them missing, to a rate for each site.

use fogcut_solver::{Problem, limits};
use fogcut_words::{count, quoted};

use super::series::{Lane, Target};
use super::{Fill, TraceStep};

pub(super) const FILL_FLAGS: &str = "--fill previous or --fill zero fills such gaps";
/// A load that has risen this many times and never fallen is more likely a running total.
const RISES_OF_A_COUNTER: usize = 12;

/// A series, and what has been seen of it.
struct Track {
    target: Target,
    name: String,
    last: Option<f64>,
    rises: usize,
    has_fallen: bool,
}

pub(super) struct Gaps {
    tracks: Vec<Track>,
    fill: Option<Fill>,
    /// What each site is given besides its readings: under [`Fill::Previous`], its own rate until it has had one.
    stand_ins: Vec<f64>,
    filled: usize,
    /// For each site in turn, each source's part of a load that is for no one source. It is empty unless some lane is.
    mix: Vec<f64>,
}

impl Gaps {
    pub fn new(problem: &Problem, lanes: &[Lane], fill: Option<Fill>) -> Self {
        let sites = problem.sites();
        let track = |lane: &Lane| Track {
            target: lane.target,
            name: lane.series.describe(),
            last: None,
            rises: 0,
            has_fallen: false,
        };
        let stand_ins =
            if fill == Some(Fill::Previous) { sites.rates().to_vec() } else { vec![0.0; sites.len()] };
        let is_by_source = lanes.iter().any(|lane| lane.target.source.is_some());
        let mix = if is_by_source { mix(problem) } else { Vec::new() };
        Self { tracks: lanes.iter().map(track).collect(), fill, stand_ins, filled: 0, mix }
    }

    pub fn lane_count(&self) -> usize {
        self.tracks.len()
    }

    pub fn lane_name(&self, lane: usize) -> &str {
        &self.tracks[lane].name
    }

    /// A step, from a reading or none for each lane. The error is the lane of a gap that is not filled.
    pub fn step(&mut self, time: String, readings: &[Option<f64>]) -> Result<TraceStep, usize> {
        let sources = self.mix.len() / self.stand_ins.len();
        let mut rates = vec![0.0; self.stand_ins.len()];
        let mut source_rates = vec![0.0; self.mix.len()];
        for (lane, (track, &reading)) in self.tracks.iter_mut().zip(readings).enumerate() {
            let Target { site, source } = track.target;
            let load = source.map_or(&mut rates[site], |source| &mut source_rates[site * sources + source]);
            *load += match (reading, self.fill) {
                (Some(reading), _) => {
                    track.rises += usize::from(track.last.is_some_and(|last| reading > last));
                    track.has_fallen |= track.last.is_some_and(|last| reading < last);
                    track.last = Some(reading);
                    self.stand_ins[site] = 0.0;
                    reading
                }
                (None, Some(Fill::Previous)) => track.last.unwrap_or(0.0),
                (None, Some(Fill::Zero)) => 0.0,
                (None, None) => return Err(lane),
            };
            self.filled += usize::from(reading.is_none());
        }
        for (rate, stand_in) in rates.iter_mut().zip(&self.stand_ins) {
            *rate = (*rate + stand_in).min(limits::LARGEST);
        }
        if sources == 0 {
            return Ok(TraceStep::new(time, rates));
        }
        for ((rate, own), mix) in
            rates.iter_mut().zip(source_rates.chunks_mut(sources)).zip(self.mix.chunks(sources))
        {
            own.iter_mut().zip(mix).for_each(|(own, part)| *own = (*own + *rate * part).min(limits::LARGEST));
            *rate = own.iter().sum::<f64>().min(limits::LARGEST);
        }
        Ok(TraceStep { time, rates, source_rates: Some(source_rates) })
    }

    /// What to say of the trace once it has been read.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if let Some(fill) = self.fill.filter(|_| self.filled > 0) {
            warnings.push(format!("--fill {} filled {}", fill.name(), count(self.filled, "gap")));
        }
        let rising =
            self.tracks.iter().filter(|track| track.rises >= RISES_OF_A_COUNTER && !track.has_fallen);
        let most_rise = 2 * rising.clone().count() > self.tracks.len();
        if let Some(track) = rising.take(1).find(|_| most_rise) {
            warnings.push(format!(
                "most series, such as {}, only ever rise; if they are counters, export their rates instead",
                quoted(&track.name)
            ));
        }
        warnings
    }
}

/// For each site in turn, each source's part of its stream in the problem.
fn mix(problem: &Problem) -> Vec<f64> {
    (0..problem.sites().len()).flat_map(|site| problem.source_parts(site)).collect()
}
