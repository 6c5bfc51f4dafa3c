//! The kinds of file that state a `format`, and the versions of each that this release reads.

use std::ops::RangeInclusive;

/// Every kind starts here. A file is written in the oldest version that can hold it, so that older releases open it.
pub(crate) const FIRST: u64 = 1;
pub(crate) const SECOND: u64 = 2;

/// A kind of stored file. Each has versions of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A problem.
    Problem,
    /// A plan.
    Plan,
    /// A three-layer deployment.
    Deployment,
    /// A benchmark suite.
    Suite,
    /// A campaign's results.
    Results,
    /// The brokers' settings for a deployed flow.
    BrokerSettings,
    /// A certificate.
    Certificate,
}

impl FileKind {
    /// The values of `format` that this release reads. Later releases only ever raise the end.
    pub fn versions(self) -> RangeInclusive<u64> {
        match self {
            Self::Problem => FIRST..=SECOND,
            Self::Plan => FIRST..=1,
            Self::Deployment => FIRST..=SECOND,
            Self::Suite => FIRST..=SECOND,
            Self::Results => FIRST..=SECOND,
            Self::BrokerSettings => FIRST..=1,
            Self::Certificate => FIRST..=1,
        }
    }

    /// Why a file that states this version cannot be read, if it cannot.
    pub(crate) fn refusal(self, version: u64) -> Option<String> {
        refusal(self.versions(), version)
    }
}

fn refusal(known: RangeInclusive<u64>, version: u64) -> Option<String> {
    let (first, newest) = known.into_inner();
    if version < first {
        return Some(format!("there is no format {version}; the first is {first}"));
    }
    (version > newest).then(|| {
        format!(
            "this file has format {version}, which is newer than format {newest} that this release reads; upgrade fogcut"
        )
    })
}

#[cfg(test)]
mod tests {
    use super::refusal;

    #[test]
    fn a_new_version_does_not_refuse_the_old_one() {
        let [none, old, new, newer] = [0, 1, 2, 3].map(|version| refusal(1..=2, version));
        assert_eq!((old, new), (None, None));
        assert!(none.unwrap().contains("no format 0"));
        assert!(newer.unwrap().contains("format 3, which is newer than format 2"));
    }
}
