//! What the writer of RT-Promela makes of each construct.

use tockwise::Target;

use crate::convert;

#[track_caller]
fn keeps(text: &str, expected: &[(&str, bool)]) -> String {
    crate::keeps(text, Target::Promela, expected)
}

#[track_caller]
fn refuses(text: &str, construct: &str) {
    crate::refuses(text, Target::Promela, construct);
}

#[track_caller]
fn refuses_query(text: &str, query: &str, construct: &str) {
    let carried = convert(text, &[query], Target::Promela).unwrap().queries.remove(0);
    let message = carried.expect_err("it is carried").remove(0).message;
    assert!(message.starts_with(construct), "{message}");
}

const LAMP: &str = "chan press;
    process Lamp() { clock x; state off, on { x <= 5 }; init off; trans
      off -> on { sync press?; assign x = 0; }, on -> off { guard x >= 2; }; }
    process User() { state idle; init idle; trans idle -> idle { sync press!; }; }
    system Lamp, User;";

#[test]
fn a_simple_model_keeps_its_names_and_its_channel() {
    let expected = "/* Converted from model by Tockwise. */

chan press = [0] of { byte };

active proctype Lamp() {
  clock x;
off:
  if
  :: reset{x} press?1; goto on
  fi;
on:
  if
  :: within{x <= 5} false
  :: when{x >= 2} true -> goto off
  fi
}

active proctype User() {
idle:
  if
  :: press!1; goto idle
  fi
}
";
    assert_eq!(keeps(LAMP, &[("E<> Lamp.on && Lamp.x > 5", false)]), expected);
}

#[test]
fn a_sender_updates_before_its_receiver_and_no_query_sees_the_state_between() {
    let model = "int[0,9] v = 1; chan c;
        process S() { state a, b; init a; trans a -> b { guard v == 1; sync c!; assign v = v + 1; }; }
        process R() { state a, b; init a; trans a -> b { guard v == 1; sync c?; assign v = 3 * v; }; }
        system R, S;";
    let output = keeps(
        model,
        &[("E<> v == 6", true), ("A[] v == 1 && S.a && R.a || v == 6 && S.b && R.b", true)],
    );
    assert!(output.contains("chan c = [0]") && !output.contains("when"), "{output}");
}

#[test]
fn a_move_that_an_invariant_forbids_leaves_a_deadlock() {
    let model = "clock x; int v, w; broadcast chan all;
        process S() { state a, b; init a; trans a -> b { guard x > 3; sync all!; assign v = 1, w = 2; }; }
        process R() { state a, b { x <= 2 }; init a; trans a -> b { sync all?; }; }
        system S, R;";
    keeps(model, &[("A[] deadlock && v == 0", true)]);
}

#[test]
fn broadcast_receivers_test_the_old_state_and_update_in_process_order() {
    let model = "int v = 1; broadcast chan all;
        process S() { state a, b; init a; trans a -> b { sync all!; assign v = 2; }; }
        process R(const int[1,3] n) { state a, b; init a; trans
          a -> b { guard v == 1 && n != 2; sync all?; assign v = 10 * v + n; }; }
        system R, S;";
    keeps(model, &[("E<> v == 213 && R(2).a", true), ("A[] v == 1 || v == 213", true)]);
}

#[test]
fn a_clock_that_is_set_to_a_value_is_asked_about_by_its_true_value() {
    let model = "clock x, y; process P() { state a, b { x <= 5 }; init a; trans
        a -> b { assign x = 3, y = 0; }; } system P;";
    keeps(model, &[("A[] P.b imply x - y == 3 && y <= 2", true), ("E<> P.b && x == 5", true)]);
    refuses_query(model, "sup: x", "the bound of a clock that is set to another value");
}

#[test]
fn an_invariant_with_a_condition_holds_just_while_the_condition_does() {
    let model = "clock x; bool armed = true;
        process P() { state a { armed imply x <= 2 }; init a; }
        process Q() { state a, b; init a; trans a -> b { assign armed = false; }; }
        system P, Q;";
    keeps(model, &[("E<> Q.a && x > 2", false), ("E<> Q.b && x > 2", true)]);
}

#[test]
fn a_guard_whose_function_is_too_long_for_an_expression_still_decides_deadlock() {
    let model = "int[1,30] n = 25;
        int steps(int m) { int count = 0; while (m != 1) { m = m % 2 ? 3 * m + 1 : m / 2; count++; } return count; }
        process P() { state a; init a; trans a -> a { guard steps(n) < 100; assign n++; }; }
        system P;";
    keeps(
        model,
        &[("A[] deadlock imply n == 27", true), ("E<> deadlock && steps(n) == 111", true)],
    );
}

#[test]
fn a_store_out_of_range_stays_an_error_and_does_not_wrap() {
    let model = "int[0,255] v = 254; process P() { state a; init a; trans a -> a { assign v++; }; } system P;";
    let output = convert(model, &["A[] v > 0"], Target::Promela).unwrap().model;
    assert!(
        matches!(crate::answers(&output, &["A[] v > 0"])[0].0, tockwise::Verdict::Error(_)),
        "{output}"
    );
}

#[test]
fn names_that_promela_has_a_use_for_are_changed() {
    let model = "int len, od, turn; process init_() { int run; state end, skip; init end; trans
        end -> skip { assign len = 1, od = 2, run = 3; }; } system init_;";
    let output = keeps(model, &[("E<> init_.skip && len + od + init_.run == 6", true)]);
    assert!(output.contains("\nat_end:") && output.contains("short len_2;"), "{output}");
}

#[test]
fn arrays_of_records_keep_their_first_values_and_the_range_of_each_index() {
    let model = "struct { int a; int32_t b[2]; } r[2] = { { -1, { 2, -70000 } }, { 4, { 5, 6 } } }; int[0,2] i;
        process P() { state a; init a; trans a -> a { guard i < 2; assign i++; }; } system P;";
    keeps(
        model,
        &[("A[] r[0].a == -1 && r[0].b[1] == -70000", true), ("E<> i < 2 && r[i].b[i] == 6", true)],
    );
    let conversion = convert(model, &["A[] r[0].b[i] != 5"], Target::Promela).unwrap();
    let verdicts = crate::compare(model, &["A[] r[0].b[i] != 5"], &conversion);
    assert!(matches!(verdicts[..], [Some(tockwise::Verdict::Error(_))]));
}

#[test]
fn without_clocks_the_queries_are_also_properties_for_spin() {
    let model =
        "int[0,3] v; process P() { state a, b; init a; trans a -> b { assign v = 2; }; } system P;";
    let output = keeps(model, &[("A[] v != 1", true), ("E<> P.b", true)]);
    assert!(
        output.contains("ltl query_1 { [] (v != 1) }")
            && output.contains("ltl query_2 { [] (!P@b) }"),
        "{output}"
    );
}

#[test]
fn queries_about_runs_that_promela_does_not_count_are_refused() {
    refuses_query(LAMP, "A<> Lamp.on", "`A<>` over runs that may idle");
    refuses_query(LAMP, "E[]<> Lamp.on", "`E[]<>` over runs that may be Zeno");
}

#[test]
fn a_query_about_time_is_refused_where_urgency_has_no_clock_to_stop() {
    let model = "process P() { state a, b; urgent a; init a; trans a -> b { }; } system P;";
    refuses_query(model, "P.a -->[<=1] P.b", "a query about time");
}

#[test]
fn deadlock_is_refused_where_only_trying_a_move_tells_whether_it_exists() {
    let model = "clock x; int d = 3;
        void collatz() { while (d != 1) d = d % 2 ? 3 * d + 1 : d / 2; }
        process P() { state a, b { x <= d }; init a; trans a -> b { assign collatz(); }; }
        system P;";
    keeps(model, &[("E<> P.b", true), ("A[] P.a && d == 3 || P.b && d == 1 && x <= 1", true)]);
    refuses_query(model, "A[] not deadlock", "`deadlock`, where only trying this move");
}

#[test]
fn what_promela_cannot_say_is_refused_by_name() {
    let model = |state: &str, update: &str, system: &str| {
        format!(
            "clock x, y; process P() {{ state a {state}; init a; trans a -> a {{ {update} }}; }}
            process Q() {{ state a; init a; }} system {system};"
        )
    };
    refuses(&model("{ x' == 0 }", "", "P, Q"), "a stopwatch");
    refuses(&model("", "assign x = y;", "P, Q"), "setting one clock from another");
    refuses(&model("", "", "P < Q"), "a priority");
}
