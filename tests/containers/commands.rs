use std::io::{Read, Write};
use std::thread;

use probe_model::Job;
use probe_sandbox::{Command, Ending, Error};

use crate::support::*;

#[test]
fn streams_and_exit_codes_come_back_apart() {
    let container = start();
    let output = run(&container, "echo out; echo err >&2; cat; exit 3");
    assert_eq!((output.ending, output.is_cut), (Ending::Exited(3), false));
    assert_eq!((text(&output.stdout), text(&output.stderr)), ("out\n".into(), "err\n".into()));
    assert_eq!(run(&container, "exec >&- 2>&-; sleep 3; exit 4").ending, Ending::Exited(4));
}

#[test]
fn words_variables_and_the_folder_arrive_as_given() {
    let container = start();
    let mut command = Command::shell(r#"printf '%s|' "$PWD" "$ODD" "$no_proxy" "$@""#, LONG);
    command.words.extend(["sh", "two words", "$HOME", ""].map(String::from));
    command.env = vec![("ODD".into(), "a=b\n'é'".into()), ("no_proxy".into(), "mine".into())];
    command.folder = Some("/etc".into());
    let output = container.run(&command, &Job::default()).unwrap();
    assert_eq!(text(&output.stdout), "/etc|a=b\n'é'|mine|two words|$HOME||");
}

#[test]
fn a_command_that_cannot_start_says_why() {
    let container = start();
    let attempt = |command: Command| container.run(&command, &Job::default());
    let usual = || Command::shell("true", LONG);

    let output = attempt(Command { words: vec!["absent".into()], ..usual() }).unwrap();
    assert!(output.ending == Ending::Exited(127) && text(&output.stderr).contains("absent"), "{output:?}");
    let output = attempt(Command { folder: Some("/absent".into()), ..usual() }).unwrap();
    assert!(output.ending == Ending::Exited(126) && text(&output.stderr).contains("/absent"), "{output:?}");
    for command in [
        Command { words: Vec::new(), ..usual() },
        Command { env: vec![("A=B".into(), String::new())], ..usual() },
        Command::shell("echo \0", LONG),
        Command::shell(&"x".repeat(200_000), LONG),
    ] {
        assert!(matches!(attempt(command), Err(Error::Invalid(_))));
    }
}

#[test]
fn megabytes_of_input_arrive_whole_and_may_be_ignored() {
    let container = start();
    let feed = |script: &str, stdin: Vec<u8>| {
        let command = Command { stdin, most_output: 8 << 20, ..Command::shell(script, LONG) };
        container.run(&command, &Job::default()).unwrap()
    };
    for stdin in [noise(6 << 20), vec![0x10], vec![0x1e]] {
        let echoed = feed("cat", stdin.clone());
        assert_eq!((echoed.ending, echoed.stdout.len()), (Ending::Exited(0), stdin.len()));
        assert!(echoed.stdout == stdin);
    }
    let ignored = feed("echo done; exit 5", noise(6 << 20));
    assert_eq!((ignored.ending, text(&ignored.stdout)), (Ending::Exited(5), "done\n".into()));
}

#[test]
fn long_output_keeps_its_head_and_its_tail() {
    let container = start();
    let bounded = |script: &str, most_output| {
        container.run(&Command { most_output, ..Command::shell(script, LONG) }, &Job::default()).unwrap()
    };
    let output = bounded("seq 300000; echo short >&2", 1000);
    let kept = text(&output.stdout);
    assert!(output.is_cut && kept.len() == 1000 && output.stderr == b"short\n");
    assert!(kept.starts_with("1\n2\n") && kept.contains("cut from 1988895 bytes") && kept.ends_with("\n300000\n"));

    for (most, kept, is_cut) in [(7, "abcdefg", false), (5, "abefg", true), (0, "", true)] {
        let output = bounded("printf abcdefg >&2", most);
        assert_eq!((text(&output.stderr).as_str(), output.is_cut), (kept, is_cut));
    }
}

#[test]
fn a_background_child_does_not_hold_up_its_parent() {
    let (container, child) = (start(), sleeper());
    assert_eq!(printed(&container, &format!("{child} & echo started")), "started");
    eventually(|| is_alive(&child));
    assert_eq!(run(&container, "while echo more; do usleep 1000; done & exit 6").ending, Ending::Exited(6));

    let child = sleeper();
    let command = Command { stdin: noise(1 << 20), ..Command::shell(&format!("exec 3<&0; {child} &"), LONG) };
    let output = container.run(&command, &Job::default()).unwrap();
    assert_eq!(output.ending, Ending::Exited(0));
    eventually(|| is_alive(&child));
}

#[test]
fn a_pipe_carries_bytes_both_ways_while_commands_run() {
    let container = start();
    let (mut input, mut output) = container.pipe(&Command::shell("echo aside >&2; cat", LONG)).unwrap();
    // These two are the keys that detach a terminal, and an engine looks for them in writes of one byte.
    for byte in [b'a', 0x10, 0x11] {
        let mut echoed = [0];
        input.write_all(&[byte]).unwrap();
        output.read_exact(&mut echoed).unwrap();
        assert_eq!(echoed, [byte]);
    }
    let (sent, mut received) = (noise(4 << 20), Vec::new());
    thread::scope(|scope| {
        let sent = &sent;
        scope.spawn(move || input.write_all(sent).unwrap());
        scope.spawn(|| output.read_to_end(&mut received).unwrap());
        assert_eq!(printed(&container, "echo meanwhile"), "meanwhile");
    });
    assert!(received == sent, "{} of {} bytes", received.len(), sent.len());
}

#[test]
fn a_pipe_ends_with_its_container() {
    let container = start();
    let (mut input, mut output) = container.pipe(&Command::shell("echo ready; cat", LONG)).unwrap();
    output.read_exact(&mut [0; 6]).unwrap();
    let reader = thread::spawn(move || output.read(&mut [0]).unwrap());
    drop(container);
    assert_eq!(reader.join().unwrap(), 0);
    assert!(input.write_all(b"late").is_err());
}
