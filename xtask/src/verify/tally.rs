//! Counting what was checked, and the summary of it.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::table;

/// What a check that could be run found: a value, or how things differ from what is stated.
pub type Finding<T = ()> = Result<T, String>;

/// The checks of one row of the summary.
pub struct Tally {
    pub subject: String,
    checks: usize,
    differences: Vec<String>,
    time: Duration,
}

impl Tally {
    pub fn new(subject: impl Into<String>) -> Self {
        Self { subject: subject.into(), checks: 0, differences: Vec::new(), time: Duration::ZERO }
    }

    /// Runs and counts one check, and gives its mark and its seconds.
    pub fn check(
        &mut self,
        check: impl FnOnce() -> Result<Finding>,
    ) -> Result<(&'static str, String)> {
        let start = Instant::now();
        let difference = check()?.err();
        let (time, mark) = (start.elapsed(), mark(difference.is_none()));
        self.checks += 1;
        self.time += time;
        self.differences.extend(difference);
        Ok((mark, format!("{:.3}", time.as_secs_f64())))
    }

    pub fn differences(&self) -> &[String] {
        &self.differences
    }

    /// Checking nothing is no success.
    pub fn passed(&self) -> bool {
        self.checks > 0 && self.differences.is_empty()
    }

    fn row(&self, passed: bool) -> Vec<String> {
        let count = format!("{} of {}", self.checks - self.differences.len(), self.checks);
        let seconds = format!("{:.1}", self.time.as_secs_f64());
        table::row([mark(passed), &self.subject, &count, &seconds])
    }
}

fn mark(passed: bool) -> &'static str {
    if passed { "ok" } else { "WRONG" }
}

/// A table with a row for each tally, and one for their sum.
pub fn summary(tallies: &[Tally]) -> String {
    let total = Tally {
        subject: "in all".to_owned(),
        checks: tallies.iter().map(|tally| tally.checks).sum(),
        differences: tallies.iter().flat_map(|tally| tally.differences.clone()).collect(),
        time: tallies.iter().map(|tally| tally.time).sum(),
    };
    let mut rows = vec![table::row(["", "checked", "as stated", "seconds"])];
    rows.extend(tallies.iter().map(|tally| tally.row(tally.passed())));
    rows.push(total.row(tallies.iter().all(Tally::passed)));
    table::markdown(&rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tally(findings: &[Finding]) -> Tally {
        let mut tally = Tally::new("some");
        for finding in findings {
            tally.check(|| Ok(finding.clone())).unwrap();
        }
        tally
    }

    #[test]
    fn one_difference_spoils_its_row_and_the_sum() {
        let summary = summary(&[tally(&[Ok(())]), tally(&[Ok(()), Err("no".to_owned())])]);
        let starts = [
            "| ok    | some    | 1 of 1",
            "| WRONG | some    | 1 of 2",
            "| WRONG | in all  | 2 of 3",
        ];
        let rows: Vec<_> = summary.lines().skip(2).map(|row| &row[..starts[0].len()]).collect();
        assert_eq!(rows, starts);
    }

    #[test]
    fn checking_nothing_does_not_pass() {
        assert!(!tally(&[]).passed());
    }
}
