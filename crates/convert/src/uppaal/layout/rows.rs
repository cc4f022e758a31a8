//! The order and the horizontal positions of boxes that lie in rows.

/// Passes down and up. More of them hardly change a drawing.
const SWEEPS: usize = 12;
const GAP: f64 = 28.0;
/// How much harder a long edge pulls itself straight than anything else pulls.
const STIFFNESS: f64 = 8.0;

/// A location, the caption of an edge, or a place where an edge passes through a row.
pub struct Item {
    pub row: usize,
    /// The room that it needs on either side of `x`.
    pub left: i32,
    pub right: i32,
    pub is_location: bool,
    /// What it is joined to in the rows above and below.
    pub neighbours: Vec<usize>,
    pub x: f64,
}

pub struct Rows {
    pub items: Vec<Item>,
    /// The items of each row, from left to right.
    rows: Vec<Vec<usize>>,
    /// The position of each item in its row.
    ranks: Vec<usize>,
}

impl Rows {
    /// Orders the rows so that few edges cross, and brings each item near its neighbours.
    pub fn arrange(items: Vec<Item>) -> Self {
        let mut rows = vec![Vec::new(); items.iter().map(|it| it.row + 1).max().unwrap_or(0)];
        let mut ranks = Vec::new();
        for (id, item) in items.iter().enumerate() {
            ranks.push(rows[item.row].len());
            rows[item.row].push(id);
        }
        let mut this = Self { items, rows, ranks };
        let (count, down) = (this.rows.len(), |sweep: usize| sweep.is_multiple_of(2));
        let order =
            |sweep| (0..count).map(move |row| if down(sweep) { row } else { count - 1 - row });
        for sweep in 0..=SWEEPS {
            order(sweep).for_each(|row| this.sort(row, down(sweep)));
        }
        (0..SWEEPS * 4).flat_map(order).for_each(|row| this.place(row));
        this
    }

    /// Sorts a row by where the neighbours of each item are, in the row above or in that below.
    fn sort(&mut self, row: usize, by_above: bool) {
        let key = |id: usize| {
            let others = self.items[id]
                .neighbours
                .iter()
                .filter(|&&it| (self.items[it].row < row) == by_above);
            mean(others.map(|&it| (self.ranks[it] as f64, 1.0)))
        };
        // An item without such neighbours keeps its place.
        let keyed = self.rows[row]
            .iter()
            .enumerate()
            .filter_map(|(rank, &id)| Some((rank, (key(id)?, id))));
        let (places, mut keyed): (Vec<_>, Vec<_>) = keyed.unzip();
        keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (rank, (_, id)) in places.into_iter().zip(keyed) {
            (self.rows[row][rank], self.ranks[id]) = (id, rank);
        }
    }

    /// Moves the items of a row as near to their neighbours as they can be without overlapping.
    ///
    /// With the room between them taken out, that is an isotonic regression: pool adjacent violators.
    fn place(&mut self, row: usize) {
        let (mut offsets, mut pools) = (Vec::new(), Vec::<(f64, f64, usize)>::new());
        let mut offset = 0.0;
        for &id in &self.rows[row] {
            let item = &self.items[id];
            offsets.push(offset + f64::from(item.left));
            offset += f64::from(item.left + item.right) + GAP;
            let pull = |other: &Item| {
                (other.x, if item.is_location || other.is_location { 1.0 } else { STIFFNESS })
            };
            let pulls = || item.neighbours.iter().map(|&it| pull(&self.items[it]));
            let weight = pulls().map(|it| it.1).sum::<f64>().max(1.0);
            let mut pool =
                (mean(pulls()).unwrap_or(item.x) - offsets[offsets.len() - 1], weight, 1);
            while let Some((x, weight, len)) = pools.pop_if(|last| last.0 > pool.0) {
                pool = (
                    (x * weight + pool.0 * pool.1) / (weight + pool.1),
                    weight + pool.1,
                    len + pool.2,
                );
            }
            pools.push(pool);
        }
        let shifts = pools.into_iter().flat_map(|(x, _, len)| std::iter::repeat_n(x, len));
        for ((&id, offset), shift) in self.rows[row].iter().zip(offsets).zip(shifts) {
            self.items[id].x = (shift + offset).round();
        }
    }

    /// Puts as many of the items of `chain` in a line as fit, and that on one of `ends` if it is near.
    pub fn straighten(&mut self, mut chain: &[usize], ends: [f64; 2]) {
        while !chain.is_empty() {
            let (mut low, mut high, mut len) = (f64::MIN, f64::MAX, 0);
            for &id in chain {
                let (least, most) = self.room(id);
                if len > 0 && low.max(least) > high.min(most) {
                    break;
                }
                (low, high, len) = (low.max(least), high.min(most), len + 1);
            }
            let (line, rest) = chain.split_at(len);
            let middle = mean(line.iter().map(|&id| (self.items[id].x, 1.0))).unwrap_or_default();
            let end =
                ends.into_iter().find(|&x| (low..=high).contains(&x) && (x - middle).abs() < GAP);
            let x = end.unwrap_or(middle.round().max(low).min(high));
            line.iter().for_each(|&id| self.items[id].x = x);
            chain = rest;
        }
    }

    /// How far an item can move either way, if it may take half of the gaps.
    pub fn room(&self, id: usize) -> (f64, f64) {
        let item = &self.items[id];
        let beside = |rank: Option<usize>| Some(&self.items[*self.rows[item.row].get(rank?)?]);
        let (before, after) =
            (beside(self.ranks[id].checked_sub(1)), beside(Some(self.ranks[id] + 1)));
        (
            before.map_or(f64::MIN, |it| it.x + f64::from(it.right + item.left) + GAP / 2.0),
            after.map_or(f64::MAX, |it| it.x - f64::from(it.left + item.right) - GAP / 2.0),
        )
    }
}

/// Of values with their weights.
fn mean(values: impl Iterator<Item = (f64, f64)>) -> Option<f64> {
    let (sum, total) =
        values.fold((0.0, 0.0), |(sum, total), (x, weight)| (sum + x * weight, total + weight));
    (total > 0.0).then(|| sum / total)
}
