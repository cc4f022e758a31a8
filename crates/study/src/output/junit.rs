//! A JUnit report: a suite for each point and one for the proofs, with a test for each check.

use std::io;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use tockwise_report::Style;

use super::{Cell, Check, assignment};
use crate::report::{Proof, Report, Status};

impl Report {
    /// Writes it as JUnit XML. What is not settled is a skipped test.
    pub fn write_junit(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let mut report = quick_junit::Report::new(&self.title);
        report.set_time(self.elapsed);
        for (point, findings) in self.points.iter().enumerate() {
            let at = Some(self.describe_point(point)).filter(|at| !at.is_empty());
            let name = at.map_or(self.title.clone(), |at| format!("{} at {at}", self.title));
            let mut suite = TestSuite::new(&name);
            for check in Check::all(findings) {
                let mut details =
                    check.question.map(|it| it.text.clone().into_bytes()).unwrap_or_default();
                if let Some(found) = check.difference {
                    let plainest = findings.difference().unwrap_or(found);
                    self.write_difference(&mut details, plainest, Style::default())?;
                }
                let title = format!("{} {}", check.kind.name(), check.name);
                let details = String::from_utf8_lossy(&details);
                suite.add_test_case(case(
                    &name,
                    &title,
                    check.status,
                    &self.answers(&check),
                    &details,
                ));
            }
            report.add_test_suite(suite);
        }
        if !self.proofs.is_empty() {
            let name = format!("{}, proofs", self.title);
            let mut suite = TestSuite::new(&name);
            suite.add_test_cases(self.proofs.iter().map(|proof| self.proof_case(&name, proof)));
            report.add_test_suite(suite);
        }
        report.serialize(out).map_err(io::Error::other)
    }

    /// `uppaal: violated; phases: satisfied; expected satisfied`
    fn answers(&self, check: &Check) -> String {
        let answers = self.models.iter().zip(&check.cells).filter_map(|(model, cell)| {
            let answer = match cell {
                Cell::Verdict(verdict) => match check.kind.verdict(verdict) {
                    (word, Some(reason)) => format!("{word} ({reason})"),
                    (word, None) => word.to_owned(),
                },
                Cell::Count(count) => count.to_string(),
                Cell::NotAsked | Cell::Alike(_) => return None,
            };
            Some(format!("{}: {answer}", model.name))
        });
        answers.chain(check.disappointment()).collect::<Vec<_>>().join("; ")
    }

    fn proof_case(&self, suite: &str, proof: &Proof) -> TestCase {
        let mut title =
            format!("{} {} in {}", proof.name, proof.scope(), self.models[proof.model].name);
        if !proof.constants.is_empty() {
            title += &format!(" at {}", assignment(proof.constants.iter().cloned()));
        }
        let details =
            proof.remarks().chain(proof.warnings.iter().cloned()).collect::<Vec<_>>().join("\n");
        case(suite, &title, proof.status(), tockwise_report::verdict(&proof.verdict).0, &details)
    }
}

fn case(suite: &str, title: &str, status: Status, message: &str, details: &str) -> TestCase {
    let mut outcome = match status {
        Status::Agree => TestCaseStatus::success(),
        Status::Unknown => TestCaseStatus::skipped(),
        Status::Unexpected | Status::Differ => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    outcome.set_type(status.name()).set_message(message).set_description(details);
    let mut case = TestCase::new(title, outcome);
    case.set_classname(suite);
    case
}
