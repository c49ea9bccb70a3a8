//! Killed runs, full disks, Ctrl-C, and files that are not what they should be.

use crate::{DOUBLE, Project};

#[test]
fn bad_files_are_refused_by_name() {
    let project = Project::with(&[("a.yaml", DOUBLE), ("empty.trace", ""), ("text.trace", DOUBLE)]);
    project.run("run a.yaml --record good.trace", 0);
    let mut damaged = project.read("good.trace");
    damaged[100] ^= 1;
    project.write("damaged.trace", damaged);
    let complaints = [
        ("damaged.trace", "is damaged"),
        ("empty.trace", "is not a stormglass trace"),
        ("text.trace", "is not a stormglass trace"),
        ("absent.trace", "cannot be read"),
    ];
    for (file, complaint) in complaints {
        for command in ["replay", "trace", "test"] {
            project
                .run(&format!("{command} {file}"), 2)
                .mentions(&[&format!("`{file}` {complaint}")]);
        }
    }
}

#[test]
fn a_cut_trace_fails_and_says_so() {
    let project = Project::with(&[("a.yaml", DOUBLE)]);
    project.run("run a.yaml --record good.trace", 0);
    let good = project.read("good.trace");
    for length in [30, good.len() - 1] {
        project.write("cut.trace", &good[..length]);
        for command in ["replay", "trace", "test", "replay --against a.yaml"] {
            project.run(&format!("{command} cut.trace"), 1).mentions(&["cut short"]);
        }
    }
    assert_eq!(project.json("replay cut.trace", 1)["components"]["sink"]["executed"], 3);
}

#[test]
fn a_trace_never_replaces_its_own_input() {
    let scenario = "spouts: {s: {file: in.txt}}\nbolts: {sink: {inputs: [s]}}";
    let project = Project::with(&[("a.yaml", scenario), ("in.txt", "row\n")]);
    for input in ["a.yaml", "./in.txt"] {
        project.run(&format!("run a.yaml --record {input}"), 2).mentions(&["scenario's own files"]);
    }
    assert_eq!(
        (project.read("a.yaml"), project.read("in.txt")),
        (scenario.into(), b"row\n".into())
    );
}

#[cfg(unix)]
mod signals {
    use std::process::{Child, Command, Stdio};
    use std::time::Duration;

    use rustix::process::{Pid, Signal, kill_process};

    use crate::{DOUBLE, ENDLESS, Project, Said};

    /// Starts a command, and signals it once `is_ready` holds.
    fn signal(project: &Project, line: &str, signal: Signal, is_ready: impl Fn() -> bool) -> Said {
        let mut command = project.command(line);
        let started = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child: Child = started.expect("the binary starts");
        while !is_ready() {
            assert!(child.try_wait().expect("its state").is_none(), "`{line}` ended by itself");
            std::thread::sleep(Duration::from_millis(30));
        }
        kill_process(Pid::from_child(&child), signal).expect("it is running");
        Said::of(child.wait_with_output().expect("it ends"))
    }

    fn has_steps(project: &Project, trace: &str) -> bool {
        let output = project.command(&format!("replay {trace}")).output().expect("it starts");
        Said::of(output).stderr.contains("ends at step")
    }

    #[test]
    fn a_killed_run_leaves_a_trace_that_replays_and_spares_the_old_one() {
        let project = Project::with(&[("a.yaml", DOUBLE), ("endless.yaml", ENDLESS)]);
        project.run("run a.yaml --record old.trace", 0);
        let good = project.read("old.trace");
        for (name, left) in [("new.trace", "new.trace"), ("old.trace", "old.trace.partial")] {
            let line = format!("run endless.yaml --record {name}");
            signal(&project, &line, Signal::KILL, || has_steps(&project, left));
            let replay = project.json(&format!("replay {left}"), 1);
            assert_eq!(replay["replay"]["result"], "cut-short");
        }
        assert_eq!(project.read("old.trace"), good);
    }

    #[test]
    fn ctrl_c_prints_the_report_and_closes_the_trace() {
        let project = Project::with(&[("endless.yaml", ENDLESS)]);
        let line = "run endless.yaml --record a.trace --format json";
        let said = signal(&project, line, Signal::INT, || project.path("a.trace").exists());
        let report = said.exits_with(0).json();
        assert_eq!(report["status"], "interrupted");
        assert_eq!(project.json("replay a.trace", 0)["digest"], report["digest"]);
    }

    #[test]
    fn ctrl_c_ends_a_suite_with_its_results() {
        let fails = format!("{DOUBLE}expect: [{{at: sink, count: 4}}]");
        let project = Project::with(&[("a.yaml", &fails), ("b.yaml", ENDLESS), ("c.yaml", DOUBLE)]);
        let line = "test . --jobs 1 --failures out --max-steps 9999999999 --junit j.xml";
        let has_begun = || project.path("out/a.storm.seed-0.trace").exists();
        let said = signal(&project, line, Signal::INT, has_begun).exits_with(1);
        said.mentions(&["0 passed; 1 failed; 2 interrupted"]);
        assert!(String::from_utf8_lossy(&project.read("j.xml")).contains("skipped=\"2\""));
    }

    #[test]
    fn a_full_disk_stops_the_run_and_leaves_what_was_written() {
        let project = Project::with(&[("endless.yaml", ENDLESS)]);
        // A limit on the size of files fails a write as a full disk does.
        let script =
            "trap '' XFSZ; ulimit -f 100; exec \"$0\" run endless.yaml --seed 0 --record a.trace";
        let mut shell = Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_stormglass")]).current_dir(project.path("."));
        let said = Said::of(shell.output().expect("a shell")).exits_with(2);
        said.mentions(&["interrupted after", "`a.trace` could not be finished"]);
        project.run("replay a.trace", 1).mentions(&["cut short", "ends at step"]);
    }
}
