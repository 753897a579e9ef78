//! The constraint string of inline assembly: `=&r,r,0,*m,~{memory}`.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Input,
    Output,
    Clobber,
}

#[derive(Clone, Copy)]
pub(super) struct Constraint<'t> {
    pub(super) text: &'t str,
    pub(super) direction: Direction,
    /// The call's argument is the address of the operand.
    pub(super) is_indirect: bool,
    /// The output is written before all inputs are read.
    pub(super) is_early: bool,
    pub(super) choice: Choice<'t>,
}

#[derive(Clone, Copy)]
pub(super) enum Choice<'t> {
    /// `{x10}`.
    Register(&'t str),
    /// The same place as this output.
    Tied(usize),
    /// Whichever of these letters fits.
    Letters(&'t str),
}

pub(super) fn parse(constraints: &str) -> impl Iterator<Item = Constraint<'_>> {
    constraints
        .split(',')
        .filter(|text| !text.is_empty())
        .map(|text| {
            let code = text.trim_start_matches(['=', '~', '*', '&', '%']);
            let prefix = &text[..text.len() - code.len()];
            // Each alternative is as good as the others.
            let code = code.split('|').next().unwrap_or_default();
            let named = code
                .strip_prefix('{')
                .and_then(|rest| rest.strip_suffix('}'));
            let tied = code.parse().ok().map(Choice::Tied);
            Constraint {
                text,
                direction: match prefix.bytes().next() {
                    Some(b'=') => Direction::Output,
                    Some(b'~') => Direction::Clobber,
                    _ => Direction::Input,
                },
                is_indirect: prefix.contains('*'),
                is_early: prefix.contains('&'),
                choice: named
                    .map(Choice::Register)
                    .or(tied)
                    .unwrap_or(Choice::Letters(code)),
            }
        })
}

impl Constraint<'_> {
    pub(super) fn letters(&self) -> impl Iterator<Item = char> {
        match self.choice {
            // A caret starts a code of two letters, and none of those is known.
            Choice::Letters(letters) if !letters.contains('^') => letters.chars(),
            _ => "".chars(),
        }
    }

    pub(super) fn allows_register(&self) -> bool {
        !matches!(self.choice, Choice::Letters(_)) || self.letters().any(|it| "rgXf".contains(it))
    }

    pub(super) fn allows_memory(&self) -> bool {
        self.letters().any(|letter| "moAgX".contains(letter))
    }
}
