//! A layered drawing of an automaton, after Sugiyama, Tagawa and Toda.
//!
//! Locations lie in rows by their distance from the initial one. Between two such rows lies a row of
//! captions, in which each edge has a box of its own, as it has in each row that it only passes
//! through. Edges run straight down within a row and slant only between rows, so no text meets
//! another, and no edge meets the caption of another.

mod rows;

use std::collections::VecDeque;

use rows::{Item, Rows};

const RADIUS: i32 = 18;
/// Between a line and its caption.
const MARGIN: i32 = 6;
/// The width of the turn that an edge within one row makes.
const TURN: i32 = 48;
/// With more boxes than this to lay out, edges get one only for their captions.
const MOST_ITEMS: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub width: i32,
    pub height: i32,
}

/// A caption's position is its upper left corner.
pub struct Drawing {
    pub sites: Vec<Site>,
    pub routes: Vec<Route>,
}

pub struct Site {
    pub centre: Point,
    pub caption: Point,
}

pub struct Route {
    pub nails: Vec<Point>,
    pub caption: Point,
}

/// The top and the bottom of a row.
type Band = (i32, i32);

/// `captions` are those of the locations. Each edge has a source, a target and a caption.
pub fn draw(captions: &[Size], initial: usize, edges: &[([usize; 2], Size)]) -> Drawing {
    let depths = depths(captions.len(), initial, edges);
    let location = |(caption, depth): (&Size, &usize)| {
        item(2 * depth, RADIUS, RADIUS + MARGIN + caption.width, true)
    };
    let mut items: Vec<_> = captions.iter().zip(&depths).map(location).collect();
    let passed: usize = edges.iter().map(|([a, b], _)| 2 * depths[*a].abs_diff(depths[*b])).sum();
    let longest = if passed > MOST_ITEMS { 1 } else { passed };
    let chains: Vec<_> = edges.iter().map(|&edge| add_chain(&mut items, edge, longest)).collect();
    let mut rows = Rows::arrange(items);
    for (chain, (ends, _)) in
        chains.iter().zip(edges).filter(|(_, it)| depths[it.0[0]] != depths[it.0[1]])
    {
        rows.straighten(chain, ends.map(|end| rows.items[end].x));
    }

    let of_locations = captions.iter().enumerate().map(|(at, it)| (at, it.height.max(2 * RADIUS)));
    let of_edges = chains.iter().zip(edges).map(|(chain, (_, it))| (chain[0], it.height + MARGIN));
    let bands = bands(&rows.items, of_locations.chain(of_edges));
    let site = |(at, caption): (usize, &Size)| {
        let (x, (top, bottom)) = (rows.items[at].x as i32, bands[rows.items[at].row]);
        let (y, past) = ((top + bottom) / 2, RADIUS + MARGIN);
        let left = if is_clearer_on_the_left(&rows, at, caption) {
            x - past - caption.width
        } else {
            x + past
        };
        Site { centre: Point { x, y }, caption: Point { x: left, y: y - caption.height / 2 } }
    };
    let sites: Vec<_> = captions.iter().enumerate().map(site).collect();
    let route = |(chain, &(ends, caption)): (&Vec<usize>, &([usize; 2], Size))| {
        let stops: Vec<_> =
            chain.iter().map(|&id| (rows.items[id].x as i32, bands[rows.items[id].row])).collect();
        route(ends.map(|end| sites[end].centre), &stops, caption)
    };
    let routes = chains.iter().zip(edges).map(route).collect();
    Drawing { sites, routes }
}

fn item(row: usize, left: i32, right: i32, is_location: bool) -> Item {
    Item { row, left, right, is_location, neighbours: Vec::new(), x: 0.0 }
}

/// Whether edges slant less far to the left of a location than to its right, and its caption fits.
fn is_clearer_on_the_left(rows: &Rows, at: usize, caption: &Size) -> bool {
    let item = &rows.items[at];
    let slants = item.neighbours.iter().map(|&it| (rows.items[it].x - item.x) as i32);
    let (left, right) = slants.fold((0, 0), |(left, right), it| (left.max(-it), right.max(it)));
    right > left.max(TURN) && item.x - rows.room(at).0 >= f64::from(MARGIN + caption.width)
}

/// The distance of each location from the initial one, or from another if that cannot reach it.
fn depths(count: usize, initial: usize, edges: &[([usize; 2], Size)]) -> Vec<usize> {
    let (mut targets, mut depths) = (vec![Vec::new(); count], vec![None; count]);
    edges.iter().for_each(|&([source, target], _)| targets[source].push(target));
    for root in [initial].into_iter().chain(0..count) {
        let mut queue = VecDeque::from([(root, 0)]);
        while let Some((at, depth)) = queue.pop_front() {
            if depths[at].is_none() {
                depths[at] = Some(depth);
                queue.extend(targets[at].iter().map(|&target| (target, depth + 1)));
            }
        }
    }
    depths.into_iter().flatten().collect()
}

/// Adds an item for each row on the way from source to target, up to `longest`. The first holds the caption.
fn add_chain(
    items: &mut Vec<Item>,
    ([source, target], caption): ([usize; 2], Size),
    longest: usize,
) -> Vec<usize> {
    let (from, to, first) = (items[source].row, items[target].row, items.len());
    if from == to {
        let half = caption.width.max(TURN) / 2;
        items.push(item(from + 1, half, half, false));
    } else {
        let row = |step: usize| if from < to { from + step } else { from - step };
        items.extend((1..from.abs_diff(to)).take(longest).map(|step| item(row(step), 0, 0, false)));
        items[first].right = MARGIN + caption.width;
    }
    let chain: Vec<_> = (first..items.len()).collect();
    for pair in [&[source], &chain[..], &[target]].concat().windows(2) {
        items[pair[0]].neighbours.push(pair[1]);
        items[pair[1]].neighbours.push(pair[0]);
    }
    chain
}

/// Each row is as high as its highest caption. The further edges slant, the wider the gap above it.
fn bands(items: &[Item], captions: impl Iterator<Item = (usize, i32)>) -> Vec<Band> {
    let count = items.iter().map(|item| item.row + 1).max().unwrap_or(0);
    let (mut heights, mut gaps) = (vec![0; count], vec![28; count]);
    for (id, height) in captions {
        heights[items[id].row] = heights[items[id].row].max(height);
    }
    for item in items {
        for above in item.neighbours.iter().map(|&it| &items[it]).filter(|it| it.row < item.row) {
            gaps[item.row] = gaps[item.row].max(((item.x - above.x).abs() as i32 / 4).min(240));
        }
    }
    let mut bottom = 0;
    let band = |(height, gap)| {
        bottom += gap + height;
        (bottom - height, bottom)
    };
    heights.into_iter().zip(gaps).map(band).collect()
}

/// The way through `stops`, each of which is a horizontal position and a row.
fn route([from, to]: [Point; 2], stops: &[(i32, Band)], caption: Size) -> Route {
    let (x, (top, bottom)) = stops[0];
    if from.y == to.y {
        let side = if from.x <= to.x { TURN / 2 } else { -TURN / 2 };
        let nails = vec![Point { x: x - side, y: top }, Point { x: x + side, y: top }];
        return Route { nails, caption: Point { x: x - caption.width / 2, y: top + MARGIN } };
    }
    let pass = |&(x, (top, bottom)): &(i32, Band)| {
        (if from.y < to.y { [top, bottom] } else { [bottom, top] }).map(|y| Point { x, y })
    };
    let points: Vec<_> =
        [from].into_iter().chain(stops.iter().flat_map(pass)).chain([to]).collect();
    let bends = points.windows(3).filter(|it| it[0].x != it[1].x || it[1].x != it[2].x);
    let mut nails: Vec<_> = bends.map(|it| it[1]).collect();
    nails.dedup();
    Route { nails, caption: Point { x: x + MARGIN, y: (top + bottom - caption.height) / 2 } }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_caption_meets_another_or_a_location_or_a_nail() {
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let size =
                |rng: &mut fastrand::Rng| Size { width: rng.i32(1..200), height: rng.i32(1..70) };
            let captions: Vec<_> = (0..rng.usize(1..15)).map(|_| size(&mut rng)).collect();
            let edge = |rng: &mut fastrand::Rng| {
                ([(); 2].map(|()| rng.usize(..captions.len())), size(rng))
            };
            let edges: Vec<_> = (0..rng.usize(..30)).map(|_| edge(&mut rng)).collect();
            let Drawing { sites, routes } = draw(&captions, 0, &edges);

            let around = |Point { x, y }, radius| {
                (
                    Point { x: x - radius, y: y - radius },
                    Size { width: 2 * radius, height: 2 * radius },
                )
            };
            let boxes: Vec<_> = (sites.iter().map(|site| around(site.centre, RADIUS)))
                .chain(sites.iter().zip(&captions).map(|(site, &size)| (site.caption, size)))
                .chain(routes.iter().zip(&edges).map(|(route, edge)| (route.caption, edge.1)))
                .chain(routes.iter().flat_map(|route| &route.nails).map(|&nail| around(nail, 2)))
                .collect();
            let ends_before = |(a, size): (Point, Size), b: Point| {
                a.x + size.width <= b.x || a.y + size.height <= b.y
            };
            for (at, &a) in boxes.iter().enumerate() {
                for &b in &boxes[..at] {
                    assert!(
                        ends_before(a, b.0) || ends_before(b, a.0),
                        "seed {seed}: {a:?}, {b:?}"
                    );
                }
            }
        }
    }
}
