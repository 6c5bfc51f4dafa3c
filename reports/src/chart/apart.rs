//! Moves lines and markers that would hide one another apart, by as little as will do.

use super::canvas::Place;

/// The least distance between two lines that run together, and between two markers side by side.
const LINE_SPACING: f64 = 1.4;
const MARKER_SPACING: f64 = 3.6;
/// Many lines are set closer, so that the outermost are no farther apart than this.
const WIDEST_BUNDLE: f64 = 7.0;
/// Two lines run together if they are nearer than that for this part of the stretch that they share. Lines that only cross
/// are left alone.
const PART: f64 = 0.1;
const SAMPLES: u32 = 100;
/// A line that is moved has corners no farther apart than this, and keeps only those that bend it by more than that.
const RESOLUTION: f64 = 1.0;
const LEAST_BEND: f64 = 0.05;

/// A line's height at `x`, if it reaches so far. Its places go from left to right.
pub(super) fn height_at(line: &[Place], x: f64) -> Option<f64> {
    let after = line.partition_point(|place| place.0 < x);
    let to = *line.get(after)?;
    if to.0 == x {
        return Some(to.1);
    }
    let from = line[after.checked_sub(1)?];
    Some(from.1 + (to.1 - from.1) * (x - from.0) / (to.0 - from.0))
}

fn run_together(first: &[Place], second: &[Place]) -> bool {
    let start = first[0].0.max(second[0].0);
    let end = first[first.len() - 1].0.min(second[second.len() - 1].0);
    let is_near = |sample: &u32| {
        let x = start + (end - start) * f64::from(*sample) / f64::from(SAMPLES);
        height_at(first, x)
            .zip(height_at(second, x))
            .is_some_and(|(own, other)| (own - other).abs() < LINE_SPACING)
    };
    start < end && (0..=SAMPLES).filter(is_near).count() as f64 >= PART * f64::from(SAMPLES)
}

/// The nearest values to some ascending ones that are at least `spacing` apart. Neighbours that are too close are pooled, and
/// each pool is spread about its mean.
fn spread(values: &[f64], spacing: f64) -> Vec<f64> {
    let reach = |(_, count): (f64, usize)| spacing * (count - 1) as f64 / 2.0;
    let mean = |(sum, count): (f64, usize)| sum / count as f64;
    let mut pools: Vec<(f64, usize)> = Vec::new();
    for &value in values {
        let mut pool = (value, 1);
        while let Some(last) =
            pools.pop_if(|last| mean(*last) + reach(*last) + spacing > mean(pool) - reach(pool))
        {
            pool = (last.0 + pool.0, last.1 + pool.1);
        }
        pools.push(pool);
    }
    let members =
        |pool: (f64, usize)| (0..pool.1).map(move |place| mean(pool) - reach(pool) + spacing * place as f64);
    pools.into_iter().flat_map(members).collect()
}

/// Parts the lines wherever they run together, and keeps their order from top to bottom. It says whether any did.
pub(super) fn part_lines(lines: &mut [Vec<Place>]) -> bool {
    let has_company = |&line: &usize| {
        (0..lines.len()).any(|other| other != line && run_together(&lines[line], &lines[other]))
    };
    let crowded: Vec<usize> = (0..lines.len()).filter(has_company).collect();
    // Each corner is taken from both sides, for the sake of steps.
    let mut xs: Vec<f64> =
        crowded.iter().flat_map(|&line| &lines[line]).flat_map(|&(x, _)| [x, x + LEAST_BEND]).collect();
    let end = xs.iter().copied().fold(0.0, f64::max);
    xs.extend((0..(end / RESOLUTION) as u32).map(|step| f64::from(step) * RESOLUTION));
    xs.sort_by(f64::total_cmp);
    xs.dedup();
    let spacing = LINE_SPACING.min(WIDEST_BUNDLE / (crowded.len().max(2) - 1) as f64);
    let mut parted = vec![Vec::new(); lines.len()];
    for x in xs {
        let mut present =
            Vec::from_iter(crowded.iter().filter_map(|&line| Some((line, height_at(&lines[line], x)?))));
        // Lines that are equal but for rounding keep the order of the legend.
        present.sort_by_key(|&(_, y)| (y / LEAST_BEND).round() as i64);
        let heights = spread(&Vec::from_iter(present.iter().map(|each| each.1)), spacing);
        present.iter().zip(heights).for_each(|(&(line, _), y)| extend(&mut parted[line], (x, y)));
    }
    crowded.iter().for_each(|&line| lines[line] = std::mem::take(&mut parted[line]));
    !crowded.is_empty()
}

/// Adds a place to a line, in place of a last corner that would not bend it.
fn extend(line: &mut Vec<Place>, place: Place) {
    if let [.., before, last] = line[..]
        && height_at(&[before, place], last.0).is_some_and(|y| (y - last.1).abs() < LEAST_BEND / 10.0)
    {
        line.pop();
    }
    line.push(place);
}

/// Sets markers that would cover one another side by side, at their true heights. They stay between `left` and `right`.
pub(super) fn part_markers(places: &mut [Place], left: f64, right: f64) {
    let mut order: Vec<usize> = (0..places.len()).collect();
    order.sort_by(|&a, &b| places[a].0.total_cmp(&places[b].0).then(places[a].1.total_cmp(&places[b].1)));
    let touch =
        |&a: &usize, &b: &usize| places[a].0 == places[b].0 && places[b].1 - places[a].1 < MARKER_SPACING;
    let piles: Vec<Vec<usize>> = order.chunk_by(touch).map(<[usize]>::to_vec).collect();
    for mut pile in piles {
        pile.sort_unstable();
        let width = MARKER_SPACING * (pile.len() - 1) as f64;
        let start = (places[pile[0]].0 - width / 2.0).min(right - width).max(left);
        pile.iter()
            .enumerate()
            .for_each(|(place, &marker)| places[marker].0 = start + MARKER_SPACING * place as f64);
    }
}

#[cfg(test)]
mod tests {
    use super::{height_at, part_lines, part_markers};

    #[test]
    fn lines_are_moved_only_where_they_run_together() {
        let level = |y: f64| vec![(0.0, y), (100.0, y)];
        let leaving = vec![(0.0, 10.0), (50.0, 10.0), (100.0, 60.0)];
        let crossing = vec![(0.0, 0.0), (100.0, 100.0)];
        let mut lines = [level(10.0), leaving, crossing.clone(), level(80.0)];
        assert!(part_lines(&mut lines));
        let at = |x: f64| lines.each_ref().map(|line| (10.0 * height_at(line, x).unwrap()).round() / 10.0);
        assert_eq!(at(25.0), [9.3, 10.7, 25.0, 80.0]);
        assert_eq!(at(90.0), [10.0, 50.0, 90.0, 80.0]);
        assert!(!part_lines(&mut [level(10.0), crossing]));
    }

    #[test]
    fn markers_keep_their_heights() {
        let mut places = [(50.0, 5.0), (50.0, 40.0), (50.0, 5.5)];
        part_markers(&mut places, 0.0, 100.0);
        assert_eq!(places.map(|place| place.1), [5.0, 40.0, 5.5]);
        assert!(places[2].0 - places[0].0 > 3.0 && places[1].0 == 50.0);
    }
}
