//! The largest files that are read. The model's own limits are in [`fogcut_solver::limits`].

/// Bytes in a TOML file, or in a job description to import.
pub const TEXT_BYTES: u64 = 32 << 20;
/// Bytes in a JSON problem or plan, or a knapsack.
pub const DATA_BYTES: u64 = 1 << 30;
/// Bytes in a site table saved as text.
pub const TABLE_BYTES: u64 = 2 << 30;
/// Readings in a trace that must be put in order. One with a column for each site streams, and has no limit.
pub const TRACE_READINGS: usize = 50_000_000;
/// Bytes in one row of a table or trace.
pub const ROW_BYTES: u64 = 128 << 20;
/// Bytes in an `.xlsx` workbook.
pub const WORKBOOK_BYTES: u64 = 64 << 20;
/// Cells in a worksheet, counting the blanks to the left of each row's last.
pub const WORKSHEET_CELLS: usize = 20_000_000;
/// Levels of subgraphs in a DOT file. TOML allows 80 and JSON 128.
pub const NESTING: usize = 64;
