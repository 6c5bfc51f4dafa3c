//! What a trace's file can leave open.

/// How to read a trace. Each field has a flag of the command, by which errors name it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TraceOptions {
    /// The label or column that names a series' site, perhaps with a port after it. By default it is the one whose
    /// value is a site's name.
    pub site_label: Option<String>,
    /// Labels with values. A series that has another value for one of these labels is left out.
    pub select: Vec<(String, String)>,
    /// Whether a series for no site of the problem is left out, and not refused.
    pub skip_extra: bool,
    /// Whether several series for one site are added up, and not refused.
    pub sum_series: bool,
    /// What stands for a missing reading. By default it is refused.
    pub fill: Option<Fill>,
    /// The unit of bare numbers, such as `kbit/s` or `msgs/s`, in place of the problem's.
    pub unit: Option<String>,
    /// What a unit such as `kb/s` means. By default it is refused.
    pub ambiguous_units: Option<AmbiguousUnits>,
    /// The heading of a long table's readings.
    pub value_column: Option<String>,
    /// The heading of the times.
    pub time_column: Option<String>,
    /// How times are written, as for `strptime`, unless they are numbers or ISO 8601.
    pub time_format: Option<String>,
    /// The worksheet that holds the trace.
    pub sheet: Option<String>,
}

/// What stands for a missing reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fill {
    /// The series' last reading. Until a site has had one, it has the problem's own rate.
    Previous,
    /// No load.
    Zero,
}

impl Fill {
    /// Every way to fill a gap.
    pub const ALL: &[Self] = &[Self::Previous, Self::Zero];

    /// Its spelling in flags.
    pub fn name(self) -> &'static str {
        match self {
            Self::Previous => "previous",
            Self::Zero => "zero",
        }
    }
}

/// What the `b` stands for in a unit such as `kb/s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AmbiguousUnits {
    /// Bits, as in Grafana.
    Bits,
    /// Bytes.
    Bytes,
}

impl AmbiguousUnits {
    /// Both readings.
    pub const ALL: &[Self] = &[Self::Bits, Self::Bytes];

    /// Its spelling in flags.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bits => "bits",
            Self::Bytes => "bytes",
        }
    }
}
