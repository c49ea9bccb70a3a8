//! `!java` values: objects of the user's own classes, in rows and in expectations.
//!
//! The parser makes such a value a map whose only key is the tag. Resolving has a JVM build each, and
//! notes what it is like. So a trace's scenario needs no JVM. The other half is `Recipe.java`.

use std::sync::Arc;

use super::{Kind, Mistake, Node, Pair, Reader, Resolver, Span, keys};
use crate::components::jvm;
use crate::topology::{Opaque, Value};

pub(super) const TAG: &str = "!java";
/// The key under which a definition has its value.
const BUILT: &str = "built";

impl Node {
    /// The map that follows `!java`.
    pub(super) fn java_definition(&self) -> Option<&Self> {
        self.get(TAG).filter(|_| self.entries().count() == 1)
    }

    /// A value that has been built, and whose definition is not known.
    pub(super) fn of_object(object: &Opaque, span: Span) -> Self {
        Self::map([(TAG, Self::map([(BUILT, described(object, span))], span))], span)
    }

    fn parts(&self) -> impl Iterator<Item = &Self> {
        self.items().iter().chain(self.entries().map(|it| it.node))
    }

    /// The `!java` values that are within no other.
    fn outermost_objects<'a>(&'a self, found: &mut Vec<&'a Self>) {
        match self.java_definition() {
            Some(_) => found.push(self),
            None => self.parts().for_each(|part| part.outermost_objects(found)),
        }
    }

    /// Gives those their values, in the same order.
    fn fill_objects(&mut self, values: &mut impl Iterator<Item = Value>) {
        if self.java_definition().is_some() {
            let built = values.next().map(|value| match value {
                Value::Opaque(object) => described(&object, self.span),
                plain => Self::from_value(&plain, self.span),
            });
            self.get_mut(TAG).into_iter().for_each(|it| it.set(BUILT, built.clone()));
            return;
        }
        match &mut self.kind {
            Kind::Scalar(..) => {}
            Kind::List(items) => {
                Arc::make_mut(items).iter_mut().for_each(|it| it.fill_objects(values))
            }
            Kind::Map(entries) => {
                Arc::make_mut(entries).values_mut().for_each(|(_, it)| it.fill_objects(values));
            }
        }
    }
}

fn described(Opaque { class, text, hash, payload, view, .. }: &Opaque, span: Span) -> Node {
    let texts = [("class", class), ("text", text), ("payload", payload), ("view", view)];
    let mut node = Node::map(texts.map(|(key, text)| (key, Node::text(text, span))), span);
    node.set("hash", Node::plain(hash, span));
    node
}

impl Reader {
    /// `None` unless it is a `!java` value that has been built.
    pub(super) fn built_object(&mut self, node: &Node) -> Option<Value> {
        let built = node.java_definition()?.entry(BUILT)?;
        if !built.node.is_map() {
            return self.value(built);
        }
        let text = |key| built.node.get_str(key).unwrap_or_default().to_owned();
        let [class, shown, payload, view] = ["class", "text", "payload", "view"].map(text);
        let hash = text("hash").parse().unwrap_or_default();
        Some(Value::Opaque(Arc::new(Opaque {
            class,
            text: shown,
            hash,
            payload,
            view,
            handle: None,
        })))
    }

    /// Checks the keys of a definition, and of those within it.
    fn check_definition(&mut self, object: &Node) -> Option<()> {
        let entry = self.table(Pair::new(TAG, object.java_definition()?), &keys::OBJECT)?;
        self.required(&entry, "class").and_then(|class| self.text(class));
        self.optional(&entry, "factory", Self::text);
        self.optional(&entry, "properties", Self::map);
        entry.items("calls").into_iter().for_each(|call| drop(self.map(call)));
        let mut inner = Vec::new();
        entry.pair.node.outermost_objects(&mut inner);
        inner.into_iter().for_each(|it| _ = self.check_definition(it));
        Some(())
    }
}

impl Resolver {
    /// Builds every `!java` value of the document.
    pub(super) fn build_objects(&mut self, document: &mut Node) -> Option<()> {
        let mut objects = Vec::new();
        let owners = document.components().map(|it| it.node).chain([&*document]);
        owners.filter_map(|it| it.get("config")).for_each(|it| it.outermost_objects(&mut objects));
        for object in objects.drain(..) {
            let mistake = Mistake::new(object.span, "a setting cannot be a Java object");
            self.reader.report(mistake.help("Storm sends settings as JSON: write plain values"));
        }
        let rows = document.entries_of("spouts").filter_map(|it| it.node.get("values"));
        rows.for_each(|it| it.outermost_objects(&mut objects));
        if let Some(object) = objects.drain(..).next() {
            let mistake = Mistake::new(object.span, "only a simulation can build `!java` rows");
            self.forbid_export(
                mistake.help("for a cluster, keep the real spout, or give plain values"),
            );
        }
        document.outermost_objects(&mut objects);
        let Some(first) = objects.first().map(|it| it.span) else { return Some(()) };
        objects.iter().for_each(|it| _ = self.reader.check_definition(it));
        if self.java.is_none() {
            let mistake = Mistake::new(first, "`!java` needs the class that it names");
            let help = "add `topology: {maven: pom.xml}` or `topology: {jars: […]}`";
            return self.reader.refuse(mistake.help(help));
        }
        self.may_start("java, to build `!java` values".into())?;
        let definitions = objects.iter().map(|it| self.reader.value(Pair::new(TAG, it)));
        let definitions = definitions.collect::<Option<_>>()?;
        let built =
            jvm::build_objects(&self.java.as_ref()?.launch, definitions, &mut self.hosted.code);
        let built = self.reader.accept(built.map_err(|it| Mistake::new(first, it.to_string())))?;
        let values = built.into_iter().zip(&objects).map(|(value, object)| {
            self.reader.accept(value.map_err(|message| unfit(object.span, &message)))
        });
        document.fill_objects(&mut super::reader::all(values)?.into_iter());
        Some(())
    }
}

/// The host lists the constructors or methods that there are, a line each.
fn unfit(span: Span, message: &str) -> Mistake {
    match message.split_once("\n  there is ") {
        Some((problem, choices)) => {
            let choices = choices.replace("\n  there is ", ", or ");
            Mistake::new(span, problem).help(format!("give the arguments of {choices}"))
        }
        None => Mistake::new(span, message),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::{Scenario, yaml};

    #[test]
    fn mistakes_are_named_before_any_jvm_starts() {
        let refusals = [
            ("values: [[!java {class: a.B}]]", "`!java` needs the class that it names"),
            ("values: [[!java a.B]]", "`!java` takes a map"),
            ("values: [!java {args: [!java {clas: a.B}]}]", "did you mean `class`?"),
            ("values: [!java {class: a.B, built: 1}]", "has no key `built`"),
            ("config: {k: !java {class: a.B}}", "a setting cannot be a Java object"),
        ];
        for (entry, says) in refusals {
            let error = Scenario::parse(&format!("spouts: {{s: {{fields: v, {entry}}}}}"));
            let error = error.unwrap_err().to_string();
            assert!(error.contains(says), "{error}");
        }
    }

    #[test]
    fn a_built_object_survives_being_stored() {
        let (payload, view) = (String::from_iter('\0'..='ÿ'), r#"{"id":7}"#.to_owned());
        let object = Opaque { class: "a.B".into(), hash: -5, payload, view, ..Opaque::default() };
        let text = serde_yaml::to_string(&Node::of_object(&object, Span::default()).to_yaml());
        let node = yaml::parse_stored(&text.unwrap(), 0).unwrap().root;
        let Some(Value::Opaque(read)) = Reader::default().built_object(&node) else { panic!() };
        assert_eq!((&*read, &read.payload, &read.view), (&object, &object.payload, &object.view));
    }
}
