//! The railroad crossing, and Table 1 of Dierks and Tapken's paper on MOBY/DC.

/// The fixture with phase automata, from the top of the repository.
pub const AUTOMATA: &str = "fixtures/crossing/crossing-automata.dc";

/// Each row's requirement, its premises in order, and the seconds that MOBY/DC took at 296 MHz.
pub const TABLE: [(&str, &str, &str); 6] = [
    ("Safety", "Close,SeqE,Init,Stab", "0.7"),
    ("Safety", "Close,SeqE,Init,Stab,Open,SeqA,Prog", "0.7"),
    ("Safety", "Open,SeqA,Prog,Close,SeqE,Init,Stab", "0.9"),
    ("Utility", "Open,SeqA,Prog,Stab", "0.9"),
    ("Utility", "Open,SeqA,Prog,Stab,Close,SeqE,Init", "0.9"),
    ("Utility", "Close,SeqE,Init,Open,SeqA,Prog,Stab", "1.3"),
];

/// The one minimal set of premises that proves `requirement`, sorted.
pub fn core(requirement: &str) -> &'static str {
    if requirement == "Safety" { "Close Init SeqE Stab" } else { "Open Prog SeqA" }
}
