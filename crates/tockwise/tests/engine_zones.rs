//! Models on which a careless abstraction of clocks gives a wrong answer.

mod support;

use support::engine::{automaton, bounds, decides};

/// Bouyer's automaton. At `g`, both differences equal the time of the first move.
fn four_clocks(guard: &str) -> String {
    automaton(
        "clock x1, x2, x3, x4;",
        "a, b, c, d, e, f, g, bad",
        &format!(
            "a -> b {{ guard x3 <= 3; assign x1 = 0, x3 = 0; }},
            b -> c {{ guard x2 == 3; assign x2 = 0; }},
            c -> d {{ guard x1 == 2; assign x1 = 0; }},
            d -> c {{ guard x2 == 2; assign x2 = 0; }},
            c -> e {{ guard x1 == 2; assign x1 = 0; }},
            e -> f {{ guard x2 == 2; assign x2 = 0; }},
            f -> g {{ guard x1 == 3; assign x1 = 0; }},
            g -> bad {{ guard {guard}; }}"
        ),
    )
}

/// `x` and `y` stay equal, but `y <= 4` holds `x` back only if the value of `x` is remembered until
/// `update` has run and `guard` is read.
fn twins(declarations: &str, update: &str, guard: &str) -> String {
    automaton(
        &format!("clock x, y, z[2]; int[0,9] v; {declarations}"),
        "a { y <= 4 }, b { y <= 4 }, c { y <= 4 }, bad",
        &format!("a -> b {{}}, b -> c {{ assign {update}; }}, c -> bad {{ guard {guard}; }}"),
    )
}

#[test]
fn differences_in_guards_survive_a_loop_that_outgrows_every_constant() {
    decides(&four_clocks("x2 - x1 > 2 && x4 - x3 < 2"), "E<> P.bad", false);
    decides(&four_clocks("x2 - x1 >= 2 && x4 - x3 <= 2"), "E<> P.bad", true);
    decides(&four_clocks("x2 - x1 > 2 && x4 - x3 < 2"), "E[] !P.bad", true);
}

#[test]
fn differences_in_the_query_count_too() {
    let model = four_clocks("false");
    decides(&model, "E<> P.g && x2 - x1 > 2 && x4 - x3 < 2", false);
    decides(&model, "A[] P.g && x2 - x1 == 1 imply x4 - x3 == 1", true);
    assert_eq!(bounds(&model, "sup{P.g && x4 - x3 < 2 && x1 == 0}: x2"), "< 2");
}

#[test]
fn a_clock_that_only_the_query_reads_is_kept() {
    let model = twins("", "v = 1", "false");
    decides(&model, "A[] x <= 4 && z[1] <= 4", true);
    decides(&model, "E<> P.c && z[0] == 4", true);
}

#[test]
fn a_reset_that_may_not_happen_does_not_hide_a_later_guard() {
    let functions = "
        void maybe() { if (v == 1) x = 0; }
        void never() { while (v > 0) { x = 0; v--; } }
        void early() { if (v == 0) return; x = 0; }
        void skipped() { for (i : int[0,1]) { if (v == 0) break; x = 0; } }
        void other(clock &c) { c = 0; }";
    for update in ["maybe()", "never()", "early()", "skipped()", "other(z[0])"] {
        decides(&twins(functions, update, "x > 4"), "E<> P.bad", false);
        decides(&twins(functions, update, "x >= 4"), "E<> P.bad", true);
    }
}

#[test]
fn a_variable_index_resets_one_clock_and_may_test_any() {
    decides(&twins("", "z[v] = 0", "z[1] > 4"), "E<> P.bad", false);
    decides(&twins("", "z[0] = 0, v = 1", "z[v] > 4"), "E<> P.bad", false);
    decides(&twins("", "z[v] = 0", "z[1] == 4 && z[0] == 0"), "E<> P.bad", true);
}

#[test]
fn a_variable_bound_counts_with_the_value_that_it_will_have() {
    decides(&twins("", "v = 5", "x >= v"), "E<> P.bad", false);
    decides(&twins("", "v = 2", "x >= v * v"), "E<> P.bad", true);
}

#[test]
fn a_reset_to_a_value_turns_a_difference_into_a_greater_bound() {
    decides(&twins("", "z[0] = 3", "x - z[0] > 1"), "E<> P.bad", false);
    decides(&twins("", "z[0] = 3", "x - z[0] >= 1"), "E<> P.bad", true);
    decides(&twins("", "v = 3, z[0] = v", "x - z[0] > 1"), "E<> P.bad", false);
}

#[test]
fn a_copy_passes_its_bounds_to_the_original() {
    let model = |update, guard| twins("", &format!("z[0] = 0, {update}"), guard);
    decides(&model("z[0] = x", "z[0] > 4"), "E<> P.bad", false);
    decides(&model("z[0] = x + 2", "z[0] > 6"), "E<> P.bad", false);
    decides(&model("z[0] = x + 2", "z[0] >= 6"), "E<> P.bad", true);
}

#[test]
fn bounds_that_are_only_lower_or_only_upper_make_up_no_deadlock_or_path() {
    let model = automaton("clock x, y;", "a { y <= 3 }, b", "a -> b { guard x <= 5; }, b -> b {}");
    decides(&model, "A[] not deadlock", true);
    decides(&model, "A<> P.b", true);
    decides(&model, "P.a --> P.b", true);
    decides(&model, "ltl { <> P.b }", true);
}

#[test]
fn a_deadlock_is_sought_only_within_the_invariant() {
    let model = |guard| {
        let edge = format!("a -> a {{ guard {guard}; assign x = 0; }}");
        automaton("clock x;", "a { x <= 5 }", &edge)
    };
    decides(&model("x <= 5"), "A[] not deadlock", true);
    decides(&model("x < 5"), "A[] deadlock imply x == 5", true);
    decides(&model("x < 5"), "E<> deadlock", true);
}

#[test]
fn a_receiver_that_need_not_join_tests_its_guard_both_ways() {
    let model = "
        clock x, y; broadcast chan go;
        process S() { state a { y <= 3 }, b; init a; trans a -> b { sync go!; }; }
        process R() { state a, b; init a; trans a -> b { guard x <= 5; sync go?; }; }
        system S, R;";
    decides(model, "A[] S.b imply R.b", true);
    decides(&model.replace("x <= 5", "x < 3"), "A[] S.b imply R.b", false);
}

#[test]
fn a_move_of_higher_priority_tests_its_guard_both_ways() {
    let model = "
        clock x, y; bool moved;
        process Low() { state a, b; init a; trans a -> b { guard !moved && y <= 3; }; }
        process High() { state a, b; init a; trans a -> b { guard x <= 5; assign moved = true; }; }
        system Low < High;";
    decides(model, "E<> Low.b", false);
    decides(&model.replace("x <= 5", "x < 3"), "E<> Low.b", true);
}

#[test]
fn a_larger_zone_covers_only_states_with_the_same_data() {
    let model = automaton(
        "clock x, y; int[0,1] v;",
        "a, b, good, bad",
        "a -> b { assign x = 0; }, a -> b { guard y == 2; assign x = 0, v = 1; },
        b -> good { guard v == 1 && x == 1 && y == 3; },
        b -> bad { guard v == 1 && x == 1 && y == 4; }",
    );
    decides(&model, "E<> P.good", true);
    decides(&model, "E<> P.bad", false);
}

/// Constants on both sides of where a bound, or a sum of bounds, outgrows 16 or 32 bits.
fn edges_of_widths() -> impl Iterator<Item = i64> {
    let powers = [12, 13, 14, 15, 28, 29, 30, 31].into_iter();
    let near = powers.flat_map(|power| (-2..=1).map(move |offset| (1 << power) + offset));
    near.filter(|&constant| constant <= i32::MAX.into())
}

#[test]
fn constants_at_the_limits_of_each_width_are_exact() {
    for k in edges_of_widths() {
        let model = automaton(
            &format!("const int K = {k}; clock x, y, z;"),
            "a { x <= K }, b { y <= K }, c { x < K }, bad",
            "a -> b { guard x >= K; assign y = 0; }, b -> c { guard y == K; assign x = 0; },
            a -> bad { guard y > K; }, b -> bad { guard z < K; }, c -> bad { guard x >= K; }",
        );
        decides(&model, "E<> P.bad", false);
        decides(&model, "E<> P.c && x > K - 1", true);
        decides(&model, "A[] P.b imply x - y == K && y - z <= -K", true);
        decides(&model, "A<> P.c", true);
        assert_eq!(bounds(&model, "sup: z"), format!("< {}", 3 * k));
        assert_eq!(bounds(&model, "inf{P.c}: z"), format!(">= {}", 2 * k));
    }
}

#[test]
fn a_reset_to_a_value_at_the_limits_of_each_width_is_exact() {
    for k in edges_of_widths() {
        let model = automaton(
            &format!("const int K = {k}; clock x, y;"),
            "a, b { y <= 1 }",
            "a -> b { assign x = K, y = 0; }",
        );
        decides(&model, "E<> P.b && x < 7", false);
        decides(&model, "E<> P.b && x > K && y - x == -K", true);
        assert_eq!(bounds(&model, "sup{P.b}: x"), format!("<= {}", k + 1));
    }
}

#[test]
fn the_least_integer_is_a_bound_like_any_other() {
    let model = automaton("const int K = -2147483647 - 1; clock x, y;", "a", "");
    decides(&model, "A[] x > K && x - y >= K", true);
    decides(&model, "E<> x <= K || x - y == K", false);
}

#[test]
fn bounds_beyond_every_constant_are_exact() {
    let model = automaton(
        "clock x, total; int[0,40] n;",
        "a { x < 3 }, done",
        "a -> a { guard x > 2 && n < 40; assign x = 0, n++; }, a -> done { guard n == 40; }",
    );
    assert_eq!(bounds(&model, "sup{P.a}: total, x, n"), "< 123, < 3, <= 40");
    assert_eq!(bounds(&model, "inf{P.done}: total, x, -n"), "> 80, >= 0, >= -40");
    assert_eq!(bounds(&model, "sup: total"), "unbounded");
    assert_eq!(bounds(&model, "sup{P.done && n < 40}: total, n"), "empty, empty");
}

#[test]
fn a_clock_grows_without_bound_round_a_loop_only_if_the_loop_takes_time() {
    let edges = "a -> a { guard x == 1; assign x = 0; }";
    let ticking = automaton("clock x, total;", "a { x <= 1 }", edges);
    assert_eq!(bounds(&ticking, "sup: total, x"), "unbounded, <= 1");
    let spinning = automaton("clock x, total;", "a { x <= 1 }", "a -> a {}");
    assert_eq!(bounds(&spinning, "sup: total"), "<= 1");
}
