//! Limits on time that hold only under a condition: urgent channels, and `b imply x <= 5`.
//!
//! No invariant can say that. A process of two locations can: one has the condition and the limit,
//! the other the opposite condition, and it joins each move that may change which is true.

use tockwise_ir::{Conjunct, Expr, Guard, Id, LocationId, Urgency};

use super::draft::{Draft, location};
use crate::flatten::build::{FALSE, all, conjunct, not};

/// `urgency` is the test that an urgent channel can be used.
pub fn add(draft: &mut Draft, urgency: Expr) {
    let mut limits = Vec::new();
    for (id, process) in draft.network.processes.iter_mut().enumerate() {
        for (index, location) in process.locations.iter_mut().enumerate() {
            for limit in location.invariant.extract_if(.., |it| it.when.is_some()) {
                let here = Expr::At(Id::new(id), LocationId::new(index));
                let condition = all([here].into_iter().chain(limit.when.clone()));
                let place = format!("{}.{}", process.name, location.name);
                limits.push((place, condition, Conjunct { when: None, ..limit }));
            }
        }
    }
    for (place, condition, limit) in limits {
        let purpose = format!("Imposes a part of the invariant of {place} while that applies.");
        switch(draft, &format!("{place}.limit"), &purpose, condition, vec![limit], Urgency::Normal);
    }
    if urgency != FALSE {
        let purpose = "Stops time while an urgent channel can be used.";
        switch(draft, "Urgency", purpose, urgency, Guard::new(), Urgency::Urgent);
    }
}

fn switch(
    draft: &mut Draft,
    name: &str,
    purpose: &str,
    test: Expr,
    mut limit: Guard,
    urgency: Urgency,
) {
    let off = location("off", vec![conjunct(not(test.clone()))], Urgency::Normal);
    limit.insert(0, conjunct(test));
    draft.add_follower(name, purpose, vec![off, location("on", limit, urgency)]);
}
