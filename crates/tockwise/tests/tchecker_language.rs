//! What TChecker models mean.

mod support;

use support::{error, fails, holds};

/// `P` and `Q`, each with the locations `a` (initial) and `b`, and then `rest`.
fn model(rest: &str) -> String {
    format!(
        "system:s
        event:e
        event:f
        int:1:0:20:0:v
        int:3:-5:5:1:w
        clock:1:x
        clock:1:y
        process:P
        location:P:a{{initial:}}
        location:P:b{{labels: done, moved}}
        process:Q
        location:Q:a{{initial:}}
        location:Q:b{{labels: moved}}
        {rest}"
    )
}

/// `P` has one edge, with these attributes, to where `done` holds.
fn edge(attributes: &str) -> String {
    model(&format!("edge:P:a:b:e{{{attributes}}}"))
}

/// Asserts that `done` is reached, and only with `result`.
#[track_caller]
fn ends_with(model: &str, result: &str) {
    holds(model, "E<> done");
    holds(model, &format!("A[] done imply ({result})"));
}

#[test]
fn a_label_holds_while_any_process_is_at_a_location_with_it() {
    let model = model("edge:P:a:b:e\nedge:Q:a:b:e");
    holds(&model, "A[] moved == (P.b || Q.b)");
    holds(&model, "E<> moved && !done");
}

#[test]
fn any_initial_location_that_meets_its_invariant_can_start() {
    let model = model("location:P:c{initial:}\nlocation:P:d{initial: : invariant: v > 0}");
    holds(&model, "E<> P.a");
    holds(&model, "E<> P.c");
    fails(&model, "E<> P.d");
}

#[test]
fn a_sync_reads_the_old_state_and_runs_in_the_order_of_its_line() {
    let edges = "edge:P:a:b:e{provided: v == 0 : do: v = v + 1}
        edge:Q:a:b:f{provided: v == 0 : do: v = 3 * v + 2}";
    ends_with(&model(&format!("{edges}\nsync:P@e:Q@f")), "v == 5");
    ends_with(&model(&format!("{edges}\nsync:Q@f:P@e")), "v == 3");
}

#[test]
fn an_event_is_synchronous_only_in_the_processes_listed_with_it() {
    let model = model("edge:P:a:b:e\nedge:Q:a:b:e\nsync:P@e:Q@f");
    fails(&model, "E<> P.b");
    holds(&model, "E<> Q.b");
}

#[test]
fn a_weak_participant_joins_exactly_if_it_has_an_edge() {
    let sync = "edge:P:a:b:e\nsync:P@e:Q@e?\n";
    ends_with(&model(&format!("{sync}edge:Q:a:b:e")), "Q.b");
    ends_with(&model(&format!("{sync}edge:Q:b:a:e")), "Q.a");
    fails(&model(&format!("{sync}edge:Q:a:b:e{{provided: 0}}")), "E<> done");
}

#[test]
fn a_sync_of_weak_participants_needs_one_of_them() {
    let model = model("edge:P:a:b:e\nsync:P@e?:Q@e?");
    holds(&model, "A[] deadlock imply done");
    holds(&model, "E<> deadlock");
}

#[test]
fn urgent_stops_time_and_committed_stops_others_too() {
    let through = |kind| {
        model(&format!(
            "location:P:c{{{kind}:}}\nedge:P:a:c:e{{do: x = 0; v = 1}}\nedge:Q:a:b:e{{provided: v}}"
        ))
    };
    for kind in ["urgent", "committed"] {
        holds(&through(kind), "A[] P.c imply x == 0");
    }
    holds(&through("urgent"), "E<> Q.b");
    fails(&through("committed"), "E<> Q.b");
}

#[test]
fn a_store_out_of_range_disables_the_edge() {
    holds(&edge("do: v = 20"), "E<> done");
    holds(&edge("do: v = 21; v = 0"), "A[] deadlock");
}

#[test]
fn a_bad_index_or_division_is_an_error_only_if_it_is_reached() {
    assert!(error(&edge("do: w[3] = 0"), "A[] !done").contains("index 3"));
    assert!(error(&edge("provided: 1 / v"), "A[] !done").contains("division by zero"));
    holds(&edge("provided: v != 0 && 1 / v : do: w[3] = 0"), "A[] !done");
}

#[test]
fn repeated_attributes_add_up_in_order() {
    ends_with(&edge("do: v = 2 : do: v = v * 3 : do: v = v + 1"), "v == 7");
    fails(&edge("provided: x > 1 : provided: y < 1"), "E<> done");
}

#[test]
fn operators_bind_as_in_tchecker() {
    ends_with(&edge("provided: !v == 2 : do: v = 20 - 4 - 2 * 3 % 4 + -7 / 2"), "v == 11");
    ends_with(&edge("do: v[0] = (if w[0] && !v then 4 else 5) * 2"), "v == 8");
}

#[test]
fn clocks_may_stand_on_either_side_in_a_chain_or_under_a_negation() {
    for guard in ["2 < x <= 3", "3 >= x && !(x <= 2)"] {
        let model = edge(&format!("provided: {guard} : do: y = 0"));
        ends_with(&model, "x - y > 2 && x - y <= 3");
        holds(&model, "E<> done && x - y == 3");
    }
    fails(&edge("provided: x < y"), "E<> done");
    fails(&edge("provided: 0 < w[0] < 1"), "E<> done");
}

#[test]
fn a_clock_can_be_set_to_another_plus_an_integer() {
    for sum in ["2 + y", "y + 2", "1 + w[0] + y"] {
        let model = edge(&format!("provided: y <= 3 : do: x = {sum}"));
        ends_with(&model, "x - y == 2");
    }
}

#[test]
fn clock_arrays_take_computed_indices() {
    let model = model("clock:2:c\nedge:P:a:b:e{provided: c[v] == 4 : do: c[v + 1] = 1}");
    ends_with(&model, "c[0] - c[1] == 3");
}

#[test]
fn loops_branches_and_locals_compute() {
    let program = "do: local i; local squares[4];
        while i < 4 do
            local fresh;
            fresh = fresh + i;
            if i % 2 then squares[i] = fresh * i else nop end;
            i = i + 1;
        end;
        local big = 1000;
        v = squares[1] + squares[2] + squares[3] + big / 1000";
    ends_with(&edge(program), "v == 11");
}

#[test]
fn names_may_have_dots() {
    let model = model("int:1:0:1:0:P.flag\nedge:P:a:b:e{do: P.flag = 1}");
    ends_with(&model, "P.flag == 1 && P.b");
}
