use probe_repo::{Role, Scope, Size, Snapshot};

use crate::script::{SUBMODULE, Script, assert_fails, scope};

/// The script is returned too, because its folder has to outlive the snapshot.
fn snapshot(files: &[(&str, &[u8])]) -> (Snapshot, Script) {
    let mut script = Script::new();
    for (path, content) in files {
        script.write(path, content);
    }
    let commit = script.commit("Snapshot");
    (script.open().snapshot(&commit).unwrap(), script)
}

#[test]
fn audited_files_are_source_under_the_root() {
    let scope = Scope::new("./src/", &["src/migrations".to_owned(), "src/*_table.py".to_owned()]).unwrap();
    for path in "src/a.py src/b/c.tsx src/testing.py src/a.test-d.ts src/a.go src/a.rs src/b/c_table.py".split(' ') {
        assert!(scope.audits(path), "{path}");
    }
    let others = "a.py srcs/a.py src/a.md src/tests/a.py src/b/__tests__/a.js src/test_a.py src/a_test.py src/conftest.py \
                  src/a.test.ts src/a.spec.js src/a.d.ts src/a_test.go src/testdata/a.go src/tests.rs \
                  src/migrations/b/a.py src/a_table.py";
    for path in others.split(' ') {
        assert!(!scope.audits(path), "{path}");
    }
    assert!(Scope::new("", &[]).unwrap().audits("a.py"));
    assert_eq!(Scope::new("vendor/test", &[]).unwrap().role("vendor/test/a.py"), Role::Source);
    assert_fails(Scope::new("../src", &[]), "has to be a folder in the repository");
    assert_fails(Scope::new("src", &["[".to_owned()]), "exclude pattern is not valid");
}

#[test]
fn odd_files_keep_their_lines() {
    let (snapshot, _script) = snapshot(&[
        ("src/crlf.py", b"one\r\ntwo\r\nthree"),
        ("src/latin.py", b"caf\xe9\n\xf0\nform\x0cfeed\n"),
        ("src/empty.js", b""),
        ("src/image.png", b"\x89PNG\0"),
        ("src/module.py", SUBMODULE.as_bytes()),
    ]);
    assert_eq!(snapshot.lines("src/crlf.py", 2, 9).unwrap().unwrap(), "two\nthree");
    assert_eq!(snapshot.lines("src/latin.py", 3, 3).unwrap().unwrap(), "form\x0cfeed");
    for (start, end) in [(0, 1), (4, 4), (2, 1)] {
        assert_eq!(snapshot.lines("src/crlf.py", start, end).unwrap(), None);
    }
    for path in ["src/image.png", "src/module.py", "src", "absent"] {
        assert_eq!(snapshot.text(path).unwrap(), None);
    }
    assert_eq!(snapshot.measure(&scope()).unwrap(), Size { files: 3, lines: 6, language: "Python".to_owned() });
}

#[test]
fn a_missing_source_file_is_not_measured_as_empty() {
    let (snapshot, script) = snapshot(&[("src/a.py", b"one\n")]);
    script.lose("main:src/a.py");
    assert_fails(snapshot.measure(&scope()), "lacks the content of src/a.py");
}

#[test]
fn the_enclosing_function_is_the_innermost_with_a_name() {
    let (snapshot, _script) = snapshot(&[
        (
            "a.py",
            b"class A:\n    @cached\n    def f(self):\n        def g():\n            pass\n        return g\nx = 1\n",
        ),
        (
            "a.ts",
            b"export const f = <T>(a: T) => {\n  list.map(b => {\n    b\n  })\n}\nclass A {\n  m(): void {\n  }\n}\n",
        ),
        ("a.tsx", b"export default function () {\n  return <b>{1}</b>\n}\n"),
        ("a.js", b"A.prototype.f = function () {\n};\nconst o = {\n  'g': () => {\n  },\n};\n"),
        ("a.go", b"package a\nfunc (s *Set[T]) Add() {\n}\nfunc New() {\n}\n"),
        ("a.rs", b"impl<T> Set<T> {\n    fn add() {\n    }\n}\n"),
        ("a.md", b"def f():\n"),
    ]);
    for (path, start, end, expected) in [
        ("a.py", 5, 5, "A.f.g 4-5"),
        ("a.py", 5, 6, "A.f 2-6"),
        ("a.py", 6, 7, ""),
        ("a.ts", 3, 3, "f 1-5"),
        ("a.ts", 8, 8, "A.m 7-8"),
        ("a.tsx", 2, 2, "default 1-3"),
        ("a.js", 1, 1, "A.prototype.f 1-2"),
        ("a.js", 5, 5, "g 4-5"),
        ("a.go", 3, 3, "Set.Add 2-3"),
        ("a.go", 4, 4, "New 4-5"),
        ("a.rs", 3, 3, "Set.add 2-3"),
        ("a.md", 1, 1, ""),
    ] {
        let found = snapshot.enclosing(path, start, end).unwrap();
        assert_eq!(found.map(|it| format!("{} {}-{}", it.name, it.start, it.end)).unwrap_or_default(), expected);
    }
}

#[test]
fn the_suggested_root_follows_the_usual_layouts() {
    for (name, paths, expected) in [
        ("o/font-tools", "Lib/fontTools/__init__.py Snippets/a.py Snippets/b.py setup.py", "Lib/fontTools"),
        ("o/pyyaml", "yaml/__init__.py yaml/a.py docs/a.py docs/b.py docs/c.py setup.py", "yaml"),
        ("o/kit", "packages/kit/src/a.js packages/other/src/a.js packages/other/src/b.js", "packages/kit/src"),
        ("o/maps", "src/ol/a.js examples/a.js examples/b.js test/a.js", "src"),
        ("o/tool", "go.mod main.go internal/a.go internal/b.go", "."),
        ("o/flat", "a.py b.py", "."),
    ] {
        let files: Vec<(&str, &[u8])> = paths.split(' ').map(|path| (path, &b""[..])).collect();
        assert_eq!(snapshot(&files).0.suggest_source_root(name).unwrap(), expected, "{name}");
    }
    assert_fails(snapshot(&[("README", b"")]).0.suggest_source_root("a"), "holds no Python");
}
