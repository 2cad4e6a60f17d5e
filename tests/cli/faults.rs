//! A write that fails, or a process that dies in the middle of one, leaves what was there before.

use crate::auditing::{auditor, prepared};
use crate::model_server::Model;
use crate::support::{Desk, PROBE, fixture, words};

/// A limit on the size of files stands in for a full disk, and its signal for a kill in the middle of a write.
/// Returns how many tries failed before the limit let one through.
fn with_ever_more_room(desk: &Desk, line: &str, check: impl Fn()) -> usize {
    for (tries, blocks) in (0..).zip(std::iter::successors(Some(1), |blocks| Some(blocks * 2))) {
        let trap = if tries % 2 == 0 { "trap '' XFSZ;" } else { "" };
        let script = format!("{trap} ulimit -c 0; ulimit -f {blocks}; exec '{PROBE}' {line}");
        let output = desk.command("sh", &["-c", &script]).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        match output.status.code() {
            Some(0) => return tries,
            Some(code) => {
                assert!(code == 1 && !said.is_empty() && !said.contains("panicked"), "{line}: {code}: {said}")
            }
            None => assert!(trap.is_empty(), "{line} died: {said}"),
        }
        assert!(tries < 20, "{line}: {said}");
        check();
    }
    unreachable!()
}

#[test]
fn an_import_that_is_cut_short_leaves_the_earlier_study() {
    let desk = Desk::small().imported();
    let before = desk.bytes("s.probe");
    desk.replace("in/runs.csv", ",B,", ",Renamed,");
    assert!(
        with_ever_more_room(&desk, "import in -o s.probe --force", || assert!(desk.bytes("s.probe") == before)) > 5
    );
    assert!(desk.bytes("s.probe") != before);
}

#[test]
fn an_export_or_a_copy_that_is_cut_short_leaves_the_earlier_one() {
    let desk = Desk::small().imported();
    desk.ok(&words("example paper -o paper.probe"));
    for format in ["csv", "jsonl", "parquet"] {
        desk.ok(&words(&format!("export s.probe -o {format} --format {format}")));
        let files = || {
            desk.names_in(format)
                .into_iter()
                .filter(|name| !name.starts_with('.'))
                .map(|name| desk.bytes(&format!("{format}/{name}")))
        };
        let before: Vec<_> = files().collect();
        assert!(
            with_ever_more_room(
                &desk,
                &format!("export paper.probe -o {format} --format {format} --force"),
                || assert!(files().eq(before.clone()))
            ) > 2
        );
    }
    let before = desk.bytes("s.probe");
    assert!(
        with_ever_more_room(&desk, "copy paper.probe -o s.probe --force", || assert!(desk.bytes("s.probe") == before))
            > 5
    );
}

#[test]
fn a_migration_that_is_cut_short_leaves_the_old_study_readable() {
    let desk = Desk::empty();
    desk.write("s.probe", std::fs::read(fixture("format-1.probe")).unwrap());
    let digest = desk.digest("s.probe");
    assert!(
        with_ever_more_room(&desk, "rename s.probe --config A Z", || assert_eq!(desk.digest("s.probe"), digest)) > 5
    );
    assert!(desk.table("leaderboard", &[]).column("config").contains(&"Z"));
}

#[test]
fn stages_that_run_out_of_room_end_as_undisturbed_ones_do() {
    let model = Model::new(auditor);
    let (desk, undisturbed) = (prepared(&model), prepared(&model));
    for stage in ["mine s.probe --rules-only", "audit s.probe --model m --tree both"] {
        assert!(with_ever_more_room(&desk, stage, || drop(desk.ok(&words("verify s.probe")))) > 5);
        undisturbed.ok(&words(stage));
    }
    assert_eq!(desk.stored("findings"), undisturbed.stored("findings"));
    assert_eq!(desk.stored("bugs"), undisturbed.stored("bugs"));
}
