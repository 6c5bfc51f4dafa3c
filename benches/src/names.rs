//! Hashes and file names for instances and runs.

/// Longer names are cut short in a file's name.
const LONGEST_STEM: usize = 80;
/// Seeds are below this, which every generator of random numbers takes.
const SEEDS: u64 = 1 << 31;

/// A hash that no release of Rust changes.
pub(crate) fn scrambled(text: &str) -> u64 {
    text.bytes().chain([0; 2]).fold(0, |hash: u64, byte| {
        (hash.rotate_left(31) ^ u64::from(byte)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    })
}

/// A seed that differs for each of an instance's repeats. It is the same for every solver, and in every campaign.
pub(crate) fn run_seed(instance: &str, repeat: u32) -> u64 {
    // An odd step visits every seed before it comes back to one.
    const STEP: u64 = 0x9E37_79B1;
    ((scrambled(instance) >> 32) + STEP * u64::from(repeat)) % SEEDS
}

/// A name as one part of a path. One that has to be changed for that gets its hash, so that it stays unlike the others.
pub(crate) fn file_stem(name: &str) -> String {
    let is_safe = |(place, c): &(usize, char)| {
        c.is_ascii_alphanumeric() || (*place > 0 && matches!(c, '-' | '_' | '.'))
    };
    let safe = |each: (usize, char)| if is_safe(&each) { each.1 } else { '_' };
    let stem: String = name.chars().take(LONGEST_STEM).enumerate().map(safe).collect();
    if stem == name { stem } else { format!("{stem}-{:08x}", scrambled(name) >> 32) }
}

#[cfg(test)]
mod tests {
    use super::file_stem;

    #[test]
    fn a_name_cannot_leave_its_folder_or_meet_another() {
        assert_eq!(file_stem("mixed-n10-t0.5-s1"), "mixed-n10-t0.5-s1");
        assert!(file_stem("../a/b").starts_with("_._a_b-"));
        assert_ne!(file_stem("a/b"), file_stem("a b"));
    }
}
