//! Messages about names that do not exist.

/// Comparing names takes quadratic time, and nobody types a longer one.
const LONGEST_NAME: usize = 64;

/// Says that `name` is an unknown `kind` of thing, with the likeliest of the `known` names.
pub(crate) fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let hint = did_you_mean(name, known);
    format!("unknown {kind} `{}`{hint}", name.escape_debug())
}

/// The end of a message that offers a name like `name`, or nothing if none is close.
pub(crate) fn did_you_mean<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    if name.len() > LONGEST_NAME {
        return String::new();
    }
    let tolerance = (name.len() + 1) / 3;
    let lowercase = name.to_lowercase();
    known
        .filter(|&other| other != name && other.len().abs_diff(name.len()) <= tolerance)
        .map(|other| {
            (
                strsim::osa_distance(&lowercase, &other.to_lowercase()),
                other,
            )
        })
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, other)| format!("; did you mean `{}`?", other.escape_debug()))
        .unwrap_or_default()
}
