//! The two output streams. Text from a study never reaches a terminal as a control sequence.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use probe_model::Job;
use probe_model::display::one_line;

/// A reader that stops early, as `head` does, is no failure.
pub fn print(text: &str) -> io::Result<()> {
    let mut output = io::stdout().lock();
    let is_escape = |letter: char| letter.is_control() && !matches!(letter, '\n' | '\t');
    let text = if output.is_terminal() { text.replace(is_escape, "\u{fffd}") } else { text.to_owned() };
    match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

pub fn tell(level: &str, message: &str) {
    let lines: Vec<String> = message.lines().map(one_line).collect();
    let _ = writeln!(io::stderr(), "{level}: {}", lines.join("\n"));
}

pub fn tell_all(level: &str, messages: &[String]) {
    messages.iter().for_each(|message| tell(level, message));
}

/// Runs `work`, and shows its progress on a terminal once it has taken long enough to wonder.
pub fn with_progress<T>(what: &'static str, work: impl FnOnce(&Job) -> T) -> T {
    watch(what, &Job::default(), work)
}

/// As [`with_progress`]. The first Ctrl-C cancels the job, which lets paid requests finish, and the second ends the process.
pub fn interruptibly<T>(what: &'static str, work: impl FnOnce(&Job) -> T) -> T {
    let job = Arc::new(Job::default());
    let interrupted = job.clone();
    // Without a handler Ctrl-C ends the process at once, which a study survives too.
    let _ = ctrlc::set_handler(move || {
        if interrupted.is_cancelled() {
            std::process::exit(1);
        }
        interrupted.cancel();
        tell("note", "stopping once the requests under way are answered; press Ctrl-C again to give them up");
    });
    watch(what, &job, work)
}

fn watch<T>(what: &'static str, job: &Job, work: impl FnOnce(&Job) -> T) -> T {
    let (running, finished) = mpsc::channel::<()>();
    std::thread::scope(|threads| {
        threads.spawn(move || {
            let mut bar: Option<ProgressBar> = None;
            while finished.recv_timeout(Duration::from_millis(250)) == Err(mpsc::RecvTimeoutError::Timeout) {
                let (progress, bar) = (job.progress(), bar.get_or_insert_with(ProgressBar::no_length));
                bar.set_message(progress.activity.as_deref().map_or_else(|| what.to_owned(), one_line));
                let is_measured = progress.done < progress.total;
                let template = if is_measured { "{msg} {bar:30} {percent}% of {human_len}" } else { "{msg} {spinner}" };
                bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
                bar.set_length(progress.total as u64);
                bar.set_position(progress.done as u64);
                bar.tick();
            }
            bar.iter().for_each(ProgressBar::finish_and_clear);
        });
        // Dropping the sender stops the bar, whether the work returns or panics.
        let _running = running;
        work(job)
    })
}
