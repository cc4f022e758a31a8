//! A run for a terminal: columns for the step and the time, and then what happens.

use std::io;

use tockwise_ir::{
    Blocked, ChannelId, Diagnostic, EdgeRef, Fault, Network, Run, RunEnd, RunStep, Sources, State,
    Sync, Time,
};

use crate::listing::{condense, wrap};
use crate::script::Script;
use crate::terminal::{BAD, FAINT, PLAIN, STRONG, TIME};
use crate::values::{Values, equations};
use crate::{Style, deadlock, diagnostic, ending, names};

pub(crate) struct TraceWriter<'a, W> {
    out: W,
    network: &'a Network,
    sources: &'a Sources,
    run: &'a Run,
    style: Style,
    values: Values<'a>,
    /// For a language of statements.
    script: Option<Script<'a>>,
    now: Time,
    step_width: usize,
    /// None if time means nothing to the model.
    time_width: Option<usize>,
}

impl<'a, W: io::Write> TraceWriter<'a, W> {
    pub fn new(
        out: W,
        network: &'a Network,
        sources: &'a Sources,
        run: &'a Run,
        style: Style,
    ) -> Self {
        let delays = run.steps.iter().map(|step| step.delay).chain([run.final_delay]);
        let widths = delays.scan(Time::ZERO, |now, delay| {
            *now += delay;
            Some(now.to_string().len())
        });
        Self {
            out,
            network,
            sources,
            run,
            style,
            values: Values::new(network),
            script: names::has_statements(network)
                .then(|| Script::new(network, sources, run, style)),
            now: Time::ZERO,
            step_width: run.steps.len().to_string().len().max("start".len()),
            time_width: names::is_timed(network).then(|| widths.fold("time".len(), usize::max)),
        }
    }

    pub fn write(mut self) -> io::Result<()> {
        let run = self.run;
        let mut headings = self.margin("step", "time");
        headings.extend(self.script.iter().map(|script| format!("  {}", script.headings())));
        writeln!(self.out, "\n{}", self.style.paint(FAINT, headings))?;
        self.state("start", &run.initial)?;
        let mut state = run.initial.clone();
        let (mut shown, mut shown_before_loop) = (0, 0);
        for (position, step) in run.steps.iter().enumerate() {
            if matches!(run.end, RunEnd::Loop { start, .. } if start == position) {
                self.entry("loop", vec![self.style.paint(STRONG, "the loop starts here")])?;
                shown_before_loop = shown;
            }
            self.wait(step.delay)?;
            let lines = self.step(step, &mut state);
            if !lines.is_empty() {
                shown += 1;
                self.entry(&shown.to_string(), lines)?;
            }
        }
        self.wait(run.final_delay)?;
        // A statement that fails reads best right after those that led to it.
        let failing = match (&self.script, &run.end) {
            (Some(script), RunEnd::Fault(edges, _)) => script.rows(edges, Vec::new(), ""),
            _ => Vec::new(),
        };
        if !failing.is_empty() {
            self.entry("fails", failing)?;
        }
        if shown > 0 || self.now != Time::ZERO {
            self.state("end", &run.last)?;
        }
        self.end(&ending::repetition(shown_before_loop + 1, shown))?;
        writeln!(self.out)
    }

    /// The lines for `step`, which is also made on the locations and values of `state`.
    fn step(&self, step: &RunStep, state: &mut State) -> Vec<String> {
        state.advance(self.network, step);
        let changes = self.values.entries(&step.changes, state);
        if let Some(script) = &self.script {
            return script.rows(&step.edges, changes, &step.output);
        }
        let changes = wrap(equations(changes)).into_iter().map(|line| format!("  {line}"));
        [self.edges(&step.edges, step.channel), self.plain(changes)].concat()
    }

    /// Says what the last state shows. `repetition` names the steps of a loop.
    fn end(&mut self, repetition: &str) -> io::Result<()> {
        match (&self.run.end, self.time_width.is_some()) {
            (RunEnd::Witness, _) => Ok(()),
            (RunEnd::Deadlock(blocked) | RunEnd::Stuck(blocked), false) => {
                self.conclude(BAD, "deadlock:", "no process can move")?;
                self.blocked(blocked)
            }
            (RunEnd::Deadlock(blocked), true) => {
                self.conclude(BAD, "deadlock:", "no move is possible, now or after any delay")?;
                self.blocked(blocked)
            }
            (RunEnd::Stuck(blocked), true) => {
                let text = "no move is possible, and time cannot pass for ever";
                self.conclude(BAD, "timelock:", text)?;
                self.blocked(blocked)
            }
            (RunEnd::Idle, false) => {
                self.conclude(STRONG, "idle:", "no process can move, so this state lasts for ever")
            }
            (RunEnd::Idle, true) => {
                self.conclude(STRONG, "idle:", "time passes for ever, with no further move")
            }
            (RunEnd::Loop { .. }, false) => self.conclude(STRONG, "loop:", repetition),
            (&RunEnd::Loop { periodic, zeno, .. }, true) => {
                let (look, title) = if zeno { (BAD, "Zeno loop:") } else { (STRONG, "loop:") };
                self.conclude(
                    look,
                    title,
                    &format!("{repetition}, {}", ending::pace(periodic, zeno)),
                )
            }
            (RunEnd::Fault(edges, fault), _) => self.fault(edges, *fault),
        }
    }

    fn conclude(&mut self, look: anstyle::Style, title: &str, text: &str) -> io::Result<()> {
        writeln!(self.out, "\n  {} {text}", self.style.paint(look, title))
    }

    fn blocked(&mut self, blocked: &[Blocked]) -> io::Result<()> {
        let lines = match &self.script {
            Some(script) => script.waiting(&self.run.last, blocked),
            None => {
                self.plain(deadlock::lines(self.network, self.sources, &self.run.last, blocked))
            }
        };
        lines.iter().try_for_each(|line| writeln!(self.out, "    {line}"))
    }

    fn margin(&self, label: &str, time: &str) -> String {
        let time = self.time_width.map(|width| format!("  {time:>width$}")).unwrap_or_default();
        format!("  {label:>0$}{time}", self.step_width)
    }

    /// Lines of which the first has `label` and the time beside it.
    fn entry(&mut self, label: &str, lines: Vec<String>) -> io::Result<()> {
        let margin = self.style.paint(TIME, self.margin(label, &self.now.to_string()));
        let mut lines = lines.into_iter();
        writeln!(self.out, "{margin}  {}", lines.next().unwrap_or_default())?;
        lines.try_for_each(|line| self.more(&line))
    }

    fn more(&mut self, line: &str) -> io::Result<()> {
        writeln!(self.out, "{}  {line}", self.margin("", ""))
    }

    fn wait(&mut self, delay: Time) -> io::Result<()> {
        if delay == Time::ZERO || self.time_width.is_none() {
            return Ok(());
        }
        self.now += delay;
        self.more(&self.style.paint(TIME, format!("wait {delay}")))
    }

    fn state(&mut self, label: &str, state: &State) -> io::Result<()> {
        let contents = self.values.entries(&names::contents(self.network, state), state);
        let lines = match &self.script {
            Some(script) => script.state(state, contents),
            None => {
                let places = condense(names::locations(self.network, state)).into_iter();
                let places = places.map(|(process, location)| format!("{process} at {location}"));
                [wrap(places.collect()), wrap(equations(contents))].concat()
            }
        };
        self.entry(label, self.plain(lines))
    }

    fn plain(&self, lines: impl IntoIterator<Item = String>) -> Vec<String> {
        lines.into_iter().map(|line| self.style.paint(PLAIN, line)).collect()
    }

    fn edges(&self, edges: &[EdgeRef], channel: Option<ChannelId>) -> Vec<String> {
        let network = self.network;
        let entries = edges.iter().map(|&at| {
            let (process, edge) = (&network.processes[at.process], network.edge(at));
            let [source, target] = [edge.source, edge.target].map(|id| &process.locations[id].name);
            let mut text = format!("{source} -> {target}");
            match (&edge.sync, channel.map(|channel| &network.channels[channel].name)) {
                (Sync::Send(_), Some(channel)) => text += &format!("  {channel}!"),
                (Sync::Receive(_), Some(channel)) => text += &format!("  {channel}?"),
                (Sync::Event(event), _) => text += &format!("  @{}", network.events[*event].name),
                _ => {}
            }
            text.extend(edge.note.iter().map(|note| format!("  ({note})")));
            (&*process.name, text)
        });
        let line = |(name, text)| {
            format!("{}: {}", self.style.paint(STRONG, name), self.style.paint(PLAIN, text))
        };
        condense(entries).into_iter().map(line).collect()
    }

    fn fault(&mut self, edges: &[EdgeRef], fault: Fault) -> io::Result<()> {
        let mut error =
            Diagnostic::error(names::located(fault.span), fault.kind.describe(self.network));
        if edges.is_empty() {
            error = error.within("in the last state of the trace");
        } else if self.script.is_none() {
            self.entry("fault", self.edges(edges, None))?;
            error = error.within("in the move that follows the last state of the trace");
        }
        writeln!(self.out)?;
        let text = diagnostic(self.sources, &error, self.style);
        text.lines().try_for_each(|line| writeln!(self.out, "  {line}"))
    }
}
