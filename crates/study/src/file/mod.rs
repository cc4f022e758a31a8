//! Reads the TOML file of a study.

mod declarations;
mod value;

use std::path::Path;

use tockwise_ir::{Diagnostic, Sources};
use tockwise_query::syntax::Reader;
use tockwise_query::{Excerpt, did_you_mean};

use self::value::{Read, Record, Value};
use crate::study::{
    Expectation, Invalid, Listed, Member, Property, Reading, Sampling, Study, Text, unknown,
};
use crate::word::Pattern;

const VERSION: u32 = 1;
const KEYS: [&str; 9] = [
    "version",
    "title",
    "constants",
    "grid",
    "observables",
    "models",
    "properties",
    "words",
    "sampling",
];

impl Study {
    /// Reads `text`, which is that of the file at `path`. Models are sought beside that.
    pub fn parse(path: impl AsRef<Path>, text: &str) -> Result<Self, Invalid> {
        let mut sources = Sources::default();
        sources.add(path.as_ref().to_string_lossy(), text);
        read(path.as_ref(), text, sources.clone())
            .map_err(|mistake| Invalid { sources, diagnostics: vec![mistake] })
    }
}

fn read(path: &Path, text: &str, sources: Sources) -> Read<Study> {
    let document = value::parse(text)?;
    let root = Value::root(&document, text);
    check_version(root)?;
    let file = root.record(&KEYS)?;
    let grid = declarations::grid(&file)?;
    let title = file.optional("title", Value::string)?.map(str::to_owned);
    let mut study = Study {
        sources,
        title: title.unwrap_or_else(|| path.file_name().unwrap_or_default().display().to_string()),
        alphabet: declarations::alphabet(file.required("observables")?, &grid)?,
        grid,
        members: Vec::new(),
        properties: Vec::new(),
        words: Vec::new(),
        is_whole: true,
        sampling: file.optional("sampling", sampling)?.unwrap_or_default(),
    };
    let models = file.required("models")?;
    for entry in models.entries()? {
        study.members.push(member(&study, entry, path.parent().unwrap_or(Path::new("")))?);
    }
    if study.members.len() < 2 {
        return Err(Diagnostic::error(models.key_span, "a study needs at least two models"));
    }
    for entry in file.entries("properties")? {
        study.properties.push(property(&study, entry)?);
    }
    for entry in file.entries("words")? {
        let word = entry.record(&["word", "expect"])?;
        study.words.push(Listed {
            name: entry.key.to_owned(),
            pattern: Pattern::read(&word.required("word")?.excerpt()?, &study.alphabet)?,
            expect: expectation(&word, ["refused", "allowed"])?,
        });
    }
    Ok(study)
}

/// This comes first, since another version may have other keys.
fn check_version(root: Value) -> Read<()> {
    let help = format!("begin the file with `version = {VERSION}`");
    let version = root.entries()?.into_iter().find(|entry| entry.key == "version");
    let version =
        version.ok_or_else(|| root.mistake("the study has no `version`").with_help(help))?;
    match version.integer()? {
        VERSION => Ok(()),
        other => Err(version.mistake(format!("this is version {other}; only {VERSION} is known"))),
    }
}

fn sampling(table: Value) -> Read<Sampling> {
    let (table, default) = (table.record(&["seed", "runs", "length"])?, Sampling::default());
    Ok(Sampling {
        seed: table.optional("seed", Value::integer)?.unwrap_or(default.seed),
        runs: table.optional("runs", Value::integer)?.unwrap_or(default.runs),
        length: table.optional("length", Value::integer)?.unwrap_or(default.length),
    })
}

fn member(study: &Study, entry: Value, directory: &Path) -> Read<Member> {
    if entry.key.trim().is_empty() || entry.key.contains('=') {
        let message = "the name of a model is not blank, and has no `=`";
        return Err(Diagnostic::error(entry.key_span, message));
    }
    let model = entry.record(&["file", "constants", "without", "observe"])?;
    let file = model.required("file")?;
    Ok(Member {
        name: entry.key.to_owned(),
        path: directory.join(file.string()?),
        named_at: Some(file.span),
        spellings: spellings(study, &model)?,
        readings: readings(study, &model, entry)?,
    })
}

fn spellings(study: &Study, model: &Record) -> Read<Vec<Option<String>>> {
    let mut spellings: Vec<_> = study.grid.names.iter().cloned().map(Some).collect();
    for item in model.items("without")? {
        spellings[study.grid.number(item.string()?, item.span)?] = None;
    }
    let renamed = model.entries("constants")?;
    for entry in &renamed {
        let spelling = &mut spellings[study.grid.number(entry.key, entry.key_span)?];
        if spelling.replace(entry.string()?.to_owned()).is_none() {
            return Err(entry.mistake(format!("`{}` is also listed in `without`", entry.key)));
        }
    }
    for entry in renamed {
        let name = entry.string()?;
        if spellings.iter().flatten().filter(|spelling| *spelling == name).count() > 1 {
            return Err(entry.mistake(format!("two constants are called `{name}` in this model")));
        }
    }
    Ok(spellings)
}

fn readings(study: &Study, model: &Record, entry: Value) -> Read<Vec<Reading<Text>>> {
    let (given, names) = (model.entries("observe")?, study.alphabet.names());
    if let Some(stray) = given.iter().find(|it| names.clone().all(|name| name != it.key)) {
        return Err(unknown("observable", stray.key, stray.key_span, names));
    }
    let reading = |(observable, name)| match given.iter().find(|it| it.key == name) {
        Some(table) if table.content.is_table() => cases(study, observable, *table),
        Some(text) => text.expression().map(Reading::Whole),
        None => {
            // A mistake in it is shown at the model's name.
            let mut text = value::expression(Excerpt::new(entry.span.file, 0, name))?;
            text.expression.span = entry.key_span;
            Ok(Reading::Whole(text))
        }
    };
    names.enumerate().map(reading).collect()
}

fn cases(study: &Study, observable: usize, table: Value) -> Read<Reading<Text>> {
    let (alphabet, mut cases) = (&study.alphabet, Vec::<(i32, Option<Text>)>::new());
    for entry in table.entries()? {
        let value = alphabet.read_value(observable, entry.key, entry.key_span)?;
        let text = (entry.string()?.trim() != "else").then(|| entry.expression()).transpose()?;
        if text.is_none() && cases.iter().any(|(_, text)| text.is_none()) {
            return Err(entry.mistake("only one value can be `else`"));
        }
        if cases.iter().any(|(known, _)| *known == value) {
            return Err(Diagnostic::error(entry.key_span, "this value has a predicate already"));
        }
        cases.push((value, text));
    }
    let case = |value| {
        let found = cases.iter().find(|(known, _)| *known == value).map(|(_, text)| text.clone());
        found.ok_or_else(|| {
            let message = format!("`{}` has no predicate", alphabet.label(observable, value));
            Diagnostic::error(table.key_span, message)
                .with_help(r#"write "false" for a value that the model never has"#.to_owned())
        })
    };
    alphabet.range(observable).map(case).collect::<Read<_>>().map(Reading::Cases)
}

fn property(study: &Study, entry: Value) -> Read<Property> {
    let table = entry.record(&["query", "expect", "models", "non_zeno", "for_all", "assume"])?;
    let source = table.required("query")?.excerpt()?;
    let span = source.span(0..source.text().len());
    let mut asked = vec![table.get("models").is_none(); study.members.len()];
    for item in table.items("models")? {
        let (name, names) = (item.string()?, study.members.iter().map(|it| it.name.as_str()));
        let found = names.clone().position(|known| known == name);
        asked[found.ok_or_else(|| unknown("model", name, item.span, names))?] = true;
    }
    let mut for_all = Vec::new();
    for item in table.items("for_all")? {
        let constant = study.grid.number(item.string()?, item.span)?;
        if for_all.contains(&constant) {
            return Err(item.mistake("this constant is listed twice"));
        }
        for_all.push(constant);
    }
    if let Some(assume) = table.get("assume").filter(|_| for_all.is_empty()) {
        return Err(Diagnostic::error(assume.key_span, "`assume` needs `for_all`")
            .with_help("to leave out points of the grid, use `where` in `[grid]`".to_owned()));
    }
    Ok(Property {
        name: entry.key.to_owned(),
        text: source.quote(span),
        span,
        query: Reader::default().query(&source)?,
        expect: expectation(&table, ["violated", "satisfied"])?,
        asked,
        non_zeno: table.optional("non_zeno", Value::boolean)?.unwrap_or(false),
        for_all,
        assume: table.optional("assume", Value::expression)?.map(|text| text.expression),
    })
}

/// `words` are those for no and for yes.
fn expectation(table: &Record, words: [&str; 2]) -> Read<Option<Expectation>> {
    table.optional("expect", |value| {
        let text = value.string()?.trim();
        if let Some(position) = words.iter().position(|word| *word == text) {
            return Ok(Expectation::Always(position == 1));
        }
        if text.chars().all(char::is_alphabetic) {
            let message = format!("expected `{}`, `{}` or a condition", words[1], words[0]);
            return Err(value.mistake(message).with_help(did_you_mean(text, words)));
        }
        value.expression().map(Expectation::When)
    })
}
