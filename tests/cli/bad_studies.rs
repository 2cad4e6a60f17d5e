//! Files that cannot be opened, and studies with next to nothing in them.

use crate::support::{Desk, Outcome, assert_says};

#[track_caller]
fn assert_refused(desk: &Desk, cause: &str) {
    let (before, files) = (desk.bytes("s.probe"), desk.names_in(""));
    assert_says(&desk.fails(1, &["table", "s.probe", "leaderboard"]), &["cannot open s.probe", cause]);
    desk.fails(1, &["verify", "s.probe"]);
    assert!(desk.bytes("s.probe") == before && desk.names_in("") == files, "the file was touched");
}

#[test]
fn what_is_not_a_study_is_named_and_left_alone() {
    let desk = Desk::empty();
    desk.write("s.probe", "");
    assert_refused(&desk, "the file is empty");
    desk.sql("s.probe", "CREATE TABLE bugs (id)");
    assert_refused(&desk, "some other program's");
    desk.write("s.probe", "bug_id,repo\n");
    assert_refused(&desk, "not an SQLite file");
    assert_says(&desk.fails(1, &["table", "absent.probe", "runs"]), &["no such file"]);
}

#[test]
fn a_newer_an_altered_or_a_damaged_study_gives_no_number() {
    let desk = Desk::small().imported();
    let whole = desk.bytes("s.probe");
    for (sql, cause) in [
        ("PRAGMA user_version = 99", "newer version"),
        ("UPDATE matches SET verdict = 'match' WHERE finding_id = 'f08'", "changed outside the workbench"),
        ("UPDATE about SET json = replace(json, '\"simulated\"', '\"measured\"')", "changed outside the workbench"),
        ("DROP TABLE duplicates; CREATE VIEW duplicates AS SELECT 1", "`duplicates` is not as this format defines it"),
        ("PRAGMA foreign_keys = OFF; DELETE FROM bugs WHERE bug_id = '001'", "missing bug"),
    ] {
        desk.write("s.probe", &whole);
        desk.sql("s.probe", sql);
        assert_refused(&desk, cause);
    }
    desk.write("s.probe", &whole[..whole.len() / 2]);
    assert_refused(&desk, "cut short");
    desk.write("s.probe", [&whole[..8192], &vec![0x55; whole.len() - 8192]].concat());
    assert_refused(&desk, "damaged");
}

#[cfg(unix)]
#[test]
fn a_study_opens_from_a_read_only_folder() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let desk = Desk::small().imported();
    let expected = desk.ok(&["table", "s.probe", "leaderboard"]);
    desk.write("shelf/plain.probe", desk.bytes("s.probe"));
    desk.write("shelf/logged.probe", desk.bytes("s.probe"));
    desk.sql("shelf/logged.probe", "PRAGMA journal_mode = WAL");
    // Another user may not be able to reach the build folder. A child copies it, since a file that
    // this process had open for writing could still be busy in one that another test is starting.
    desk.tool("cp", &[crate::support::PROBE, "probe"]);
    for (name, mode) in [("", 0o755), ("shelf/plain.probe", 0o444), ("shelf/logged.probe", 0o444), ("shelf", 0o555)] {
        fs::set_permissions(desk.path(name), Permissions::from_mode(mode)).unwrap();
    }
    let as_reader = |words: &[&str]| {
        let mut command = desk.command(desk.path("probe").to_str().unwrap(), words);
        // Permissions do not bind root.
        if desk.path("probe").metadata().unwrap().uid() == 0 {
            command.uid(65534).gid(65534);
        }
        Outcome::of(&mut command)
    };
    assert_says(&as_reader(&["copy", "shelf/plain.probe", "-o", "shelf/copy.probe"]).err, &["Permission denied"]);
    for study in ["shelf/plain.probe", "shelf/logged.probe"] {
        assert_eq!(as_reader(&["table", study, "leaderboard"]).out, expected, "{study}");
    }
    fs::set_permissions(desk.path("shelf"), Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn next_to_nothing_gives_a_sensible_report() {
    let bugs = ("bugs.csv", "bug_id,repo,description,category,fix_index\nb1,r,One,c,1\n");
    let findings = ("findings.csv", "finding_id,run_id,repo,description,category\nf1,x,r,Uno,c\n");
    let (matches, repeats) =
        (("matches.csv", "finding_id,bug_id\n"), ("runs.csv", "run_id,config,cost_usd\nx,c,0\ny,c,0\nz,d,\n"));
    let cases = [
        (Desk::with(&[("bugs.csv", "bug_id,repo,description\n")]), vec![], "The study is empty."),
        (Desk::with(&[bugs]), vec![], "The study has no runs yet."),
        (
            Desk::with(&[bugs, findings, ("matches.csv", "finding_id,bug_id\nf1,b1\n")]),
            vec![],
            "x reaches a recall of 100.0%",
        ),
        (
            Desk::with(&[bugs, matches, repeats, ("duplicates.csv", "finding_a,finding_b\n")]),
            vec![],
            "No configuration finds any",
        ),
        (Desk::small(), vec!["--repo", "org/alpha", "--language", "Go"], "The filter leaves no repository."),
        (Desk::small(), vec!["--severity", "medium"], "no reference bugs in view"),
        (Desk::small(), vec!["--repo", "org/beta", "--config", "C"], "The filter leaves no scored run."),
    ];
    for (desk, filter, sentence) in cases {
        let desk = desk.imported();
        desk.ok(
            &[&["report", "s.probe", "-o", "out", "--format", "svg", "--permutations", "100"], &filter[..]].concat()
        );
        let page = desk.text("out/index.html");
        let page = page.split_once("</style>").unwrap().1;
        assert_says(page, &[sentence]);
        assert!(
            !page.split(|letter: char| !letter.is_alphabetic()).any(|word| word == "NaN" || word == "inf"),
            "{sentence}"
        );
    }
}
