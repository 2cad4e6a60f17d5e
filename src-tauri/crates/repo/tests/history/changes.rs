use probe_repo::{Hunk, Role};

use crate::script::{SUBMODULE, Script, functions, scope};

#[test]
fn a_change_has_renames_roles_and_hunks() {
    let mut script = Script::new();
    script
        .write("src/old.py", functions("a b c"))
        .write("src/gone.py", "x = 1\n")
        .write("notes", "A file\n")
        .commit("Base");
    script.rename("src/old.py", "src/new.py").replace("src/new.py", "scale_b", "grow_b").files.remove("src/gone.py");
    script.rename("notes", "notes/a.md").write("tests/test_a.py", "a\nb\n").write("src/vendor/six.py", "six\n");
    let commit = script.commit("Change");

    let change = script.open().change(&commit, &scope()).unwrap();
    let hunk = |old_start, old_lines, new_start, new_lines| vec![Hunk { old_start, old_lines, new_start, new_lines }];
    let files =
        change.files.iter().map(|it| (it.old_path.as_deref(), it.new_path.as_deref(), it.role, it.hunks.clone()));
    assert_eq!(
        files.collect::<Vec<_>>(),
        [
            (Some("notes"), Some("notes/a.md"), Role::Other, vec![]),
            (Some("src/gone.py"), None, Role::Source, hunk(1, 1, 0, 0)),
            (Some("src/old.py"), Some("src/new.py"), Role::Source, hunk(8, 1, 8, 1)),
            (None, Some("src/vendor/six.py"), Role::Generated, hunk(0, 0, 1, 1)),
            (None, Some("tests/test_a.py"), Role::Test, hunk(0, 0, 1, 2)),
        ]
    );
}

#[test]
fn hunks_deep_in_a_long_file_keep_their_numbers() {
    let mut script = Script::new();
    script.write("src/a.py", (1..=1000).map(|line| format!("line {line}\n")).collect::<String>()).commit("Base");
    let commit = script
        .replace("src/a.py", "line 400\n", "line 400\nnew\n")
        .replace("src/a.py", "line 700\n", "")
        .commit("Edit");
    assert_eq!(
        script.open().change(&commit, &scope()).unwrap().files[0].hunks,
        [
            Hunk { old_start: 400, old_lines: 0, new_start: 401, new_lines: 1 },
            Hunk { old_start: 700, old_lines: 1, new_start: 700, new_lines: 0 }
        ]
    );
}

#[test]
fn unreadable_files_are_skipped_with_a_reason() {
    let mut script = Script::new();
    script.commit("Base");
    script.write("a.png", b"\0").write("b", SUBMODULE).write("c.py", "x\n".repeat(3 << 20)).write("d.py", "lost\n");
    let commit = script.write("e.py", b"caf\xe9\r\n").commit("Add");
    script.lose("main:d.py");

    let change = script.open().change(&commit, &scope()).unwrap();
    let reasons: Vec<_> = change.files.iter().map(|file| file.skipped.as_ref()?.split(' ').next()).collect();
    assert_eq!(reasons, [Some("binary"), Some("submodule"), Some("huge"), Some("missing"), None]);
    let patch = script.open().patch(&commit, None, 10_000).unwrap();
    assert!(patch.contains("+++ b/a.png\n[not shown: binary]\n") && patch.contains("    1 +caf\u{fffd}\n"), "{patch}");
}

#[test]
fn source_follows_a_root_that_moves() {
    let mut script = Script::new();
    let snapshot = script.write("src/a.py", functions("a")).write("src/b.py", functions("b")).commit("Base");
    script.rename("src/a.py", "packages/kit/src/a.py").rename("src/b.py", "packages/kit/src/b.py").commit("Move");
    script.replace("packages/kit/src/a.py", "scale", "grow").write("packages/kit/src/new.py", "new\n");
    let fix = script.write("packages/site/src/page.py", "page\n").commit("Fix");

    let roles: Vec<Role> = script.lineage(&snapshot).change(&fix).unwrap().files.iter().map(|file| file.role).collect();
    assert_eq!(roles, [Role::Source, Role::Source, Role::Other]);
}

#[test]
fn a_patch_numbers_its_lines_and_states_its_cut() {
    let mut script = Script::new();
    script.write("src/a.py", "one\ntwo\nthree\n").commit("Base");
    let commit = script.write("src/a.py", "one\n2\n2.5\nthree").write("README.md", "Read me\n").commit("Edit");
    let repository = script.open();

    let code = repository.patch(&commit, Some(&["src".to_owned()]), 10_000).unwrap();
    let expected = [
        "--- a/src/a.py",
        "+++ b/src/a.py",
        "@@ -1,3 +1,4 @@",
        "    1     1  one",
        "    2       -two",
        "    3       -three",
        "          2 +2",
        "          3 +2.5",
        "          4 +three",
    ];
    assert_eq!(code.lines().collect::<Vec<_>>(), expected);
    let cut = repository.patch(&commit, None, code.len()).unwrap();
    assert_eq!(cut, format!("{code}[cut at {} bytes; not shown in full: README.md]\n", code.len()));
}
