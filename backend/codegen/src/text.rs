//! The short texts of a trace. There are several for each node, so none is copied twice.

use std::fmt::{self, Write};

use arrayvec::ArrayString;
use dagdbg_trace::Name;

/// Room for nearly every sentence.
const USUAL_LENGTH: usize = 192;

pub(crate) trait Text {
    fn into_name(self) -> Name;
}

impl Text for Name {
    fn into_name(self) -> Name {
        self
    }
}

impl Text for &'static str {
    fn into_name(self) -> Name {
        Name::new_static(self)
    }
}

impl Text for String {
    fn into_name(self) -> Name {
        self.into()
    }
}

impl Text for fmt::Arguments<'_> {
    fn into_name(self) -> Name {
        let mut text = ArrayString::<USUAL_LENGTH>::new();
        match text.write_fmt(self) {
            Ok(()) => Name::new(text),
            Err(_) => self.to_string().into(),
        }
    }
}

/// Like `format!`, but it gives a [`Name`].
macro_rules! text {
    ($($argument:tt)*) => {
        $crate::text::Text::into_name(format_args!($($argument)*))
    };
}
pub(crate) use text;

#[cfg(test)]
mod tests {
    use super::USUAL_LENGTH;

    #[test]
    fn a_long_text_is_whole() {
        for length in [0, USUAL_LENGTH - 2, USUAL_LENGTH - 1, 10 * USUAL_LENGTH] {
            let name = "é".repeat(length);
            assert_eq!(text!("<{name}>"), format!("<{name}>"));
        }
    }
}
