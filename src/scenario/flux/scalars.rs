//! Flux reads YAML 1.1, in which `yes` is true and `010` is eight.

use crate::scenario::{Kind, Node, Style};

/// `node` with its plain scalars spelt so that YAML 1.2 gives them their 1.1 meaning.
pub(super) fn from_yaml_1_1(node: &Node) -> Node {
    let mut node = node.clone();
    node.visit_mut(&mut |node| {
        let Kind::Scalar(text, Style::Plain) = &node.kind else { return };
        *node = match meaning(text) {
            Some(spelling) => Node::plain(spelling, node.span),
            None if node.is_null() => return,
            None => Node::text(text.clone(), node.span),
        };
    });
    node
}

/// The same for a Java object, whose id keeps its text.
pub(super) fn object_from_yaml_1_1(object: &Node) -> Node {
    let mut converted = from_yaml_1_1(object);
    converted.set("id", object.get_str("id").map(|id| Node::text(id, object.span)));
    converted
}

fn meaning(text: &str) -> Option<String> {
    let flag = match text {
        "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => true,
        "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => false,
        _ => return integer(text).map(|integer| integer.to_string()).or_else(|| float(text)),
    };
    Some(flag.to_string())
}

pub(super) fn integer(text: &str) -> Option<i64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let starts_with_digit = unsigned.starts_with(|first: char| first.is_ascii_digit());
    if !starts_with_digit || unsigned.contains(['+', '-']) {
        return None;
    }
    let digits = unsigned.replace('_', "");
    let base_60_digit = |sum: i128, part: &str| {
        let part = part.parse::<i128>().ok().filter(|&value| value < 60 && part.len() <= 2)?;
        sum.checked_mul(60)?.checked_add(part)
    };
    let size = match (digits.get(..2), digits.split_once(':')) {
        (Some("0x"), _) => i128::from_str_radix(&digits[2..], 16).ok()?,
        (Some("0b"), _) => i128::from_str_radix(&digits[2..], 2).ok()?,
        _ if digits.starts_with('0') => i128::from_str_radix(&digits, 8).ok()?,
        (_, Some((first, rest))) => rest.split(':').try_fold(first.parse().ok()?, base_60_digit)?,
        _ => digits.parse().ok()?,
    };
    i64::try_from(if text.starts_with('-') { -size } else { size }).ok()
}

/// A date such as `2024-01-02`, perhaps with a time of day.
pub(super) fn is_timestamp(text: &str) -> bool {
    let shape = text.replace(|it: char| it.is_ascii_digit(), "0");
    let time = shape.strip_prefix("0000-00-00");
    time.is_some_and(|it| {
        it.is_empty() || it.trim_start_matches(['T', 't', ' ']).starts_with("00:00:00")
    })
}

fn float(text: &str) -> Option<String> {
    if text.starts_with('_') || !text.contains(['.', 'e', 'E']) {
        return None;
    }
    let digits = text.replace('_', "");
    Node::typed(&digits).filter(serde_yaml::Value::is_f64).map(|_| digits)
}

#[cfg(test)]
mod tests {
    use super::meaning;

    #[test]
    fn scalars_mean_what_they_mean_to_snakeyaml() {
        let written = ["yes", "OFF", "010", "0", "1_000", "-0x1F", "0b101", "1:30", "1_0.5"];
        let meant = ["true", "false", "8", "0", "1000", "-31", "5", "90", "10.5"];
        assert_eq!(written.map(meaning), meant.map(|it| Some(it.to_owned())));
        for text in
            ["y", "089", "0o7", "1:60", "10.0.0.1", "host:80", "1-2", "99999999999999999999"]
        {
            assert_eq!(meaning(text), None, "{text}");
        }
    }
}
