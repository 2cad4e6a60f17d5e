use std::collections::BTreeSet;

use probe_formats::findings::{self, Options, relative_path};
use serde_json::json;

use crate::{OPTIONS, assert_warns};

fn snapshot() -> BTreeSet<String> {
    ["setup.py", "core.py", "ledger/core.py", "ledger/io/util.py", "tests/util.py"].map(str::to_owned).into()
}

#[track_caller]
fn check(options: Options, cases: &[(&str, &str)]) {
    for (given, expected) in cases {
        assert_eq!(relative_path(given, &options), *expected, "{given}");
    }
}

#[test]
fn paths_are_tidied_and_cut_at_the_repository_s_name() {
    check(
        OPTIONS,
        &[
            (r".\src\\a.py", "src/a.py"),
            ("src/old/../a%20b.py", "src/a%20b.py"),
            ("ledger/core.py", "ledger/core.py"),
            ("src/../../a.py", "../a.py"),
            ("./", "."),
            ("file:///home/me/ledger/src/a%20b+%2541.py", "src/a b+%41.py"),
            ("file:///c%3A/Work/Ledger/a.py", "a.py"),
            ("/home/me/ledger/ledger/core.py", "ledger/core.py"),
            ("/home/me/work/ledger/ledger/core.py", "ledger/core.py"),
            ("/home/runner/work/ledger/ledger/ledger/core.py", "ledger/core.py"),
            (r"D:\a\ledger\ledger\setup.py", "setup.py"),
            ("/venv/site-packages/ledger/core.py", "/venv/site-packages/ledger/core.py"),
            ("file:///C:/dev/a.js", "C:/dev/a.js"),
            ("file://localhost/opt/a.py", "/opt/a.py"),
            ("file://server/share/a.py", "//server/share/a.py"),
        ],
    );
}

#[test]
fn the_root_comes_first() {
    let rooted = |root| Options { root: Some(root), ..OPTIONS };
    check(rooted("/app/"), &[("/app/ledger/core.py", "ledger/core.py"), ("/application/a.py", "/application/a.py")]);
    check(rooted("/app"), &[("file:/app/a.py", "a.py"), ("/app/../a.py", "/a.py"), ("app/a.py", "app/a.py")]);
    check(rooted(r"c:\My Code"), &[("file:///C:/my%20code/Src/A.py", "Src/A.py"), (r"\\?\C:\My Code\a.py", "a.py")]);
    check(rooted(r"\\server\share"), &[("file://server/share/a.py", "a.py")]);
    check(rooted("checkout"), &[("./checkout/a.py", "a.py")]);
    check(rooted("."), &[("src/a.py", "src/a.py")]);
}

#[test]
fn the_snapshot_settles_a_path_unless_it_may_mean_another_file() {
    check(
        Options { files: Some(&snapshot()), ..OPTIONS },
        &[
            ("/ci/build/ledger/core.py", "ledger/core.py"),
            ("/ci/build/core.py", "core.py"),
            ("/home/ledger/checkout/tests/util.py", "tests/util.py"),
            ("/ci/build/util.py", "/ci/build/util.py"),
            ("/ci/build/tests/setup.py", "/ci/build/tests/setup.py"),
            ("/home/me/ledger/docs/setup.py", "docs/setup.py"),
            ("/venv/site-packages/other/core.py", "/venv/site-packages/other/core.py"),
            ("b/ledger/core.py", "ledger/core.py"),
            ("io/util.py", "ledger/io/util.py"),
            ("util.py", "util.py"),
            ("docs/setup.py", "docs/setup.py"),
            ("tests/ledger/core.py", "tests/ledger/core.py"),
            ("../ledger/core.py", "../ledger/core.py"),
        ],
    );
}

#[test]
fn doubtful_paths_are_kept_with_one_warning_for_each_kind() {
    let paths = ["setup.py", "/opt/a.py", "../b.py", "new.py", "new.py", "newer.py", "io/util.py"];
    let text = json!(paths.map(|path| json!({"title": "Wrong", "file": path}))).to_string();
    let findings = findings::read(text.as_bytes(), "out", &Options { files: Some(&snapshot()), ..OPTIONS }).unwrap();
    assert_eq!(findings.rows.len(), paths.len());
    assert_warns(
        &findings,
        &[
            "out: kept 1 finding whose path could not be made relative",
            "1 finding whose path leaves the repository: ../b.py",
            "3 findings whose path is not in the snapshot: new.py and newer.py",
            "guessed: io/util.py as ledger/io/util.py",
        ],
    );
}
