//! A value is forgotten once nothing can read it, and no sooner.

use tockwise::Runs;

use crate::{answers, decides, states};

/// `P` picks a value for `l` on its way to `b`. Each step waits for a global, so none is merged.
fn picking(declarations: &str, states: &str, edges: &str) -> String {
    format!(
        "int[0,3] g; clock x; chan go[4];
        process P() {{
            int[0,3] l; {declarations}
            state a, {states}; init a;
            trans a -> b {{ select i : int[0,3]; assign l = i; }}, {edges};
        }}
        process Q() {{ state q, r; init q; trans q -> r {{ sync go[2]?; assign g = 2; }}; }}
        system P, Q;"
    )
}

#[test]
fn a_value_is_forgotten_after_its_last_use() {
    let model = picking("", "b, c", "b -> c { guard g <= l; }");
    assert_eq!(states(&model, "A[] g == 0"), [1 + 4 + 4, 1 + 4 + 1]);
}

#[test]
fn a_value_that_is_overwritten_before_it_is_read_is_dead() {
    let model = picking("", "b, c", "b -> c { guard g == 0; assign l = 0, g = l; }");
    assert_eq!(states(&model, "A[] g == 0"), [1 + 4 + 1, 3]);
}

#[test]
fn a_value_that_is_only_printed_is_dead_but_shows_in_the_trace() {
    let model = r#"byte g;
        active proctype P() { byte l; l = g + 7; g = 1; printf("l is %d", l); assert(g == 0) }"#;
    let [plain, reduced] = answers(model, "assertions", Runs::default());
    assert!(format!("{:?}", reduced.evidence).contains("l is 7"));
    assert_eq!(plain.evidence, reduced.evidence);
    let model = r#"byte g; active proctype P() {
        byte l; if :: l = g + 1 :: l = g + 2 fi; g = 1; printf("%d", l); end: g == 9 }"#;
    assert_eq!(states(model, "A[] g <= 1"), [1 + 2 + 2 + 2, 3]);
}

#[test]
fn every_kind_of_read_keeps_a_value() {
    let helpers = "int[0,3] row[4] = { 0, 0, 2, 0 };
        int get() { return l; } int via(int[0,3] &it) { return it; } void maybe() { if (g) l = 0; }";
    for edge in [
        "guard l == 2; assign g = 2;",
        "assign g = l;",
        "assign g = get();",
        "assign g = via(l);",
        "assign g = row[l];",
        "assign l += 0, g = l;",
        "assign maybe(), g = l;",
        "assign g ? l = 0 : 0, g = l;",
        "sync go[l]!;",
    ] {
        let edges = format!("b -> c {{ guard g == 0; }}, c -> d {{ {edge} }}");
        decides(&picking(helpers, "b, c, d", &edges), "E<> g == 2", true);
    }
}

#[test]
fn an_invariant_keeps_a_value() {
    decides(&picking("", "b { x <= l }", "b -> b { }"), "E<> P.b && x > 2", true);
}

#[test]
fn a_query_keeps_a_value() {
    decides(&picking("", "b", "b -> b { }"), "E<> P.l == 2", true);
}

#[test]
fn a_store_at_an_unknown_index_leaves_the_other_elements_live() {
    let edges =
        "b -> c { assign row[1] = 2; }, c -> d { guard g == 0; assign row[l] = 0, g = row[1]; }";
    decides(&picking("int[0,3] row[4];", "b, c, d", edges), "E<> g == 2", true);
}

#[test]
fn a_receiver_reads_what_the_sender_has_last_written() {
    let model = "chan go; int[0,3] message, g;
        process P() { state a, b; init a; trans a -> b { sync go!; assign message = 2; }; }
        process Q() { state q, r; init q; trans q -> r { sync go?; assign g = message; }; }
        system P, Q;";
    decides(model, "E<> g == 2", true);
}

#[test]
fn a_lasso_closes_on_the_model_as_written() {
    let model = "int[0,1] g;
        process P() {
            clock x; int[0,3] l; state a, b; init a;
            trans a -> b { assign l = 3, g = 1; }, b -> a { guard l == 3; assign g = 0; };
        }
        system P;";
    decides(&model.replace("clock x;", ""), "E[]<> g == 1", true);
    // Here each round has to be quicker than the last.
    let hurried = model.replace("clock x", "clock x, y").replace("g = 1", "g = 1, y = 0");
    decides(&hurried.replace("guard l", "guard x < 1 && y > 0 && l"), "E[]<> g == 1", true);
}
