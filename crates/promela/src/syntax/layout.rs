//! Writes tokens out for the grammar, with all that depends on their context decided.
//!
//! Spin implies a semicolon after `}` and `else`, and at the end of a line within a body if the
//! line could end there. So do we, except before a token that can only continue the statement,
//! where Spin's semicolon would be a syntax error.

use std::ops::Range;

use foldhash::HashSet;
use tockwise_ir::{Diagnostic, Span};
use tockwise_query::limits;
use tockwise_query::syntax::too_deep;

use super::brackets::closing;
use crate::preprocess::{Gap, Kind, Outcome, Token, stretch};

/// The text that the grammar reads, and the way back to the tokens.
pub struct Layout<'a> {
    pub text: String,
    /// One for each blank in `text`.
    pub pieces: Vec<Piece<'a>>,
    /// Where each piece starts in `text`.
    starts: Vec<usize>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A token, or a semicolon that is implied after one.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub token: &'a Token,
    pub implied: bool,
}

/// What stands between a bracket, `if` or `do` and its end.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Statements,
    Formula,
    TimePart,
    Other,
}

/// What it takes for a semicolon to be implied after a token.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ends {
    Never,
    AtLineEnd,
    Always,
}

struct Writer<'a> {
    layout: Layout<'a>,
    open: Vec<Within>,
    ends: Ends,
    /// What the next `{` opens, if that is not statements.
    next_brace: Option<Within>,
    /// The proctypes and the typedefs so far.
    proctypes: HashSet<&'a str>,
    types: HashSet<&'a str>,
    /// Spin reads formulas last, so they know every proctype.
    all_proctypes: HashSet<&'a str>,
}

/// The names of the proctypes that `tokens` declare.
pub fn proctypes(tokens: &[Token]) -> impl Iterator<Item = &str> {
    tokens.windows(2).filter(|pair| is_proctype_word(&pair[0].text)).map(|pair| &*pair[1].text)
}

impl<'a> Layout<'a> {
    /// `proctypes` are those that a formula may name.
    pub fn new(tokens: &'a [Token], proctypes: &'a [String]) -> Outcome<Self> {
        let layout = Layout {
            text: String::with_capacity(tokens.len() * 5),
            pieces: Vec::with_capacity(tokens.len() * 5 / 4),
            starts: Vec::with_capacity(tokens.len() * 5 / 4),
            diagnostics: Vec::new(),
        };
        let mut writer = Writer {
            layout,
            open: Vec::new(),
            ends: Ends::Never,
            next_brace: None,
            proctypes: HashSet::default(),
            types: HashSet::default(),
            all_proctypes: proctypes.iter().map(String::as_str).collect(),
        };
        let mut at = 0;
        while at < tokens.len() {
            at += writer.write_first(&tokens[at..])?;
        }
        Ok(writer.layout)
    }

    /// Which piece starts at `offset`, or first after it.
    pub fn index(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start < offset)
    }

    /// The pieces that the bytes `range` of the text are.
    pub fn pieces_in(&self, range: Range<usize>) -> &[Piece<'a>] {
        &self.pieces[self.index(range.start)..self.index(range.end)]
    }

    fn push(&mut self, piece: Piece<'a>, mark: &str, spelling: &str) {
        self.starts.push(self.text.len());
        self.pieces.push(piece);
        self.text.extend([mark, spelling, " "]);
    }
}

/// Where `pieces`, of which there is at least one, stand.
pub fn span_of(pieces: &[Piece]) -> Span {
    stretch(pieces[0].token.span, pieces[pieces.len() - 1].token.span)
}

/// `pieces` on one line, with each macro as it was written if all of it is there, unchanged.
pub fn quote(mut pieces: &[Piece]) -> String {
    let mut line = String::new();
    while let Some(&Piece { token, implied }) = pieces.first() {
        let mut taken = 1;
        if implied {
            line.push_str("; ");
        } else {
            if token.gap != Gap::None && !line.is_empty() && !line.ends_with(' ') {
                line.push(' ');
            }
            let whole = token.origin.as_ref().zip(whole_macro(pieces));
            line.push_str(whole.map_or(&token.text, |(origin, _)| &origin.text));
            taken = whole.map_or(1, |(_, length)| length);
        }
        pieces = &pieces[taken..];
    }
    line
}

/// How many of `pieces` are one whole use of a macro, if they start with one.
fn whole_macro(pieces: &[Piece]) -> Option<usize> {
    let origin = pieces[0].token.origin.as_ref().filter(|_| pieces[0].token.starts_origin)?;
    let belongs =
        |token: &Token| token.origin.as_deref().is_some_and(|o| std::ptr::eq(o, &**origin));
    let run = pieces.iter().enumerate().take_while(|(_, piece)| belongs(piece.token));
    run.filter(|(_, piece)| !piece.implied).nth(origin.length - 1).map(|(last, _)| last + 1)
}

impl<'a> Writer<'a> {
    /// Writes the token that `tokens` start with, and gives how many that has used up.
    fn write_first(&mut self, tokens: &'a [Token]) -> Outcome<usize> {
        let token = &tokens[0];
        self.imply_semicolon(token);
        let (mark, spelling) = self.spelling(token, tokens.get(1));
        if token.is("-->") {
            let warning = Diagnostic::warning(token.span, "as in Spin, this is only `->`");
            let help = "to decrement, write `-- ->`".to_owned();
            self.layout.diagnostics.push(warning.with_help(help));
        }
        self.ends = match spelling {
            _ if mark == "$" && self.names_a_type(spelling) => Ends::Never,
            _ if mark == "$" => Ends::AtLineEnd,
            "}" if self.open.last() == Some(&Within::TimePart) => Ends::Never,
            "}" | "else" | "c_code" | "c_decl" => Ends::Always,
            "0" | ")" | "]" | "fi" | "od" | "break" | "++" | "--" | "timeout" | "np_"
            | "c_expr" => Ends::AtLineEnd,
            _ => Ends::Never,
        };
        let used = if mark.is_empty() {
            self.follow_brackets(token, spelling)?;
            self.skip_c(tokens)?
        } else {
            self.note_name(spelling);
            1
        };
        self.layout.push(Piece { token, implied: false }, mark, spelling);
        Ok(used)
    }

    fn previous(&self) -> &'a str {
        self.layout
            .pieces
            .last()
            .map_or("", |piece| if piece.implied { ";" } else { &piece.token.text })
    }

    fn imply_semicolon(&mut self, next: &Token) {
        let due = self.ends == Ends::Always || self.ends == Ends::AtLineEnd && next.starts_line();
        if due
            && self.open.last() == Some(&Within::Statements)
            && may_start_statement(next)
            && let Some(&last) = self.layout.pieces.last()
        {
            if next.is("-") && self.ends == Ends::AtLineEnd {
                let help = "to subtract, move the `-` to the end of the line before".to_owned();
                let warning = Diagnostic::warning(next.span, "this starts a new statement");
                self.layout.diagnostics.push(warning.with_help(help));
            }
            self.layout.push(Piece { implied: true, ..last }, "", ";");
        }
    }

    /// The mark and the text that the grammar sees for `token`.
    fn spelling(&self, token: &'a Token, next: Option<&Token>) -> (&'static str, &'a str) {
        let (text, within) = (&*token.text, self.open.first());
        let in_formula = within == Some(&Within::Formula);
        if in_formula && let Some(operator) = ltl_operator(text) {
            return ("", operator);
        }
        // On the next line, the brace could be a block after a condition of plain Promela.
        let opens_braces = || next.is_some_and(|next| next.is("{") && !next.starts_line());
        let proctypes = if in_formula { &self.all_proctypes } else { &self.proctypes };
        match token.kind {
            Kind::Number | Kind::Character => ("", "0"),
            Kind::String => ("", "\""),
            Kind::Stray => ("", "`"),
            Kind::Punctuation if text == "-->" && !in_formula => ("", "->"),
            Kind::Punctuation | Kind::Call => ("", text),
            Kind::Word => match text {
                "true" | "false" | "skip" => ("", "0"),
                "when" | "reset" | "within" if within.is_some() && opens_braces() => ("", text),
                _ if is_keyword(text) => ("", text),
                _ if proctypes.contains(text) => ("%", text),
                _ => ("$", text),
            },
        }
    }

    fn note_name(&mut self, name: &'a str) {
        if is_proctype_word(self.previous()) {
            self.proctypes.insert(name);
        } else if self.previous() == "typedef" {
            self.types.insert(name);
        }
    }

    fn names_a_type(&self, name: &str) -> bool {
        (name == "pid" || self.types.contains(name))
            && matches!(self.previous(), ";" | "->" | "::" | "{" | "hidden" | "show" | "local")
    }

    fn follow_brackets(&mut self, token: &Token, spelling: &str) -> Outcome<()> {
        match spelling {
            "ltl" => self.next_brace = Some(Within::Formula),
            "when" | "reset" | "within" => self.next_brace = Some(Within::TimePart),
            "{" if matches!(self.previous(), "=" | "of" | "mtype") => self.open.push(Within::Other),
            "{" => self.open.push(self.next_brace.take().unwrap_or(Within::Statements)),
            "if" | "do" => self.open.push(Within::Statements),
            "(" | "[" => self.open.push(Within::Other),
            ")" | "]" | "}" | "fi" | "od" => self.open.truncate(self.open.len().saturating_sub(1)),
            _ => {}
        }
        if self.open.len() > limits::NESTING as usize { Err(too_deep(token.span)) } else { Ok(()) }
    }

    /// Reports the embedded C that `tokens` may start with, and gives the length of its code.
    fn skip_c(&mut self, tokens: &[Token]) -> Outcome<usize> {
        let keyword = &tokens[0];
        let has_code = matches!(&*keyword.text, "c_code" | "c_decl" | "c_expr");
        if has_code || keyword.is("c_state") || keyword.is("c_track") {
            let message = format!("embedded C (`{}`) is not supported", keyword.text);
            self.layout.diagnostics.push(Diagnostic::unsupported(keyword.span, message));
        }
        let mut used = 1;
        for (bracket, required) in [("[", false), ("{", true)].into_iter().filter(|_| has_code) {
            if tokens.get(used).is_some_and(|next| next.is(bracket)) {
                used += closing(&tokens[used..])? + 1;
            } else if required {
                let message = format!("expected C code in braces after `{}`", keyword.text);
                return Err(Diagnostic::error(keyword.span, message));
            }
        }
        Ok(used)
    }
}

fn may_start_statement(token: &Token) -> bool {
    match token.kind {
        Kind::Punctuation => matches!(&*token.text, "(" | "{" | "-" | "!" | "!!" | "~"),
        _ => !matches!(&*token.text, "fi" | "od" | "unless" | "of" | "priority"),
    }
}

fn is_proctype_word(word: &str) -> bool {
    word == "proctype" || word == "D_proctype"
}

/// The one spelling that the grammar knows, for each that Spin allows in a formula.
fn ltl_operator(text: &str) -> Option<&'static str> {
    Some(match text {
        "[]" | "always" => "always",
        "<>" | "eventually" => "eventually",
        "X" | "next" => "next",
        "U" | "until" | "stronguntil" => "until",
        "W" | "weakuntil" => "weakuntil",
        "V" | "release" => "release",
        "->" | "implies" => "implies",
        "<->" | "equivalent" => "equivalent",
        "/\\" => "&&",
        "\\/" => "||",
        _ => return None,
    })
}

/// Whether `word` cannot be a name. Spin also reserves `pid`.
#[rustfmt::skip]
pub fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "active" | "assert" | "atomic" | "bit" | "bool" | "break" | "byte" | "c_code" | "c_decl"
        | "c_expr" | "c_state" | "c_track" | "chan" | "D_proctype" | "d_step" | "do" | "else"
        | "empty" | "enabled" | "eval" | "false" | "fi" | "for" | "full" | "get_priority" | "goto"
        | "hidden" | "if" | "init" | "inline" | "int" | "len" | "local" | "ltl" | "mtype" | "nempty"
        | "never" | "nfull" | "notrace" | "np_" | "od" | "of" | "pc_value" | "printf" | "printm"
        | "priority" | "proctype" | "provided" | "return" | "run" | "select" | "set_priority"
        | "short" | "show" | "skip" | "timeout" | "trace" | "true" | "typedef" | "unless"
        | "unsigned" | "xr" | "xs"
    )
}
