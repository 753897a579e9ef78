//! llc writes its long options with one dash, which clap would read as a row of short ones.

use std::ffi::OsString;

use dagdbg_trace::StageName;

/// llc's options that take a value, and ours for each.
const OPTIONS: [(&str, &str); 4] = [
    ("mtriple", "mtriple"),
    ("march", "march"),
    ("mattr", "mattr"),
    ("filter-view-dags", "block"),
];

/// llc names a picture after the work that follows it; a stage is named after the work before.
const VIEWS: [(&str, StageName); 8] = [
    ("view-dag-combine1-dags", StageName::BUILD),
    ("view-legalize-types-dags", StageName::COMBINE1),
    ("view-dag-combine-lt-dags", StageName::LEGALIZE_TYPES),
    ("view-legalize-dags", StageName::COMBINE_LT),
    ("view-dag-combine2-dags", StageName::LEGALIZE),
    ("view-isel-dags", StageName::COMBINE2),
    ("view-sched-dags", StageName::ISEL),
    ("view-sunit-dags", StageName::SCHED),
];

/// Respells llc's options as ours, up to a `--`.
pub(super) fn translate(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut arguments: Vec<_> = arguments.collect();
    for argument in arguments
        .iter_mut()
        .take_while(|argument| *argument != "--")
    {
        if let Some(ours) = argument.to_str().and_then(respell) {
            *argument = ours.into();
        }
    }
    arguments
}

fn respell(argument: &str) -> Option<String> {
    let option = argument.strip_prefix("--").or(argument.strip_prefix('-'))?;
    if let Some((_, stage)) = VIEWS.iter().find(|(flag, _)| *flag == option) {
        return Some(format!("--stage={stage}"));
    }
    let (name, value) = option.split_at(option.find('=').unwrap_or(option.len()));
    let (_, ours) = OPTIONS.iter().find(|(theirs, _)| *theirs == name)?;
    Some(format!("--{ours}{value}"))
}
