//! The JSON Schema of scenarios, made from the loader's own tables.

use serde_json::{Map, Value as Json, json};

use super::keys::{Key, SCENARIO, Shape, Table};
use super::settings::{Setting, WELL_KNOWN};

/// Draft 7, which editors support best.
pub(crate) fn json_schema() -> Json {
    let draft = "http://json-schema.org/draft-07/schema#";
    let heading = json!({"$schema": draft, "title": "stormglass scenario"});
    let parts = [heading, of_table(&SCENARIO), json!({"definitions": {"settings": of_settings()}})];
    Json::Object(parts.iter().filter_map(Json::as_object).flat_map(Map::clone).collect())
}

fn of_table(table: &Table) -> Json {
    let property = |Key(name, shape, description): &Key| {
        let mut schema = of_shape(shape);
        schema["description"] = (*description).into();
        ((*name).to_owned(), schema)
    };
    let properties: Map<_, _> = table.all_keys().map(property).collect();
    json!({"type": ["object", "null"], "properties": properties, "additionalProperties": false})
}

fn of_shape(shape: &Shape) -> Json {
    match shape {
        Shape::Any => json!({}),
        Shape::Text => json!({"type": ["string", "number", "boolean"]}),
        Shape::Flag => json!({"type": "boolean"}),
        Shape::Number => json!({"type": "number"}),
        Shape::Whole(least) => json!({"type": "integer", "minimum": least}),
        Shape::Duration => {
            json!({"anyOf": [{"type": "string", "pattern": "^[0-9.]+ ?(us|ms|s|m|h)$"}, {"const": 0}]})
        }
        Shape::Choice(names) => json!({"enum": names()}),
        Shape::List(item) => {
            let item = of_shape(item);
            json!({"anyOf": [{"type": ["array", "null"], "items": item}, item]})
        }
        Shape::Map(value) => {
            json!({"type": ["object", "null"], "additionalProperties": of_shape(value)})
        }
        Shape::Table(table) => of_table(table),
        Shape::Either(shapes) => json!({"anyOf": shapes.iter().map(of_shape).collect::<Json>()}),
        Shape::Range(end) => {
            let end = of_shape(end);
            let ends = json!({"min": end, "max": end});
            let range =
                json!({"type": "object", "properties": ends, "additionalProperties": false});
            json!({"anyOf": [end, range]})
        }
        Shape::Settings => json!({"allOf": [{"$ref": "#/definitions/settings"}]}),
    }
}

fn of_settings() -> Json {
    let schema = |setting| match setting {
        Setting::Whole(least, most) => {
            json!({"type": ["integer", "null"], "minimum": least, "maximum": most})
        }
        Setting::Seconds(least) => json!({"type": ["number", "null"], "minimum": least}),
        Setting::Flag => json!({"type": ["boolean", "null"]}),
    };
    let properties: Json = WELL_KNOWN.iter().map(|&(name, it)| (name, schema(it))).collect();
    json!({"type": ["object", "null"], "properties": properties})
}
