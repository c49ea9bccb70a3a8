//! A real standalone Flink on loopback: one JobManager and two TaskManagers, each a process.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value as Json;
use tempfile::TempDir;

use crate::{PATIENCE, Running};

pub struct Standalone {
    pub address: String,
    pub task_managers: Vec<Running>,
    _job_manager: Running,
    folder: TempDir,
}

const TASK_MANAGER: &str = "runtime.taskexecutor.TaskManagerRunner";

/// What `taskmanager.sh` would work out.
const TASK_MANAGER_RESOURCES: &str = "
taskmanager.cpu.cores: 1
taskmanager.memory:
  framework: {heap.size: 128m, off-heap.size: 128m}
  task: {heap.size: 384m, off-heap.size: 0m}
  network: {min: 64m, max: 64m}
  managed.size: 16m
  jvm-metaspace.size: 256m
  jvm-overhead: {min: 192m, max: 192m}
";

/// One of the distribution's main classes. Its scripts would start several more JVMs on the way.
fn java(folder: &TempDir, main_class: &str) -> Command {
    let home = std::env::var("FLINK_HOME").expect("FLINK_HOME is set, as tests/cluster/run does");
    let mut command = Command::new("java");
    command.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx1g", "-Dlog4j2.level=WARN"]);
    command.args(["util", "lang"].map(|it| format!("--add-opens=java.base/java.{it}=ALL-UNNAMED")));
    command.arg(format!("-Djava.io.tmpdir={}", folder.path().display()));
    command.args([
        "-classpath",
        &format!("{home}/lib/*"),
        &format!("org.apache.flink.{main_class}"),
    ]);
    command.env("FLINK_CONF_DIR", folder.path());
    command
}

fn start(folder: &TempDir, main_class: &str) -> Running {
    let log = File::options().append(true).create(true).open(folder.path().join("console.log"));
    let log = log.expect("a log");
    let mut command = java(folder, main_class);
    command.arg("--configDir").arg(folder.path());
    command.stdout(log.try_clone().expect("the log is shared")).stderr(log);
    Running(command.spawn().expect("a JVM starts"))
}

impl Standalone {
    /// Each TaskManager has two slots, so a bolt with three tasks spans both.
    pub fn start() -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").expect("a free port"));
        let [rpc, rest] = listeners.map(|it| it.local_addr().expect("it is bound").port());
        let settings = format!(
            "jobmanager: {{bind-host: 127.0.0.1, rpc: {{address: 127.0.0.1, port: {rpc}}}}}\n\
             taskmanager: {{bind-host: 127.0.0.1, host: 127.0.0.1, numberOfTaskSlots: 2}}\n\
             rest: {{bind-address: 127.0.0.1, address: 127.0.0.1, port: {rest}}}\n\
             heartbeat: {{interval: 1s, timeout: 300s}}\n\
             pekko: {{ask.timeout: 300s, startup-timeout: 300s, lookup.timeout: 300s}}\n\
             web.refresh-interval: 100{TASK_MANAGER_RESOURCES}"
        );
        fs::write(folder.path().join("config.yaml"), settings).expect("the settings are written");
        let start = |main_class| start(&folder, main_class);
        let cluster = Self {
            address: format!("127.0.0.1:{rest}"),
            _job_manager: start("runtime.entrypoint.StandaloneSessionClusterEntrypoint"),
            task_managers: [TASK_MANAGER; 2].map(start).into(),
            folder,
        };
        cluster.wait_for("/overview", |overview| overview["slots-available"] == 4);
        cluster
    }

    /// Kills one without warning, and starts another.
    pub fn replace_task_manager(&mut self) {
        self.task_managers.pop();
        self.task_managers.push(start(&self.folder, TASK_MANAGER));
    }

    /// The `flink` command.
    pub fn flink(&self) -> Command {
        java(&self.folder, "client.cli.CliFrontend")
    }

    /// Asks the REST API until its answer is the awaited one.
    #[track_caller]
    pub fn wait_for(&self, path: &str, is_awaited: impl Fn(&Json) -> bool) {
        let deadline = Instant::now() + PATIENCE;
        while !self.get(path).is_some_and(|answer| is_awaited(&answer)) {
            let log =
                || fs::read_to_string(self.folder.path().join("console.log")).unwrap_or_default();
            assert!(Instant::now() < deadline, "{path} is still {:?}\n{}", self.get(path), log());
            std::thread::sleep(Duration::from_millis(250));
        }
    }

    fn get(&self, path: &str) -> Option<Json> {
        let (mut socket, mut answer) = (TcpStream::connect(&self.address).ok()?, String::new());
        socket.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).ok()?;
        socket.read_to_string(&mut answer).ok()?;
        serde_json::from_str(answer.split_once("\r\n\r\n")?.1).ok()
    }
}
