//! The table, and JUnit.

use super::{ONE_POINT, lamp};
use crate::Folder;

fn hasty() -> Folder {
    lamp().edited("lamp.xta", "guard x == ON_FOR", "guard x >= 1")
}

#[test]
fn points_with_one_outcome_share_a_row() {
    let expected = "\
A lamp  (on_for = 2, 5; patience = 3, 6)

  property        where                      automata    phases
───────────────────────────────────────────────────────────────────────────────
✓ Thrifty         on_for <= patience         satisfied   satisfied
✓                 otherwise                  violated    violated
✓                 for all on_for, patience               iff on_for <= patience
───────────────────────────────────────────────────────────────────────────────
✓ a full period   everywhere                 allowed     allowed
───────────────────────────────────────────────────────────────────────────────
✓ valuations      everywhere                 2           2
✓ witnesses       everywhere                 2 alike     2 alike
✓ samples         everywhere                 28 alike    28 alike

The models agree at all 4 points. Sampling words is no proof that they are equivalent.
";
    let folder = lamp().asking("[sampling]\nruns = 1\nlength = 3\n");
    assert_eq!(folder.crosscheck(&[]).stdout, expected);
}

#[test]
fn a_difference_is_drawn() {
    let expected = "
The shortest word found on which they part:

  time  0     1    2     3
  Lamp  | Off | On | Off |

  allowed by  automata
  refused by  phases
  written as  Lamp=Off for 1; Lamp=On for 1; Lamp=Off for 1

The models differ.
";
    let ended = hasty().crosscheck(&ONE_POINT);
    assert!(ended.stdout.ends_with(expected), "{}", ended.stdout);
    assert!(ended.stdout.contains("✗ samples         allowed     refused\n"), "{}", ended.stdout);
}

#[test]
fn the_table_says_at_which_points_something_is_wrong() {
    let folder = lamp().edited("lamp.xta", "guard x == ON_FOR", "guard x >= 2");
    let stdout = folder.crosscheck(&[]).stdout;
    let rows = stdout.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" "));
    assert!(rows.into_iter().any(|row| row == "✗ on_for = 5 allowed refused"), "{stdout}");
    assert!(stdout.contains("part, at on_for = 5, patience = 3:"), "{stdout}");
    assert!(stdout.ends_with("The models differ at 2 of 4 points.\n"), "{stdout}");
}

#[test]
fn neither_threads_nor_a_second_run_change_the_output() {
    let folder = hasty();
    let [one, many] = ["1", "4"].map(|threads| folder.crosscheck(&["--threads", threads]).stdout);
    assert_eq!(one, many);
}

#[test]
fn junit_has_a_test_for_each_check_and_keeps_text_as_text() {
    let folder = hasty().edited("study.toml", "A lamp", r"<lamp> & \u001b[31m");
    let ended = folder.crosscheck(&["--junit", "out.xml"]);
    assert!(ended.status == 1 && !ended.stdout.contains('\x1b'), "{ended:#?}");
    let xml = folder.read("out.xml");
    let count = |text| xml.matches(text).count();
    assert_eq!((count("<testsuite "), count("<testcase ")), (5, 21), "{xml}");
    assert_eq!(
        count("<failure message=\"automata: allowed; phases: refused\" type=\"differ\""),
        5,
        "{xml}"
    );
    assert!(xml.contains("&lt;lamp&gt; &amp;") && !xml.contains('\x1b'), "{xml}");
    assert!(xml.contains("Lamp  | Off | On | Off |"), "{xml}");
}

#[test]
fn junit_never_replaces_an_input() {
    let model = "#include \"on.h\"\nbool on; clock x; active proctype P() { ON_FOR < 0 }";
    let folder = lamp().and("on.h", "/* kept */").and("lamp.pml", model);
    let folder =
        folder.edited("study.toml", "Lamp.off", "!on").edited("study.toml", "Lamp.on", "on");
    for input in ["study.toml", "lamp.dc", "lamp.pml", "on.h"] {
        let before = folder.read(input);
        let ended = folder.crosscheck(&["--model", "automata=lamp.pml", "--junit", input]);
        ended.complained(2, "it is an input of this command");
        assert_eq!(folder.read(input), before);
    }
}
