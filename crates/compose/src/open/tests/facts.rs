//! What absent processes can and cannot do.

use super::*;

/// A network of the processes `P`, `Q` and so on, each starting in `a`.
fn automata(declarations: &str, processes: &[&str]) -> String {
    let names = &["P", "Q", "R", "S"][..processes.len()];
    let bodies = names.iter().zip(processes).map(|(name, body)| {
        let (states, edges) = body.split_once('|').unwrap();
        format!("process {name}() {{ state {states}; init a; trans {edges}; }}\n")
    });
    format!("{declarations}\n{} system {};", String::from_iter(bodies), names.join(", "))
}

/// Asserts that the invariant is violated, and that no subset proves it.
#[track_caller]
fn is_refuted(model: &str, invariant: &str) {
    let mut loaded = Loaded::new(model);
    assert_eq!(loaded.prove(invariant).verdict, Verdict::Violated);
    let invariant = loaded.invariant(invariant);
    assert_eq!(proving_subsets(loaded.network(), &invariant), []);
}

#[test]
fn an_absent_process_writes_while_a_kept_one_is_committed() {
    let kept =
        "a, b, bad; commit b | a -> b { guard v == 0; sync c!; }, b -> bad { guard v == 1; }";
    let absent = "a, b, c; commit b | a -> b { sync c?; }, b -> c { assign v = 1; }";
    is_refuted(&automata("int v; chan c;", &[kept, absent]), "!P.bad");
}

#[test]
fn an_absent_process_writes_between_a_guard_and_its_update() {
    let receiver = "a, b | a -> b { guard v == 0; sync c?; assign seen = v; }";
    let writer = "a, b | a -> b { sync c!; assign v = 1; }";
    is_refuted(&automata("int v, seen; chan c;", &[receiver, writer]), "seen == 0");

    let sender = "a, b | a -> b { sync c!; assign v = 0; }";
    let between = "a, b | a -> b { sync c?; assign v = 1; }";
    let model = automata("int v, seen; broadcast chan c;", &[sender, between, receiver]);
    is_refuted(&model, "seen == 0");
}

#[test]
fn an_absent_process_changes_two_variables_of_an_invariant_at_once() {
    let kept = "a { v == w }, bad | a -> bad { guard v == 1; }";
    let absent = "a | a -> a { assign v = 1, w = 1; }";
    is_refuted(&automata("int v, w;", &[kept, absent]), "!P.bad");
}

#[test]
fn an_absent_process_resets_or_stops_a_clock() {
    let kept = "a, bad | a -> bad { guard x < 1 && y > 2; }";
    for absent in ["a | a -> a { assign x = 0; }", "a { x' == 0 } | a -> a {}"] {
        is_refuted(&automata("clock x, y;", &[kept, absent]), "!P.bad");
    }
}

#[test]
fn an_absent_process_writes_through_a_reference() {
    let declarations =
        "int v[2]; void set(int &it) { it = 1; } void both(int &it[2]) { set(it[1]); }";
    let kept = "a, bad | a -> bad { guard v[1] == 1; }";
    is_refuted(&automata(declarations, &[kept, "a | a -> a { assign both(v); }"]), "!P.bad");
}

#[test]
fn an_open_synchronisation_is_not_urgent() {
    let kept = "a, b | a -> b { sync c!; }";
    let absent = "a, b | a -> b { guard x > 3; }, b -> b { sync c?; }";
    is_refuted(&automata("clock x; urgent chan c;", &[kept, absent]), "P.a imply x <= 1");
}

#[test]
fn an_urgent_edge_that_waits_for_an_absent_process_lets_time_pass() {
    let kept = "a, b | a -> b { guard v > 500; sync c!; }";
    let absent = "a | a -> a { guard v < 1000; assign v += 400; }";
    let model = automata("clock x; int v; urgent broadcast chan c;", &[kept, absent]);
    is_refuted(&model, "P.a imply x <= 1");
}

#[test]
fn a_committed_absent_partner_lets_a_process_overtake_a_committed_one() {
    let committed = "a, b; commit a | a -> b {}";
    let absent = "a, b; commit a | a -> b { sync c?; }";
    for channel in ["chan c;", "broadcast chan c;"] {
        let model = automata(channel, &[committed, "a, b | a -> b { sync c!; }", absent]);
        is_refuted(&model, "!(P.a && Q.b)");
    }
}

#[test]
fn a_receiver_whose_guard_is_unknown_may_miss_a_broadcast() {
    let receiver = "a, b | a -> b { guard v > 500; sync c?; }";
    let processes =
        ["a, b | a -> b { sync c!; }", receiver, "a | a -> a { assign v = (v + 400) % 1000; }"];
    is_refuted(&automata("int v; broadcast chan c;", &processes), "P.b imply Q.b");
}

#[test]
fn an_absent_invariant_can_take_away_the_move_that_would_block() {
    let model = "clock x; byte limit = 5;
        active proctype P() { when{x > 3} skip; if :: limit = 1 :: else -> bad: false fi }
        active proctype Q() { within{x <= limit} false }";
    is_refuted(model, "!P.bad");
}

#[test]
fn an_else_is_executable_beside_an_open_send() {
    let model = "chan c = [0] of { byte }; bit late;
        active proctype P() { if :: c ! 1 :: else -> late = 1 fi }
        active proctype Q() { skip; c ? 1 }";
    is_refuted(model, "late == 0");
}

#[test]
fn an_absent_sender_passes_any_message() {
    let model = "chan c = [0] of { byte }; byte got;
        active proctype P() { c ? got }
        active proctype Q() { c ! 7 }";
    is_refuted(model, "got != 7");
}

#[test]
fn a_timeout_comes_when_an_open_partner_does_not() {
    let model = "chan c = [0] of { byte }; bit late;
        active proctype P() { if :: c ? 1 :: timeout -> late = 1 fi }
        active proctype Q() { late == 1; c ! 1 }";
    is_refuted(model, "late == 0");
}

#[test]
fn a_state_that_only_an_absent_process_hides_is_no_violation() {
    let model = "byte v;
        active proctype P() { atomic { v = 1; v = 0 } }
        active proctype Q() { v = 2 }";
    assert_eq!(Loaded::new(model).core("v != 1"), "P");
}

#[test]
fn else_and_atomic_keep_their_meaning_among_kept_processes() {
    let model = "bit lock; byte inside, noise; chan c = [0] of { byte };
        active [2] proctype P() {
          do :: c ? _; if :: atomic { lock == 0 -> lock = 1 }; inside++; inside--; lock = 0 :: else fi od
        }
        active [30] proctype Client() { do :: noise++; c ! noise od }";
    assert_eq!(Loaded::new(model).core("inside <= 1"), "P(0) P(1)");
}

#[test]
fn a_wide_variable_takes_only_the_values_that_absent_code_stores() {
    let kept = "a, bad | a -> bad { guard v == 5; }";
    let model =
        automata("int v;", &[kept, "a | a -> a { assign v = 9000; }, a -> a { assign v = -3; }"]);
    assert_eq!(Loaded::new(&model).core("!P.bad"), "P");
}

#[test]
fn a_process_that_only_holds_up_time_is_found() {
    let processes = [
        "a, bad | a -> bad { guard x > 5; }",
        "a | a -> a {}",
        "a { y <= 2 } | a -> a {}",
        "a | a -> a {}",
    ];
    assert_eq!(Loaded::new(&automata("clock x, y;", &processes)).core("!P.bad"), "P R");
}

#[test]
fn nothing_is_proved_of_a_network_that_can_be_outgrown() {
    let model = "byte v; proctype Late() { v = 1 }
        active proctype P() { v == 0 }
        init { byte n; do :: n < 3 -> n++; run Late() :: else -> break od }";
    let answer = Loaded::new(model).prove("v < 2");
    assert!(
        answer.outgrown.is_some() && matches!(answer.verdict, Verdict::Unknown(_)),
        "{answer:?}"
    );
}

#[test]
fn an_invalid_evaluation_of_a_kept_process_is_an_error() {
    let model = automata("int[0,2] n;", &["a | a -> a { assign n++; }", "a | a -> a {}"]);
    assert!(matches!(Loaded::new(&model).prove("n <= 2").verdict, Verdict::Error(_)));
}

#[test]
fn deadlock_is_refused() {
    let answer = Loaded::new(&automata("", &["a | a -> a {}"])).prove("not deadlock");
    assert!(matches!(answer.verdict, Verdict::Unsupported(it) if it.contains("`deadlock`")));
}
