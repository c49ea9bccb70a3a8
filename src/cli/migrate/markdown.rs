//! Markdown in which a topology's names and values stay text, whatever they contain.

use itertools::Itertools;

use crate::cli::output::printable;

/// As entities, which mean nothing to Markdown, to a table or to HTML.
fn escaped(text: &str) -> String {
    let characters = format!(" {} ", printable(text)).chars().collect_vec();
    let escape = |[before, character, after]: [char; 3]| match character {
        '_' if before.is_alphanumeric() && after.is_alphanumeric() => character.to_string(),
        // These begin a link that has no brackets.
        ':' if after == '/' => "&#58;".into(),
        '.' if before.eq_ignore_ascii_case(&'w') && after.is_alphanumeric() => "&#46;".into(),
        _ if "\\`*_[]<>&|#~$@".contains(character) => format!("&#{};", u32::from(character)),
        _ => character.to_string(),
    };
    characters.array_windows().copied().map(escape).collect()
}

pub(super) fn code(text: &str) -> String {
    match text.is_empty() || text.contains(['`', '|', '<', '>', '\\']) || text != printable(text) {
        true => format!("<code>{}</code>", escaped(text)),
        false => format!("`{text}`"),
    }
}

/// A message that names things in backticks.
pub(super) fn prose(text: &str) -> String {
    if text.matches('`').count() % 2 == 1 || text.contains("``") {
        return escaped(text);
    }
    let parts = text.split('`').enumerate();
    parts.map(|(at, part)| if at % 2 == 1 { code(part) } else { escaped(part) }).collect()
}

/// Of cells that are Markdown already; nothing if there are no rows.
pub(super) fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let rows: String = rows.into_iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    if rows.is_empty() {
        rows
    } else {
        format!("| {} |\n|{}\n{rows}", header.join(" | "), "---|".repeat(N))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_in_a_name_is_markup() {
        assert_eq!(
            prose("`a_b` has *[x](http://y)*"),
            "`a_b` has &#42;&#91;x&#93;(http&#58;//y)&#42;"
        );
        assert_eq!(code("<b>|`\n"), "<code>&#60;b&#62;&#124;&#96;&#92;n</code>");
        assert_eq!(prose("`a`b` <i>"), "&#96;a&#96;b&#96; &#60;i&#62;");
    }
}
