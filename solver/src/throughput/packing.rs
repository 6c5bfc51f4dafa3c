//! The fewest replicas that fit one layer's operators onto its machines.

const SLACK: f64 = 1.0 + 1e-12;
const MOST_STEPS: usize = 300_000;
const MOST_REPLICAS: usize = 100_000;

/// An operator's needs, in cores of the measured speed. Its replicas share them evenly.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub work: f64,
    /// The work with that of receiving its input and sending its output, which need not be on the replica's own core.
    pub total: f64,
    pub replicable: bool,
}

/// A machine: the speed of a core, and what is free of all its cores, in cores of the measured speed.
#[derive(Clone, Copy)]
pub(super) struct Bin {
    pub speed: f64,
    pub free: f64,
}

impl Item {
    fn fitting(&self, replicas: usize, bin: &Bin) -> usize {
        if self.work / replicas as f64 > bin.speed * SLACK {
            return 0;
        }
        if self.total == 0.0 {
            replicas
        } else {
            (bin.free.max(0.0) * SLACK * replicas as f64 / self.total).min(replicas as f64) as usize
        }
    }

    pub fn fewest(&self, bins: &[Bin]) -> usize {
        let largest = bins
            .iter()
            .map(|bin| (self.work / bin.speed).max(self.total / bin.free.max(0.0)))
            .fold(f64::INFINITY, f64::min);
        (largest / SLACK).ceil().clamp(1.0, 2.0 * MOST_REPLICAS as f64) as usize
    }

    /// Fills the bins in order with that many replicas, if they fit.
    fn first_fit(&self, replicas: usize, bins: &mut [Bin]) -> Option<Vec<usize>> {
        (bins.iter().map(|bin| self.fitting(replicas, bin)).sum::<usize>() >= replicas).then_some(())?;
        let mut on = Vec::new();
        for (index, bin) in bins.iter_mut().enumerate() {
            let count = self.fitting(replicas, bin).min(replicas - on.len());
            bin.free -= self.total * count as f64 / replicas as f64;
            on.extend(std::iter::repeat_n(index, count));
        }
        Some(on)
    }
}

struct Search<'a> {
    items: &'a [Item],
    least: Vec<usize>,
    bins: Vec<Bin>,
    on: Vec<Vec<usize>>,
    steps: usize,
}

impl Search<'_> {
    /// Places the items from `item` on, with up to `spare` replicas more than their least.
    fn place(&mut self, item: usize, spare: usize) -> bool {
        let Some(Item { replicable, .. }) = self.items.get(item) else { return true };
        (0..=if *replicable { spare } else { 0 })
            .any(|extra| self.share(item, self.least[item] + extra, 0, spare - extra))
    }

    /// Shares out the rest of an item's replicas over the bins from `first` on.
    fn share(&mut self, item: usize, replicas: usize, first: usize, spare: usize) -> bool {
        let (needs, left) = (self.items[item], replicas - self.on[item].len());
        if left == 0 {
            return self.place(item + 1, spare);
        }
        for bin in first..self.bins.len() {
            let free = self.bins[bin].free;
            self.steps += 1;
            for count in (1..=needs.fitting(replicas, &self.bins[bin]).min(left)).rev() {
                self.steps += count;
                if self.steps > MOST_STEPS {
                    return false;
                }
                self.bins[bin].free = free - needs.total * count as f64 / replicas as f64;
                self.on[item].extend(std::iter::repeat_n(bin, count));
                if self.share(item, replicas, bin + 1, spare) {
                    return true;
                }
                self.on[item].truncate(replicas - left);
                self.bins[bin].free = free;
            }
        }
        false
    }
}

/// Each item's bins, one for each replica, and whether no fewer replicas would do.
pub(super) fn pack(items: &[Item], bins: &[Bin]) -> Option<(Vec<Vec<usize>>, bool)> {
    let least: Vec<usize> = items.iter().map(|item| item.fewest(bins)).collect();
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.sort_by(|&a, &b| {
        items[a].replicable.cmp(&items[b].replicable).then(items[b].total.total_cmp(&items[a].total))
    });
    let (mut left, mut greedy) = (bins.to_vec(), vec![Vec::new(); items.len()]);
    let is_packed = order.iter().all(|&item| {
        let mut counts =
            least[item]..=if items[item].replicable { MOST_REPLICAS.min(4 * least[item] + 1000) } else { 1 };
        counts
            .find_map(|replicas| items[item].first_fit(replicas, &mut left))
            .map(|on| greedy[item] = on)
            .is_some()
    });
    let fewest: usize = least.iter().sum();
    let spare = if is_packed { greedy.iter().map(Vec::len).sum::<usize>() - fewest } else { 64 };

    // The search recurses for each item and bin in use, so it is only for small cases.
    let is_small = fewest + spare <= 500;
    let mut search =
        Search { items, least, bins: bins.to_vec(), on: vec![Vec::new(); items.len()], steps: 0 };
    if is_small && (0..spare).any(|spare| search.place(0, spare)) {
        return Some((search.on, true));
    }
    is_packed.then_some((greedy, spare == 0 || (is_small && search.steps <= MOST_STEPS)))
}
