//! `tockwise convert`: its files, its messages and its exit status.

use super::{COUNTER, Folder, SMC_QUERY, counter, xml_with_query};

#[test]
fn xml_holds_the_queries_and_xta_has_them_beside_it() {
    let folder = counter().and("m.q", "/* The top. */\nE<> count == TOP\nE<> count == 3\n");
    for output in ["out.xml", "other.XTA"] {
        assert_eq!(folder.run(&["convert", "m.xta", "-DTOP=2", "-o", output]).status, 0);
        folder.check(output, &[]).gave(1, &["satisfied", "violated"]);
    }
    assert!(folder.read("other.q").contains("The top."));
    assert!(!folder.0.path().join("out.q").exists());
}

#[test]
fn no_input_is_replaced() {
    let queries = "E<> count == 1 // mine\n";
    let folder =
        Folder::with("m.ta", COUNTER).and("m.q", queries).and("n.xta", COUNTER).and("o.q", queries);
    folder.run(&["convert", "n.xta", "-o", "./n.xta"]).complained(2, "it is an input");
    for arguments in [["m.ta", "-o", "m.xta"].as_slice(), &["n.xta", "o.q", "-o", "o.xta"]] {
        let ended = folder.run(&[&["convert", "-q", "E<> true"], arguments].concat());
        ended.complained(2, "it holds the queries of the input");
    }
    assert!(!folder.0.path().join("m.xta").exists());
    assert_eq!(folder.run(&["convert", "m.ta", "-o", "m.xta"]).status, 0);
    assert_eq!(["m.q", "o.q", "n.xta"].map(|it| folder.read(it)), [queries, queries, COUNTER]);
}

#[test]
fn a_refusal_points_at_the_construct_and_writes_nothing() {
    let folder =
        Folder::with("m.pml", "clock x;\nactive proctype P() { timeout }").and("o.xml", "old");
    let ended = folder.run(&["convert", "m.pml", "-o", "o.xml"]);
    ended
        .complained(3, "a `timeout` with clocks or with a rendezvous cannot be written for UPPAAL");
    ended.complained(3, "m.pml:2:23");
    assert_eq!(folder.read("o.xml"), "old");
}

#[test]
fn a_query_that_is_left_out_is_named_and_fails_only_if_it_was_asked_for() {
    let folder = counter().and("smc.xml", xml_with_query("Pr[&lt;=1](&lt;&gt; P.here)"));
    folder
        .run(&["convert", "smc.xml", "-o", "a.xta"])
        .complained(0, "`Pr[<=1](<> P.here)` is left out");
    assert!(folder.read("a.q").contains("// Left out"));
    folder.run(&["convert", "m.xta", "-q", SMC_QUERY, "-o", "b.xml"]).complained(3, "is left out");
    folder
        .run(&["convert", "m.xta", "-q", "E<> cuont", "-o", "b.xml"])
        .complained(2, "unknown name");
}

#[test]
fn the_output_needs_an_extension_and_a_directory() {
    counter().run(&["convert", "m.xta", "-o", "out.txt"]).complained(2, "names no format");
    counter().run(&["convert", "m.xta", "-o", "none/out.xml"]).complained(2, "cannot write");
}
