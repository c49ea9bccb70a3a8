//! Lays the run over a graph: activity, backlogs, breakpoints and findings.

use rustc_hash::FxHashMap;

use super::Session;
use crate::debugger::{Place, end_of};
use crate::plan::{EdgeIx, NodeIx, Part};
use crate::services::ServiceName;
use crate::topology::{FindingCode, Severity};
use crate::tui::graph::Appearance;
use crate::tui::inspector::severity_tone;
use crate::tui::sides::Side;
use crate::tui::theme::Tone;

impl Session {
    /// The node that ran the current step, on either side.
    pub(super) fn active_node(&self, side: Side) -> Option<Part> {
        let node = self.plan.tasks[self.current.task.filter(|_| self.position.step > 0)?].node;
        let exists = side == self.running() || self.plan.component(node).is_some();
        let nodes = &self.sides[side].diagram.nodes;
        nodes.iter().position(|drawn| exists && drawn.plan_node == Some(node)).map(Part::Node)
    }

    pub(super) fn looks(&self, side: Side) -> impl Fn(Part) -> Appearance {
        let pane = &self.sides[side];
        let components = &self.plan.topology.components;
        let active_node = self.active_node(side);
        let is_stepped = side == Side::Flink && self.is_translating();
        let translated = self
            .inspector
            .subject()
            .filter(|_| is_stepped)
            .map(|_| self.inspector.translated(components.len()));
        let enabled = self.debugger.breakpoints().iter().filter(|it| it.enabled);
        let breakpoints: Vec<&Place> = enabled.filter_map(|it| it.trigger.place()).collect();
        let mut gravest: FxHashMap<&str, Severity> = FxHashMap::default();
        // An assumed behaviour has a mark of its own.
        for finding in self.problems().filter(|it| it.code != FindingCode::AssumedBehaviour) {
            let severity = gravest.entry(&finding.component).or_insert(finding.severity);
            *severity = finding.severity.max(*severity);
        }

        let busiest = self.load.edges.iter().copied().fold(0.0, f64::max);

        move |part| {
            let mut look =
                Appearance { emphasis: self.sides.emphasis(side, part), ..pane.look(part) };
            let is_component = matches!(part, Part::Node(node) if node < components.len());
            if let Some(translated) = &translated {
                let owner = end_of(&pane.diagram, part).component;
                let waiting =
                    Appearance { faded: true, hidden: !is_component, ..Appearance::default() };
                return if translated[owner] { look } else { waiting };
            }
            if let Some(service) = pane.diagram.service(part) {
                return self.service_look(side, part, service, look);
            }
            let is_added = matches!(part, Part::Node(_)) && !is_component;
            look.breakpoint = !is_added
                && !breakpoints.is_empty()
                && breakpoints.contains(&&Place::of(&pane.diagram, part));
            match part {
                Part::Node(node) => {
                    look.active = active_node == Some(part);
                    let component = components.get(node).filter(|_| side == self.running());
                    let severity = component.and_then(|it| gravest.get(&*it.id));
                    look.alert = severity.copied().map(severity_tone);
                    let planned = pane.diagram.nodes[node].plan_node.filter(|_| !look.faded);
                    look.gauge = planned.and_then(|it| self.gauge(side, it));
                }
                Part::Edge(edge) => {
                    (look.active, look.backlog) = self.edge_traffic(side, edge);
                    look.flow = self.flow(side, &pane.diagram.edges[edge], busiest);
                }
            }
            look
        }
    }

    /// An edge from a topic shows how many records its reader has yet to commit, or else to fetch.
    fn service_look(
        &self,
        side: Side,
        part: Part,
        service: &ServiceName,
        mut look: Appearance,
    ) -> Appearance {
        let (diagram, now) = (&self.sides[side].diagram, self.position.time);
        let ends = match part {
            Part::Edge(edge) => Some([diagram.edges[edge].from, diagram.edges[edge].to]),
            Part::Node(_) => None,
        };
        let actor = self.current.task.map(|task| self.plan.tasks[task].node.index());
        look.active = self.current.services.contains(service)
            && ends.is_some_and(|ends| actor.is_some_and(|it| ends.contains(&it)));
        let reader = ends.map(|[_, to]| to).filter(|&to| diagram.nodes[to].service.is_none());
        let services = self.debugger.services();
        match service {
            ServiceName::Topic(name) if let Some(topic) = services.topics.get(name) => {
                look.faded = topic.down_until > now;
                look.alert = (look.faded && ends.is_none()).then_some(Tone::Error);
                let tasks = reader.map(|it| self.plan.nodes[NodeIx::new(it)].tasks.indices());
                look.backlog = tasks.map_or(0, |tasks| topic.backlog(tasks, now));
            }
            ServiceName::Topic(_) => look.faded = true,
            ServiceName::Function(name) => {
                let requests = services.drpc.all().filter(|it| it.function == *name);
                let queued = requests.filter(|it| it.time <= now && it.task.is_none());
                look.backlog = queued.count() as u64;
            }
        }
        look
    }

    /// Whether the current step used an edge, and how many tuples wait on it.
    fn edge_traffic(&self, side: Side, edge: usize) -> (bool, u64) {
        let diagram = &self.sides[side].diagram;
        let drawn = &diagram.edges[edge];
        let mut used = self.current.emitted.iter().chain(&self.current.consumed);
        if side != self.running() {
            let is_served = |&edge: &EdgeIx| {
                self.plan.edges[edge].origins.iter().any(|it| drawn.subscriptions.contains(it))
            };
            return (
                diagram.refusals.is_empty() && used.any(is_served),
                self.counterpart_backlog(side, drawn),
            );
        }
        // A split is no operator, so tuples queue behind it, not in front.
        let queues =
            if diagram.nodes[drawn.to].plan_node.is_some() { &drawn.plan_edges[..] } else { &[] };
        let queued = queues.iter().map(|&edge| self.debugger.traffic(edge).queued).sum();
        (used.any(|edge| drawn.plan_edges.contains(edge)), queued)
    }
}
