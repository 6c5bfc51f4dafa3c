//! The texts `0`, `1`, `2` and so on, as names for sites that have none.
//!
//! Writing a million of them takes about as long as solving, and most are never read. So they are written a block at
//! a time, when one is first asked for.

use std::sync::OnceLock;

use crate::limits;

const BLOCK: usize = 4096;
/// Each numeral is padded with zeros to this width, so that its place in a block is known.
const WIDTH: usize = limits::SITES.ilog10() as usize + 1;

#[derive(Clone, Debug)]
pub(super) struct Numerals {
    count: usize,
    blocks: Vec<OnceLock<String>>,
}

impl Numerals {
    pub fn new(count: usize) -> Self {
        Self { count, blocks: vec![OnceLock::new(); count.div_ceil(BLOCK)] }
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn get(&self, index: usize) -> &str {
        let place = index % BLOCK;
        let block = self.blocks[index / BLOCK].get_or_init(|| self.block_from(index - place));
        let end = (place + 1) * WIDTH;
        let digits = index.checked_ilog10().unwrap_or(0) as usize + 1;
        &block[end - digits..end]
    }

    fn block_from(&self, first: usize) -> String {
        let count = BLOCK.min(self.count - first);
        let mut numeral = format!("{first:0WIDTH$}").into_bytes();
        let mut text = Vec::with_capacity(WIDTH * count);
        for _ in 0..count {
            text.extend_from_slice(&numeral[..WIDTH]);
            // Counting up as an odometer does is quicker than dividing.
            for digit in numeral.iter_mut().rev() {
                *digit = if *digit == b'9' { b'0' } else { *digit + 1 };
                if *digit != b'0' {
                    break;
                }
            }
        }
        String::from_utf8(text).expect("digits are text")
    }
}

#[cfg(test)]
mod tests {
    use super::{BLOCK, Numerals};
    use crate::limits::SITES;

    #[test]
    fn each_is_its_index() {
        let numerals = Numerals::new(SITES);
        for index in (0..2 * BLOCK + 1).chain([99_999, 100_000, SITES - 1]) {
            assert_eq!(numerals.get(index), index.to_string());
        }
    }
}
