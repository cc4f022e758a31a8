//! The input languages, and the extensions that name them.

use std::path::Path;
use std::str::FromStr;

use tockwise_ir::{Diagnostic, FileId, Sources};
use tockwise_query::{Definition, Model};

use crate::{Error, text};

/// The format of a model. Each parses from its extensions, in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// UPPAAL's `.xml`.
    UppaalXml,
    /// UPPAAL's `.xta`, and the `.ta` of its version 3.
    UppaalText,
    /// TChecker's `.tck`.
    TChecker,
    /// Promela and RT-Promela: `.pml`, `.prom`, `.promela`, `.prm`, `.pm` and `.spin`.
    Promela,
    /// Phase automata and Duration Calculus: `.dc`.
    DurationCalculus,
}

impl Format {
    /// The format that the extension of `path` names.
    pub fn of_path(path: &Path) -> Result<Self, Error> {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        extension.parse().map_err(|error| match error {
            Error::UnknownFormat(_) => Error::UnknownExtension(path.to_owned()),
            other => other,
        })
    }

    pub(crate) fn load(
        self,
        sources: &mut Sources,
        file: FileId,
        definitions: &[Definition],
        assumptions: &[FileId],
    ) -> Result<Model, Vec<Diagnostic>> {
        match self {
            Self::DurationCalculus => tockwise_phase::load(sources, file, definitions, assumptions),
            _ if !assumptions.is_empty() => {
                let message = "only a Duration Calculus model has parameters to constrain";
                Err(vec![Diagnostic::unsupported(None, message)])
            }
            Self::UppaalXml => tockwise_uppaal::load_xml(sources, file, definitions),
            Self::UppaalText => tockwise_uppaal::load_text(sources, file, definitions),
            Self::TChecker => tockwise_tchecker::load(sources, file, definitions),
            Self::Promela => tockwise_promela::load(sources, file, definitions, &text::read),
        }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let refuse = |language| Err(Error::UnsupportedLanguage(language));
        match name.to_ascii_lowercase().as_str() {
            "xml" => Ok(Self::UppaalXml),
            "xta" | "ta" => Ok(Self::UppaalText),
            "tck" => Ok(Self::TChecker),
            "pml" | "prom" | "promela" | "prm" | "pm" | "spin" => Ok(Self::Promela),
            "dc" => Ok(Self::DurationCalculus),
            "req" => refuse("requirement pattern"),
            "if" => refuse("IF"),
            "java" => refuse("Java"),
            "imi" => refuse("IMITATOR"),
            _ => Err(Error::UnknownFormat(name.to_owned())),
        }
    }
}
