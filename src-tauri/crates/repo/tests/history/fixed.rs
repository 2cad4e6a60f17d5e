//! Applying patches and later commits to a snapshot.

use probe_repo::{Fix, FixedTree, Stretch, Tests, check_patch};
use proptest::prelude::*;

use crate::script::{Script, assert_fails, functions, scope};

const FILE: &str = "src/a.py";

fn started(text: &str) -> (Script, String) {
    let mut script = Script::new();
    let snapshot = script.write(FILE, text).write("tests/test_a.py", "pass\n").commit("Start");
    (script, snapshot)
}

fn build(script: &Script, snapshot: &str, fixes: &[Fix]) -> FixedTree {
    let fixes: Vec<_> = fixes.iter().map(|&fix| (fix, true)).collect();
    script.open().fixed_tree(snapshot, &scope(), &fixes).unwrap()
}

fn text(tree: &FixedTree, path: &str) -> Option<String> {
    tree.repository.snapshot(&tree.commit).unwrap().text(path).unwrap()
}

fn patch(hunks: &str) -> String {
    format!("--- a/{FILE}\n+++ b/{FILE}\n{hunks}")
}

fn lines(start: u32, end: u32) -> Option<Stretch> {
    Some(Stretch { file: FILE.to_owned(), start, end })
}

fn faults(tree: &FixedTree) -> Vec<&str> {
    tree.repairs.iter().map(|repair| repair.fault.as_deref().unwrap_or("applied")).collect()
}

#[test]
fn hunks_are_found_by_their_text_and_keep_their_places_on_both_trees() {
    let (script, snapshot) = started("a\nb\nc\nd\ne\nf\ng\n");
    let (late, early) = (patch("@@ -90,3 +90,2 @@\n e\n-f\n g\n"), patch("@@ -1,2 +1,4 @@\n a\n+x\n+y\n b\n"));
    let tree = build(&script, &snapshot, &[Fix::Patch(&late), Fix::Patch(&early)]);
    assert_eq!(text(&tree, FILE).unwrap(), "a\nx\ny\nb\nc\nd\ne\ng\n");
    let places: Vec<_> = tree
        .repairs
        .iter()
        .flat_map(|it| &it.hunks)
        .map(|it| (it.buggy.clone(), it.fixed.clone(), it.offset))
        .collect();
    assert_eq!(places, [(lines(6, 6), lines(7, 7), Some(-85)), (lines(1, 2), lines(2, 3), Some(0))]);
    assert_eq!(tree.in_snapshot(&lines(5, 8).unwrap()), lines(3, 7));
    assert!(script.git.find_commit(tree.commit.parse().unwrap()).is_err(), "the clone is not written to");
}

#[test]
fn a_stated_line_never_decides_between_two_places() {
    let (script, snapshot) = started("def f():\n  p\n  q\n  r\ndef g():\n  p\n  q\n  r\nend\n");
    let hunk = "\n   p\n-  q\n+  Q\n   r\n";
    let (bare, headed) = (patch(&format!("@@ -2,3 +2,3 @@{hunk}")), patch(&format!("@@ -2,3 +2,3 @@ def g():{hunk}")));
    assert_eq!(
        faults(&build(&script, &snapshot, &[Fix::Patch(&bare)])),
        ["a hunk of src/a.py fits in more than one place"]
    );
    assert_eq!(build(&script, &snapshot, &[Fix::Patch(&headed)]).repairs[0].hunks[0].buggy, lines(7, 7));
}

#[test]
fn a_fix_applies_wholly_or_not_at_all_in_any_order_and_once() {
    let (script, snapshot) = started("a\nb\nc\n");
    let (first, second) = (patch("@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n"), patch("@@ -1,3 +1,3 @@\n a\n-B\n+BB\n c\n"));
    let (twin, half) =
        (first.replace("-1,3 +1,3", "-8,3 +9,3"), patch("@@ -1,1 +1,1 @@\n-a\n+A\n@@ -9,1 +9,1 @@\n-z\n+Z\n"));
    let tree = build(&script, &snapshot, &[&second, &half, &first, &twin].map(|patch| Fix::Patch(patch)));
    assert_eq!(faults(&tree), ["applied", "a hunk of src/a.py is not in it", "applied", "applied"]);
    assert_eq!(text(&tree, FILE).unwrap(), "a\nBB\nc\n");
    assert!(
        tree.repairs[2].fingerprint == tree.repairs[3].fingerprint
            && tree.repairs[0].fingerprint != tree.repairs[2].fingerprint
    );
}

#[test]
fn tests_and_change_logs_stay_out_and_line_endings_stay_as_they_are() {
    let (script, snapshot) = started("a\r\nb\r\nc");
    let whole = patch("@@ -1,3 +1,4 @@\n a\n+x\n b\n c\n\\ No newline at end of file\n")
        + "--- a/tests/test_a.py\n+++ b/tests/test_a.py\n@@ -1 +1 @@\n-pass\n+assert x\n"
        + "--- /dev/null\n+++ b/CHANGES.rst\n@@ -0,0 +1 @@\n+Fixed.\n--- /dev/null\n+++ b/src/new.py\n@@ -0,0 +1 @@\n+n\n";
    for whole in [whole.clone(), whole.replace('\n', "\r\n")] {
        let tree = build(&script, &snapshot, &[Fix::Patch(&whole)]);
        let texts = [FILE, "tests/test_a.py", "CHANGES.rst", "src/new.py"].map(|path| text(&tree, path));
        assert_eq!(
            texts.each_ref().map(Option::as_deref),
            [Some("a\r\nx\r\nb\r\nc"), Some("pass\n"), None, Some("n\n")]
        );
        let tests = script.open().hidden_tests(&snapshot, &scope(), Tests::Of(Fix::Patch(&whole))).unwrap().unwrap();
        assert_eq!(tree.with_tests(&snapshot, &tests).unwrap().text("tests/test_a.py").unwrap().unwrap(), "assert x\n");
    }
}

#[test]
fn what_is_no_patch_or_leaves_the_repository_is_refused() {
    assert_fails(check_patch("Dear maintainer,\n"), "not a patch");
    assert_fails(check_patch(&patch("@@ -1,3 +1,3 @@\n a\n")), "not a patch");
    for path in ["../x", ".git/config", "src//x"] {
        assert_fails(
            check_patch(&format!("--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+x\n")),
            "no path in a repository",
        );
    }
}

#[test]
fn a_later_commit_is_carried_back_through_a_rename_unless_it_rests_on_later_code() {
    let (mut script, snapshot) = started(&functions("one two three four"));
    script.rename(FILE, "src/b.py").replace("src/b.py", "def one", "from math import floor\n\ndef one");
    script.replace("src/b.py", "measure_four(argument)", "weigh(argument, 4)").commit("Rework");
    let moved = script
        .replace("src/b.py", "two_total, 'metres'", "two_total, 'feet'")
        .write("tests/test_a.py", "x\n")
        .commit("Fix");
    let imports = script.replace("src/b.py", "measure_three(argument)", "floor(argument)").commit("Fix");
    let rewritten = script.replace("src/b.py", "weigh(argument, 4)", "weigh(argument, 5)").commit("Fix");
    let untouched = script.write("README.md", "Words.\n").commit("Fix");
    let tree = build(&script, &snapshot, &[&moved, &imports, &rewritten, &untouched].map(|commit| Fix::Commit(commit)));
    let expected = [
        "applied",
        "it uses `floor`, which src/a.py got only after the snapshot",
        "it changes lines of src/a.py that differ in the snapshot",
        "it changes no line of the snapshot's source",
    ];
    assert_eq!(faults(&tree), expected);
    assert_eq!(
        text(&tree, FILE).unwrap(),
        functions("one two three four").replace("two_total, 'metres'", "two_total, 'feet'")
    );
    assert_eq!(
        (text(&tree, "tests/test_a.py").unwrap(), tree.repairs[0].hunks[0].buggy.clone()),
        ("pass\n".to_owned(), lines(8, 8))
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_diff_with_any_offset_gives_the_file_that_it_was_made_from(edits in prop::collection::vec(0..12u8, 1..60), shift in 0..500u32) {
        let old: String = (0..edits.len()).map(|line| format!("line {line}\n")).collect();
        let edit = |(line, edit): (usize, &u8)| match edit {
            0 => String::new(),
            1 => format!("changed {line}\n"),
            2 => format!("added {line}\nline {line}\n"),
            _ => format!("line {line}\n"),
        };
        let new: String = edits.iter().enumerate().map(edit).collect();
        prop_assume!(old != new);
        let padding = "padding\n".repeat(shift as usize);
        let (script, snapshot) = started(&(padding.clone() + &old));
        let diff = git2::Patch::from_buffers(old.as_bytes(), Some(FILE.as_ref()), new.as_bytes(), Some(FILE.as_ref()), None).unwrap().to_buf().unwrap();
        let tree = build(&script, &snapshot, &[Fix::Patch(std::str::from_utf8(&diff).unwrap())]);
        prop_assert_eq!(text(&tree, FILE).unwrap(), padding + &new);
        prop_assert!(tree.repairs[0].hunks.iter().all(|hunk| hunk.offset == Some(shift.into())));
    }

    #[test]
    fn no_text_makes_a_patch_panic(parts in prop::collection::vec(prop::sample::select(vec![
        "--- a/src/a.py\n", "+++ b/src/a.py\n", "+++ /dev/null\n", "--- /dev/null\n", "diff --git a/src/a.py b/src/a.py\n", "@@ -1 +1 @@\n",
        "@@ -1,2 +1,0 @@\n", "@@ -0,0 +99999999999999999999,1 @@\n", "@@ -1,0 +1,0 @@\n", "@@ -1,1 +1,1 @@ é\n", " a\n", "-a\n", "-b\n", "+é\n", "\\ No newline at end of file\n", "\n",
    ]), 0..9), is_headed: bool) {
        let (script, snapshot) = started("a\nb\n");
        let text = if is_headed { patch(&parts.concat()) } else { parts.concat() };
        let repair = &build(&script, &snapshot, &[Fix::Patch(&text)]).repairs[0];
        prop_assert_eq!(repair.is_applied, repair.fault.is_none());
    }
}
