use std::fs;
use std::path::Path;

use probe_model::Job;
use probe_repo::{Error, Repository};

use crate::script::{Script, assert_fails};

fn names(folder: &Path) -> Vec<String> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

fn source() -> (Script, String) {
    let mut script = Script::new();
    let first = script.write("src/a.py", "one\n").commit("First");
    (script, first)
}

#[test]
fn cloning_again_fetches_what_is_new() {
    let (mut script, first) = source();
    let folder = tempfile::tempdir().unwrap();
    let (url, into) = (url::Url::from_file_path(script.path()).unwrap().to_string(), folder.path().join("new/clone"));
    let job = Job::default();
    let clone = Repository::clone_from(&url, &into, &job).unwrap();
    assert_eq!(clone.default_branch().unwrap().as_deref(), Some("main"));
    assert_eq!(clone.snapshot("HEAD").unwrap().text("src/a.py").unwrap().unwrap(), "one\n");
    assert!(job.progress().done > 0);
    assert_eq!(names(&folder.path().join("new")), ["clone"]);

    let second = script.write("src/a.py", "two\n").commit("Second");
    let clone = Repository::clone_from(&url, &into, &job).unwrap();
    assert_eq!(clone.window(None, &first, "2030-01-01").unwrap().end.id, second);
}

#[test]
fn a_cancelled_or_failed_clone_leaves_nothing() {
    let (script, first) = source();
    let folder = tempfile::tempdir().unwrap();
    let clone = |job: &Job| Repository::clone_from(script.path().to_str().unwrap(), &folder.path().join("clone"), job);
    let cancelled = Job::default();
    cancelled.cancel();
    assert!(matches!(clone(&cancelled), Err(Error::Cancelled)));
    script.lose(&format!("{first}:src/a.py"));
    assert_fails(clone(&Job::default()), "cannot clone");
    assert!(names(folder.path()).is_empty());
}

#[test]
fn a_repository_of_the_users_is_never_fetched_into() {
    let (script, _) = source();
    let url = script.path().to_str().unwrap();
    let theirs = Script::new();
    theirs.git.remote("origin", url).unwrap();
    assert_fails(Repository::clone_from(url, theirs.path(), &Job::default()), "already holds something other");
    assert_eq!(theirs.git.references().unwrap().count(), 0);
}

#[test]
fn an_address_with_a_secret_is_refused_without_repeating_it() {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let folder = tempfile::tempdir().unwrap();
    let url = format!("http://user:hunter2@{}/a.git", server.server_addr());
    let message = Repository::clone_from(&url, &folder.path().join("a"), &Job::default()).unwrap_err().to_string();
    assert!(message.contains("a user name or a password") && !message.contains("hunter2"), "{message}");
    assert!(server.try_recv().unwrap().is_none());
}
