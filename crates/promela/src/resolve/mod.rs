//! From the trees of [`crate::ast`] to a [`Program`]. All static errors but those of jumps are here.

mod declaration;
mod expression;
mod formula;
mod loops;
mod message;
mod print;
mod statement;
mod time;

use std::sync::Arc;

use foldhash::HashMap;
use tockwise_ir::{Diagnostic, Severity, Sources, Span};
use tockwise_query::{Excerpt, did_you_mean};

use crate::ast::{self, Name, ProcessKind, Unit};
use crate::limits;
use crate::program::{
    Condition, Formula, Meaning, MtypeSet, Proctype, ProctypeId, Program, Property, Record, Run,
    Test, VariableId,
};

type Resolved<T> = Result<T, Diagnostic>;

fn error<T>(span: Span, message: impl Into<String>) -> Resolved<T> {
    Err(Diagnostic::error(span, message))
}

/// The program that `units` make, and its warnings.
pub(crate) fn program(
    units: &[Unit],
    sources: &Sources,
) -> Result<(Program, Vec<Diagnostic>), Vec<Diagnostic>> {
    let plain = MtypeSet { name: String::new(), values: Arc::new([String::new()]) };
    let mut resolver =
        Resolver::new(Program { mtypes: vec![plain], ..Program::default() }, sources);
    // An error among the declarations would only cause more in the bodies.
    for unit in units {
        resolver.declare_unit(unit).map_err(|error| vec![error])?;
    }
    let processes = units.iter().filter_map(|unit| match unit {
        Unit::Process(process) => Some(process),
        _ => None,
    });
    // Claims come last, so that they can refer to the variables of every proctype.
    let mut processes: Vec<_> = processes.enumerate().collect();
    processes.sort_by_key(|&(index, _)| resolver.program.proctypes[index].is_observer());
    for (index, process) in processes {
        let outcome = resolver.body(ProctypeId(index), process);
        resolver.note(outcome);
    }
    resolver.body = None;
    resolver.blocks.clear();
    resolver.properties(units);
    resolver.finish()
}

/// `formula`, and `program` with what that needs of it.
pub(crate) fn query(
    program: &Program,
    formula: &ast::Expr,
) -> Result<(Program, Formula), Vec<Diagnostic>> {
    let sources = Sources::default();
    let mut resolver = Resolver::new(program.clone(), &sources);
    let formula = resolver.formula(formula).map_err(|error| vec![error])?;
    Ok((resolver.finish()?.0, formula))
}

/// The number that `expr` stands for, if it names nothing.
pub(crate) fn number(expr: &ast::Expr) -> Option<i32> {
    Resolver::new(Program::default(), &Sources::default()).term(expr).ok()?.value(None)
}

struct Resolver<'a> {
    sources: &'a Sources,
    program: Program,
    typedefs: HashMap<String, Arc<Record>>,
    diagnostics: Vec<Diagnostic>,
    /// The braces around the present statement, from the outermost in.
    blocks: Vec<Block>,
    body: Option<Body>,
    run: RunState,
    /// How many polls and their like are around the present expression.
    inquiries: u32,
    /// How many first values have been written out, in all variables and fields.
    initials: usize,
}

struct Block {
    number: usize,
    variables: HashMap<String, VariableId>,
}

/// What is known of the proctype being read.
struct Body {
    proctype: ProctypeId,
    span: Span,
    /// Whether a statement has come. From there on, a declaration is an assignment.
    begun: bool,
    blocks: usize,
}

/// A statement may have one `run`, where it is certain to be evaluated.
enum RunState {
    Forbidden,
    Allowed,
    Found(Run),
}

impl<'a> Resolver<'a> {
    fn new(program: Program, sources: &'a Sources) -> Self {
        let (typedefs, diagnostics, blocks, body) = Default::default();
        Self {
            sources,
            program,
            typedefs,
            diagnostics,
            blocks,
            body,
            run: RunState::Forbidden,
            inquiries: 0,
            initials: 0,
        }
    }

    fn finish(mut self) -> Result<(Program, Vec<Diagnostic>), Vec<Diagnostic>> {
        for (proctype, label) in &self.program.watched {
            let proctype = &self.program[*proctype];
            let known = || proctype.labels.iter().map(|label| label.name.text.as_str());
            if !known().any(|known| known == label.text) {
                let message = format!("`{}` has no label `{}`", proctype.name.text, label.text);
                let help = did_you_mean(&label.text, known());
                self.diagnostics.push(Diagnostic::error(label.span, message).with_help(help));
            }
        }
        // Each expansion of an inline repeats what is wrong with it.
        let mut seen = foldhash::HashSet::default();
        self.diagnostics.retain(|diagnostic| seen.insert(diagnostic.clone()));
        match self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            true => Err(self.diagnostics),
            false => Ok((self.program, self.diagnostics)),
        }
    }

    /// Keeps an error for later, so that one run finds several.
    fn note<T>(&mut self, outcome: Resolved<T>) -> Option<T> {
        outcome.map_err(|error| self.diagnostics.push(error)).ok()
    }

    /// The text of `span` on one line, or `otherwise` if an expansion has torn it apart.
    fn quote(&self, span: Span, otherwise: &str) -> String {
        match self.sources.file(span.file).text.get(span.range()) {
            Some(text) if !text.is_empty() => {
                Excerpt::new(span.file, span.start as usize, text).quote(span)
            }
            _ => otherwise.to_owned(),
        }
    }

    fn declare_unit(&mut self, unit: &Unit) -> Resolved<()> {
        match unit {
            Unit::Declaration(declaration) => {
                for written in &declaration.variables {
                    let variable = self.variable(declaration, written)?;
                    self.declare(&written.name, variable)?;
                }
                Ok(())
            }
            Unit::Mtype { set, names } => self.mtype(set.as_ref(), names),
            Unit::Typedef { name, fields } => self.typedef(name, fields),
            Unit::Process(process) => self.header(process),
            Unit::Ltl(_) => Ok(()),
        }
    }

    fn name_global(&mut self, name: &Name, meaning: Meaning) -> Resolved<()> {
        match self.program.names.insert(name.text.clone(), meaning) {
            Some(_) => error(name.span, format!("`{}` is already declared", name.text)),
            None => Ok(()),
        }
    }

    /// Declares a proctype and its parameters, which a `run` may need before the body is read.
    fn header(&mut self, process: &ast::Process) -> Resolved<()> {
        let id = ProctypeId(self.program.proctypes.len());
        let earlier = |kinds: &[ProcessKind]| {
            self.program.proctypes.iter().filter(|other| kinds.contains(&other.kind)).count()
        };
        let mut name = process.name.clone();
        let traces = [ProcessKind::Trace, ProcessKind::Notrace];
        if traces.contains(&process.kind) && earlier(&traces) > 0 {
            return error(name.span, "a model can have only one `trace` or `notrace`");
        }
        if process.kind == ProcessKind::Never && name.text == "never" {
            name.text = format!("never_{}", earlier(&[ProcessKind::Never]));
        }
        self.name_global(&name, Meaning::Proctype)?;
        let room =
            limits::PROCESSES - self.program.proctypes.iter().map(|p| p.active).sum::<usize>();
        let (active, span) = match &process.active {
            Some(count) => {
                (self.constant(count, "the number of processes", 0..=i32::MAX)?, count.span)
            }
            None => (i32::from(process.kind == ProcessKind::Init), name.span),
        };
        if active as usize > room {
            return error(span, format!("at most {} processes can exist", limits::PROCESSES));
        }
        let priority = self.priority(process.priority.as_ref())?;
        let (locals, provided, body, steps, labels) = Default::default();
        self.program.proctypes.push(Proctype {
            kind: process.kind,
            name,
            active: active as usize,
            priority,
            locals,
            parameters: 0,
            provided,
            body,
            steps,
            labels,
            end: process.end,
        });
        self.enter(id, process);
        self.parameters(&process.parameters)?;
        self.body = None;
        self.blocks.clear();
        Ok(())
    }

    fn priority(&mut self, written: Option<&ast::Expr>) -> Resolved<i32> {
        let Some(written) = written else { return Ok(1) };
        self.program.uses.priorities.get_or_insert(written.span);
        self.constant(written, "a priority", 1..=255)
    }

    fn enter(&mut self, proctype: ProctypeId, process: &ast::Process) {
        let span = process.name.span.through(process.end);
        self.body = Some(Body { proctype, span, begun: false, blocks: 1 });
        let locals = self.program[proctype].locals.iter();
        let variables = locals.map(|&id| (self.program[id].name.clone(), id)).collect();
        self.blocks = vec![Block { number: 0, variables }];
    }

    fn body(&mut self, id: ProctypeId, process: &ast::Process) -> Resolved<()> {
        self.enter(id, process);
        if let Some(provided) = &process.provided {
            let text = format!("provided {}", self.quote(provided.span, "(…)"));
            let test = Test::Data(self.term(provided)?);
            self.proctype().provided = Some(Condition { test, text, span: provided.span });
        }
        self.proctype().body = self.statements(&process.body)?;
        Ok(())
    }

    fn open_body(&mut self) -> &mut Body {
        self.body.as_mut().expect("statements are read only within a proctype")
    }

    /// The proctype being read.
    fn proctype(&mut self) -> &mut Proctype {
        let id = self.open_body().proctype;
        &mut self.program.proctypes[id.0]
    }

    /// Whether a process with a pid evaluates what is being read.
    fn in_process(&self) -> bool {
        self.body.as_ref().is_some_and(|body| !self.program[body.proctype].is_observer())
    }

    fn properties(&mut self, units: &[Unit]) {
        let mut nameless = 0..;
        for unit in units {
            let Unit::Ltl(ltl) = unit else { continue };
            let name = match &ltl.name {
                Some(name) => name.text.clone(),
                None => format!("ltl_{}", nameless.next().unwrap_or(0)),
            };
            let formula = match self.program.properties.iter().any(|other| other.name == name) {
                true => error(ltl.span, format!("there is already a formula `{name}`")),
                false => self.formula(&ltl.formula),
            };
            if let Some(formula) = self.note(formula) {
                self.program.properties.push(Property { name, formula, span: ltl.span });
            }
        }
    }
}
