use probe_sandbox::{Container, Error};

use crate::support::*;

fn uploads_can_be_changed(container: &Container) {
    let long = format!("deep/{}/é.txt", "n".repeat(150));
    let tar = tar_of(&[("src/a.txt", b"one\n"), ("./run.sh", b"#!/bin/sh\necho ran"), (&long, b"far\n")]);
    container.upload("/new/repo", &tar).unwrap();
    container.write("/other/place/note", b"noted\n").unwrap();
    let script = "cd /new/repo; echo two >>src/a.txt; touch made src/made; echo again >>/other/place/note
        cat src/a.txt deep/*/é.txt /other/place/note; ./run.sh; rm -r deep /other/place/note";
    assert_eq!(printed(container, &format!("set -e; {script}")), "one\ntwo\nfar\nnoted\nagain\nran");
}

#[test]
fn root_can_change_what_is_uploaded() {
    uploads_can_be_changed(&start());
}

#[test]
fn an_images_own_user_can_change_what_is_uploaded() {
    let container = start_built("user", "WORKDIR /tmp\nUSER 1234:2345", &unique());
    assert_eq!(printed(&container, "id -u"), "1234");
    uploads_can_be_changed(&container);

    container.write("relative", b"here").unwrap();
    assert_eq!(printed(&container, "cat /tmp/relative; stat -c ' %a %u' /tmp"), "here 1777 0");
}

#[test]
fn links_keep_their_targets() {
    let long = "t".repeat(150);
    let mut builder = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(tar::EntryType::Symlink);
    header.set_size(0);
    builder.append_link(&mut header.clone(), "long", &long).unwrap();
    header.set_link_name_literal("..//odd/./").unwrap();
    builder.append_data(&mut header, "short", std::io::empty()).unwrap();
    let container = start();
    container.upload("/repo", &builder.into_inner().unwrap()).unwrap();
    assert_eq!(printed(&container, "readlink /repo/short; readlink /repo/long"), format!("..//odd/./\n{long}"));
}

#[test]
fn a_damaged_tar_or_a_path_that_is_taken_is_refused() {
    let container = start();
    let tar = tar_of(&[("file", &noise(5000))]);
    for damaged in [&tar[..2000], &noise(2000)] {
        assert!(matches!(container.upload("/repo", damaged), Err(Error::Invalid(_))));
    }
    assert!(container.upload("/etc/passwd", &tar).is_err());
    assert!(container.write("/etc", b"").is_err());
    assert_eq!(printed(&container, "ls /repo; cut -d : -f 1 /etc/passwd"), "root");
}

#[test]
fn files_are_read_whole_or_not_at_all() {
    let (container, bytes) = (start(), noise(3 << 20));
    container.write("/data/file", b"replaced").unwrap();
    container.write("/data/file", &bytes).unwrap();
    printed(&container, "cd /data; ln -s file link; mkfifo fifo; touch empty");
    let check = || {
        assert!(container.read("/data/file", bytes.len()).unwrap().unwrap() == bytes);
        assert!(container.read("/data/link", usize::MAX).unwrap().unwrap() == bytes);
        assert_eq!(container.read("/data/empty", 0).unwrap(), Some(Vec::new()));
        assert_eq!(container.read("/data/absent", 10).unwrap(), None);
        for most in [10, bytes.len() - 1] {
            assert!(matches!(container.read("/data/file", most), Err(Error::TooLarge { .. })));
        }
        for path in ["/data", "/data/fifo"] {
            assert!(matches!(container.read(path, 10), Err(Error::Invalid(_))), "{path}");
        }
    };
    check();
    container.kill();
    check();
}
