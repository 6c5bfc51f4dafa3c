//! Figures and names as people read them, for the messages of every other crate.
//!
//! This crate is an internal part of fogcut. Its items may change in any release.
//!
//! ```
//! use fogcut_words::{count, show_rate, suggestion};
//!
//! assert_eq!(show_rate(1.25e9), "1.25 GB/s");
//! assert_eq!(count(1024, "site"), "1,024 sites");
//! assert_eq!(suggestion("exakt", ["exact", "soo"]), "; did you mean \"exact\"?");
//! ```

mod figures;
mod names;

pub use figures::{
    count, grouped, show_cores, show_money, show_number, show_objective, show_percent, show_rate, show_size,
    show_time,
};
pub use names::{by_name, distinct, quoted, require_known, some_of, suggestion};
