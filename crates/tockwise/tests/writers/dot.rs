//! Drawings for Graphviz.

use tockwise::{Format, Model, Target};

use crate::convert;

fn draw(model: &str) -> String {
    convert(model, &[""; 0], Target::Graphviz).unwrap().model
}

#[track_caller]
fn shows(drawing: &str, texts: &[&str]) {
    for text in texts {
        assert!(drawing.contains(text), "{text}\n{drawing}");
    }
}

#[test]
fn an_edge_shows_its_guard_channel_and_update_in_the_names_of_its_process() {
    let drawing = draw(
        "urgent chan c[2][3]; int[0,1] i; int a[2];
        process P() { clock x; state s { x <= 5 }, t; commit t; init s;
            trans s -> t { guard a[i] > 1; sync c[i][2]!; assign x = 0, a[1 - i]++; }; }
        system P;",
    );
    shows(&drawing, &[">x &lt;= 5<", ">a[i&#93; &gt; 1<", ">c[i&#93;[2&#93;!<", "committed"]);
    shows(&drawing, &[">x = 0, a[1 - i&#93;++<", "c[0&#93;[0&#93; … c[1&#93;[2&#93;: urgent"]);
    shows(&drawing, &["p0_start0 -> p0_0;", "p0_0 -> p0_1 ["]);
}

#[test]
fn a_phase_shows_its_assertion_its_bounds_and_that_it_must_be_left() {
    let drawing = draw(
        "observable m : {On, Off}; parameter d; formula F { not <>([On] && len > d) }
        automaton A { phase a initial for (0, w) : Off; phase b for [1, d] : On; a -> b; b -> a; }",
    );
    shows(&drawing, &["m == Off", "must leave", "len &lt;= d", "len &gt;= 1", "not &lt;&gt;("]);
}

#[test]
fn markup_quotes_and_escapes_in_a_model_stay_text() {
    let text = r#"active proctype P() { printf("</b>\N&amp;") }"#;
    let model = Model::parse("<i>\"\u{1}.pml", text, Format::Promela, &[]).unwrap();
    let drawing = model.convert(Target::Graphviz, &[]).unwrap().model;
    shows(
        &drawing,
        &[r"printf(&quot;&lt;/b&gt;\\N&amp;amp;&quot;)", "<b>&lt;i&gt;&quot;\u{fffd}</b>"],
    );
}
