use std::thread;
use std::time::Duration;

use probe_model::Job;
use probe_sandbox::{Built, Error};

use crate::podman::Podman;
use crate::support::*;

fn failure(build: Result<Built, Error>) -> String {
    match build {
        Err(Error::Build { log }) => log,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_build_gives_an_image_that_runs() {
    let built = build("works", "COPY greeting /greeting\nRUN tr a-z A-Z </greeting >/loud", LONG, &Job::default());
    let Built { id, log } = built.unwrap();
    assert!(id.starts_with("sha256:") && id.len() == 71 && log.contains("COPY greeting"), "{id} {log}");
    assert_eq!(engine().image_id("localhost/probe-test-works").unwrap().as_ref(), Some(&id));
    assert_eq!(printed(&engine().start(&id, &unique(), LONG).unwrap(), "cat /loud"), "HELLO");
}

#[test]
fn a_failed_build_gives_the_end_of_its_log_even_if_the_tag_exists() {
    let attempt = |steps| build("fails", steps, LONG, &Job::default());
    attempt("ENV EARLIER=build").unwrap();
    let log = failure(attempt("RUN seq 50000; echo the-cause-$((6 * 7)); exit 9"));
    assert!(log.contains("the-cause-42") && log.contains("exit status 9") && log.len() <= 32 << 10, "{log}");
    assert!(failure(attempt("COPY absent /")).contains("absent"));
    assert!(failure(attempt("NONSENSE here")).to_uppercase().contains("NONSENSE"));
    let without_dockerfile =
        engine().build(&tar_of(&[]), "Absent", "localhost/probe-test-fails", LONG, &Job::default());
    assert!(failure(without_dockerfile).contains("Absent"));
}

#[test]
fn a_build_can_time_out_or_be_cancelled() {
    let log = failure(build("slow", "RUN sleep 20; false", Duration::from_secs(2), &Job::default()));
    assert!(log.contains("timed out after 2 seconds"), "{log}");

    let (job, step) = (Job::default(), format!("sleep 20.{}", unique()));
    thread::scope(|scope| {
        scope.spawn(|| {
            eventually(|| is_alive(&step));
            job.cancel();
        });
        assert!(matches!(build("slow", &format!("RUN {step}; false"), LONG, &job), Err(Error::Cancelled)));
    });
}

#[test]
fn a_missing_image_is_named() {
    let absent = "localhost/probe-test-absent";
    assert_eq!(engine().image_id(absent).unwrap(), None);
    assert!(matches!(engine().start(absent, "nobody", LONG), Err(Error::NoImage(name)) if name == absent));
    for name in ["", "two words", "../info", "a?b"] {
        assert!(matches!(engine().image_id(name), Err(Error::Invalid(_))), "{name}");
    }
}

#[test]
fn an_image_without_a_shell_fails_to_start_and_leaves_nothing() {
    let (image, owner) = (build("bare", "RUN rm /bin/sh", LONG, &Job::default()).unwrap().id, unique());
    let problem = engine().start(&image, &owner, LONG).unwrap_err().to_string();
    assert!(problem.contains("/bin/sh"), "{problem}");
    assert_eq!(listed(&owner, "{{.ID}}"), "");
}

#[test]
fn a_build_on_debian_installs_packages_that_then_work_without_a_network() {
    let steps = "RUN apt-get update && apt-get install -y --no-install-recommends tree
        RUN python3 -m venv /venv && /venv/bin/pip install six==1.16.0";
    let context = tar_of(&[("Dockerfile", format!("FROM {}\n{steps}", Podman::shared().debian()).as_bytes())]);
    let built = engine().build(&context, "Dockerfile", "localhost/probe-test-packages", LONG * 3, &Job::default());
    let container = engine().start(&built.unwrap().id, &unique(), LONG).unwrap();
    container.upload("/repo", &tar_of(&[("main.py", b"import six; print(six.__version__)")])).unwrap();
    let script = "cd /repo && git init -q && git add . && tree >/dev/null && /venv/bin/python main.py";
    assert_eq!(printed(&container, script), "1.16.0");

    // Here the first process is dash, not BusyBox's shell.
    printed(&container, "(sleep 0.1 &); sleep 1");
    eventually(|| !printed(&container, "cat /proc/[0-9]*/stat || true").contains(") Z "));
}
