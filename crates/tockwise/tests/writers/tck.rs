//! Where TChecker's format differs from the languages that are written in it.

use fastrand::Rng;
use tockwise::ir::BinaryOp;
use tockwise::{Target, Verdict};

use crate::{answers, convert, seeds};

#[track_caller]
fn keeps(model: &str, expected: &[(&str, bool)]) -> String {
    crate::keeps(model, Target::TChecker, expected)
}

#[test]
fn a_sender_updates_before_its_receiver_whatever_their_order() {
    let model = "int[0,9] v = 1; chan c;
        process R() { state a, b; init a; trans a -> b { guard v == 1; sync c?; assign v = v * 3; }; }
        process S() { state a, b; init a; trans a -> b { sync c!; assign v = v + 1; }; }
        system R, S;";
    let text = keeps(model, &[("A[] R.b imply v == 6", true), ("E<> R.b", true)]);
    assert!(text.contains("sync:S@c_send:R@c_recv\n"), "{text}");
}

#[test]
fn an_edge_that_has_no_partner_does_not_become_one_that_needs_none() {
    let model = "chan c; process P() { state a, b; init a; trans a -> b { sync c!; }; } system P;";
    keeps(model, &[("E<> P.b", false)]);
}

#[test]
fn a_committed_process_that_misses_a_broadcast_does_not_let_it_through() {
    let model = |guard| {
        format!(
            "broadcast chan c; bool open;
            process S() {{ state a, b; init a; trans a -> b {{ sync c!; }}; }}
            process Deaf() {{ state a, b; commit a; init a; trans a -> b {{ guard open; sync c?; }}; }}
            process R() {{ state a, b; commit a; init a; trans a -> b {{ guard {guard}; sync c?; }}; }}
            system S, Deaf, R;"
        )
    };
    keeps(&model("open"), &[("E<> S.b", false)]);
    keeps(&model("!open"), &[("E<> S.b && Deaf.a && R.b", true), ("E<> S.b && R.a", false)]);
}

#[test]
fn an_urgent_channel_stops_time_only_while_it_can_be_used() {
    let model = "urgent chan u; clock x; bool ready;
        process S() { state a, b; init a; trans a -> b { guard ready; sync u!; }; }
        process R() { state a, b, c; init a;
            trans a -> b { guard x == 2; assign ready = true; }, b -> c { sync u?; }; }
        system S, R;";
    keeps(model, &[("E<> R.b && x > 2", false), ("E<> R.c && x > 2", true), ("R.b --> R.c", true)]);
}

#[test]
fn a_store_out_of_range_stays_an_error_and_does_not_disable_its_edge() {
    let model =
        "int[0,1] v; process P() { state a; init a; trans a -> a { assign v++; }; } system P;";
    let conversion = convert(model, &["A[] v <= 1"], Target::TChecker).unwrap();
    assert!(matches!(answers(&conversion.model, &["A[] v <= 1"])[0].0, Verdict::Error(_)));
}

#[test]
fn tables_records_and_arrays_of_unlike_elements_keep_their_values() {
    let model = "const int T[2][2] = {{1, 2}, {3, 4}}; int a[3] = {5, 6, 7}; int[0,1] i;
        struct { int[0,9] low; bool up[2]; } r[2];
        process P() { state s, t, u; init s; trans s -> t { assign i = 1; },
            t -> u { assign a[i + 1] = T[i][1 - i] + a[i], r[i].up[i] = true, r[1 - i].low = 4; }; }
        system P;";
    let after = "E<> P.u && a[2] == 9 && a[1] == 6 && r[1].up[1] && !r[0].up[1] && r[0].low == 4";
    let text = keeps(model, &[(after, true)]);
    assert!(text.contains("int:4:0:1:0:r_up\n") && text.contains(":7:a_2\n"), "{text}");
}

#[test]
fn a_difference_of_clocks_that_two_partners_set_becomes_a_flag() {
    let model = "clock x, y; chan c;
        process S() { state a, b; init a; trans a -> b { guard x > 5; sync c!; assign x = 2; }; }
        process R() { state a, b, near, far; init a; trans a -> b { sync c?; assign y = 1; },
            b -> near { guard x - y == 1; }, b -> far { guard x - y > 1; }; }
        system S, R;";
    let text = keeps(model, &[("E<> R.near", true), ("E<> R.far", false)]);
    assert!(!text.contains("x - y"), "{text}");
}

#[test]
fn a_lower_bound_that_varies_becomes_an_edge_for_each_of_its_values() {
    let model = "clock x; int n = 3; process P() { state a, b; init a;
        trans a -> a { assign n = 500; }, a -> b { guard x > n + 1; }; } system P;";
    let text =
        keeps(model, &[("E<> P.b && x <= 4", false), ("E<> P.b && n == 500 && x < 9", false)]);
    assert!(text.contains("&& x > 4") && text.contains("&& x > 501"), "{text}");
}

#[test]
fn an_update_with_many_branches_has_them_as_loops() {
    let step = "if (n % 2 == 0) { if (n > 40) n = n / 2; else n = n + 7; } else n = 3 * n + 1;";
    let model = format!(
        "clock x; int[0,999] n = 9; void f() {{ {} }}
        process P() {{ state a, b; init a; trans a -> b {{ assign f(); }}; }} system P;",
        step.repeat(8)
    );
    let text = keeps(&model, &[("E<> P.b && n == 47", true), ("E<> P.b && n != 47", false)]);
    assert!(text.contains("while branch == 2 do"), "{text}");
}

#[test]
fn the_observer_sees_a_committed_state_and_no_state_within_an_atomic() {
    let model = "int[0,2] v; process P() { state a, b, c; commit b; init a;
        trans a -> b { assign v = 1; }, b -> c { assign v = 2; }; } system P;";
    let text = keeps(model, &[("E<> v == 1", true)]);
    assert_eq!(answers(&text, &["E<> query_1"])[0].0, Verdict::Satisfied);
    let model = "byte v; active proctype P() { atomic { v = 1; if :: v = 2 :: v = 3 fi } }";
    let text = keeps(model, &[("E<> v == 1", false)]);
    assert_eq!(answers(&text, &["E<> query_1"])[0].0, Verdict::Violated);
}

#[test]
fn a_rendezvous_hands_over_its_message_and_matches_constants() {
    let model = "chan c = [0] of { byte, byte }; byte got;
        proctype S(byte n) { c ! n, n + 4 }
        init { atomic { run S(1); run S(2) }; c ? 2, got; assert(got == 6) }";
    keeps(model, &[("assertions", true), ("E<> got == 6", true), ("end-states", false)]);
}

#[test]
fn a_step_that_gives_way_makes_no_fault() {
    let model = "byte a[1], i = 1; active proctype P() { { a[i] == 0 } unless { i == 1 }; i = 7 }";
    keeps(model, &[("A[] i > 0", true), ("E<> i == 7", true)]);
}

#[test]
fn there_is_room_for_a_process_that_is_created_only_after_many_steps() {
    let model = "short n; proctype Late() { n = -1 }
        init { do :: n < 5000 -> n++ :: else -> break od; run Late() }";
    keeps(model, &[("E<> n == -1", true)]);
}

#[test]
fn a_tchecker_model_keeps_its_labels_and_events() {
    let model = include_str!("../../../../fixtures/fischer/fischer-3.tck");
    let text = keeps(model, &[("E<> critical1 && critical2", false)]);
    assert!(
        text.contains("-l critical1,critical2` says REACHABLE true") && !text.contains("Query"),
        "{text}"
    );
}

#[test]
fn names_that_are_keywords_of_the_format_get_others() {
    let model = "int end, edge; process event() { state location, nop; init location;
        trans location -> nop { assign end = 1, edge = end; }; } system event;";
    keeps(
        model,
        &[("E<> event.nop && edge == 1", true), ("E<> event.location && end == 1", false)],
    );
}

#[test]
fn what_the_format_lacks_is_refused_by_name() {
    let refuses = |model: &str, construct| crate::refuses(model, Target::TChecker, construct);
    let process = "process P() { state a; init a; } process Q() { state a; init a; }";
    refuses(&format!("{process} system P < Q;"), "the priority of the process `Q`");
    refuses(
        &format!("chan a, b; chan priority a < b; {process} system P;"),
        "the priority of the channel",
    );
    refuses("clock x; process P() { state a { x' == 0 }; init a; } system P;", "a stopwatch");
    refuses("clock x; active proctype P() { when{x > 1} skip; timeout }", "`timeout`");
    refuses("int a; active proctype P() { a = a * a }", "a product that may wrap around");
    refuses("observable b : bool; formula F { not <>([b]) }", "a phase automaton");
}

#[test]
fn operators_that_the_format_lacks_keep_their_values() {
    use BinaryOp::{BitAnd, BitOr, BitXor, ShiftLeft, ShiftRight, WrappingAdd, WrappingSubtract};
    let operators = [
        ("&", BitAnd),
        ("|", BitOr),
        ("^", BitXor),
        ("<<", ShiftLeft),
        (">>", ShiftRight),
        ("+", WrappingAdd),
        ("-", WrappingSubtract),
    ];
    let types =
        [("bit", 0, 1), ("byte", 0, 255), ("short", -32768, 32767), ("int", i32::MIN, i32::MAX)];
    let literal = |value: i32| format!("({} + {})", value / 2, value - value / 2);
    for seed in seeds(150) {
        let mut rng = Rng::with_seed(seed);
        let (symbol, op) = operators[seed as usize % operators.len()];
        let [(left, a), (right, mut b)] = [(); 2].map(|()| {
            let (name, low, high) = types[rng.usize(..4)];
            (
                name,
                [low, high, rng.i32(low..=high), rng.i32(low.max(-9)..=high.min(9))]
                    [rng.usize(..4)],
            )
        });
        if matches!(op, ShiftLeft | ShiftRight) {
            b &= 31;
        }
        let (result, low, high) = types[rng.usize(..4)];
        let expected = tockwise::ir::Interval::new(low, high).wrap(op.apply(a, b).unwrap());
        let [a, b, expected] = [a, b, expected].map(literal);
        let (x, y) = [("a", "b"), (&a, "b"), ("a", &b)][rng.usize(..3)];
        let model = format!(
            "{left} a = {a}; {right} b = {b}; {result} r;
            active proctype P() {{ r = {x} {symbol} {y}; assert(r == {expected}) }}"
        );
        keeps(&model, &[("assertions", true)]);
    }
}
