use probe_repo::{Szz, Verdict};

use crate::script::{Script, functions};

fn counts(szz: Szz) -> (Verdict, u32, u32) {
    (szz.verdict, szz.lines_before, szz.lines_after)
}

#[test]
fn changed_lines_are_dated() {
    let mut script = Script::new();
    let snapshot = script.write("src/a.py", functions("a b")).write("tests/test_a.py", "one\n").commit("Snapshot");
    let feature = script.write("src/a.py", functions("a b c d")).commit("Feature");
    script
        .write("src/a.py", functions("a b c d").replace("    ", "  "))
        .rename("src/a.py", "src/z.py")
        .commit("Indent");
    let old = script.replace("src/z.py", "scale_a", "grow_a").commit("Old");
    let new = script.replace("src/z.py", "scale_c", "grow_c").write("tests/test_a.py", "two\n").commit("New");
    let both = script.replace("src/z.py", "scale_b", "grow_b").replace("src/z.py", "scale_d", "grow_d").commit("Both");
    let guard = script.replace("src/z.py", "  return", "  check()\n  return").commit("Guard");

    let lineage = script.lineage(&snapshot);
    assert_eq!(counts(lineage.szz(&old).unwrap()), (Verdict::Before, 1, 0));
    assert_eq!(counts(lineage.szz(&new).unwrap()), (Verdict::After, 0, 1));
    assert_eq!(counts(lineage.szz(&guard).unwrap()), (Verdict::Unknown, 0, 0));
    let mixed = lineage.szz(&both).unwrap();
    assert!(mixed.to_string().ends_with(&format!("after it (1), by {}.", &feature[..12])), "{mixed}");
    assert_eq!((mixed.verdict, mixed.introducers), (Verdict::Mixed, vec![feature]));
    assert_eq!(counts(lineage.szz_within(&both, "src/z.py", 6, 9).unwrap()), (Verdict::Before, 1, 0));
    assert_eq!(counts(lineage.szz_within(&both, "src/other.py", 1, 99).unwrap()), (Verdict::Unknown, 0, 0));
}

#[test]
fn only_code_counts() {
    let cases = [
        ("src/a.py", "# OLD\nx = 1  # OLD\n\ndef f():\n    r'''It's\n    OLD'''\n", 0),
        ("src/b.py", "x = '# OLD'\ny = '''\nOLD\n'''\nf(\n    \"\"\"OLD\"\"\"\n)\n", 3),
        ("src/c.ts", "/**\n * OLD\n */\nconst a = /[`'/]/ // OLD\n// OLD\nconst b = `x`", 0),
        ("src/d.js", "a = 'http://OLD'\nb = `\n// OLD\n`\nc = /\\/*/\nOLD / 2 /* two */\n", 3),
        ("src/e.rs", "fn f<'a>(c: &'a u8) { // OLD\n    g('\"'); // OLD\n    r#\"\" // OLD\"#;\n}\n", 1),
        ("src/f.go", "s := `\\`\n// OLD\nt := `\n// OLD`\n", 1),
    ];
    let mut script = Script::new();
    for (path, text, _) in cases {
        script.write(path, text);
    }
    let snapshot = script.write("src/wrap.py", "f(a, b)\n\n\ng()\n").commit("Snapshot");
    let fixes = cases.map(|(path, text, _)| script.write(path, text.replace("OLD", "NEW")).commit("Fix"));
    let wrapped = script.write("src/wrap.py", "f(a,\n  b)\ng()\n").commit("Wrap");

    let lineage = script.lineage(&snapshot);
    for (fix, (path, _, lines)) in fixes.iter().zip(cases) {
        assert_eq!(lineage.szz(fix).unwrap().lines_before, lines, "{path}");
    }
    assert_eq!(lineage.szz(&wrapped).unwrap().verdict, Verdict::Unknown);
}

#[test]
fn a_merge_brings_in_lines_from_before_and_after_the_snapshot() {
    let mut script = Script::new();
    let base = script.write("src/a.py", functions("a")).commit("Base");
    let snapshot = script.write("src/a.py", functions("a b")).commit("On the branch");
    let tip = script.write("src/a.py", functions("a b c")).commit("Further on the branch");
    script.checkout(&base).write("src/a.py", functions("z a")).commit("On main");
    let merge = script.write("src/a.py", functions("z a b c")).merge(&tip, "Merge");
    let fixes = ["b", "c"].map(|name| {
        let before = script.git.head().unwrap().target().unwrap().to_string();
        let fix = script.replace("src/a.py", &format!("scale_{name}"), "grow").commit("Fix");
        let fixed = script.files.clone();
        script.checkout(&before).files = fixed;
        script.merge(&fix, "Merge the fix")
    });

    let lineage = script.lineage(&snapshot);
    assert_eq!(counts(lineage.szz(&fixes[0]).unwrap()), (Verdict::Before, 1, 0));
    assert_eq!(lineage.szz(&fixes[1]).unwrap().introducers, [merge]);
}

#[test]
fn suspects_are_joined_and_ranked() {
    let mut script = Script::new();
    script
        .write("src/a.py", format!("import os\n{}", functions("a b c d e f")))
        .write("src/b.py", "if a:\n    b()\nc()\n");
    let snapshot = script.commit("Snapshot");
    script.replace("src/a.py", "import os", "import sys").replace(
        "src/a.py",
        "    result = scale_b",
        "    check()\n    result = scale_b",
    );
    let fix =
        script.replace("src/a.py", "measure_e", "weigh_e").replace("src/a.py", "measure_f", "weigh_f").commit("Fix");
    let indent = script.replace("src/b.py", "c()", "    c()").commit("Fix the indentation");

    let lineage = script.lineage(&snapshot);
    let lines = |fix: &str| lineage.suspects(fix).unwrap().iter().map(|it| (it.start, it.end)).collect::<Vec<_>>();
    assert_eq!(lines(&fix), [(23, 28), (8, 9), (1, 1)]);
    assert_eq!(lines(&indent), [(3, 3)]);
}
