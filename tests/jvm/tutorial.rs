//! The tutorial, followed word for word in an empty folder.

use std::fs;
use std::path::{Path, PathBuf};

use portable_pty::CommandBuilder;

use crate::projects::{install_library, printed, shell};
use crate::pty::Pty;

#[test]
#[ignore = "needs a JDK and Maven: tests/jvm/run"]
fn every_step_does_what_the_page_says() {
    let (page, empty) = (include_str!("../../docs/tutorial.md"), tempfile::tempdir().unwrap());
    let (mut folder, mut followed) = (empty.path().to_owned(), Vec::new());
    let mut parts = page.split("```").skip(1);
    while let Some((block, prose)) = parts.next().zip(parts.next()) {
        let (language, text) = block.split_once('\n').unwrap();
        match language {
            "console" => text.split("$ ").skip(1).for_each(|it| type_command(it, &mut folder)),
            "diff" => edit(text, &folder),
            _ => debug(text.trim(), prose, &folder),
        }
        followed.push(language);
    }
    assert_eq!(followed, ["console", "diff", "console", "sh", "diff", "console", "console"]);
}

/// A command line, and then parts of what it prints, between ellipses.
fn type_command(transcript: &str, folder: &mut PathBuf) {
    let (line, shown) = transcript.split_once('\n').unwrap();
    if let Some(name) = line.strip_prefix("cd ") {
        return folder.push(name);
    } else if line == "stormglass install-junit" {
        return install_library();
    }
    let output = shell(folder, line).output().unwrap();
    let said = printed(&output);
    assert_eq!(output.status.success(), !shown.contains("FAILURE"), "{line}\n{said}");
    // Some builds of Maven use colours even in a pipe.
    let mut pieces = said.split('\u{1b}');
    let first = pieces.next().into_iter();
    let said: String = first.chain(pieces.filter_map(|it| Some(it.split_once('m')?.1))).collect();
    shown.split('…').map(str::trim).fold(&*said, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("`{line}` lacks\n{part}\nin\n{said}")).1
    });
}

fn edit(diff: &str, folder: &Path) {
    let mut hunks = diff.split("@@\n");
    let file = folder.join(hunks.next().unwrap().trim().trim_start_matches("--- "));
    let mut text = fs::read_to_string(&file).unwrap();
    for hunk in hunks {
        let without = |sign: char| -> String {
            hunk.split_inclusive('\n')
                .filter(|it| !it.starts_with(sign))
                .map(|it| &it[1..])
                .collect()
        };
        assert_eq!(text.matches(&without('+')).count(), 1, "{hunk}");
        text = text.replace(&without('+'), &without('-'));
    }
    fs::write(file, text).unwrap();
}

/// Each row of the table in `prose` has keys in its first cell, and what they bring in its last.
fn debug(line: &str, prose: &str, folder: &Path) {
    let mut command = CommandBuilder::new("sh");
    command.args(["-c", line]);
    command.cwd(folder);
    shell(folder, line).get_envs().for_each(|(name, value)| command.env(name, value.unwrap()));
    let mut pty = Pty::spawn(command);
    pty.wait_for("PAUSED");
    let rows = Vec::from_iter(prose.lines().filter(|line| line.starts_with("| `")));
    assert!(rows.len() > 3);
    for row in rows {
        let cells = Vec::from_iter(row.split('|'));
        let [keys, shown] = [cells[1], cells[3]].map(|cell| cell.split('`').skip(1).step_by(2));
        keys.for_each(|it| pty.send(&format!("{it}{}", if it.len() > 1 { "\r" } else { "" })));
        let words =
            |pty: &Pty| Vec::from_iter(pty.screen().contents().split_whitespace()).join(" ");
        shown.for_each(|text| pty.wait_until(text, |pty| words(pty).contains(text)));
    }
    assert_eq!(pty.finish(), 0);
}
