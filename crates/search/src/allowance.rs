//! The limits of searches that a caller makes itself, over an [`Unfolding`](crate::Unfolding) say.

use tockwise_ir::{Network, Verdict};
use tockwise_semantics::Supervisor;

use crate::halt::Halt;
use crate::resources::{Governor, Holding, Resources};
use crate::session::Session;
use crate::{Monitor, Settings};

/// The time and memory that some searches share, on any number of threads.
#[derive(Debug)]
pub struct Allowance<'a> {
    settings: &'a Settings,
    monitor: &'a Monitor,
    resources: Resources,
}

impl<'a> Allowance<'a> {
    /// The limits of `settings`, and an early end if `monitor` is interrupted.
    pub fn new(settings: &'a Settings, monitor: &'a Monitor) -> Self {
        Self { settings, monitor, resources: Resources::new(settings) }
    }

    /// The share of one search.
    pub fn meter(&self) -> Meter<'_> {
        let (Self { monitor, resources, .. }, Settings { deadline, memory_limit, .. }) =
            (self, self.settings);
        let governor =
            Governor { monitor, resources, deadline: *deadline, memory_limit: *memory_limit };
        Meter { governor, holding: resources.holding(), uncounted: 0 }
    }

    pub(crate) fn session<'s>(&'s self, network: &'s Network) -> Session<'s> {
        Session::new(network, self.settings, self.monitor, &self.resources)
    }
}

/// Counts memory against an [`Allowance`] until it is dropped.
#[derive(Debug)]
pub struct Meter<'a> {
    governor: Governor<'a>,
    holding: Holding<'a>,
    uncounted: usize,
}

impl Meter<'_> {
    /// Counts more bytes, and now and then polls.
    pub fn add(&mut self, bytes: usize) -> Result<(), Verdict> {
        self.uncounted += bytes;
        if self.uncounted < 1 << 14 {
            return Ok(());
        }
        self.holding.resize(0, std::mem::take(&mut self.uncounted));
        self.poll()
    }

    /// The verdict on what is open, if the search may not go on.
    pub fn poll(&self) -> Result<(), Verdict> {
        self.governor.poll().map_err(|abort| Halt::from(abort).verdict(&Network::default()))
    }
}
