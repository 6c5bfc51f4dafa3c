//! Finds cells and reads their digits many bytes at a time.
//!
//! Cells differ in length, so a branch at each byte, or on a cell's length, would often be mispredicted.

use wide::u8x16;

/// The bytes that are searched at once: one for each bit of a mask.
const SEARCHED: usize = u64::BITS as usize;
/// How many bytes [`whole_number`] looks at, from a cell's start.
pub(super) const WINDOW: usize = 16;

/// A bit for each byte that ends a cell.
#[inline(always)]
fn cell_ends(bytes: &[u8; SEARCHED], delimiter: u8) -> u64 {
    let mut mask = 0;
    for (index, &lanes) in bytes.as_chunks::<16>().0.iter().enumerate() {
        let is = |byte: u8| u8x16::from(lanes).simd_eq(u8x16::splat(byte));
        mask |= u64::from((is(delimiter) | is(b'\n') | is(b'\r')).to_bitmask()) << (16 * index);
    }
    mask
}

/// Where each cell starts in a text with no quotes, and where one more would after the last line end.
pub(super) fn cell_starts(text: &[u8], delimiter: u8) -> Vec<u32> {
    let (chunks, rest) = text.as_chunks::<SEARCHED>();
    let mut last = [b'x'; SEARCHED];
    last[..rest.len()].copy_from_slice(rest);
    let masks: Vec<u64> = chunks.iter().chain([&last]).map(|chunk| cell_ends(chunk, delimiter)).collect();

    let count: usize = masks.iter().map(|mask| mask.count_ones() as usize).sum();
    let mut starts = Vec::with_capacity(count + 1);
    starts.push(0);
    for (mut mask, offset) in masks.into_iter().zip((1..).step_by(SEARCHED)) {
        starts.extend((0..mask.count_ones()).map(|_| {
            let start = offset + mask.trailing_zeros();
            mask &= mask - 1;
            start
        }));
    }
    starts
}

/// The value of eight digits, one in each byte, with the most significant in the lowest.
#[inline(always)]
fn eight_digits(digits: u64) -> u64 {
    // Each step joins neighbours: digits into pairs, pairs into fours, and fours into the whole.
    let pairs = (digits.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(1 + (10_000 << 32)) >> 32
}

/// The value of a window's first bytes, if there are 1 to 15 and all are digits. An `f64` holds it exactly.
#[inline(always)]
pub(super) fn whole_number(window: &[u8; WINDOW], length: usize) -> Option<f64> {
    const EACH_BYTE: u128 = u128::MAX / 0xff;
    if !(1..WINDOW).contains(&length) {
        return None;
    }
    // The shift drops the bytes after the cell, and puts zeros before it.
    let digits = (u128::from_le_bytes(*window) ^ (EACH_BYTE * u128::from(b'0'))) << (8 * (WINDOW - length));
    let [high, low] = [digits as u64, (digits >> 64) as u64];
    // Adding 6 carries a byte of 10 to 15 into its upper half, where any greater byte has a bit already.
    let excess = |bytes: u64| (bytes | bytes.wrapping_add(6 * EACH_BYTE as u64)) & (0xf0 * EACH_BYTE as u64);
    let value = || (eight_digits(high) * 100_000_000 + eight_digits(low)) as i64 as f64;
    (excess(high) | excess(low) == 0).then(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_are_read_as_the_standard_library_reads_them() {
        let digits = *b"9081726354999901";
        for length in 0..=WINDOW {
            for (place, byte) in (0..WINDOW).flat_map(|place| (0..=u8::MAX).map(move |byte| (place, byte))) {
                let mut window = digits;
                window[place] = byte;
                let cell = Some(&window[..length]).filter(|cell| cell.iter().all(u8::is_ascii_digit));
                let expected = cell.and_then(|cell| str::from_utf8(cell).ok()?.parse::<f64>().ok());
                assert_eq!(whole_number(&window, length), expected.filter(|_| length < WINDOW), "{window:?}");
            }
        }
    }

    #[test]
    fn a_cell_starts_after_each_delimiter_and_line_end() {
        let text = "a;bb;;é,c\r\n".repeat(20);
        for length in 0..=text.len() {
            let bytes = &text.as_bytes()[..length];
            let after = (1..).zip(bytes).filter(|(_, byte)| b";\r\n".contains(byte)).map(|(start, _)| start);
            assert_eq!(cell_starts(bytes, b';'), [0].into_iter().chain(after).collect::<Vec<u32>>());
        }
    }
}
