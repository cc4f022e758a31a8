//! Trees as text that shows their shape.

use crate::ast::*;

fn list<T>(items: &[T], between: &str, show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(between)
}

fn selector(Selector { name, index }: &Selector) -> String {
    index.as_ref().map_or(name.text.clone(), |index| format!("{}[{}]", name.text, expr(index)))
}

fn reference(reference: &Reference) -> String {
    list(&reference.path, ".", selector)
}

fn receive(Receive { channel, random, arguments }: &Receive) -> String {
    let patterns = list(arguments, ",", |pattern| match pattern {
        Pattern::Reference(target) => reference(target),
        Pattern::Match(value) => format!("={}", expr(value)),
        Pattern::Discard(_) => "*".to_owned(),
    });
    format!("{}{}{patterns}", reference(channel), if *random { "??" } else { "?" })
}

pub fn expr(whole: &Expr) -> String {
    match &whole.kind {
        ExprKind::Number(number) => number.to_string(),
        ExprKind::Reference(variable) => reference(variable),
        ExprKind::Unary(operator, a) => format!("{operator:?}({})", expr(a)),
        ExprKind::Binary(operator, a, b) => format!("{operator:?}({},{})", expr(a), expr(b)),
        ExprKind::Conditional(c, a, b) => format!("Choose({},{},{})", expr(c), expr(a), expr(b)),
        ExprKind::Probe(probe, channel) => format!("{probe:?}({})", reference(channel)),
        ExprKind::Poll(poll) => format!("Poll({})", receive(poll)),
        ExprKind::Run { proctype, arguments, priority } => {
            let priority = priority.as_deref().map(expr).unwrap_or_default();
            format!("Run {}({}){priority}", proctype.text, list(arguments, ",", expr))
        }
        ExprKind::Enabled(pid) => format!("Enabled({})", expr(pid)),
        ExprKind::PcValue(pid) => format!("PcValue({})", expr(pid)),
        ExprKind::GetPriority(pid) => format!("GetPriority({})", expr(pid)),
        ExprKind::RemoteLabel(process, label) => format!("{}@{}", selector(process), label.text),
        ExprKind::RemoteVariable(process, local) => {
            format!("{}::{}", selector(process), reference(local))
        }
        plain => format!("{plain:?}"),
    }
}

fn ty(ty: &Type) -> String {
    match &ty.kind {
        TypeKind::Named(name) => format!("'{}", name.text),
        TypeKind::Mtype(set) => format!("Mtype({})", set.as_ref().map_or("", |set| &set.text)),
        plain => format!("{plain:?}"),
    }
}

pub fn declaration(whole: &Declaration) -> String {
    let variables = list(&whole.variables, ",", |variable| {
        let length = variable.length.as_ref().map(|length| format!("[{}]", expr(length)));
        let width = variable.width.as_ref().map(|width| format!(":{}", expr(width)));
        let value = variable.initialiser.as_ref().map(|initialiser| match initialiser {
            Initialiser::Value(value) => format!("={}", expr(value)),
            Initialiser::List(values) => format!("={{{}}}", list(values, ",", expr)),
            Initialiser::Channel { capacity, fields } => {
                format!("={}*({})", expr(capacity), list(fields, ",", ty))
            }
        });
        [Some(variable.name.text.clone()), length, width, value].into_iter().flatten().collect()
    });
    let visibility = whole.visibility.map(|word| format!("{word:?} ")).unwrap_or_default();
    format!("{visibility}{} {variables}", ty(&whole.ty))
}

pub fn sequence(statements: &Sequence) -> String {
    list(statements, "; ", statement)
}

fn statement(whole: &Statement) -> String {
    let labels = list(&whole.labels, "", |label| format!("{}: ", label.text));
    let when = list(&whole.time.when, "", |part| format!("when({}) ", expr(&part.expr)));
    let reset = list(&whole.time.reset, "", |clock| format!("reset({}) ", reference(clock)));
    let within = list(&whole.time.within, "", |part| format!("within({}) ", expr(&part.expr)));
    format!("{labels}{when}{reset}{within}{}", action(&whole.kind))
}

fn action(kind: &StatementKind) -> String {
    use StatementKind::*;
    match kind {
        Declaration(variables) => declaration(variables),
        Exclusive(end, channels) => format!("Only{end:?} {}", list(channels, ",", reference)),
        Condition(condition) => expr(condition),
        Assign(target, value) => format!("{}={}", reference(target), expr(value)),
        Increment(target) => format!("{}++", reference(target)),
        Decrement(target) => format!("{}--", reference(target)),
        Send { channel, sorted, arguments } => {
            let operator = if *sorted { "!!" } else { "!" };
            format!("{}{operator}{}", reference(channel), list(arguments, ",", expr))
        }
        Receive { receive: what, keep } => receive(what) + if *keep { " keep" } else { "" },
        Assert(condition) => format!("Assert({})", expr(condition)),
        Print { format, arguments } => format!("Print({format}|{})", list(arguments, ",", expr)),
        SetPriority(process, value) => format!("SetPriority({},{})", expr(process), expr(value)),
        Goto(label) => format!("Goto {}", label.text),
        If(options) => format!("If({})", list(options, " | ", sequence)),
        Do(options) => format!("Do({})", list(options, " | ", sequence)),
        For { variable, domain, body } => {
            let domain = match domain {
                Domain::Range(low, high) => format!("{}..{}", expr(low), expr(high)),
                Domain::In(collection) => reference(collection),
            };
            format!("For({},{domain}){{{}}}", reference(variable), sequence(body))
        }
        Select { variable, low, high } => {
            format!("Select({},{}..{})", reference(variable), expr(low), expr(high))
        }
        Atomic(body) => format!("Atomic{{{}}}", sequence(body)),
        DStep(body) => format!("DStep{{{}}}", sequence(body)),
        Block(body) => format!("{{{}}}", sequence(body)),
        Unless { body, escape } => format!("Unless({},{})", statement(body), statement(escape)),
        Else | Break | EmbeddedC => format!("{kind:?}"),
    }
}
