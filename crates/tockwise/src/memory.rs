//! How much memory a search may take without endangering the process or the machine.

use std::num::NonZeroUsize;

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// Three quarters of the memory that a search on `threads` can get, if the system tells.
///
/// That is the least of the machine's available memory and what the control group and resource
/// limits leave. The last quarter is for all that a search does not count.
pub fn default_memory_limit(threads: NonZeroUsize) -> Option<u64> {
    let mut system = System::new().ok();
    let machine = system.as_mut().and_then(available_on_machine);
    let group = system.as_mut().and_then(left_in_control_group);
    let least = [machine, group, left_by_resource_limits(threads)];
    least.into_iter().flatten().min().map(|bytes| bytes / 4 * 3)
}

/// The resident memory of this process, if the system tells.
pub fn resident_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    own_process(&mut system, ProcessRefreshKind::nothing().with_memory()).map(Process::memory)
}

fn own_process(system: &mut System, facts: ProcessRefreshKind) -> Option<&Process> {
    let pid = sysinfo::get_current_pid().ok()?;
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        false,
        facts.without_tasks(),
    );
    system.process(pid)
}

fn available_on_machine(system: &mut System) -> Option<u64> {
    system.refresh_memory();
    Some(system.available_memory()).filter(|&bytes| bytes > 0)
}

fn left_in_control_group(system: &mut System) -> Option<u64> {
    let group = own_process(system, ProcessRefreshKind::nothing())?.cgroup_limits()?;
    // Its `free_memory` would count the file cache as taken, which the kernel gives up on demand.
    Some(group.total_memory.saturating_sub(group.rss))
}

/// These limits count address space that is reserved but never touched.
#[cfg(target_os = "linux")]
fn left_by_resource_limits(threads: NonZeroUsize) -> Option<u64> {
    use rustix::process::{Resource, getrlimit};

    /// The stack of a search thread, and the arena that the allocator maps for it.
    const RESERVED_PER_THREAD: u64 = 128 << 20;
    /// The arena of a thread that watches the search.
    const RESERVED_FOR_WATCHER: u64 = 64 << 20;
    /// A small search starts no threads, so it fits however many are allowed.
    const SMALL_SEARCH: u64 = 32 << 20;

    let limits = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
    let least = limits.into_iter().flatten().min()?;
    let reserved = RESERVED_PER_THREAD.saturating_mul(threads.get() as u64);
    let left = least.saturating_sub(crate::stack::STACK_BYTES as u64 + RESERVED_FOR_WATCHER);
    Some(left.saturating_sub(reserved).max(SMALL_SEARCH))
}

#[cfg(not(target_os = "linux"))]
fn left_by_resource_limits(_: NonZeroUsize) -> Option<u64> {
    None
}
