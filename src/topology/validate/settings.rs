//! The settings of Storm 2.8's `Config` class: their defaults, and what `ConfigValidation` asks of
//! them. `tests/conformance/submission/record.sh` writes the table from that class.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::Value as Json;

use crate::topology::{Config, Value};

/// All other checks let a null through.
const REFUSE_NULL: [&str; 5] = ["NotNull", "Password", "S0", "PacemakerAuth", "MapOfStringToMap"];

static SETTINGS: LazyLock<BTreeMap<String, Json>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../assets/storm/settings.json")).expect("it is JSON")
});

impl Config {
    /// What a cluster gives a topology that sets nothing.
    pub(crate) fn storm_defaults() -> &'static Self {
        static DEFAULTS: LazyLock<Config> = LazyLock::new(|| {
            let mut config = Config::new();
            for (key, setting) in SETTINGS.iter().filter(|it| it.1.get("default").is_some()) {
                config.set(key, Value::from_json(&setting["default"]));
            }
            config
        });
        &DEFAULTS
    }

    /// Whether Storm's `Config` class declares `key`.
    pub(crate) fn is_storm_key(key: &str) -> bool {
        SETTINGS.contains_key(key)
    }

    /// The keys that Storm's `Config` class declares.
    pub(crate) fn storm_keys() -> impl Iterator<Item = &'static str> {
        SETTINGS.keys().map(String::as_str)
    }

    /// What Storm takes under `key`, if it refuses `value` there.
    pub(crate) fn unmet_requirement(key: &str, value: &Value) -> Option<&'static str> {
        let (checks, value) = (SETTINGS.get(key)?["checks"].as_array()?, value.to_json());
        checks.iter().filter_map(Json::as_str).find_map(|check| {
            let (is_met, requirement) = apply(check, &value)?;
            let needs_value = REFUSE_NULL.iter().any(|name| check.contains(name));
            (!is_met && (needs_value || !value.is_null())).then_some(requirement)
        })
    }
}

/// Whether `value` passes one of Storm's annotations, and what that asks for. Whether a class
/// exists is not known here.
fn apply(check: &str, value: &Json) -> Option<(bool, &'static str)> {
    let number = value.as_f64();
    let is_one_of = |words: &[&str]| words.iter().any(|word| value == word);
    Some(match check {
        "NotNull" | "Password" => (!value.is_null(), "a value"),
        "IsBoolean" => (value.is_boolean(), "`true` or `false`"),
        "IsNumber" => (value.is_number(), "a number"),
        "IsInteger" => (is_integer(value), "a whole number that fits a Java Integer"),
        "IsLong" => (number.is_some_and(|it| it.fract() == 0.0), "a whole number"),
        "IsPositiveNumber" => (number > Some(0.0), "a number above 0"),
        "IsPositiveNumber includeZero" => (number >= Some(0.0), "a number from 0 up"),
        "IsString" => (value.is_string(), "text"),
        _ if check.starts_with("IsImplementationOfClass") => (value.is_string(), "text"),
        "IsString S0 S1 S2 S3" => (is_one_of(&["S0", "S1", "S2", "S3"]), "one of `S0` to `S3`"),
        "CustomValidator PacemakerAuthTypeValidator" => {
            (is_one_of(&["NONE", "DIGEST", "KERBEROS"]), "one of `NONE`, `DIGEST` and `KERBEROS`")
        }
        "IsStringList" => (is_list(value, may_be_text), "a list of texts"),
        "IsStringOrStringList" => {
            (value.is_string() || is_list(value, may_be_text), "text or a list of texts")
        }
        "IsKryoReg" => (
            is_list(value, |it| it.is_string() || is_map(it, Json::is_string)),
            "a list whose entries are each a class, or `class: serializer`",
        ),
        "IsType Map" => (value.is_object(), "a map"),
        "IsMapEntryType String String" => (is_map(value, may_be_text), "a map of texts"),
        "IsMapEntryType String Number" => {
            (is_map(value, |it| it.is_null() || it.is_number()), "a map of numbers")
        }
        "CustomValidator MapOfStringToMapOfStringToObjectValidator" => {
            (is_map(value, Json::is_object), "a map of maps")
        }
        "IsListEntryCustom MetricRegistryValidator" => (
            is_class_list(value, |it| {
                it.get("parallelism.hint").is_some_and(|hint| hint.is_null() || is_integer(hint))
            }),
            "a list of maps, each with a `class` and a whole `parallelism.hint`",
        ),
        "IsListEntryCustom EventLoggerRegistryValidator" => (
            is_class_list(value, |it| it["arguments"].is_null() || it["arguments"].is_object()),
            "a list of maps, each with a `class` and perhaps a map of `arguments`",
        ),
        "IsListEntryCustom MetricReportersValidator" => (
            is_class_list(value, |it| {
                it.get("filter").is_none_or(|it| it.is_object() && may_be_text(&it["class"]))
            }),
            "a list of maps, each with a `class` and perhaps a `filter` that has one",
        ),
        "IsExactlyOneOf ListOfListOfStringValidator RasConstraintsTypeValidator" => (
            is_list(value, |it| is_list(it, Json::is_string)) || is_map(value, is_constraint),
            "lists of components, or for each its `maxNodeCoLocationCnt` and `incompatibleComponents`",
        ),
        "IsMapEntryCustom StringValidator ImpersonationAclUserEntryValidator" => {
            (is_map(value, is_acl_entry), "for each user a list of `hosts` and one of `groups`")
        }
        _ => return None,
    })
}

fn is_integer(value: &Json) -> bool {
    value.as_f64().is_some_and(|number| f64::from(number as i32) == number)
}

fn may_be_text(value: &Json) -> bool {
    value.is_null() || value.is_string()
}

fn is_list(value: &Json, fits: impl Fn(&Json) -> bool) -> bool {
    value.as_array().is_some_and(|items| items.iter().all(fits))
}

fn is_map(value: &Json, fits: impl Fn(&Json) -> bool) -> bool {
    value.as_object().is_some_and(|entries| entries.values().all(fits))
}

fn is_class_list(value: &Json, fits: impl Fn(&Json) -> bool) -> bool {
    is_list(value, |it| it.is_null() || (it.get("class").is_some_and(may_be_text) && fits(it)))
}

fn is_constraint(value: &Json) -> bool {
    let fits = |(kind, it): (&String, &Json)| match kind.as_str() {
        "maxNodeCoLocationCnt" => it.to_string().trim_matches('"').parse::<i32>().is_ok(),
        "incompatibleComponents" => !it.is_array() || is_list(it, Json::is_string),
        _ => false,
    };
    value.as_object().is_some_and(|entries| entries.iter().all(fits))
}

fn is_acl_entry(value: &Json) -> bool {
    let has_both = value.get("hosts").and(value.get("groups")).is_some();
    value.is_null() || (has_both && is_map(value, |it| it.is_null() || is_list(it, may_be_text)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_setting_takes_what_the_real_validation_took() {
        let recorded = include_str!("../../../tests/conformance/submission/settings.json");
        let recorded: Json = serde_json::from_str(recorded).expect("it is JSON");
        let probes = recorded["probes"].as_array().expect("a list");
        for (key, setting) in SETTINGS.iter() {
            let names_a_class = setting["checks"].to_string().contains("IsImplementationOfClass");
            let verdicts = recorded["accepted"][key].as_str().expect("it was recorded").chars();
            for (probe, verdict) in
                probes.iter().zip(verdicts).filter(|it| !(names_a_class && it.0.is_string()))
            {
                let unmet = Config::unmet_requirement(key, &Value::from_json(probe));
                assert_eq!(unmet.is_none(), verdict == '+', "{key}: {probe}");
            }
        }
    }
}
