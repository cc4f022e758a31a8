//! Sorts things into groups that have nothing in common.

use foldhash::HashMap;
use petgraph::unionfind::UnionFind;

use super::Table;

/// The positions of the items, grouped so that no two groups mention the same observable.
pub(super) fn linked<Mentions: IntoIterator<Item = usize>>(
    items: impl ExactSizeIterator<Item = Mentions>,
) -> Vec<Vec<usize>> {
    let mut links = UnionFind::new(items.len());
    let mut first = HashMap::default();
    for (item, mentions) in items.enumerate() {
        for observable in mentions {
            links.union(item, *first.entry(observable).or_insert(item));
        }
    }
    let mut leaders = Table::default();
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (item, leader) in links.into_labeling().into_iter().enumerate() {
        let group = leaders.insert_full(leader).0;
        groups.resize_with(leaders.len(), Vec::new);
        groups[group].push(item);
    }
    groups
}
