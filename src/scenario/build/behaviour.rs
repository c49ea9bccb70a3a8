//! The keys that say what a component does.

use crate::components::{
    Assumed, Behaviour, Command, Data, Extent, Row, RowSource, Script, ScriptText, Times, Window,
};
use crate::scenario::reader::number_in;
use crate::scenario::yaml::first_line;
use crate::scenario::{Entry, Mistake, Pair, Reader, keys, quoted};
use crate::topology::Value;

impl Reader {
    pub(super) fn behaviour(&mut self, entry: &Entry<'_>, has_outputs: bool) -> Option<Behaviour> {
        let mut given = entry.pairs.iter().filter(|pair| keys::BEHAVIOURS.contains(&pair.name));
        let chosen = given.next().copied();
        if let Some((first, second)) = chosen.zip(given.next()) {
            let (id, first, name) = (entry.pair.name, first.name, second.name);
            let message = format!("`{id}` has two behaviours, `{first}` and `{name}`");
            return self.refuse(Mistake::new(second.key, message).help("keep one of them"));
        }
        // `on_tick` alone is a script that does nothing for a tuple.
        let chosen = chosen.or(entry.get("on_tick").map(|pair| Pair { name: "script", ..pair }));
        self.check_companions(entry, chosen.map_or("", |pair| pair.name));
        let Some(pair) = chosen else {
            let is_sink = !has_outputs && entry.get("window").or(entry.get("route")).is_none();
            return if is_sink { Some(Behaviour::Sink) } else { self.assumed(entry, None) };
        };
        match pair.name {
            "script" => self.script(entry),
            "use" => {
                let name = self.text(pair);
                let with = entry.get("with").map_or(Some(vec![]), |it| self.pairs(it, Self::value));
                Some(Behaviour::BuiltIn { name: name?, with: with?.into_iter().collect() })
            }
            "command" => self.command(entry, pair),
            "class" => self.text(pair).and_then(|class| self.assumed(entry, Some(class))),
            _ => self.data(entry, pair),
        }
    }

    pub(super) fn check_companions(&mut self, entry: &Entry<'_>, behaviour: &str) {
        let misplaced = keys::COMPANIONS.iter().filter(|(_, with)| !with.contains(&behaviour));
        for (names, with) in misplaced {
            for pair in names.iter().filter_map(|name| entry.get(name)) {
                let with: Vec<&str> = with.iter().copied().filter(|it| !it.is_empty()).collect();
                let help = match pair.name {
                    "route" => "it steers a bolt whose behaviour is assumed".to_owned(),
                    _ => format!("it goes with {}", quoted(&with).replace(", ", " or ")),
                };
                let message = format!("`{}` has no effect on `{}`", pair.name, entry.pair.name);
                self.report(Mistake::new(pair.key, message).help(help));
            }
        }
    }

    pub(super) fn data(&mut self, entry: &Entry<'_>, pair: Pair<'_>) -> Option<Behaviour> {
        let source = match pair.name {
            "values" => self.each(pair, Self::row).map(|rows| RowSource::Values(rows.into())),
            "generate" => self.generate(pair),
            _ => self.text(pair).map(|path| RowSource::File(path.into())),
        };
        let mut data = Data::new(RowSource::Values([].into()));
        data.repeat = self.optional(entry, "repeat", Self::times).unwrap_or(data.repeat);
        data.retries = self.optional(entry, "retries", Self::times).unwrap_or(data.retries);
        data.rate = self.optional(entry, "rate", Self::number);
        data.reliable = self.optional(entry, "reliable", Self::flag).unwrap_or(data.reliable);
        data.types = self.optional(entry, "types", Self::texts).unwrap_or_default();
        data.encoding = self.optional(entry, "encoding", Self::text);
        Some(Behaviour::Data(Data { source: source?, ..data }))
    }

    fn row(&mut self, pair: Pair<'_>) -> Option<Row> {
        if !pair.node.is_map() || pair.node.java_definition().is_some() {
            return Some(Row { values: self.tuple(pair)?.into(), ..Row::default() });
        }
        if pair.get("values").is_none() {
            let help = "list the values in the order of the fields, or write `{values: […]}`";
            return self.refuse(pair.mistake("this row has no `values`").help(help));
        }
        let row = self.table(pair, &keys::ROW)?;
        let stream = self.optional(&row, "stream", Self::text);
        let time = self.optional(&row, "time", Self::duration);
        Some(Row { values: self.tuple(row.get("values")?)?.into(), stream, time })
    }

    /// The values of one tuple. A single one needs no brackets.
    pub(super) fn tuple(&mut self, pair: Pair<'_>) -> Option<Vec<Value>> {
        if pair.node.is_null() || pair.node.is_map() && pair.node.java_definition().is_none() {
            return self.refuse(pair.mistake("a row is a list of values, such as `[dog, 2]`"));
        }
        self.each(pair, Self::value)
    }

    fn generate(&mut self, pair: Pair<'_>) -> Option<RowSource> {
        let entry = self.table(pair, &keys::GENERATE)?;
        let count = self.required(&entry, "count").and_then(|count| self.count(count));
        let values = self.required(&entry, "values").and_then(|values| self.code(values));
        Some(RowSource::Generate { count: count?, values: values? })
    }

    fn times(&mut self, pair: Pair<'_>) -> Option<Times> {
        match pair.node.as_str() {
            Some(word) if word.eq_ignore_ascii_case("forever") => Some(Times::Forever),
            _ if number_in(pair.node).is_some() => self.count(pair).map(Times::Exactly),
            _ => self.refuse(pair.wants("a whole number or `forever`")),
        }
    }

    pub(super) fn code(&mut self, pair: Pair<'_>) -> Option<ScriptText> {
        let wanted = || pair.wants("code").help("put it in quotes, or in a `|` block");
        let text = self.accept(pair.node.as_str().ok_or_else(wanted))?.to_owned();
        let file = self.sources.name(pair.node.span.file).to_owned();
        let origin = first_line(pair.node).map(|line| (file, line));
        Some(ScriptText { text, origin, has_rhai_json: !self.switches.real_json })
    }

    fn script(&mut self, entry: &Entry<'_>) -> Option<Behaviour> {
        let state = |reader: &mut Self, pair: Pair<'_>| {
            reader.map(pair).filter(|_| !pair.node.is_null())?;
            reader.value(pair)
        };
        let acking = |reader: &mut Self, pair: Pair<'_>| {
            reader.choice(pair, "kind of acking", &["auto", "manual"], |name| name)
        };
        let script = Script {
            script: self.optional(entry, "script", Self::code).unwrap_or_default(),
            on_tick: self.optional(entry, "on_tick", Self::code),
            on_ack: self.optional(entry, "on_ack", Self::code),
            on_fail: self.optional(entry, "on_fail", Self::code),
            on_activate: self.optional(entry, "on_activate", Self::code),
            on_deactivate: self.optional(entry, "on_deactivate", Self::code),
            state: self.optional(entry, "state", state),
            manual_acking: self.optional(entry, "acking", acking) == Some("manual"),
            window: self.optional(entry, "window", Self::window),
        };
        // Without its window, a script would be blamed for using `window`.
        let lost_window = script.window.is_none() && entry.get("window").is_some();
        (!lost_window).then(|| Behaviour::Script(Box::new(script)))
    }

    pub(in crate::scenario) fn window(&mut self, pair: Pair<'_>) -> Option<Window> {
        let entry = self.table(pair, &keys::WINDOW)?;
        let length = self.required(&entry, "length").and_then(|length| self.extent(length));
        let slide = self.optional(&entry, "slide", Self::extent);
        let timestamp = self.optional(&entry, "timestamp", Self::text);
        let lag = self.optional(&entry, "lag", Self::duration);
        let late_stream = self.optional(&entry, "late_stream", Self::text);
        Some(Window { length: length?, slide, timestamp, lag, late_stream })
    }

    fn extent(&mut self, pair: Pair<'_>) -> Option<Extent> {
        match number_in(pair.node) {
            Some(_) => self.size(pair).map(Extent::Count),
            None => self.duration(pair).map(Extent::Time),
        }
    }

    fn command(&mut self, entry: &Entry<'_>, pair: Pair<'_>) -> Option<Behaviour> {
        let cwd = self.optional(entry, "cwd", Self::text).unwrap_or_else(|| ".".to_owned());
        let env = self.optional(entry, "env", Self::texts).unwrap_or_default();
        if let Some(line) = pair.node.as_str().filter(|line| line.contains(' ')) {
            let words = line.split_whitespace().collect::<Vec<_>>().join(", ");
            let help = format!("no shell splits it into words: write `[{words}]`");
            return self.refuse(pair.wants("a list").help(help));
        }
        let argv = self.each(pair, Self::text)?;
        if argv.is_empty() {
            return self.refuse(pair.mistake("`command` names no program"));
        }
        let cwd = self.folder().join(cwd).components().collect();
        Some(Behaviour::Command(Command { argv, cwd, env }))
    }

    fn assumed(&mut self, entry: &Entry<'_>, stands_for: Option<String>) -> Option<Behaviour> {
        let route = self.optional(entry, "route", |reader, pair| reader.pairs(pair, Self::number));
        let window = self.optional(entry, "window", Self::window);
        Some(Behaviour::Assumed(Assumed { route: route.unwrap_or_default(), window, stands_for }))
    }
}
