//! Asks a Flink cluster what it is, before anything is built for it.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde_json::Value as Json;

use super::error::{ClusterError, Result};
use super::platform::Platform;
use crate::scenario::printable;

const DEFAULT_PORT: u16 = 8081;
const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_ANSWER_BYTES: u64 = 1 << 20;
const MAX_QUOTED_CHARS: usize = 300;

/// Where a JobManager serves its REST API and web UI.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    pub host: String,
    pub port: u16,
}

/// What a cluster says of itself.
#[derive(Clone, Debug)]
pub(crate) struct RemoteCluster {
    pub version: String,
    pub free_slots: u64,
    pub platform: Platform,
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.starts_with("https://") {
            return Err("TLS is not supported: use `export --to flink` and `flink run`");
        }
        let text = text.strip_prefix("http://").unwrap_or(text).trim_end_matches(['/', '#']);
        let (host, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
            Some((host, port)) => (host, port.parse().ok()),
            None => (text, Some(DEFAULT_PORT)),
        };
        let host = host.trim_start_matches('[').trim_end_matches(']');
        let is_host = host.chars().all(|it| it.is_ascii_alphanumeric() || "-._:".contains(it));
        let port = port.filter(|_| is_host && !host.is_empty());
        let port = port.ok_or("expected HOST or HOST:PORT, such as localhost:8081")?;
        Ok(Self { host: host.to_owned(), port })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, close) = if self.host.contains(':') { ("[", "]") } else { ("", "") };
        write!(out, "{open}{}{close}:{}", self.host, self.port)
    }
}

impl RemoteCluster {
    pub fn ask(address: &Address) -> Result<Self> {
        let overview = address.get("/overview")?;
        // The version goes into Maven coordinates, so it must be nothing but a version.
        let is_version =
            |text: &&str| text.chars().all(|it| it.is_ascii_alphanumeric() || ".-".contains(it));
        let Some(version) = overview["flink-version"].as_str().filter(is_version) else {
            return Err(address.unreachable("what listens there is not a JobManager"));
        };
        require_flink_2(&format!("the cluster at {address}"), version)?;
        let environment = address.get("/jobmanager/environment")?;
        // Flink does not tell its operating system. Only this machine's is known for sure.
        let is_loopback = address.host.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback());
        let is_local = is_loopback || address.host == "localhost";
        let system = if is_local { std::env::consts::OS } else { "linux" };
        Ok(Self {
            version: version.to_owned(),
            free_slots: overview["slots-available"].as_u64().unwrap_or(0),
            platform: Platform::of_jvm(system, environment["jvm"]["arch"].as_str().unwrap_or("")),
        })
    }
}

pub(super) fn require_flink_2(what: &str, version: &str) -> Result<()> {
    let other = || ClusterError::NotFlink2 { what: what.to_owned(), version: version.to_owned() };
    version.starts_with("2.").then_some(()).ok_or_else(other)
}

impl Address {
    fn unreachable(&self, reason: impl ToString) -> ClusterError {
        ClusterError::Unreachable { address: self.to_string(), reason: reason.to_string() }
    }

    /// `Null` if the answer is not JSON. Flink's client will talk to this very address, so this
    /// uses no proxy and follows no redirect either.
    fn get(&self, path: &str) -> Result<Json> {
        let url = format!("http://{self}{path}");
        let request = ureq::get(&url).config().proxy(None).max_redirects(0);
        let request = request.http_status_as_error(false).timeout_global(Some(TIMEOUT)).build();
        let failed = |error| match error {
            ureq::Error::Timeout(_) => self.unreachable("it stays silent"),
            ureq::Error::Io(error) => self.unreachable(error),
            other => self.unreachable(other),
        };
        let mut answer = request.call().map_err(failed)?;
        let status = answer.status();
        tracing::debug!(url, %status, "asked the cluster");
        let body = answer.body_mut().with_config().limit(MAX_ANSWER_BYTES).lossy_utf8(true);
        let body = body.read_to_string().map_err(failed);
        if status.is_success() {
            return Ok(serde_json::from_str(&body?).unwrap_or_default());
        }
        let body = body.unwrap_or_default();
        let location = answer.headers().get("location").and_then(|it| it.to_str().ok());
        let words = location.into_iter().chain(body.split_whitespace());
        let said: String =
            words.flat_map(|it| it.chars().chain([' '])).take(MAX_QUOTED_CHARS).collect();
        Err(ClusterError::Http { url, answer: printable(format!("{status} {said}").trim_end()) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_read_as_people_paste_them() {
        let read = |text: &str| text.parse::<Address>().map(|address| address.to_string()).ok();
        assert_eq!(read("flink").as_deref(), Some("flink:8081"));
        assert_eq!(read("http://localhost:9000/#/").as_deref(), Some("localhost:9000"));
        assert_eq!(read("[::1]").as_deref(), Some("[::1]:8081"));
        assert_eq!(["", "a:b", "a b:1", "https://a"].map(read), [None, None, None, None]);
    }
}
