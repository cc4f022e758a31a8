//! What the constructs of a `.dc` file mean.

use crate::{decides, region};

fn with_automaton(body: &str) -> String {
    format!("observable a, b : bool; automaton M {{ {body} }}")
}

#[test]
fn a_signal_may_change_within_a_phase() {
    let model = with_automaton("phase s initial : a || b;");
    decides(&model, "dc { not <>([a && !b]; [b && !a]) }", false);
    decides(&model, "A[] a || b", true);
}

#[test]
fn a_phase_lasts_a_positive_time() {
    let model = with_automaton(
        "phase s initial : !a && !b; phase t : a && !b; phase u : b; s -> t; t -> u;",
    );
    decides(&model, "dc { not <>([!a && !b]; [b]) }", true);
    decides(
        &with_automaton("phase s initial for [0, 0] : a; phase t : b; s -> t;"),
        "consistent",
        false,
    );
}

#[test]
fn automata_may_move_at_one_instant() {
    let model = "observable a, b : bool;
        automaton M { phase s initial for [1, 1] : !a; phase t : a; s -> t; }
        automaton N { phase s initial for [1, 1] : !b; phase t : b; s -> t; }";
    decides(model, "consistent", true);
    decides(model, "A[] a == b", true);
}

#[test]
fn open_and_closed_bounds_differ_at_the_border() {
    let stay = |interval| {
        with_automaton(&format!("phase s initial for {interval} : a; phase t : !a; s -> t;"))
    };
    for (interval, may_be_one, may_be_two) in
        [("[1, 2]", true, true), ("(1, 2]", false, true), ("[1, 2)", true, false)]
    {
        decides(&stay(interval), "dc { not ([a] && len <= 1; [!a]) }", !may_be_one);
        decides(&stay(interval), "dc { not ([a] && len >= 2) }", !may_be_two);
    }
}

#[test]
fn an_open_end_without_a_bound_must_be_left() {
    let stay =
        |end| with_automaton(&format!("phase s initial for (0, w{end} : a; phase t : !a; s -> t;"));
    decides(&stay(")"), "A<> !a", true);
    decides(&stay("]"), "A<> !a", false);
    decides(&stay(")"), "dc { not ([a] && len > 1000) }", false);
}

#[test]
fn a_scope_bounds_one_unbroken_stay_in_its_phases() {
    let scope = |interval| {
        with_automaton(&format!(
            "phase s initial : a && b; phase t : a && !b; phase u : !a;
            s -> t; t -> s, u; u -> s; clock c in {interval} over s, t;"
        ))
    };
    decides(&scope("[2, 3]"), "dc { []([a] => len <= 3) }", true);
    decides(&scope("[2, 3]"), "dc { not <>([!a]; [a] && len < 2; [!a]) }", true);
    decides(&scope("[2, 3]"), "dc { not <>([!a]; [a && b] && len < 1; [a && !b]) }", false);
    decides(&scope("(0, w)"), "a --> !a", true);
    decides(&scope("(0, w]"), "a --> !a", false);
}

#[test]
fn a_behaviour_on_which_time_converges_is_none() {
    let model = with_automaton(
        "phase s initial : a; phase t : !a; s -> t; t -> s; clock c in (0, 5] over s, t;",
    );
    decides(&model, "consistent", false);
}

#[test]
fn each_short_form_means_its_countertrace() {
    for forms in [
        ["initially [a]", "not ([!a]; true)"],
        ["[a]; [b] && len > 1 -> [c]", "not <>([a]; [b] && len > 1; [!c])"],
        ["[a] -t-> [b]", "not <>([a] && len >= t; [!b])"],
        ["[c]; [a] -<=t-> [b]", "not <>([c]; [a] && len < t; [!b])"],
        ["[]([a] => len <= t)", "not <>([a] && len > t)"],
    ] {
        for [premise, requirement] in [forms, [forms[1], forms[0]]] {
            let head = format!(
                "observable a, b, c : bool; parameter t; requirement R {{ {requirement} }}"
            );
            decides(&format!("{head} formula P {{ {premise} }}"), "R", true);
            decides(&head, "R", false);
        }
    }
}

#[test]
fn numbers_are_reasoned_about_and_not_listed() {
    let model = |sort| {
        format!(
            "observable x, y : {sort};
            formula Above {{ not <>([x <= y]) }}
            formula Floor {{ not <>([y < 1000000]) }}"
        )
    };
    decides(&model("int"), "A[] x >= 1000001", true);
    decides(&model("real"), "A[] x >= 1000001", false);
    decides(&model("int[0, 1000000]"), "consistent", false);
}

#[test]
fn many_observables_cost_no_more_than_their_mentions() {
    let names = Vec::from_iter((0..200).map(|n| format!("s{n}")));
    let (all, any) = (names.join(" && "), names.join(" || "));
    let model =
        format!("observable {} : bool; formula P {{ []([{any}] => len <= 2) }}", names.join(", "));
    decides(&model, &format!("dc {{ []([{all}] => len <= 2) }}"), true);
    decides(&model, &format!("dc {{ []([{all}] => len <= 1) }}"), false);
}

#[test]
fn the_common_queries_range_over_behaviours() {
    let model = with_automaton(
        "phase s initial for [1, 2] : !a && !b; phase t for [1, 3] : a && !b; phase u : b;
        s -> t; t -> s, u;",
    );
    for (query, holds) in [
        ("E<> a && b", true),
        ("A[] !b", false),
        ("E[] !b", true),
        ("E[] !a", false),
        ("A<> a", true),
        ("E[]<> a && !b", true),
        ("!a && !b --> a", true),
        ("!a && !b -->[<=2] a", true),
        ("!a && !b -->[<=19/10] a", false),
        ("ltl { [] (b -> [] b) }", true),
        ("ltl { <> b }", false),
        ("ltl { !b U a }", true),
    ] {
        decides(&model, query, holds);
    }
}

#[test]
fn a_state_that_no_divergent_behaviour_passes_is_not_reachable() {
    let model = with_automaton("phase s initial : !a; phase doomed for (0, 1] : a; s -> doomed;");
    decides(&model, "E<> a", false);
}

#[test]
fn a_counterexample_automaton_is_a_negated_requirement() {
    let model = "observable a : bool; parameter d, t;
        formula Short { []([a] => len <= d) }
        counterexample Long {
          phase before initial for (0, w) : true; phase during initial for (t, w) : a;
          phase after : true; before -> during; during -> after;
        }";
    assert_eq!(region(model, "Long"), "d >= 0 && d <= t");
}
