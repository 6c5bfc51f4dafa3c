//! What fogcut asks of the operating system beyond the standard library. All Unix-only code is here.
//!
//! This crate is an internal part of fogcut. Its items may change in any release.
//!
//! ```
//! assert!(fogcut_system::memory_left().is_none_or(|bytes| bytes > 0));
//! ```

mod cores;
mod memory;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "elsewhere.rs")]
mod platform;

// So that a build on Unix checks it too.
#[cfg(all(test, unix))]
#[expect(dead_code, reason = "it is only compiled")]
mod elsewhere;

pub use cores::{allowed_cores, processor_time, run_on};
pub use memory::memory_left;
pub use platform::{
    STOP_SIGNALS, adopt_orphans, children_peak_memory, make_private, own_group, terminate, wait_for,
};

/// The limits that the process has been set, in bytes.
#[derive(Default)]
struct MemoryLimits {
    address_space: Option<u64>,
    data: Option<u64>,
}
