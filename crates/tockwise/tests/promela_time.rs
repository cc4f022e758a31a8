//! What `when`, `reset` and `within` mean.

mod support;

use support::{error, fails, holds};

fn fischer(k: u32, t: u32) -> String {
    format!(
        "clock x[3]; byte id, incrit;
        active [3] proctype P() {{
            do
            :: reset{{x[_pid]}} id == 0;
               when{{x[_pid] < {k}}} reset{{x[_pid]}} id = _pid + 1;
               when{{x[_pid] > {t}}} id == _pid + 1;
               incrit++; assert(incrit <= 1); incrit--;
               id = 0
            od
        }}"
    )
}

#[test]
fn fischers_protocol_holds_if_waiting_outlasts_writing() {
    holds(&fischer(2, 2), "assertions");
    fails(&fischer(3, 2), "assertions");
}

#[test]
fn a_missed_bound_blocks_a_process_but_not_time() {
    let model = "clock x; init { when{x < 2} skip }";
    fails(model, "end-states");
    holds(model, "E<> x > 5 && _nr_pr == 1");
}

#[test]
fn within_stops_time_at_its_bound() {
    let model = "clock x; bit done; init { within{x <= 2} when{x >= 1} done = 1 }";
    holds(model, "end-states");
    holds(model, "A[] done || x <= 2");
    holds(model, "A<> done");
}

#[test]
fn the_tightest_within_of_a_choice_holds() {
    let model = "clock x; byte v; init { if :: within{x <= 2} v = 1 :: within{x <= 5} when{x > 3} v = 2 fi }";
    fails(model, "E<> v == 2");
}

#[test]
fn a_step_to_a_within_whose_bound_has_passed_is_not_executable() {
    holds("clock x; init { when{x > 3} skip; within{x <= 2} assert(false) }", "assertions");
    let model = "clock x; bit v; init { atomic { when{x > 3} v = 1; v = 0; within{x <= 2} skip } }";
    holds(model, "E<> v == 1 && deadlock");
}

#[test]
fn constraints_may_be_mirrored_or_compare_two_clocks() {
    for constraint in
        ["x - y == 2", "x == y + 2", "2 + y == x", "y - x == 0 - n", "n <= x - y, x <= y + n"]
    {
        let model = format!(
            "clock x, y; byte n = 2; bit v; init {{ reset{{y}} skip; when{{{constraint}}} v = 1 }}"
        );
        holds(&model, "E<> v");
        holds(&model, "A[] v imply x - y == 2");
    }
    holds("clock x; bit v; init { when{3 < x} v = 1 }", "A[] v imply x > 3");
}

#[test]
fn the_index_of_a_reset_is_read_before_the_effect() {
    holds(
        "clock x[2]; byte i; init { when{x[0] > 1} reset{x[i]} i = 1 }",
        "A[] i == 1 imply x[1] - x[0] > 1",
    );
}

#[test]
fn else_is_taken_at_the_times_when_nothing_else_can_be() {
    let model = "clock x, y; byte v; init { if :: when{x >= 1, x <= 3} v = 1 :: reset{y} else -> v = 2 fi }";
    holds(model, "A[] v == 2 imply x - y < 1 || x - y > 3");
    holds(model, "E<> v == 2 && x - y > 3");
}

#[test]
fn a_nested_else_gives_way_to_earlier_options_only() {
    let model = "clock x, y; byte v; init { if :: if :: when{x >= 1} v = 1 :: reset{y} else -> v = 2 fi :: v = 3 fi }";
    holds(model, "E<> v == 2");
    holds(model, "A[] v == 2 imply x - y < 1");
}

#[test]
fn timeout_waits_for_what_a_delay_would_enable() {
    holds(
        "clock x; bit v; active proctype P() { when{x > 9} v = 1 } active proctype Q() { timeout; assert(v) }",
        "assertions",
    );
}

#[test]
fn time_passes_within_an_atomic_only_when_it_blocks() {
    holds(
        "clock x; init { atomic { reset{x} skip; if :: when{x > 0} assert(false) :: else fi } }",
        "assertions",
    );
    fails("clock x; init { atomic { reset{x} skip; when{x > 0} assert(false) } }", "assertions");
    assert!(
        error("clock x; init { d_step { reset{x} skip; when{x > 0} skip } }", "assertions")
            .contains("d_step")
    );
}

#[test]
fn a_rendezvous_needs_both_guards_and_does_both_resets() {
    let model = |bound| {
        format!(
            "clock x, y; chan c = [0] of {{ bit }}; bit v;
            active proctype S() {{ when{{x > 2}} reset{{x}} c!1 }}
            active proctype R() {{ when{{y < {bound}}} reset{{y}} c?v }}"
        )
    };
    holds(&model(3), "E<> v && x == 0 && y == 0");
    fails(&model(2), "E<> v");
}

#[test]
fn a_local_clock_starts_with_its_process() {
    let model =
        "clock g; proctype P() { clock x; here: within{x <= 1} skip } init { when{g > 5} run P() }";
    holds(model, "E<> P.here && P.x == 0 && g > 5");
}

#[test]
fn a_claim_reads_each_state_as_it_is_entered() {
    let model = |bound| {
        format!(
            "clock x, c; bit v; init {{ do :: within{{x <= 3}} when{{x >= 2}} reset{{x}} v = 1 - v od }}
            never {{ do :: when{{c <= {bound}}} reset{{c}} skip :: when{{c > {bound}}} break od }}"
        )
    };
    holds(&model(3), "never");
    fails(&model(2), "never");
}

#[test]
fn a_cycle_counts_only_if_time_diverges() {
    holds("clock x; bit v; init { accept: do :: within{x <= 1} v = 1 - v od }", "never");
    fails("clock x; bit v; init { accept: do :: within{x <= 1} reset{x} v = 1 - v od }", "never");
}

#[test]
fn a_higher_priority_goes_first_at_the_times_when_it_can() {
    let model = "clock x, y; byte v;
        active proctype Low() { reset{y} v == 0 -> v = 1 } active proctype High() priority 2 { when{x >= 2} v = 2 }";
    holds(model, "A[] v == 1 imply x - y < 2");
    holds(model, "E<> v == 1");
}

#[test]
fn a_d_step_that_begins_with_time_parts_is_one_step_to_another_within() {
    let model = "clock x, y; byte bound = 5, done;
        active proctype P() { d_step { when{x >= 2} reset{y} bound = 0; bound = 5; done = 1 } }
        active proctype Q() { within{x <= bound} done == 1 }";
    holds(model, "E<> done == 1 && x == 2 && y == 0");
    holds(model, "A[] done == 1 imply x - y >= 2");
}
