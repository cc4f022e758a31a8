//! Each way to steer a search, told apart from the default.

mod support;

use std::collections::BTreeSet;

use support::engine::{answer, automaton, duration, fischer, settings, trace, unknown};
use tockwise::Verdict::{Satisfied, Violated};
use tockwise::ir::Time;
use tockwise::{Keep, Order, Representation, Settings, TraceKind};

const EXCLUSION: &str = "A[] (sum (i : id_t) P(i).cs) <= 1";

fn in_order(order: Order) -> Settings {
    settings(|it| it.order = order)
}

fn wanting(kind: TraceKind) -> Settings {
    settings(|it| it.trace = kind)
}

fn represented(representation: Representation) -> Settings {
    settings(|it| it.representation = representation)
}

/// A binary tree that is 12 moves deep.
fn tree() -> String {
    automaton(
        "int n = 1;",
        "a",
        "a -> a { select bit : int[0,1]; guard n < 4096; assign n = 2 * n + bit; }",
    )
}

/// Two ways to `goal`: five quick moves straight ahead, or three slow ones of which one loops.
fn two_ways() -> String {
    automaton(
        "clock x; bool turned;",
        "a, b, c, d, e, f, goal",
        "a -> b {}, b -> c {}, c -> d {}, d -> e {}, e -> goal { guard x >= 4; },
        a -> f {}, f -> f { assign turned = true; }, f -> goal { guard turned && x >= 9; }",
    )
}

/// `y - x` is 0 or 2 in `b`, and never 1.
fn gap() -> String {
    automaton(
        "clock x, y;",
        "a, b, between, beyond",
        "a -> b { guard y == 0; assign x = 0; }, a -> b { guard y == 2; assign x = 0; },
        b -> between { guard x == 1 && y == 2; }, b -> beyond { guard x == 1 && y == 4; }",
    )
}

#[test]
fn breadth_first_takes_the_way_with_fewer_moves() {
    let moves = |settings| trace(&two_ways(), "E<> P.goal", &settings, Satisfied).steps.len();
    assert_eq!(moves(in_order(Order::BreadthFirst)), 3);
    assert_eq!(moves(Settings::default()), 5);
}

#[test]
fn depth_first_reaches_a_leaf_without_exploring_the_tree() {
    let explored = |settings| {
        let answer = answer(&tree(), "E<> n >= 4096", &settings);
        assert_eq!(answer.verdict, Satisfied);
        answer.statistics.explored_states
    };
    assert!(explored(in_order(Order::DepthFirst)) < 100);
    assert!(explored(Settings::default()) > 2000);
}

#[test]
fn a_random_order_follows_its_seed() {
    let leaf = |seed| {
        let run = trace(&tree(), "E<> n >= 4096", &in_order(Order::Random(seed)), Satisfied);
        run.last.values
    };
    let leaves: Vec<_> = (0..8).map(leaf).collect();
    assert_eq!(leaves, (0..8).map(leaf).collect::<Vec<_>>());
    assert!(leaves.iter().collect::<BTreeSet<_>>().len() > 4, "{leaves:?}");
}

#[test]
fn every_order_reaches_the_same_states() {
    let reached = |order| {
        let answer =
            answer(&fischer(4), EXCLUSION, &Settings { reductions: false, ..in_order(order) });
        assert_eq!(answer.verdict, Satisfied);
        answer.statistics.discrete_states
    };
    for order in [Order::BreadthFirst, Order::DepthFirst, Order::Random(1)] {
        assert_eq!(reached(order), reached(Order::Topological), "{order:?}");
    }
}

#[test]
fn the_shortest_trace_has_the_fewest_moves() {
    let moves = |kind| trace(&two_ways(), "A[] !P.goal", &wanting(kind), Violated).steps.len();
    assert_eq!((moves(TraceKind::Shortest), moves(TraceKind::Some)), (3, 5));
}

#[test]
fn the_shortest_trace_goes_through_a_zone_that_a_later_one_covers() {
    let model = automaton(
        "clock x, y;",
        "a, detour, b, goal",
        "a -> detour {}, detour -> b { assign x = 0; }, a -> b { guard y == 1; assign x = 0; },
        b -> goal { guard x == 1 && y == 2; }",
    );
    let run = trace(&model, "E<> P.goal", &wanting(TraceKind::Shortest), Satisfied);
    assert_eq!(run.steps.len(), 2);
}

#[test]
fn the_fastest_trace_takes_the_least_time() {
    let model = two_ways().replace("x >= 4", "x >= 20");
    let time = |kind| duration(&trace(&model, "E<> P.goal", &wanting(kind), Satisfied));
    assert_eq!(time(TraceKind::Fastest), Time::from(9));
    assert!(time(TraceKind::Some) >= Time::from(20));
}

#[test]
fn the_fastest_trace_comes_within_one_unit_of_a_time_that_none_attains() {
    let model = two_ways().replace("x >= 4", "x > 4");
    let time = duration(&trace(&model, "E<> P.goal", &wanting(TraceKind::Fastest), Satisfied));
    assert!(Time::from(4) < time && time <= Time::from(5), "{time}");
}

#[test]
fn keeping_fewer_states_stores_fewer_and_changes_no_verdict() {
    let model = automaton(
        "int[0,9] n;",
        "a, b, c, d; commit b",
        "a -> b {}, b -> c { assign n = (n + 1) % 10; }, c -> d {}, d -> a {}",
    );
    let stored = [Keep::All, Keep::Stable, Keep::Loops].map(|keep| {
        let settings = settings(|it| (it.keep, it.reductions) = (keep, false));
        assert_eq!(trace(&model, "E<> P.b && n == 9", &settings, Satisfied).steps.len(), 37);
        let answer = answer(&model, "A[] not deadlock", &settings);
        assert_eq!(answer.verdict, Satisfied);
        answer.statistics.stored_states
    });
    assert_eq!(stored, [40, 30, 10]);
}

#[test]
fn a_cycle_of_committed_states_ends_however_few_are_kept() {
    let model = automaton("", "a, b; commit a, b", "a -> b {}, b -> a {}");
    for keep in [Keep::Stable, Keep::Loops] {
        let answer = answer(&model, "A[] not deadlock", &settings(|it| it.keep = keep));
        assert_eq!(answer.verdict, Satisfied);
    }
}

#[test]
fn bit_states_find_witnesses_and_prove_nothing() {
    let settings = represented(Representation::BitState(1 << 16));
    trace(&fischer(3), "E<> P(3).cs", &settings, Satisfied);
    trace(&fischer(3), "A[] !P(3).cs", &settings, Violated);
    unknown(&answer(&fischer(3), EXCLUSION, &settings));
    unknown(&answer(&fischer(3), "E<> P(1).cs && P(2).cs", &settings));
    assert_eq!(answer(&fischer(3), EXCLUSION, &Settings::default()).verdict, Satisfied);
}

#[test]
fn a_table_of_bits_that_is_too_small_misses_a_witness_and_says_unknown() {
    let counter = automaton("int n;", "a", "a -> a { guard n < 9000; assign n++; }");
    let settings = represented(Representation::BitState(8));
    unknown(&answer(&counter, "E<> n == 9000", &settings));
}

#[test]
fn the_convex_hull_proves_what_lies_outside_it_with_fewer_zones() {
    let hull = answer(&gap(), "A[] !P.beyond", &represented(Representation::ConvexHull));
    let exact = answer(&gap(), "A[] !P.beyond", &Settings::default());
    assert_eq!([hull.verdict, exact.verdict], [Satisfied, Satisfied]);
    assert_eq!(hull.statistics.stored_states, hull.statistics.discrete_states);
    assert!(exact.statistics.stored_states > exact.statistics.discrete_states);
}

#[test]
fn the_convex_hull_does_not_take_what_it_adds_for_a_witness() {
    for (query, verdict) in [("E<> P.between", Violated), ("A[] !P.between", Satisfied)] {
        unknown(&answer(&gap(), query, &represented(Representation::ConvexHull)));
        assert_eq!(answer(&gap(), query, &Settings::default()).verdict, verdict);
    }
}
