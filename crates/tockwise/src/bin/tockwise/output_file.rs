//! A file that a command writes, which is either complete or as it was.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use tockwise::{Diagnostic, Error, Sources};

use crate::output::diagnose;
use crate::status::Status;

pub struct OutputFile {
    given: PathBuf,
    target: Target,
}

enum Target {
    /// A regular file to create or replace. A link to it stays a link.
    Replaced(PathBuf),
    /// A pipe or a device, which must not be replaced.
    Stream(File),
}

impl OutputFile {
    /// Fails now, rather than after a long search, if `given` is an input or cannot be written.
    pub fn new(given: &Path, inputs: &Sources) -> Result<Self, Error> {
        Self::spare(given, inputs)?;
        let target = Target::new(given).map_err(|error| refusal(given, &error))?;
        Ok(Self { given: given.to_owned(), target })
    }

    /// Fails if `given` is a regular file among `inputs`.
    pub fn spare(given: &Path, inputs: &Sources) -> Result<(), Error> {
        let is_input = inputs.files().any(|input| is_same_file(given, Path::new(&input.name)));
        match is_input && given.is_file() {
            true => Err(refusal(given, &io::Error::other("it is an input of this command"))),
            false => Ok(()),
        }
    }

    pub fn write(self, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Status {
        let Err(error) = self.target.write(content) else {
            return Status::Success;
        };
        diagnose(&Sources::default(), &[failure(&self.given, &error)]);
        Status::Invalid
    }
}

impl Target {
    fn new(given: &Path) -> io::Result<Self> {
        let path = match fs::metadata(given) {
            Ok(existing) if existing.is_file() => {
                // Renaming would replace even a file that is read-only.
                File::options().write(true).open(given)?;
                fs::canonicalize(given)?
            }
            Ok(_) => return File::create(given).map(Self::Stream),
            Err(error) if error.kind() == io::ErrorKind::NotFound => std::path::absolute(given)?,
            Err(error) => return Err(error),
        };
        draft_of(&path)?;
        Ok(Self::Replaced(path))
    }

    fn write(self, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let fill = |file: &File| {
            let mut out = BufWriter::new(file);
            content(&mut out).and_then(|()| out.flush())
        };
        match self {
            Self::Stream(stream) => fill(&stream),
            Self::Replaced(path) => {
                let draft = draft_of(&path)?;
                if let Ok(old) = fs::metadata(&path) {
                    draft.as_file().set_permissions(old.permissions())?;
                }
                fill(draft.as_file())?;
                draft.as_file().sync_all()?;
                draft.persist(path)?;
                Ok(())
            }
        }
    }
}

/// Whether both paths lead to one file that exists.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    fs::canonicalize(a).is_ok_and(|a| fs::canonicalize(b).is_ok_and(|b| a == b))
}

/// A new file beside `path`, with the permissions of any other new file.
fn draft_of(path: &Path) -> io::Result<NamedTempFile> {
    let directory = path.parent().unwrap_or(path);
    tempfile::Builder::new().make_in(directory, |draft| File::create_new(draft))
}

fn refusal(path: &Path, error: &io::Error) -> Error {
    Error::Invalid { sources: Sources::default(), diagnostics: vec![failure(path, error)] }
}

fn failure(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(None, format!("cannot write `{}`: {error}", path.display()))
}
