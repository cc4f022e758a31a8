//! The press with a hundred processes.

use super::*;

const PRESS: &str = include_str!("../../../../../fixtures/press/press.xta");
const SAFE: &str = "Ram.striking imply Shield.closed";

#[test]
fn three_of_a_hundred_processes_keep_the_press_safe() {
    let mut press = Loaded::new(PRESS);
    assert_eq!(press.network().processes.len(), 100);
    assert_eq!(press.core(SAFE), "Control Shield Ram");
    let answer = press.prove(SAFE);
    assert!(answer.warnings[0].contains("not checked for invalid evaluations"));
    assert!(answer.statistics.explored_states < 2_000, "{:?}", answer.statistics);
}

#[test]
fn the_plain_search_gets_nowhere_with_the_press() {
    let mut press = Loaded::new(PRESS);
    let (safe, settings) = (press.invariant(SAFE), Settings { budget: Some(200), ..settings() });
    assert!(matches!(search(press.network(), &safe, &settings), Verdict::Unknown(_)));
}

#[test]
fn urgency_a_priority_and_a_shared_write_each_break_the_press() {
    for flaw in ["AWAITS_ARM", "TRUSTS_ARM", "THIN_SHEETS"] {
        let text = PRESS.replace(&format!("{flaw} = 0"), &format!("{flaw} = 1"));
        assert_eq!(Loaded::new(&text).prove(SAFE).verdict, Verdict::Violated, "{flaw}");
    }
}
