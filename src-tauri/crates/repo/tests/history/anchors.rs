use probe_model::Job;
use probe_repo::{Error, Lineage, Unanchored};

use crate::script::{Script, assert_fails, function, functions, scope};

/// A snapshot whose `src/a.py` has the functions alpha (lines 1 to 4), beta (6 to 9) and gamma (11 to 14).
fn start() -> (Script, String) {
    let mut script = Script::new();
    script.write("src/a.py", functions("alpha beta gamma")).write("src/b.py", functions("delta"));
    let snapshot = script.write("tools/c.py", functions("epsilon")).write("README.md", "Read me\n").commit("Snapshot");
    (script, snapshot)
}

/// Commits the present files, and anchors from an empty commit after them.
fn finish(script: &mut Script, snapshot: &str) -> impl Fn(&str, u32, u32) -> String + use<> {
    script.commit("Work");
    let fix = script.commit("Fix");
    let lineage = script.lineage(snapshot);
    move |path, start, end| describe(&lineage, &fix, path, start, end)
}

fn describe(lineage: &Lineage, fix: &str, path: &str, start: u32, end: u32) -> String {
    match lineage.anchor(fix, path, start, end).unwrap() {
        Ok(it) => format!("{}:{}-{} {} {}/{}", it.path, it.start, it.end, it.method.as_str(), it.kept, it.of),
        Err(reason) => format!("{reason:?}"),
    }
}

#[test]
fn lines_are_shifted_and_followed_through_renames() {
    let (mut script, snapshot) = start();
    script.write("src/a.py", functions("new alpha beta gamma")).commit("Insert");
    script.rename("src/a.py", "lib/z.py").replace(
        "lib/z.py",
        "    result = scale_beta",
        "    check()\n    result = scale_beta",
    );
    let anchor = finish(&mut script, &snapshot);
    assert_eq!(anchor("lib/z.py", 12, 14), "src/a.py:7-8 lines 2/3");
    assert_eq!(anchor("lib/z.py", 15, 15), "src/a.py:9-9 lines 1/1");
    assert_eq!(anchor("lib/z.py", 20, 999), "src/a.py:14-15 lines 2/2");
    assert_eq!(anchor("lib/z.py", 1, 5), "NewCode");
}

#[test]
fn indentation_and_line_endings_do_not_matter() {
    let (mut script, snapshot) = start();
    script.write("src/a.py", functions("alpha beta gamma").replace("    ", "\t").replace('\n', "\r\n"));
    assert_eq!(finish(&mut script, &snapshot)("src/a.py", 7, 9), "src/a.py:7-9 lines 3/3");
}

#[test]
fn rewrapped_code_is_found_by_content() {
    let (mut script, snapshot) = start();
    script.replace("src/a.py", "(beta_total, 'metres')", "(\n        beta_total,\n        \"metres\",\n    )");
    let anchor = finish(&mut script, &snapshot);
    assert_eq!(anchor("src/a.py", 8, 11), "src/a.py:8-8 content 3/4");
    assert_eq!(anchor("src/a.py", 10, 10), "src/a.py:8-8 content 1/1");
    assert_eq!(anchor("src/a.py", 11, 11), "src/a.py:8-8 content 1/1");
}

#[test]
fn moved_code_is_found_but_a_copy_is_new() {
    let (mut script, snapshot) = start();
    script.write("src/a.py", functions("alpha gamma")).write("src/b.py", functions("delta beta gamma"));
    script.replace("src/b.py", "    result = scale_beta", "    check_the_total()\n    result = scale_beta");
    let anchor = finish(&mut script, &snapshot);
    assert_eq!(anchor("src/b.py", 7, 7), "src/a.py:7-7 content 1/1");
    assert_eq!(anchor("src/b.py", 10, 10), "src/a.py:9-9 content 1/1");
    assert_eq!(anchor("src/b.py", 8, 8), "src/a.py:6-9 function 0/1");
    assert_eq!(anchor("src/b.py", 12, 15), "NewCode");
}

#[test]
fn a_rewritten_line_falls_back_on_its_function() {
    let (mut script, snapshot) = start();
    script.replace("src/a.py", "beta_total = measure_beta(argument)", "beta_total = estimate(argument) + 1");
    assert_eq!(finish(&mut script, &snapshot)("src/a.py", 7, 7), "src/a.py:6-9 function 0/1");
}

#[test]
fn trivial_lines_do_not_tie_new_code_to_the_code_that_it_replaces() {
    let (mut script, snapshot) = start();
    script.replace("src/a.py", &function("beta"), &function("other"));
    let anchor = finish(&mut script, &snapshot);
    for (start, end) in [(6, 9), (8, 10), (9, 9)] {
        assert_eq!(anchor("src/a.py", start, end), "NewCode");
    }
}

#[test]
fn a_name_inside_an_unrelated_line_is_no_match() {
    let (mut script, snapshot) = start();
    script.write("src/a.py", format!("from tools import (\n    measure_gamma,\n)\n{}", functions("alpha beta")));
    assert_eq!(finish(&mut script, &snapshot)("src/a.py", 2, 2), "NewCode");
}

#[test]
fn code_with_two_equally_good_sources_is_not_anchored() {
    let mut script = Script::new();
    script.write("src/a.py", functions("alpha") + "x = 1\n" + &functions("twin")).write("src/c.py", "");
    let snapshot = script.write("src/b.py", functions("beta") + "y = 2\n" + &functions("twin")).commit("Snapshot");
    script
        .write("src/a.py", functions("alpha"))
        .write("src/b.py", functions("beta"))
        .write("src/c.py", functions("twin"));
    assert_eq!(finish(&mut script, &snapshot)("src/c.py", 1, 4), "NewCode");
}

#[test]
fn what_cannot_be_anchored_has_a_reason() {
    let (mut script, snapshot) = start();
    script.write("src/new.py", functions("new")).write("src/binary.py", b"\0").rename("tools/c.py", "src/c.py");
    let anchor = finish(&mut script, &snapshot);
    assert_eq!(anchor("src/new.py", 1, 4), "NewFile");
    assert_eq!(anchor("src/c.py", 2, 2), "NotAudited(\"tools/c.py\")");
    assert_eq!(anchor("src/binary.py", 1, 1), "Unreadable(\"binary\")");
    assert_eq!(anchor("README.md", 1, 1), "NotSource");
    for path in ["src/absent.py", "../a.py", "/src/a.py", "src/a.py/b.py"] {
        assert_eq!(anchor(path, 1, 1), "NoSuchFile");
    }
    for (start, end) in [(0, 1), (16, 17), (3, 2)] {
        assert_eq!(anchor("src/a.py", start, end), "NoSuchLines { lines: 15 }");
    }
    assert_fails(script.lineage(&snapshot).anchor(&snapshot, "src/a.py", 1, 1), "is not in the window");
}

#[test]
fn a_snapshot_off_the_chain_anchors_fixes_before_and_after_its_merge() {
    let (mut script, base) = start();
    script.write("src/a.py", functions("side alpha beta gamma")).replace("src/a.py", "measure_gamma", "weigh_gamma");
    let snapshot = script.commit("On the branch");
    let branch = script.files["src/a.py"].clone();
    let early = script.checkout(&base).replace("src/a.py", "scale_beta", "grow_beta").commit("Fix before the merge");
    let merge =
        script.write("src/a.py", branch).replace("src/a.py", "scale_beta", "grow_beta").merge(&snapshot, "Merge");
    let late = script.commit("Fix after the merge");

    let lineage = script.lineage(&snapshot);
    assert_eq!(describe(&lineage, &early, "src/a.py", 8, 8), "src/a.py:13-13 lines 1/1");
    assert_eq!(describe(&lineage, &late, "src/a.py", 2, 3), "src/a.py:2-3 lines 2/2");
    assert_eq!(lineage.anchor(&merge, "src/a.py", 12, 12).unwrap(), Err(Unanchored::ChangedBeforeSnapshot));
    assert_eq!(lineage.suspects(&merge).unwrap(), []);
}

#[test]
fn a_missing_file_or_folder_costs_only_its_own_commit() {
    for (lost, path) in [("src/a.py", Some("src/a.py")), ("src", None)] {
        let (mut script, snapshot) = start();
        let broken = script.write("src/a.py", functions("one alpha beta gamma")).commit("Broken");
        script.write("src/a.py", functions("two one alpha beta gamma")).commit("After it");
        let fix = script.replace("src/a.py", "scale_alpha", "grow_alpha").commit("Fix");
        script.lose(&format!("{broken}:{lost}"));

        let lineage = script.lineage(&snapshot);
        assert_eq!((&lineage.skips()[0].commit, lineage.skips()[0].path.as_deref()), (&broken, path));
        assert_eq!(describe(&lineage, &fix, "src/a.py", 13, 13), "src/a.py:3-3 lines 1/1");
        assert!(describe(&lineage, &fix, "src/a.py", 7, 7).starts_with("Unreadable"));
    }
}

#[test]
fn the_pass_can_be_cancelled() {
    let (mut script, snapshot) = start();
    script.commit("Later");
    let (repository, job) = (script.open(), Job::default());
    job.cancel();
    let window = repository.window(None, &snapshot, "main").unwrap();
    assert!(matches!(repository.lineage(&window, &scope(), &job), Err(Error::Cancelled)));
}
