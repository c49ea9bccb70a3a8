//! What stops `submit` and `export` before anything reaches a cluster.

use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener};
use std::process::Command;

use serde_json::{Value as Json, json};

use crate::{exits_with, stormglass};

#[track_caller]
fn refuses(command: &mut Command, because: &str) {
    let (stdout, stderr) = exits_with(2, command);
    assert!(stderr.contains(because), "{stderr}");
    assert_eq!(stdout, "");
}

/// The address of a stand-in for a JobManager, which gives one answer to every request.
fn answering(answer: Json) -> String {
    responding(format!("200 OK\r\n\r\n{answer}"))
}

fn responding(response: String) -> String {
    serving(move |_| response.clone())
}

/// `respond` is given the first line of each request.
fn serving(respond: impl Fn(&str) -> String + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
    let address = listener.local_addr().expect("it is bound").to_string();
    std::thread::spawn(move || {
        for mut socket in listener.incoming().flatten() {
            let mut request = String::new();
            let _ = BufReader::new(&socket).read_line(&mut request);
            let _ = write!(socket, "HTTP/1.1 {}", respond(&request));
            // Closing on an unread request would reset the connection.
            let _ = socket.shutdown(Shutdown::Write);
            let _ = std::io::copy(&mut socket, &mut std::io::sink());
        }
    });
    address
}

fn job_manager(version: &str, arch: &str) -> String {
    answering(json!({"flink-version": version, "slots-available": 8, "jvm": {"arch": arch}}))
}

#[test]
fn an_untranslatable_topology() {
    refuses(&mut stormglass(&["submit", "cycle", "--to", "flink"]), "cycle");
    refuses(&mut stormglass(&["export", "cycle", "--to", "flink"]), "cycle");
}

#[test]
fn an_outside_program_without_exec() {
    refuses(&mut stormglass(&["submit", "python.yaml", "--to", "flink"]), "--exec");
}

#[test]
fn an_output_that_is_not_an_earlier_export() {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    let mut export = stormglass(&["export", "word-count", "--to", "flink", "--output"]);
    refuses(export.arg(file.path()), "choose another --output");
}

#[test]
fn a_replay_trace_that_is_missing() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let text = "replay: gone.trace\nspouts: {s: {fields: [n]}}\nbolts: {b: {inputs: [s]}}";
    std::fs::write(folder.path().join("a.yaml"), text).expect("it is written");
    for command in ["submit", "export"] {
        let mut command = stormglass(&[command, "a.yaml", "--to", "flink"]);
        refuses(command.current_dir(folder.path()), "gone.trace");
    }
}

#[test]
fn missing_tools() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let mut submit = stormglass(&["submit", "word-count", "--to", "flink"]);
    submit.env_clear().env("PATH", folder.path()).env("STORMGLASS_CACHE", folder.path());
    refuses(&mut submit, "needs a JDK");
    std::fs::write(folder.path().join("javac"), "").expect("a stand-in is written");
    refuses(&mut submit, "install Maven, or set FLINK_HOME");
    refuses(submit.env("FLINK_HOME", folder.path()), "has no lib/flink-dist");
}

#[test]
fn an_address_without_a_flink_2() {
    let submit = |address: String| stormglass(&["submit", "word-count", "--address", &address]);
    let closed =
        TcpListener::bind("127.0.0.1:0").and_then(|it| it.local_addr()).expect("a free port");
    refuses(&mut submit(closed.to_string()), "no Flink cluster answers");
    refuses(&mut submit(answering(json!("hello"))), "not a JobManager");
    refuses(&mut submit(job_manager("1.20.1", "amd64")), "is Flink 1.20.1");
}

#[test]
fn an_error_status_is_quoted_and_no_redirect_or_proxy_is_followed() {
    let submit = |address: String| stormglass(&["submit", "word-count", "--address", &address]);
    let sound = r#"{"flink-version": "1.20.1"}"#;
    for status in ["401 Unauthorized", "503 Service Unavailable"] {
        let address = responding(format!("{status}\r\n\r\n{sound}"));
        refuses(&mut submit(address), &format!("/overview answered: {status} {sound}"));
    }
    let other = format!("http://{}", job_manager("1.19.0", "amd64"));
    let moved = responding(format!("302 Found\r\nLocation: {other}\r\nContent-Length: 0\r\n\r\n"));
    refuses(&mut submit(moved), &format!("answered: 302 Found {other}"));
    let mut proxied = submit(job_manager("1.20.1", "amd64"));
    proxied.env("ALL_PROXY", other).env_remove("NO_PROXY").env_remove("no_proxy");
    refuses(&mut proxied, "is Flink 1.20.1");
}

/// A JobManager that gives `error` to every request but those for these paths.
fn failing_after(sound: &'static [&str], error: &'static str) -> String {
    serving(move |request| match sound.iter().any(|path| request.contains(&format!(" {path} "))) {
        true => format!("200 OK\r\n\r\n{}", json!({"flink-version": "2.3.0"})),
        false => error.to_owned(),
    })
}

#[test]
fn an_error_status_of_a_later_question_is_quoted() {
    let address = failing_after(&["/overview"], "500 Internal Server Error\r\n\r\nno heap");
    let mut submit = stormglass(&["submit", "word-count", "--address", &address]);
    refuses(&mut submit, "/jobmanager/environment answered: 500 Internal Server Error no heap");
}

#[test]
#[ignore = "needs a JDK and Flink; see tests/cluster/run"]
fn an_error_status_that_flinks_client_gets_is_quoted() {
    let binary = tempfile::NamedTempFile::new().expect("a temporary file");
    std::fs::write(&binary, b"\x7fELF                ").expect("a header is written");
    for (error, says) in [
        ("400 Bad Request\r\n\r\n{\"errors\": [\"no jar\"]}", ["400 Bad Request", "no jar"]),
        ("502 Bad Gateway\r\n\r\n<p>no upstream</p>", ["502 Bad Gateway", "no upstream"]),
        ("403 Forbidden\r\n\r\n{\"message\": \"denied\"}", ["answered", "403 Forbidden"]),
    ] {
        let address = failing_after(&["/overview", "/jobmanager/environment"], error);
        let mut submit = stormglass(&["submit", "word-count", "--address", &address, "--binary"]);
        submit.arg(binary.path()).args(["-D", "rest.retry.max-attempts=0"]);
        let (stdout, _) = exits_with(1, &mut submit);
        assert!(says.iter().all(|part| stdout.contains(part)), "{stdout}");
    }
}

#[test]
fn a_binary_for_another_platform() {
    let other = if cfg!(target_arch = "aarch64") { "amd64" } else { "aarch64" };
    let mut submit =
        stormglass(&["submit", "word-count", "--address", &job_manager("2.3.0", other)]);
    refuses(&mut submit, "give --binary a build of stormglass for that");
    refuses(submit.args(["--binary", "readings.csv"]), "readings.csv is not a program");
}
