use std::fs;

use probe_plan::{Tree, archive, unpack};
use tar::{EntryType, Header};

use crate::script::{FILE, FOLDER, Script, absent};

const LINK: &str = "120000";

fn listing(tree: &Tree) -> Vec<String> {
    let mut tar = tar::Archive::new(tree.tar.as_slice());
    let line = |entry: std::io::Result<tar::Entry<_>>| {
        let entry = entry.unwrap();
        let header = entry.header();
        assert_eq!([header.uid(), header.gid(), header.mtime()].map(Result::unwrap), [1000, 1000, 946_684_800]);
        format!("{:?} {:o} {}", header.entry_type(), header.mode().unwrap(), entry.path().unwrap().display())
    };
    tar.entries().unwrap().map(line).collect()
}

#[test]
#[cfg(unix)]
fn a_tree_keeps_its_bytes_modes_and_links() {
    use std::os::unix::fs::PermissionsExt;
    let (script, long) = (Script::new(), "n".repeat(150));
    let inner = script.tree(&[(FILE, &long, script.blob([0, 255])), ("100755", "run", script.blob("#!"))]);
    let (far, near) = (script.blob(format!("bin/{long}")), script.blob("./bin/run"));
    let root = script.tree(&[(FOLDER, "bin", inner), (LINK, "far", far), (LINK, "near", near)]);
    let tree = archive(&script.snapshot(root)).unwrap();
    let binary = format!("Regular 644 bin/{long}");
    assert_eq!(
        listing(&tree),
        ["Directory 755 bin", &binary, "Regular 755 bin/run", "Symlink 777 far", "Symlink 777 near"]
    );
    assert_eq!(Tree { missing: Vec::new(), ..archive(&script.snapshot(root)).unwrap() }, tree);

    let folder = tempfile::tempdir().unwrap();
    let into = folder.path().join("new");
    unpack(&tree, &into).unwrap();
    assert_eq!(fs::read(into.join("far")).unwrap(), [0, 255]);
    assert_eq!(fs::read_link(into.join("near")).unwrap().as_os_str(), "./bin/run");
    assert_eq!(fs::metadata(into.join("bin/run")).unwrap().permissions().mode() & 0o777, 0o755);
    assert!(unpack(&tree, &into).unwrap_err().to_string().ends_with("it exists already"));
}

#[test]
fn absent_objects_submodules_and_unsafe_names_are_listed() {
    let script = Script::new();
    let text = script.blob("x");
    let inner = script.tree(&[(FILE, "config", text)]);
    let root = script.tree(&[
        (FOLDER, "..", inner),
        (FOLDER, ".GIT", inner),
        (FILE, ".git", text),
        (FILE, "a/b", text),
        (FILE, "lost", absent()),
        ("160000", "module", absent()),
    ]);
    let tree = archive(&script.snapshot(root)).unwrap();
    assert_eq!(listing(&tree), ["Directory 755 module"]);
    assert_eq!(tree.missing, ["..", ".GIT", ".git", "a/b", "lost", "module"]);
}

#[test]
#[cfg(unix)]
fn unpacking_writes_nothing_outside() {
    let link = (EntryType::Symlink, "out", "..");
    let cases = [
        (vec![(EntryType::Regular, "../stray", "")], "leaves the folder"),
        (vec![(EntryType::Regular, ".git/config", "")], "names .git"),
        (vec![link, (EntryType::Regular, "out/stray", "")], "out is a symbolic link"),
        (vec![link, (EntryType::Directory, "out", "")], "out is a symbolic link"),
        (vec![(EntryType::Link, "hard", "../stray")], "not a file, a folder or a symbolic link"),
    ];
    for (entries, expected) in cases {
        let mut tar = tar::Builder::new(Vec::new());
        for (kind, path, target) in entries {
            let mut header = Header::new_gnu();
            header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
            header.set_link_name_literal(target).unwrap();
            header.set_entry_type(kind);
            header.set_size(0);
            header.set_cksum();
            tar.append(&header, std::io::empty()).unwrap();
        }
        let folder = tempfile::tempdir().unwrap();
        let tree = Tree { tar: tar.into_inner().unwrap(), missing: Vec::new() };
        let message = unpack(&tree, &folder.path().join("into")).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
