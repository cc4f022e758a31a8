//! Long lists made short: `a[0] .. a[99] = 0`.

use std::collections::HashMap;

/// Fewer neighbours than this read better one by one.
const SHORTEST_RUN: usize = 4;
/// The most items of one list that are shown.
const MOST_ITEMS: usize = 60;
const LINE_WIDTH: usize = 80;

/// Names that count up by one, in the same number each time, and share a value.
struct Series<'a, V> {
    names: Vec<&'a str>,
    value: V,
    /// The numbers in the last name.
    numbers: Vec<u64>,
    /// Which of them counts up.
    counter: Option<usize>,
}

impl<V: PartialEq> Series<'_, V> {
    /// The number that counts up, if a name with these numbers and this value comes next.
    fn continued_by(&self, numbers: &[u64], value: &V) -> Option<usize> {
        let mut differing = (0..numbers.len()).filter(|&at| numbers[at] != self.numbers[at]);
        let counter = differing.next()?;
        let follows = differing.next().is_none()
            && self.counter.is_none_or(|known| known == counter)
            && self.numbers[counter].checked_add(1) == Some(numbers[counter]);
        (follows && self.value == *value).then_some(counter)
    }
}

/// The text around the numbers in a name, and the numbers.
fn split_numbers(name: &str) -> (Vec<&[u8]>, Vec<u64>) {
    let (mut stem, mut numbers) = (Vec::new(), Vec::new());
    for part in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let digits = str::from_utf8(part).ok().filter(|_| part[0].is_ascii_digit());
        match digits.and_then(|digits| digits.parse().ok()) {
            Some(number) => {
                numbers.push(number);
                stem.push(&[][..]);
            }
            None => stem.push(part),
        }
    }
    (stem, numbers)
}

/// `entries` in order, with `first .. last` for each long run of numbered names with one value.
pub(crate) fn condense<'a, V: Clone + PartialEq>(
    entries: impl IntoIterator<Item = (&'a str, V)>,
) -> Vec<(String, V)> {
    let mut all: Vec<Series<V>> = Vec::new();
    let mut latest_with_stem = HashMap::new();
    // For each entry, its series and its position in that.
    let mut order = Vec::new();
    for (name, value) in entries {
        let (stem, numbers) = split_numbers(name);
        let latest = latest_with_stem.entry(stem).or_insert(all.len());
        if let Some(series) = all.get_mut(*latest)
            && let Some(counter) = series.continued_by(&numbers, &value)
        {
            series.names.push(name);
            (series.numbers, series.counter) = (numbers, Some(counter));
        } else {
            *latest = all.len();
            all.push(Series { names: vec![name], value, numbers, counter: None });
        }
        order.push((*latest, all[*latest].names.len() - 1));
    }
    let shown = order.into_iter().filter_map(|(series, position)| {
        let Series { names, value, .. } = &all[series];
        let name = match names.len() {
            ..SHORTEST_RUN => names[position].to_owned(),
            len if position == 0 => format!("{} .. {}", names[0], names[len - 1]),
            _ => return None,
        };
        Some((name, value.clone()))
    });
    shown.collect()
}

/// `items` with commas between them, on as many lines as they need. A long list is cut short.
pub(crate) fn wrap(mut items: Vec<String>) -> Vec<String> {
    if items.len() > MOST_ITEMS + 1 {
        let left_out = items.drain(MOST_ITEMS..).count();
        items.push(format!("and {left_out} more"));
    }
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + 2 + item.len() <= LINE_WIDTH => {
                *line += &format!(", {item}")
            }
            Some(line) => {
                line.push(',');
                lines.push(item);
            }
            None => lines.push(item),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(entries: &str) -> String {
        let entries = entries.split(' ').filter_map(|entry| entry.split_once('='));
        let names: Vec<_> = condense(entries).into_iter().map(|(name, _)| name).collect();
        names.join(", ")
    }

    #[test]
    fn a_range_stands_only_for_neighbours_with_one_value() {
        assert_eq!(names("a[8]=0 a[9]=0 a[10]=0 a[11]=0 a[12]=1"), "a[8] .. a[11], a[12]");
        assert_eq!(names("a[1]=0 a[2]=0 a[4]=0 a[5]=0"), "a[1], a[2], a[4], a[5]");
        assert_eq!(names("a1_1=0 a1_2=0 a2_2=0 a2_3=0"), "a1_1, a1_2, a2_2, a2_3");
    }

    #[test]
    fn the_locals_of_numbered_processes_form_ranges() {
        assert_eq!(names("P1.a=0 P1.b=1 P2.a=0 P2.b=2 P3.a=0 P4.a=0"), "P1.a .. P4.a, P1.b, P2.b");
    }

    #[test]
    fn a_long_list_says_how_much_it_leaves_out() {
        let lines = wrap((0..1000).map(|n| n.to_string()).collect());
        assert_eq!(lines.len(), 3);
        assert!(lines.concat().ends_with("and 940 more"));
    }
}
