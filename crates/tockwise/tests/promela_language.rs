//! What Promela without clocks means. Spin's verifier gives the same answers and counts.

mod support;

use support::engine::{answer, settings};
use support::{error, fails, holds};

#[track_caller]
fn safe(model: &str) {
    holds(model, "assertions");
    holds(model, "end-states");
}

#[track_caller]
fn asserts(model: &str) {
    fails(model, "assertions");
}

#[track_caller]
fn blocks(model: &str) {
    holds(model, "assertions");
    fails(model, "end-states");
}

#[track_caller]
fn has_states(model: &str, count: u64) {
    let answer = answer(model, "A[] true", &settings(|it| it.reductions = false));
    assert_eq!(answer.statistics.discrete_states, count);
}

#[test]
fn a_store_wraps_into_the_type() {
    safe(
        "byte b = 255; short s = 32767; int i = 2147483647; bit t = 1; bool o; unsigned u : 3 = 7;
        init { b++; s++; i++; t++; o = 2; u = u + 2;
            assert(b == 0 && s == -32768 && i < 0 && t == 0 && o == 0 && u == 1) }",
    );
}

#[test]
fn an_array_of_bits_holds_bytes() {
    safe("bit a[2]; init { a[1] = 258; assert(a[1] == 2) }");
}

#[test]
fn an_array_without_an_index_is_its_first_element() {
    safe("byte a[2]; init { a = 3; assert(a[0] == 3 && a[1] == 0) }");
}

#[test]
fn arithmetic_is_that_of_c() {
    safe(
        "int a = -7;
        init { assert(a / 2 == -3 && a % 2 == -1 && a >> 1 == -4 && ~a == 6 && (a && 2) == 1);
            assert((a -> 3 : 4) == 3 && (a || 0) == 1 && (a & 12 | 1 ^ 3) == 10) }",
    );
}

#[test]
fn each_mtype_declaration_is_numbered_backwards() {
    safe(
        "mtype = { a, b, c }; mtype = { d, e }; mtype:fruit = { fig, nut };
        init { assert(c == 1 && a == 3 && e == 4 && d == 5 && nut == 1 && fig == 2) }",
    );
}

#[test]
fn records_start_with_their_defaults() {
    safe(
        "typedef In { byte v[2] = 3; short w }; typedef Out { bit f = 1; In in1[2] }; Out o[2];
        init { byte i = 1; o[i].in1[i].w = 9;
            assert(o[1].in1[0].v[1] == 3 && o[0].f && o[1].in1[1].w == 9 && o[0].in1[1].w == 0) }",
    );
}

#[test]
fn initialisers_see_earlier_variables_and_the_pid() {
    safe(
        "byte a = 2; byte b = a + 1; byte list[4] = { 5, 6 };
        active [2] proctype P() { byte me = _pid + b; a++; assert(me == _pid + 3 && list[3] == 6) }",
    );
}

#[test]
fn a_declaration_after_a_statement_is_an_assignment() {
    safe(
        "byte rounds;
        init { do :: rounds < 2 -> byte n; byte m = rounds; n++; assert(n == 1 && m == rounds); rounds++
            :: else -> break od }",
    );
    has_states("init { byte a; skip; byte b, c }", 5);
    asserts("init { skip; byte v[2] = 3; assert(v[1] == 3) }");
}

#[test]
fn each_expansion_of_an_inline_has_its_own_variables_and_labels() {
    safe(
        "byte sum; inline twice() { byte n; again: n++; sum++; if :: n < 2 -> goto again :: else fi }
        init { twice(); twice(); assert(sum == 4) }",
    );
}

#[test]
fn an_index_out_of_range_fails_an_assertion_and_is_an_error_elsewhere() {
    let model = "byte a[2], i = 2; init { a[i] = 1 }";
    asserts(model);
    assert!(error(model, "end-states").contains("index 2"));
}

#[test]
fn a_jump_is_a_step_only_at_the_start_of_an_option() {
    has_states("byte x; init { x = 1; goto l; x = 2; l: x = 3 }", 4);
    has_states("byte x; init { do :: break od; x = 1 }", 4);
    has_states("byte x; init { do :: x = 1; break od }", 3);
}

#[test]
fn a_jump_with_an_end_label_is_a_step() {
    has_states("byte x; init { x = 1; end: goto l; l: x = 3 }", 5);
}

#[test]
fn else_is_taken_only_if_nothing_else_can_be() {
    safe(
        "byte x = 1; init { x++; if :: else -> assert(false) :: x == 2 fi; if :: x == 0 :: else fi }",
    );
}

#[test]
fn a_nested_else_gives_way_to_earlier_options_only() {
    asserts("byte x; init { if :: if :: x == 1 :: else -> assert(false) fi :: x++ fi }");
    safe("byte x; init { if :: x++ :: if :: x == 1 :: else -> assert(false) fi fi }");
}

#[test]
fn for_and_select_take_each_value() {
    safe(
        "byte a[3], i, sum;
        init { for (i : 2 .. 4) { sum = sum + i }; for (i in a) { sum = sum + i }; assert(sum == 12 && i == 3) }",
    );
    asserts("byte i, n = 9; init { select (i : 2 .. n); assert(i != 9) }");
    has_states("byte i; init { select (i : 1 .. 3) }", 7);
}

#[test]
fn the_label_of_a_for_comes_after_its_first_assignment() {
    safe("byte i = 5, n; init { goto l; l: for (i : 0 .. 5) { n++ }; assert(n == 1) }");
}

#[test]
fn a_loop_over_a_channel_leaves_it_as_it_was() {
    safe(
        "typedef M { byte v }; chan c = [3] of { M }; M m; byte sum;
        init { m.v = 1; c!m; m.v = 4; c!m; for (m in c) { sum = sum * 10 + m.v }; c?m;
            assert(sum == 14 && m.v == 1 && len(c) == 1) }",
    );
}

#[test]
fn nothing_interleaves_with_an_atomic_until_it_blocks() {
    let watcher = "active proctype Q() { assert(x != 1); go = true }";
    safe(&format!(
        "byte x; bool go; active proctype P() {{ atomic {{ x = 1; x = 2 }} }} {watcher}"
    ));
    asserts(&format!(
        "byte x; bool go; active proctype P() {{ atomic {{ x = 1; go; x = 2 }} }} {watcher}"
    ));
}

#[test]
fn an_atomic_that_goes_on_has_control_again() {
    safe(
        "byte x; bool go;
        active proctype P() { atomic { go; x = 1; x = 2 } }
        active proctype Q() { go = true; assert(x != 1) }",
    );
}

#[test]
fn a_jump_to_the_start_of_an_atomic_loses_control() {
    asserts(
        "byte x;
        active proctype P() { l: atomic { x++; if :: x < 2 -> goto l :: else fi } }
        active proctype Q() { assert(x != 1) }",
    );
}

#[test]
fn a_d_step_takes_its_first_executable_option() {
    safe(
        "byte x, i; init { d_step { if :: x = 1 :: x = 2 fi; do :: i < 3 -> i++ :: break od }; assert(x == 1 && i == 3) }",
    );
    safe(
        "byte x; init { d_step { if :: x = 1 :: x = 2 fi; l: x++; if :: x < 3 -> goto l :: x = x * 2 fi }; assert(x == 6) }",
    );
}

#[test]
fn a_d_step_is_one_option_among_others() {
    asserts(
        "byte x; init { if :: d_step { if :: x = 1 :: x = 2 fi; l: x++ } :: x = 7 fi; assert(x == 2) }",
    );
}

#[test]
fn only_options_with_a_guard_let_a_d_step_begin() {
    blocks("byte x; init { d_step { if :: x == 1 :: x = 2 fi } }");
    blocks("byte x; init { d_step { if :: x == 1 :: x = 2 fi; l: x++ } }");
    safe("byte x; init { d_step { if :: x = 2 :: x == 0 fi }; assert(x == 2) }");
    safe("byte x; init { d_step { if :: x == 1 :: true -> x = 2 fi } }");
}

#[test]
fn blocking_within_a_d_step_is_an_error() {
    for body in ["x = 1; x == 2", "x = 1; l: x == 2"] {
        let model = format!("byte x; init {{ d_step {{ {body} }} }}");
        assert!(error(&model, "assertions").contains("d_step"));
    }
}

#[test]
fn a_choice_in_a_deterministic_proctype_is_an_error() {
    safe("byte x; active D_proctype P() { if :: x == 0 -> x++ :: x == 1 :: else fi }");
    let model = "byte x; active D_proctype P() { if :: x = 1 :: x = 2 fi }";
    assert!(error(model, "assertions").contains("D_proctype"));
}

#[test]
fn an_escape_is_taken_as_soon_as_it_can_be() {
    safe("byte x; init { { x = 1; x = 2; x = 3 } unless { x == 2 }; assert(x == 2) }");
}

#[test]
fn the_outer_escape_comes_first() {
    safe(
        "byte x, y; init { { { x = 1; x = 2 } unless { x == 1; y = 1 } } unless { x == 1; y = 2 }; assert(y == 2) }",
    );
}

#[test]
fn an_escape_interrupts_an_atomic_but_no_d_step() {
    safe("byte x; init { atomic { x = 1; x = 2 } unless { x == 1 }; assert(x == 1) }");
    safe("byte x; init { d_step { x = 1; x = 2 } unless { x == 1 }; assert(x == 2) }");
}

#[test]
fn timeout_waits_until_nothing_else_can_move() {
    safe(
        "byte x; active proctype P() { timeout; assert(x == 2) } active proctype Q() { x++; x++ }",
    );
    blocks("init { timeout; timeout && _pid == 1 }");
}

#[test]
fn provided_guards_every_step() {
    blocks("byte x; active proctype P() provided (x == 0) { x = 1; assert(false) }");
}

#[test]
fn an_end_label_makes_waiting_valid() {
    blocks("byte x; init { x == 1 }");
    safe("byte x; init { end_wait: x == 1 }");
}

#[test]
fn run_passes_values_and_gives_the_pid() {
    safe(
        "typedef R { byte a; short b }; byte seen;
        proctype P(byte n; R r; bit t) { byte m = n + r.b; assert(m == 5 && t == 0 && _pid == 1); seen = 1; end: false }
        init { R r; pid child; r.b = 4; child = run P(257, r, 2); seen; assert(child == 1 && _nr_pr == 2) }",
    );
}

#[test]
fn processes_die_youngest_first_and_pids_are_used_again() {
    safe("active proctype P() { skip } active proctype Q() { skip; assert(_nr_pr == 2) }");
    safe(
        "proctype A() { byte n; n++; assert(n == 1 && _pid == 1) } proctype B() { assert(_pid == 1) }
        init { run A(); _nr_pr == 1; run B(); _nr_pr == 1; run A() }",
    );
}

#[test]
fn a_model_gets_as_many_processes_as_it_starts() {
    let model = "byte depth; proctype P(byte n) { depth = n; if :: n < 40 -> run P(n + 1) :: else fi; end: false }
        init { run P(1) }";
    safe(model);
    holds(model, "E<> depth == 40 && _nr_pr == 41 && P(40).n == 40");
}

#[test]
fn last_is_the_pid_that_moved_last() {
    safe(
        "byte x; active proctype P() { x == 1 -> assert(_last != 2) } active proctype Q() { x = 1; assert(_last < 2) }",
    );
    asserts("byte x; active proctype P() { assert(_last == 0) } active proctype Q() { x = 1 }");
}

#[test]
fn a_higher_priority_goes_first() {
    safe(
        "byte x; active proctype P() { assert(x == 2) } active proctype Q() priority 2 { x++; x++ }",
    );
    safe(
        "byte x; proctype P() { x = get_priority(_pid); set_priority(0, 9); x = 0 }
        init { run P() priority 4; assert(x == 4 && _priority == 9) }",
    );
}

#[test]
fn enabled_tells_whether_another_process_can_move() {
    safe(
        "byte x; active proctype P() { x == 1; end: false }
        active proctype Q() { assert(!enabled(0)); atomic { x = 1; assert(enabled(0)) } }",
    );
}

#[test]
fn a_timeout_makes_a_process_that_waits_for_it_enabled() {
    asserts(
        "active proctype P() { timeout; end: false } active proctype Q() { enabled(0); assert(false) }",
    );
}

#[test]
fn a_remote_reference_sees_labels_and_variables() {
    safe(
        "bool go; active proctype P() { byte v[2]; v[1] = 7; here: go }
        active proctype Q() { P@here; assert(P[0]@here && P:v[1] == 7 && P[0]:v[0] == 0); go = true }",
    );
}

#[test]
fn a_queue_is_first_in_first_out_and_wraps_its_fields() {
    safe(
        "chan c = [2] of { byte, bit }; byte a, b;
        init { c!257,3; c!2,0; full(c); c?a,b; assert(a == 1 && b == 1); c?a,_; assert(a == 2); empty(c) }",
    );
    blocks("chan c = [1] of { byte }; init { c!1; c!2 }");
}

#[test]
fn a_receive_matches_constants_and_eval() {
    safe(
        "mtype = { m }; chan c = [1] of { mtype, byte }; byte a = 4; init { c!m(4); c?m(eval(a)) }",
    );
    blocks("chan c = [2] of { byte }; init { c!1; c!2; c?2 }");
}

#[test]
fn a_random_receive_takes_the_first_match() {
    safe(
        "chan c = [4] of { byte, byte }; byte a;
        init { c!1,1; c!2,2; c!2,3; c??2,a; assert(a == 2); c?1,1; c?2,3; assert(len(c) == 0 && !c??[0,0]) }",
    );
}

#[test]
fn a_sorted_send_keeps_the_order() {
    safe(
        "chan c = [4] of { byte, byte }; init { c!!2,1; c!!1,5; c!!2,0; c!!3,0; c?1,5; c?2,0; c?2,1; c?3,0 }",
    );
}

#[test]
fn polls_and_copies_leave_the_message() {
    safe(
        "chan c = [2] of { byte }; byte a; init { c!1; c!2; c?[a]; assert(a == 0); c??[2]; c?<a>; c??<2>; assert(a == 1 && len(c) == 2) }",
    );
}

#[test]
fn equal_queues_are_equal_states() {
    has_states("chan c = [2] of { byte }; init { do :: c!1 :: c!2 :: c?_ od }", 7);
}

#[test]
fn a_rendezvous_needs_a_partner_that_matches() {
    let sender = "chan c = [0] of { byte }; active proctype S() { c!1 }";
    safe(&format!("{sender} active proctype R() {{ if :: c?2 -> assert(false) :: c?1 fi }}"));
    blocks(&format!("{sender} active proctype R() {{ c?2 }}"));
    blocks("chan c = [0] of { byte }; init { if :: c!1 :: c?1 fi }");
}

#[test]
fn a_rendezvous_hands_control_to_the_receiver() {
    safe(
        "chan c = [0] of { bit }; byte x;
        active proctype S() { atomic { c!1; assert(x == 2) } }
        active proctype R() { atomic { c?1; x = 1; x = 2 } }",
    );
}

#[test]
fn else_waits_for_a_rendezvous_send_but_not_for_a_receive() {
    let pair = |own: &str, other: &str| {
        format!(
            "chan c = [0] of {{ bit }};
            active proctype P() {{ if :: {own} :: else -> assert(false) fi }} active proctype Q() {{ {other} }}"
        )
    };
    safe(&pair("c!1", "c?1"));
    asserts(&pair("c?1", "c!1"));
}

#[test]
fn a_nested_else_waits_for_a_rendezvous_send_but_not_for_later_options() {
    let sender = "chan c = [0] of { bit }; byte x; active proctype P() { if :: if :: c!1 :: else -> assert(false) fi :: x++ fi }";
    asserts(sender);
    holds(&format!("{sender} active proctype Q() {{ c?1 }}"), "assertions");
}

#[test]
fn channels_are_values() {
    safe(
        "chan requests = [1] of { chan }; chan spare = [0] of { byte };
        active proctype Server() { chan reply; end: do :: requests?reply -> reply!7 od }
        active proctype A() { chan own = [2] of { byte }; requests!own; own?7; end: false }
        active proctype B() { chan own = [1] of { byte }; requests!own; own?7; requests!spare; spare?7 }",
    );
}

#[test]
fn interleaved_declarations_of_two_formats_stay_apart() {
    safe(
        "typedef Link { chan a = [1] of { byte }; chan b = [2] of { byte } }; Link l[3]; byte i; chan c;
        init { for (i : 0 .. 2) { l[i].a!i; l[i].b!i + 10 };
            select (i : 0 .. 2); if :: c = l[i].a; c?eval(i) :: c = l[i].b; c?eval(i + 10) fi; assert(len(c) == 0) }",
    );
}

#[test]
fn a_misused_channel_is_an_error() {
    assert!(error("chan c; init { c!1 }", "assertions").contains("not initialised"));
    assert!(
        error("chan c = [1] of { byte, byte }; init { c!1 }", "assertions").contains("2 fields")
    );
    let orphan = "chan c; proctype P() { chan own = [1] of { bit }; c = own } init { run P(); _nr_pr == 1; c!1 }";
    assert!(error(orphan, "assertions").contains("has died"));
}

#[test]
fn a_trace_prescribes_the_order_of_events() {
    let system = "mtype = { a, b }; chan c = [2] of { mtype }; chan other = [1] of { bit };
        init { c!a; other!1; c!b; c?a }";
    safe(&format!("{system} trace {{ do :: c!a; c!b od }}"));
    asserts(&format!("{system} trace {{ do :: c!a od }}"));
    asserts(&format!("{system} notrace {{ c!a; c!b; c?a }}"));
    safe(&format!("{system} notrace {{ c!b; c?a }}"));
}
