//! A small history with planted bugs.

use std::collections::HashMap;

use crate::support::{Desk, Outcome};

const BOX: &str = "\
def clamp(value, limit):
    \"\"\"Keeps a value within its limit.\"\"\"
    if value > limit + 1:
        return limit
    return value


def average(values):
    total = sum(values)
    return total / len(values)


def parse_port(text):
    if not text.isdigit():
        raise ValueError(\"a port is made of digits\")
    return int(text)
";

const NAMES: &str = "\
def initials(name):
    parts = name.split(\" \")
    return \"\".join(part[0] for part in parts)
";

pub struct History {
    pub desk: Desk,
    /// By subject.
    pub commits: HashMap<&'static str, String>,
}

/// The snapshot has four functions in `pkg`. Of the ten commits after it, six say that they fix something.
pub fn history() -> History {
    let mut history = History { desk: Desk::empty(), commits: HashMap::new() };
    history.desk.write("repo/pkg/box.py", BOX);
    history.desk.write("repo/pkg/names.py", NAMES.replace('\n', "\r\n"));
    history.desk.write("repo/pkg/__init__.py", b"# caf\xe9\n");
    history.desk.write("repo/tests/test_box.py", "def test_nothing():\n    pass\n");
    history.git(&["init", "-q", "-b", "main"], 1);
    history.commit("Start", "Ada");

    let edit = |history: &History, file: &str, from: &str, to: &str| {
        history.desk.replace(&format!("repo/pkg/{file}"), from, to)
    };
    history.git(&["mv", "pkg/box.py", "pkg/crate.py"], 2);
    edit(&history, "crate.py", "def clamp", "import math\n\n\ndef clamp");
    history.desk.write("repo/pkg/later.py", "def halve(number):\n    return number / 3\n");
    history.commit("Move the box, and add halve", "Ada");

    edit(&history, "crate.py", "value > limit + 1", "value > limit");
    edit(&history, "names.py", "name.split(\" \")", "name.split()");
    history.commit("Fix clamp and initials", "Ada");
    edit(&history, "later.py", "/ 3", "/ 2");
    history.commit("Fix halve", "Ada");
    edit(&history, "crate.py", "import math", "import math  # pinned");
    history.commit("Fix the pins", "dependabot[bot]");
    history.desk.write("repo/logo.png", b"\x89PNG\0\0\x01");
    history.commit("Add a logo", "Ada");
    edit(&history, "crate.py", "    total = sum", "    if not values:\n        return 0\n    total = sum");
    history.commit("Guard the average", "Ada");
    edit(&history, "crate.py", "not text.isdigit()", "not text.strip().isdigit()");
    history.commit("Fix ports with spaces", "Ada");
    edit(&history, "crate.py", "total / len(values)", "total / max(len(values), 1)");
    history.commit("Fix the average again", "Ada");
    edit(&history, "crate.py", "import math  # pinned", "import math");
    history.commit("Revert \"Fix the pins\"", "Ada");
    edit(&history, "names.py", "def initials(name)", "def initials(name: str)");
    history.commit("Fix up a signature", "Ada");
    history
}

impl History {
    fn commit(&mut self, subject: &'static str, author: &str) {
        let day = self.commits.len() + 1;
        self.git(&["add", "-A"], day);
        self.git(
            &["-c", &format!("user.name={author}"), "-c", "user.email=dev@example.com", "commit", "-qm", subject],
            day,
        );
        self.commits.insert(subject, self.git(&["rev-parse", "HEAD"], day));
    }

    /// `day` is of January 2025.
    pub fn git(&self, words: &[&str], day: usize) -> String {
        let (time, mut git) =
            (format!("2025-01-{day:02}T12:00:00Z"), self.desk.command("git", &[&["-C", "repo"], words].concat()));
        let outcome = Outcome::of(git.envs([("GIT_AUTHOR_DATE", &time), ("GIT_COMMITTER_DATE", &time)]));
        assert_eq!(outcome.code, 0, "git {words:?}: {}", outcome.err);
        outcome.out.trim().to_owned()
    }

    /// A new study `s.probe` with this repository in it.
    pub fn added(self) -> Self {
        self.desk.ok(&["new", "s.probe", "--force"]);
        self.desk
            .ok(&crate::support::words("add-repo s.probe repo --name o/pkg --snapshot 2025-01-01 --until 2025-06-30"));
        self
    }
}
