//! The output languages, and the extensions that name them.

/// A format that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// UPPAAL's `.xml`.
    UppaalXml,
    /// UPPAAL's `.xta`.
    UppaalText,
    /// RT-Promela, which without clocks is plain Promela: `.pml` and its like.
    Promela,
    /// TChecker's `.tck`.
    TChecker,
    /// Phase automata: `.dc`.
    DurationCalculus,
    /// A drawing: `.dot` or `.gv`.
    Graphviz,
}

impl Target {
    /// The format that an extension names, in any letter case.
    pub fn of_extension(extension: &str) -> Option<Self> {
        Some(match extension.to_ascii_lowercase().as_str() {
            "xml" => Self::UppaalXml,
            "xta" => Self::UppaalText,
            "pml" | "prom" | "promela" | "prm" | "pm" | "spin" => Self::Promela,
            "tck" => Self::TChecker,
            "dc" => Self::DurationCalculus,
            "dot" | "gv" => Self::Graphviz,
            _ => return None,
        })
    }
}

/// What a message calls the language.
impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::UppaalXml | Self::UppaalText => "UPPAAL",
            Self::Promela => "RT-Promela",
            Self::TChecker => "TChecker",
            Self::DurationCalculus => "a `.dc` model",
            Self::Graphviz => "Graphviz",
        })
    }
}
