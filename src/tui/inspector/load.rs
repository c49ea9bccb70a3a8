//! The bolts, ranked by load. `session/load.rs` draws the plots above them.

use itertools::Itertools;

use super::{Context, Subject};
use crate::analysis::load::NodeLoad;
use crate::analysis::show;
use crate::plan::{NodeIx, Role};
use crate::tui::panel::Fit::{Cut, Number, Whole};
use crate::tui::panel::{Cell, Panel, Row};
use crate::tui::text;
use crate::tui::theme::Tone;

const GAUGE_CELLS: usize = 10;
/// With more tasks than this, a bar stands for the busiest of several.
const MOST_TASK_BARS: usize = 16;

/// Calls without a `latency` get no colour, since their time is only nominal.
pub(in crate::tui) fn busy_tone(busy: f64, is_timed: bool) -> Tone {
    match busy {
        _ if !is_timed || busy == 0.0 => Tone::Muted,
        0.9.. => Tone::Error,
        0.7.. => Tone::Warning,
        _ => Tone::Good,
    }
}

pub(super) fn panel(context: Context) -> Panel<Subject> {
    let (plan, load) = (context.plan(), context.load);
    let is_bottleneck = |node| load.bottleneck.as_ref().is_some_and(|it| it.node == node);
    let is_listed = |&node: &NodeIx| match plan.nodes[node].role {
        Role::Bolt => !plan.nodes[node].tasks.is_empty(),
        _ => is_bottleneck(node),
    };
    let rank = |&node: &NodeIx| {
        let own = &load.nodes[node];
        // In whole percent, so that rows do not swap places all the time.
        (!is_bottleneck(node), !own.is_timed, -(own.busy.unwrap_or(0.0) * 100.0) as i64)
    };
    let columns = [
        (Cut, "bolt"),
        (Number, "×"),
        (Whole, "busy"),
        (Number, ""),
        (Number, "tuples/s"),
        (Number, "queued"),
        (Number, "wait p99"),
        (Cut, "by task"),
    ];
    let nodes = plan.nodes.ixs().filter(is_listed).sorted_by_key(rank);
    Panel::table(&columns, nodes.map(|node| row(context, node, is_bottleneck(node))))
}

fn row(context: Context, at: NodeIx, is_bottleneck: bool) -> Row<Subject> {
    let (node, load) = (&context.plan().nodes[at], context.load);
    let NodeLoad { rate, busy, is_timed, queued, latency, spout, .. } = load.nodes[at];
    let tone = busy_tone(busy.unwrap_or(0.0), is_timed || is_bottleneck);
    let tasks = &load.tasks[node.tasks.clone()];
    let groups = tasks.chunks(tasks.len().div_ceil(MOST_TASK_BARS).max(1));
    let rates =
        groups.map(|group| group.iter().map(|it| (it.rate * 1e3) as u64).max().unwrap_or(0));
    let cells = vec![
        Cell::new(if is_bottleneck { Tone::Error } else { Tone::Plain }, &node.name),
        Cell::new(Tone::Muted, node.executors.len().to_string()),
        Cell::new(tone, busy.map_or("no latency".into(), |it| show::bar(it, GAUGE_CELLS))),
        Cell::new(tone, busy.map(show::percent).unwrap_or_default()),
        Cell::plain(show::rate(rate)),
        Cell::new(if queued > 0 { Tone::Warning } else { Tone::Muted }, show::count(queued)),
        Cell::plain(
            latency
                .filter(|_| spout.is_none())
                .map(|it| show::duration(it.p99))
                .unwrap_or_default(),
        ),
        Cell::new(
            tone,
            if tasks.len() > 1 { text::sparkline(&rates.collect_vec()) } else { String::new() },
        ),
    ];
    Row { subject: Subject::Node(at), cells }
}
