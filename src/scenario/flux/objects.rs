//! What would keep Flux from constructing a file's objects, as far as it shows without their jars.

use itertools::Itertools;

use super::classes::Object;
use super::placeholders::known_value;
use crate::scenario::{MOST_SUGGESTIONS, Mistake, Node, Resolver};
use crate::topology::FindingCode::UnknownKey;

impl Resolver {
    pub(super) fn check_objects(&mut self, flux: &Node) {
        // Flux builds the components first, in their order.
        for (built, it) in flux.entries_of("components").enumerate() {
            self.check_object(Object { node: it.node, flux }, built);
        }
        let groupings = flux.list_of("streams").iter().filter_map(|it| it.get("grouping"));
        let others = flux.components().map(|it| it.node).chain(flux.list_of("workerHooks"));
        let classes = groupings.clone().filter_map(|it| it.get("customClass"));
        for node in others.chain(classes).chain(flux.get("topologySource")) {
            self.check_object(Object { node, flux }, usize::MAX);
        }
        for key in groupings.filter(|it| it.get_str("type") == Some("FIELDS")) {
            for field in key.list_of("args").iter().duplicates_by(|field| field.as_str()) {
                let mistake = Mistake::new(field.span, "this grouping names a field twice");
                self.flux_refuses(mistake.help("keep one"));
            }
        }
    }

    /// `built` is the number of components that exist by then.
    fn check_object(&mut self, object: Object<'_>, built: usize) {
        let Object { node, flux } = object;
        let (methods, properties) = (node.list_of("configMethods"), node.list_of("properties"));
        let named = methods.iter().chain(properties).map(|part| (part, "name"));
        for (part, key) in named.chain([(node, "className")]).filter(|it| it.0.get(it.1).is_none())
        {
            self.flux_refuses(
                Mistake::new(part.span, format!("`{key}` is missing")).help("add it"),
            );
        }
        for it in properties.iter().filter(|it| it.get("value").xor(it.get("ref")).is_none()) {
            let mistake = Mistake::new(it.span, "a property takes either a `value` or a `ref`");
            self.flux_refuses(mistake.help("give it one of them"));
        }
        for mistake in object.unfit_shell_calls() {
            self.flux_refuses(mistake);
        }
        let own = ["constructorArgs", "factoryArgs"].map(|key| node.list_of(key));
        let arguments = own.into_iter().chain(object.methods().map(|call| call.1)).flatten();
        // A map with any other key is a plain map to Flux.
        let references = arguments.filter(|it| it.entries().count() == 1).chain(properties);
        for name in references.flat_map(|it| it.get("ref").into_iter().chain(it.list_of("reflist")))
        {
            self.check_reference(name, flux, built);
        }
    }

    fn check_reference(&mut self, name: &Node, flux: &Node, built: usize) {
        let Some(id) = known_value(Some(name)).and_then(Node::as_str) else { return };
        let ids = || flux.entries_of("components").map(|it| it.name);
        match flux.get("components").and_then(|components| components.position(id)) {
            Some(position) if position < built => {}
            Some(_) => {
                let message = format!("`{id}` is not built yet when this refers to it");
                let help = "move it further up; included components follow the file's own";
                self.flux_refuses(Mistake::new(name.span, message).help(help));
            }
            None => {
                let message =
                    format!("there is no component `{id}` to refer to, so Flux refuses the file");
                let mistake = Mistake::new(name.span, message).help("define it under `components`");
                let mistake = mistake.suggest(id, "components", ids().take(MOST_SUGGESTIONS));
                self.reject(UnknownKey, "", mistake);
            }
        }
    }
}
