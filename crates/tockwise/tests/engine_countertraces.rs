//! `dc { … }` on networks of timed automata.

mod support;

use fastrand::Rng;
use support::engine::{automaton, counting, decides, decides_under, duration, trace};
use support::{error, fails, holds};
use tockwise::ir::{Ending, Id, LocationId, RunEnd, Time, Trace};
use tockwise::{Runs, Settings, Verdict};

/// It leaks for 1 to 2 units at a time, and is then tight for at least 30.
fn burner() -> String {
    automaton(
        "clock x;",
        "a, leak { x <= 2 }",
        "a -> leak { guard x >= 30; assign x = 0; }, leak -> a { guard x >= 1; assign x = 0; }",
    )
}

#[test]
fn strict_and_weak_bounds_differ_at_the_border() {
    for (parts, can_happen) in [
        ("[P.leak] && len > 2", false),
        ("[P.leak] && len >= 2", true),
        ("[P.a]; [P.leak] && len < 1; [P.a]", false),
        ("[P.a]; [P.leak] && len <= 1; [P.a]", true),
        ("[P.leak]; [P.a] && len < 30; [P.leak]", false),
        ("[P.leak]; true && len <= 30; [P.a]; [P.leak]", true),
    ] {
        decides(&burner(), &format!("dc {{ not <>({parts}) }}"), !can_happen);
    }
}

#[test]
fn a_part_with_a_state_is_no_point_but_true_may_be() {
    decides(&burner(), "dc { not <>([P.leak] && len <= 0) }", true);
    decides(&burner(), "dc { not <>([P.a]; true && len <= 0; [P.leak]) }", false);
    decides(&burner(), "dc { not <>(true && len < 0) }", true);
    decides(&burner(), "dc { not (true) }", false);
}

#[test]
fn without_a_diamond_the_parts_begin_with_the_run() {
    decides(&burner(), "dc { initially [P.a] }", true);
    decides(&burner(), "dc { not (true && len < 30; [P.leak]) }", true);
    decides(&burner(), "dc { not (true && len <= 30; [P.leak]) }", false);
}

#[test]
fn a_state_of_no_duration_neither_makes_nor_breaks_a_part() {
    for hurry in ["b; commit b", "b; urgent b", "b { x <= 0 }"] {
        let edges = "a -> b { assign x = 0; }, b -> a {}";
        let model = automaton("clock x;", &format!("a {{ x <= 1 }}, {hurry}"), edges);
        decides(&model, "dc { not <>([P.b]) }", true);
        decides(&model, "dc { not <>([P.a] && len > 5) }", false);
    }
}

#[test]
fn the_observer_is_not_blocked_by_priorities() {
    let model = "clock x; broadcast chan c; chan priority default < c;
        process P() { state a; init a; trans a -> a { sync c!; }; } system P;";
    decides(model, "dc { not <>([P.a] && len > 1; [P.a]) }", false);
}

#[test]
fn a_violation_comes_with_the_run_up_to_the_end_of_the_last_part() {
    let query = "dc { not <>([P.leak] && len >= 2) }";
    let run = trace(&burner(), query, &Settings::default(), Verdict::Violated);
    assert_eq!((duration(&run), run.end), (Time::from(32), RunEnd::Witness));
}

#[test]
fn where_time_has_to_diverge_a_violation_before_a_timelock_is_none() {
    let (query, non_zeno) = ("dc { not <>([P.b]) }", counting(false, true));
    let stuck = automaton("clock x;", "a, b { x <= 1 }", "a -> b { assign x = 0; }");
    decides(&stuck, query, false);
    decides_under(&non_zeno, &stuck, query, true);
    decides_under(&non_zeno, &burner(), "dc { not <>([P.leak] && len >= 2) }", false);
}

#[test]
fn an_invalid_state_is_an_error_only_where_time_can_pass() {
    let query = "dc { not <>([row[i] == 1]) }";
    let model =
        |b| automaton("int row[2], i;", b, "a -> b { assign i = 2; }, b -> a { assign i = 0; }");
    assert!(error(&model("a, b"), query).contains("index 2"));
    holds(&model("a, b; commit b"), query);
}

#[test]
fn no_part_sees_into_an_atomic_sequence() {
    let model = |body| format!("byte v; active proctype P() {{ do :: {body} od }}");
    holds(&model("atomic { v = 1; v = 0 }"), "dc { not <>([v == 1]) }");
    fails(&model("v = 1; v = 0"), "dc { not <>([v == 1]) }");
}

#[test]
fn promela_keeps_to_its_deadlines_and_shows_its_local_steps() {
    let model = "clock x; bit on; active proctype P() { byte n;
        do :: reset{x} on = 1; when{x >= 2} within{x <= 3} on = 0; n = 1; rest: when{x > 3} n = 0 od }";
    holds(model, "dc { []([on] => len <= 3) }");
    fails(model, "dc { []([on] => len <= 2) }");
    holds(model, "dc { [!on]; [on] -<=2-> [on] }");
    fails(model, "dc { not <>([P.n == 1] && len > 9) }");
    fails(model, "dc { not <>([P.rest]) }");
}

#[test]
fn the_audit_accepts_just_the_traces_that_can_be_chopped() {
    let accepts = |parts: &str, final_delay: i128| {
        let mut sources = tockwise::Sources::default();
        let file = sources.add("model", burner());
        let mut model = tockwise_uppaal::load_text(&sources, file, &[]).unwrap();
        let file = sources.add("query", format!("dc {{ not ({parts}) }}"));
        let query = model.resolve(&tockwise_query::QueryText::whole(&sources, file)).unwrap();
        let (initial, final_delay) = (vec![LocationId::new(0)], Time::from(final_delay));
        let trace = Trace { initial, steps: Vec::new(), final_delay, ending: Ending::Witness };
        tockwise_audit::replay(&model.network, &query, Runs::default(), &trace).is_ok()
    };
    assert!(accepts("[P.a] && len >= 3", 3) && !accepts("[P.a] && len > 3", 3));
    assert!(accepts("[P.a]; [P.a] && len >= 2", 3) && !accepts("[P.a]; [P.a] && len >= 3", 3));
    assert!(accepts("true", 0) && !accepts("[P.a]", 0) && !accepts("true; [P.leak]", 5));
    assert!(!accepts("[P.a] && len <= 0", 3) && !accepts("true && len < 0", 3));
}

fn pick(rng: &mut Rng, choices: &[&str]) -> String {
    let text = choices[rng.usize(..choices.len())];
    text.chars().map(|it| if it == '#' { rng.char('0'..='2') } else { it }).collect()
}

/// The variable `mirror` holds the number of its location, for an observer to read.
fn random_process(rng: &mut Rng, name: &str, mirror: &str) -> String {
    let [a, b, c] = [(); 3].map(|()| pick(rng, &["", "{ x <= # }", "{ x <= 2 }", "{ x < 3 }"]));
    let hurry = pick(rng, &["", "", "commit s1;", "urgent s2;"]);
    let edges = [(0, 1), (1, 2), (2, 0), (rng.u8(..3), rng.u8(..3))].map(|(from, to)| {
        let guard = pick(rng, &["true", "x >= #", "x > #", "x == #", "g != #"]);
        let update = pick(rng, &["g = #", "g = #, x = 0", "g = #, x = 0", "x = 0"]);
        format!("s{from} -> s{to} {{ guard {guard}; assign {update}, {mirror} = {to}; }}")
    });
    let edges = edges.join(", ");
    format!(
        "process {name}() {{ clock x; state s0 {a}, s1 {b}, s2 {c}; {hurry} init s0; trans {edges}; }}\n"
    )
}

/// A formula, and a process that can get to `done` just if it is violated. An urgent channel keeps
/// time from passing where the state of a part is false.
fn random_formula(rng: &mut Rng) -> (String, String) {
    let (mut parts, mut edges, mut states) = (Vec::new(), Vec::new(), String::new());
    let count = rng.usize(1..=4);
    for at in 0..count {
        let free = at == 0 && rng.bool();
        let state = if free {
            String::new()
        } else {
            pick(rng, &["", "g == #", "g != #", "P.s#", "!Q.s#"])
        };
        let bound = if free {
            String::new()
        } else {
            pick(rng, &["", "", "< #", "<= #", "> #", ">= #", "> 3"])
        };
        let (mut part, mut guard) = ("true".to_owned(), "true".to_owned());
        if !state.is_empty() {
            (part, guard) = (format!("[{state}]"), "z > 0".to_owned());
            let test = state.replace("P.s", "p == ").replace("!Q.s", "q != ");
            edges.push(format!("o{at} -> lost {{ guard !({test}); sync now!; }}"));
        }
        if !bound.is_empty() {
            (part, guard) = (format!("{part} && len {bound}"), format!("{guard} && z {bound}"));
        }
        parts.push(part);
        states += &format!("o{at}, ");
        let next = if at + 1 == count { "done".to_owned() } else { format!("o{}", at + 1) };
        edges.push(format!("o{at} -> {next} {{ guard {guard}; assign z = 0; }}"));
    }
    let edges = edges.join(", ");
    let observer =
        format!("process O() {{ clock z; state {states} lost, done; init o0; trans {edges}; }}");
    (format!("dc {{ not ({}) }}", parts.join("; ")), observer)
}

#[test]
fn a_random_formula_gets_the_verdict_of_an_observer_written_as_a_process() {
    let mut satisfied = 0;
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let processes = random_process(rng, "P", "p") + &random_process(rng, "Q", "q");
        let (query, observer) = random_formula(rng);
        let head = format!("int[0,2] g, p, q; urgent broadcast chan now;\n{processes}");
        let settings = counting(false, seed % 4 == 0);
        let answer =
            |model: String, query| support::engine::answer(&model, query, &settings).verdict;
        let expected = answer(format!("{head}{observer} system P, Q, O;"), "A[] !O.done");
        assert_eq!(answer(format!("{head} system P, Q;"), &query), expected, "{query} on {head}");
        satisfied += u32::from(expected == Verdict::Satisfied);
    }
    assert!((60..240).contains(&satisfied), "{satisfied}");
}
