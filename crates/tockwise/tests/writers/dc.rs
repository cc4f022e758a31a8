//! Phase automata, and the signals of timed automata, written as `.dc`.

use fastrand::Rng;
use tockwise::{Definition, Format, Model, Runs, Settings, Target, Verdict};

use crate::generate::{pick, with_numbers};
use crate::{answers, answers_under, assert_varied, compare, convert, keeps, refuses, seeds};

const DC: Target = Target::DurationCalculus;

const BURNER: &str = "process Burner() { clock x; state Safe, Leak { x <= 1 }; init Safe;
    trans Safe -> Leak { guard x >= 30; assign x = 0; }, Leak -> Safe { assign x = 0; }; }
    system Burner;";

#[test]
fn what_was_drawn_is_drawn_the_same_way_again() {
    let body = "automaton A {
  phase a initial for [1, w) : m == On;
  phase b for (0, d] : !up;
  phase c : n > 2 || m != Off;
  clock both in [d, 2*d + 1/2) over b, c;
  a -> b;
  b -> c;
  c -> a, b;
}
";
    let head = "observable m : {On, Off}; observable up : bool; observable n : int; parameter d;";
    let conversion = convert(&format!("{head}{body}"), &["consistent"], DC).unwrap();
    assert!(conversion.model.ends_with(body), "{}", conversion.model);
}

#[test]
fn a_formula_stays_a_formula_and_a_requirement_a_requirement() {
    let model = include_str!("../../../../fixtures/crossing/crossing-formulas.dc");
    let text = keeps(model, DC, &[("Safety", true), ("Utility", true), ("A[] !Cr", false)]);
    assert!(text.contains("formula Prog { not <>([Track == A] && len > x1) }\n"), "{text}");
    assert!(text.contains("assume x1 <= x2;\n") && text.contains("requirement Safety {"), "{text}");
}

#[test]
fn a_parameter_that_is_given_a_value_becomes_that_number_in_queries_too() {
    let text = "observable b : bool; parameter d; formula F { not <>([b] && len > d) }";
    let value = Definition { name: "d".to_owned(), value: "7/2".to_owned() };
    let mut model = Model::parse("model", text, Format::DurationCalculus, &[value]).unwrap();
    let queries = model.queries(["b -->[<=d] !b"]).unwrap();
    let conversion = model.convert(DC, &queries).unwrap();
    let written = conversion.queries[0].as_ref().unwrap();
    assert_eq!(written, "b -->[<=(7/2)] !b");
    assert_eq!(answers(&conversion.model, &[written])[0].0, Verdict::Satisfied);
}

#[test]
fn a_timed_automaton_becomes_an_observable_and_an_automaton_over_it() {
    let text = keeps(
        BURNER,
        DC,
        &[
            ("dc { not <>([Burner.Leak] && len > 1) }", true),
            ("dc { not <>([Burner.Leak]; [Burner.Safe] && len < 31; [Burner.Leak]) }", false),
            ("E<> Burner.Leak", true),
        ],
    );
    assert!(text.contains("observable Burner : {Safe, Leak};"), "{text}");
}

#[test]
fn a_query_whose_answer_a_signal_could_change_is_left_out() {
    let left_out = |model: &str, query, reason| {
        let written = convert(model, &[query], DC).unwrap().queries.remove(0);
        let message = &written.unwrap_err()[0].message;
        assert!(message.contains(reason), "{message}");
    };
    let fleeting =
        "process P() { state a, b, c; urgent b; init a; trans a -> b {}, b -> c {}; } system P;";
    left_out(fleeting, "E<> P.b", "an instant at `P.b`");
    left_out(fleeting, "P.a -->[<=1] P.b", "in no time");
    let stuck = "clock x; process P() { state a { x <= 1 }; init a; } system P;";
    left_out(stuck, "E<> P.a", "`P` may stop time");
    left_out(BURNER, "E<> Burner.x > 2", "about a clock");
    left_out(BURNER, "A<> Burner.Leak", "other than");
}

#[test]
fn automata_that_can_tell_of_each_other_are_refused_by_name() {
    let model = |head, p, q| {
        format!(
            "{head} process P() {{ state a; init a; trans a -> a {{ {p} }}; }}
            process Q() {{ state a; init a; trans a -> a {{ {q} }}; }} system P, Q;"
        )
    };
    refuses(&model("chan c;", "sync c!;", "sync c?;"), DC, "a synchronisation");
    refuses(&model("int v;", "guard v == 0;", ""), DC, "a condition on integer variables");
    refuses(&model("int v;", "assign v = 1;", ""), DC, "an update that does more");
    refuses(&model("clock x;", "assign x = 0;", "guard x > 1;"), DC, "the shared clock `x`");
    refuses(&model("clock x, y;", "guard x - y > 1;", ""), DC, "a difference of clocks");
    refuses(&model("clock x;", "assign x = 1;", ""), DC, "any assignment to a clock");
}

/// A countertrace over two of `states`, or three.
fn countertrace(rng: &mut Rng, states: &[&str]) -> String {
    let part = |rng: &mut Rng| {
        let length = pick(
            rng,
            &["", "", " && len > #", " && len >= #+1", " && len < #+1", " && len <= #+1"],
        );
        format!("[{}]{length}", pick(rng, states))
    };
    let parts: Vec<_> = (0..rng.usize(1..=3)).map(|_| part(rng)).collect();
    let text = format!("not {}({})", pick(rng, &["<>", "<>", ""]), parts.join("; "));
    with_numbers(rng, &text)
}

fn phases(rng: &mut Rng) -> String {
    const STATES: [&str; 6] = ["b", "!b", "m == On", "m != On && b", "true", "m == Off || !b"];
    let interval = |rng: &mut Rng| {
        format!(
            "{}, {}",
            pick(rng, &["(0", "[#", "(#"]),
            pick(rng, &["w]", "w)", "#+1]", "#+2)", "3]"])
        )
    };
    let mut text =
        "observable b : bool; observable m : {On, Off, Idle}; automaton A {\n".to_owned();
    for phase in 0..4 {
        let initial = if phase == 0 || rng.u8(..4) == 0 { "initial" } else { "" };
        let stay = if rng.bool() { format!("for {}", interval(rng)) } else { String::new() };
        text += &format!("phase p{phase} {initial} {stay} : {};\n", pick(rng, &STATES));
        text += &format!("p{phase} -> p{}, p{};\n", (phase + 1) % 4, rng.u8(..4));
    }
    for clock in 0..rng.u8(..3) {
        text += &format!(
            "clock c{clock} in {} over p{}, p{};\n",
            interval(rng),
            rng.u8(..4),
            rng.u8(..4)
        );
    }
    text += &format!("}}\nformula F {{ {} }}\n", countertrace(rng, &STATES[..4]));
    text += &format!("requirement R {{ {} }}\n", countertrace(rng, &STATES));
    with_numbers(rng, &text)
}

#[test]
fn random_phase_automata_and_formulas_keep_their_answers() {
    let mut verdicts = Vec::new();
    for seed in seeds(60) {
        let mut rng = Rng::with_seed(seed);
        let model = phases(&mut rng);
        let formula = format!("dc {{ {} }}", countertrace(&mut rng, &["b", "!b", "m == On"]));
        let queries = ["consistent", "R", "E[] b", "b -->[<=2] !b", "A<> m == Off", &formula];
        verdicts.extend(compare(&model, &queries, &convert(&model, &queries, DC).unwrap()));
    }
    assert_varied(&verdicts, 60);
}

fn timed_automata(rng: &mut Rng) -> String {
    let mut text = String::new();
    for name in ["P", "Q"] {
        let invariants = ["", "", "", "{ x <= #+1 }", "{ x <= #+1 }", "{ y < #+1 }"];
        let states: Vec<_> = (0..3).map(|n| format!("l{n} {}", pick(rng, &invariants))).collect();
        let hurry = pick(rng, &["", "", "", "", "urgent l#;", "commit l#;"]);
        let mut edge = |n: u8| {
            let (source, target) =
                if n < 3 { (n, (n + 1) % 3) } else { (rng.u8(..3), rng.u8(..3)) };
            let guard = pick(
                rng,
                &["true", "true", "x >= 1", "x > 0", "x == #", "y <= #", "y > # && x < 2"],
            );
            let update =
                pick(rng, &["", "assign x = 0;", "assign x = 0, y = 0;", "assign x = 0, y = 0;"]);
            format!("l{source} -> l{target} {{ guard {guard}; {update} }}")
        };
        let edges: Vec<_> = (0..if name == "P" { 4 } else { 3 }).map(&mut edge).collect();
        let (states, edges) = (states.join(", "), edges.join(",\n"));
        text += &format!(
            "process {name}() {{ clock x, y; state {states}; {hurry} init l0; trans {edges}; }}\n"
        );
    }
    with_numbers(rng, &(text + "system P, Q;"))
}

#[test]
fn the_queries_that_random_timed_automata_carry_keep_their_answers() {
    let mut verdicts = Vec::new();
    for seed in seeds(300) {
        let mut rng = Rng::with_seed(seed);
        let model = timed_automata(&mut rng);
        let formula =
            format!("dc {{ {} }}", countertrace(&mut rng, &["P.l0", "P.l1", "!P.l2 && Q.l0"]));
        let queries = ["E<> P.l2", "A[] !Q.l1", "P.l1 -->[<=2] P.l2", "E<> P.l1 && Q.l2", &formula];
        let conversion = convert(&model, &queries, DC).unwrap();
        if conversion.queries.iter().any(Result::is_ok) {
            verdicts.extend(compare(&model, &queries, &conversion));
        }
    }
    assert_varied(&verdicts, 20);
}

#[test]
fn the_behaviours_are_the_signals_of_the_runs_on_which_time_diverges() {
    let settings = Settings { runs: Runs { fair: false, non_zeno: true }, ..Settings::default() };
    let mut verdicts = Vec::new();
    for seed in seeds(60) {
        let mut rng = Rng::with_seed(seed);
        let model = timed_automata(&mut rng);
        let states = ["P.l0", "P.l1", "P.l2", "P.l0 && Q.l1"];
        let queries = [(); 4].map(|()| format!("dc {{ {} }}", countertrace(&mut rng, &states)));
        let output = convert(&model, &[""; 0], DC).unwrap().model;
        let after = answers(&output, &queries.each_ref().map(|it| it.replace(".l", " == l")));
        assert_eq!(
            answers_under(&model, &queries, &settings),
            after,
            "{queries:?}\n{model}\n{output}"
        );
        verdicts.extend(after.into_iter().map(|it| Some(it.0)));
    }
    assert_varied(&verdicts, 40);
}
