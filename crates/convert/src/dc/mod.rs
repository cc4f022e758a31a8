//! Writes `.dc`: phase automata and Duration Calculus.
//!
//! A formula stays a formula. Any other process becomes a [`Machine`], whose guards and resets
//! `scopes` turns into the clocks over sets of phases that the language has. `timed` says which
//! timed automata are such machines, and `carry` which of their queries keep their answers.

mod carry;
mod machine;
mod scopes;
pub(crate) mod syntax;
mod timed;

use tockwise_ir::phases::{Component, Outline};
use tockwise_ir::{FreeVariable, Network, Process, Sort};

use crate::code::comment_text;
use crate::names::Namer;
use crate::{Locate, Output, Question, Refusable, Refusal, Source};
use machine::Machine;
use timed::Timed;

/// What an observable or one of its values cannot be called, in a model or in a query.
const RESERVED: &str = "and or not imply xor true false int bool clock chan void struct typedef \
    const urgent broadcast forall exists sum foreach spawn deadlock len w consistent";

pub(crate) fn write(source: &Source) -> Refusable<Output> {
    let (blocks, queries) = match source.outline {
        Some(outline) => of_phases(source, outline)?,
        None => of_timed_automata(source)?,
    };
    let title = format!("// {}, converted by Tockwise.\n", comment_text(source.name));
    let blocks = std::iter::once(title).chain(blocks).filter(|block| !block.is_empty());
    Ok(Output { model: blocks.collect::<Vec<_>>().join("\n"), queries, needs_query_file: true })
}

/// The paragraphs of a model, and its queries.
type Written = (Vec<String>, Vec<Refusable<String>>);

fn of_phases(source: &Source, outline: &Outline) -> Refusable<Written> {
    let network = source.network;
    let mut blocks = vec![lines(syntax::observables(&network.observables))];
    blocks.push(lines(syntax::parameters(network)));
    let mut follows_formula = false;
    for (process, declared) in network.processes.iter().zip(&outline.components) {
        let text = component(network, process, declared).at(process.span)?;
        let is_formula = declared.forbidden.is_some();
        match blocks.last_mut() {
            Some(block) if is_formula && follows_formula => block.push_str(&text),
            _ => blocks.push(text),
        }
        follows_formula = is_formula;
    }
    let queries = source.questions.iter().map(|it| same_query(it, network, outline));
    Ok((blocks, queries.collect()))
}

fn component(network: &Network, process: &Process, declared: &Component) -> Refusable<String> {
    let (keyword, name) = (syntax::keyword(declared), &process.name);
    Ok(match &declared.forbidden {
        Some(parts) => format!("{keyword} {name} {{ {} }}\n", syntax::formula(parts, network)),
        None => {
            let machine = Machine::of_phases(network, process)?;
            format!("{keyword} {name} {{\n{}}}\n", scopes::draw(&machine, network)?)
        }
    })
}

/// All names are kept, so the text serves, with a number for each parameter that has become one.
fn same_query(question: &Question, network: &Network, outline: &Outline) -> Refusable<String> {
    if question.meaning.is_err() {
        question.query()?;
    }
    let is_word = |c: char| c.is_ascii_alphanumeric() || "_$#".contains(c);
    if question.text.chars().all(is_word) {
        return Ok(question.text.to_owned());
    }
    let is_value = |word: &str| {
        let has = |it: &FreeVariable| matches!(&it.sort, Sort::Named(all) if all.iter().any(|it| it == word));
        network.observables.iter().any(has)
    };
    let is_keyword =
        |word| ["len", "dc", "ltl", "initially", "A", "E", "U", "W", "V", "R", "X"].contains(&word);
    let mut text = String::new();
    for piece in question.text.split_inclusive(|c| !is_word(c)) {
        let word = piece.trim_end_matches(|c| !is_word(c));
        match outline.constants.iter().find(|(name, _)| name == word) {
            Some(_) if is_value(word) || is_keyword(word) => {
                let construct = format!("a query in which `{word}` has two meanings");
                return Err(Refusal::new(construct, None));
            }
            Some((_, value)) if value.is_integer() => text += &value.to_string(),
            Some((_, value)) => text += &format!("({value})"),
            None => text += word,
        }
        text += &piece[word.len()..];
    }
    Ok(text)
}

/// Each process is an observable, whose values are its locations, and an automaton over that.
fn of_timed_automata(source: &Source) -> Refusable<Written> {
    let network = source.network;
    let automata = Timed::all(network)?;
    let names = Namer::new(RESERVED).claim_all(network.processes.iter().map(|it| &it.name));
    let observable = |(process, name): (&Process, String)| {
        let values = Namer::new(RESERVED).claim_all(process.locations.iter().map(|it| &it.name));
        FreeVariable { name, sort: Sort::Named(values.into()), span: process.span }
    };
    let observables: Vec<_> = network.processes.iter().zip(names).map(observable).collect();
    let mut blocks = vec![lines(syntax::observables(&observables))];
    for (automaton, observable) in automata.iter().zip(&observables) {
        let machine = automaton.machine(observable).at(observable.span)?;
        let body = scopes::draw(&machine, network).at(observable.span)?;
        blocks.push(format!("automaton {} {{\n{body}}}\n", observable.name));
    }
    let signals = Network { observables, ..Network::default() };
    let carry = |question: &Question| carry::query(question.query()?, &automata, &signals);
    Ok((blocks, source.questions.iter().map(carry).collect()))
}

fn lines(declarations: Vec<String>) -> String {
    declarations.into_iter().map(|it| it + ";\n").collect()
}
