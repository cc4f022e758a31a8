//! `tockwise crosscheck`, on a lamp that is off for a while and then on for exactly `on_for`.

mod behaviour;
mod mistakes;
mod output;
mod properties;

use serde_json::Value;

use crate::{Ended, Folder};

const AUTOMATA: &str = "\
const int ON_FOR = 1;
process Lamp() {
    clock x;
    state off, on { x <= ON_FOR };
    init off;
    trans off -> on { guard x > 0; assign x = 0; }, on -> off { guard x == ON_FOR; assign x = 0; };
}
system Lamp;
";

const PHASES: &str = "\
observable Lamp : {Off, On};
parameter on_for, patience;
assume on_for > 0;
automaton Switch {
  phase off initial : Off;
  phase on for [on_for, on_for] : On;
  off -> on;
  on -> off;
}
";

const STUDY: &str = r#"version = 1
title = "A lamp"

[constants]
on_for = [2, 5]
patience = [3, 6]

[observables]
Lamp = ["Off", "On"]

[models.automata]
file = "lamp.xta"
constants = { on_for = "ON_FOR" }
without = ["patience"]
observe.Lamp = { Off = "Lamp.off", On = "Lamp.on" }

[models.phases]
file = "lamp.dc"

[properties.Thrifty]
query = "dc { not <>([On] && len > patience) }"
expect = "on_for <= patience"
for_all = ["on_for", "patience"]

[words."a full period"]
word = "Lamp=Off for 1; Lamp=On for on_for; Lamp=Off for 1/2"
expect = "allowed"
"#;

const ONE_POINT: [&str; 4] = ["-D", "on_for=2", "-D", "patience=3"];

fn lamp() -> Folder {
    Folder::with("study.toml", STUDY).and("lamp.xta", AUTOMATA).and("lamp.dc", PHASES)
}

impl Folder {
    #[track_caller]
    fn edited(self, name: &str, old: &str, new: &str) -> Self {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no `{old}`");
        self.and(name, text.replacen(old, new, 1))
    }

    /// With more at the end of its study.
    fn asking(self, more: &str) -> Self {
        let text = self.read("study.toml") + more;
        self.and("study.toml", text)
    }

    fn crosscheck(&self, arguments: &[&str]) -> Ended {
        self.run(&[&["crosscheck", "study.toml"], arguments].concat())
    }

    /// The JSON document of a run that ends with `status`.
    #[track_caller]
    fn report(&self, status: i32, arguments: &[&str]) -> Value {
        let ended = self.crosscheck(&[arguments, &["--json"]].concat());
        assert_eq!(ended.status, status, "{}{}", ended.stdout, ended.stderr);
        serde_json::from_str(&ended.stdout).unwrap()
    }

    /// The findings at [`ONE_POINT`].
    #[track_caller]
    fn point(&self, status: i32, arguments: &[&str]) -> Value {
        self.report(status, &[&ONE_POINT, arguments].concat())["points"][0].take()
    }
}

/// What each model says, in the order of their names.
fn verdicts(question: &Value) -> Vec<&str> {
    let results = question["results"].as_object().unwrap().values();
    results.map(|result| result["verdict"].as_str().unwrap()).collect()
}
