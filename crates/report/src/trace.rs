//! A run for a terminal: columns for the step and the time, and then what happens.

use std::io;

use tockwise_ir::{
    Blocked, Change, ChannelId, Diagnostic, EdgeRef, Fault, Network, Run, RunEnd, Sources, State,
    Sync, Time,
};

use crate::listing::{condense, wrap};
use crate::terminal::{BAD, FAINT, PLAIN, STRONG, TIME};
use crate::{Style, deadlock, diagnostic, ending, names};

pub(crate) struct TraceWriter<'a, W> {
    out: W,
    network: &'a Network,
    sources: &'a Sources,
    run: &'a Run,
    style: Style,
    now: Time,
    step_width: usize,
    time_width: usize,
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
            now: Time::ZERO,
            step_width: run.steps.len().to_string().len().max("start".len()),
            time_width: widths.fold("time".len(), usize::max),
        }
    }

    pub fn write(mut self) -> io::Result<()> {
        let run = self.run;
        writeln!(self.out, "\n{}", self.style.paint(FAINT, self.margin("step", "time")))?;
        self.state("start", &run.initial)?;
        for (number, step) in (1_usize..).zip(&run.steps) {
            if matches!(run.end, RunEnd::Loop { start, .. } if start + 1 == number) {
                self.entry("loop", vec![self.style.paint(STRONG, "the loop starts here")])?;
            }
            self.wait(step.delay)?;
            self.entry(&number.to_string(), self.edges(&step.edges, step.channel))?;
            for line in self.values(&step.changes) {
                self.more(&self.style.paint(PLAIN, format!("  {line}")))?;
            }
        }
        self.wait(run.final_delay)?;
        if !run.steps.is_empty() || run.final_delay != Time::ZERO {
            self.state("end", &run.last)?;
        }
        match &run.end {
            RunEnd::Witness => {}
            RunEnd::Deadlock(blocked) => {
                self.conclude(BAD, "deadlock:", "no move is possible, now or after any delay")?;
                self.blocked(blocked)?;
            }
            RunEnd::Stuck(blocked) => {
                self.conclude(
                    BAD,
                    "timelock:",
                    "no move is possible, and time cannot pass for ever",
                )?;
                self.blocked(blocked)?;
            }
            RunEnd::Idle => {
                self.conclude(STRONG, "idle:", "time passes for ever, with no further move")?
            }
            &RunEnd::Loop { start, periodic, zeno } => {
                let (look, title) = if zeno { (BAD, "Zeno loop:") } else { (STRONG, "loop:") };
                self.conclude(
                    look,
                    title,
                    &ending::repetition(start + 1, run.steps.len(), periodic, zeno),
                )?;
            }
            RunEnd::Fault(edges, fault) => self.fault(edges, *fault)?,
        }
        writeln!(self.out)
    }

    fn conclude(&mut self, look: anstyle::Style, title: &str, text: &str) -> io::Result<()> {
        writeln!(self.out, "\n  {} {text}", self.style.paint(look, title))
    }

    fn blocked(&mut self, blocked: &[Blocked]) -> io::Result<()> {
        for line in deadlock::lines(self.network, self.sources, &self.run.last, blocked) {
            writeln!(self.out, "    {}", self.style.paint(PLAIN, line))?;
        }
        Ok(())
    }

    fn margin(&self, label: &str, time: &str) -> String {
        format!("  {label:>0$}  {time:>1$}", self.step_width, self.time_width)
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
        if delay == Time::ZERO {
            return Ok(());
        }
        self.now += delay;
        self.more(&self.style.paint(TIME, format!("wait {delay}")))
    }

    fn state(&mut self, label: &str, state: &State) -> io::Result<()> {
        let places = condense(names::locations(self.network, state)).into_iter();
        let mut lines =
            wrap(places.map(|(process, location)| format!("{process} at {location}")).collect());
        lines.extend(self.values(&names::contents(self.network, state)));
        self.entry(label, lines.iter().map(|line| self.style.paint(PLAIN, line)).collect())
    }

    fn values(&self, changes: &[Change]) -> Vec<String> {
        let entries = changes.iter().map(|change| match *change {
            Change::Slot(slot, value) => {
                let slot = &self.network.slots[slot];
                let text = if slot.boolean { (value != 0).to_string() } else { value.to_string() };
                (&*slot.name, text)
            }
            Change::Clock(clock, value) => (&*self.network.clocks[clock].name, value.to_string()),
        });
        let entries = condense(entries).into_iter();
        wrap(entries.map(|(name, value)| format!("{name} = {value}")).collect())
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
        if !edges.is_empty() {
            self.entry("fault", self.edges(edges, None))?;
            error = error.within("in the move that follows the last state of the trace");
        }
        let error = error.within("in the last state of the trace");
        writeln!(self.out)?;
        let text = diagnostic(self.sources, &error, self.style);
        text.lines().try_for_each(|line| writeln!(self.out, "  {line}"))
    }
}
