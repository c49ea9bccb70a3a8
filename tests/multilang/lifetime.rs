//! No child, nor any child of a child, outlives the tool.

use std::io::Read;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::{scenario, stormglass};

/// The bolt and a child of its own hold a named pipe open, whose end shows that both are gone.
/// Neither reads its input again, and both ignore polite signals.
const STUBBORN: &str = r#"
config: {topology.subprocess.timeout.secs: 1}
spouts:
  source: {fields: [n], generate: {count: 1, values: "[n]"}, repeat: forever}
bolts:
  it:
    inputs: [source]
    command:
      - sh
      - -c
      - |
        trap '' HUP INT TERM PIPE
        printf '{"pid": 1}\nend\n'
        [ -p alive ] && exec 3> alive && rm alive
        sleep 600 &
        echo up >&3
        sleep 600
"#;

#[test]
fn children_end_with_the_tool_however_it_ends() {
    for signal in [Signal::INT, Signal::KILL] {
        let folder = scenario(STUBBORN);
        let pipe = folder.path().join("alive");
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let mut tool = stormglass(&folder, &["--seed", "0"]).stdout(Stdio::null()).spawn().unwrap();
        let mut alive = std::fs::File::open(pipe).unwrap();
        alive.read_exact(&mut [0; 3]).unwrap();

        kill_process(Pid::from_child(&tool), signal).unwrap();
        tool.wait().unwrap();
        let (gone, news) = crossbeam_channel::bounded(1);
        std::thread::spawn(move || gone.send(alive.read(&mut [0]).unwrap()));
        assert_eq!(news.recv_timeout(std::time::Duration::from_secs(60)), Ok(0), "{signal:?}");
    }
}
