//! Suggestions for misspelt names.

/// The help text that offers the known name closest to `name`, if any is close.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    // Any one letter is one edit from any other, so such a name matches only in another case.
    let allowed = (name.chars().count() + 1) / 3;
    let lower = name.to_lowercase();
    known
        .into_iter()
        .filter(|known| *known != name && known.len().abs_diff(name.len()) <= allowed)
        .map(|known| (strsim::osa_distance(&lower, &known.to_lowercase()), known))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, known)| format!("did you mean `{known}`?"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_close_name_is_offered() {
        let offer = |name| did_you_mean(name, ["count", "x", "Gate"]);
        assert_eq!(offer("cuont").unwrap(), "did you mean `count`?");
        assert_eq!(offer("gate").unwrap(), "did you mean `Gate`?");
        assert_eq!(offer("X").unwrap(), "did you mean `x`?");
        assert_eq!(offer("y"), None);
        assert_eq!(offer("train"), None);
    }
}
