//! Answers the commands of Storm's `ShellSpout`.

use serde::Deserialize;

use super::ServeError;
use super::host::ShellHost;
use super::wire::Inbox;
use crate::topology::{Host, Spout, SpoutOutputCollector, TopologyContext};

#[derive(Deserialize)]
#[serde(tag = "command", rename_all = "lowercase")]
enum Request {
    Next { polls: Option<usize> },
    Ack { id: u64 },
    Fail { id: u64 },
    Activate,
    Deactivate,
}

pub(super) fn serve(
    mut spout: Box<dyn Spout>,
    context: &TopologyContext,
    host: &mut ShellHost,
    inbox: &Inbox,
) -> Result<(), ServeError> {
    host.end_call(spout.open(context))?;
    while let Some(request) = inbox.receive()? {
        answer(&mut *spout, request, host)?;
        host.sync(!(host.is_done || host.is_exhausted))?;
    }
    spout.close();
    Ok(())
}

fn answer(spout: &mut dyn Spout, request: Request, host: &mut ShellHost) -> Result<(), ServeError> {
    let result = match request {
        Request::Next { polls } => return poll(spout, polls.unwrap_or(1), host),
        Request::Activate => spout.activate(&mut SpoutOutputCollector { host }),
        Request::Deactivate => spout.deactivate(&mut SpoutOutputCollector { host }),
        Request::Ack { id } => match host.pending.remove(&id) {
            Some(id) => spout.ack(id, &mut SpoutOutputCollector { host }),
            None => Ok(()),
        },
        Request::Fail { id } => match host.pending.remove(&id) {
            Some(id) => {
                (host.is_exhausted, host.wake_at) = (false, None);
                spout.fail(id, &mut SpoutOutputCollector { host })
            }
            None => Ok(()),
        },
    };
    host.end_call(result)
}

/// Polls until a poll emits nothing, or the spout asks to be left alone.
fn poll(spout: &mut dyn Spout, at_most: usize, host: &mut ShellHost) -> Result<(), ServeError> {
    for _ in 0..at_most {
        if host.is_done || host.is_exhausted || host.wake_at.is_some_and(|time| time > host.now()) {
            break;
        }
        let emits_before = host.emits;
        let result = spout.next_tuple(&mut SpoutOutputCollector { host });
        host.end_call(result)?;
        if host.emits == emits_before {
            break;
        }
    }
    Ok(())
}
