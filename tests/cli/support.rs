use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

pub const PROBE: &str = env!("CARGO_BIN_EXE_probe");

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/fixtures").join(name)
}

/// The simulated study, which is slow enough to write that the tests share one.
pub static SIMULATED: LazyLock<String> = LazyLock::new(|| {
    let path = format!("{}/simulated.probe", env!("CARGO_TARGET_TMPDIR"));
    Desk::empty().ok(&["example", "simulated", "-o", &path, "--force"]);
    path
});

pub struct Outcome {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), out, err }
    }
}

/// A scratch folder that `probe` runs in. Tables go in `in/`, and their study is `s.probe`.
pub struct Desk(TempDir);

impl Desk {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self::empty();
        files.iter().for_each(|(name, text)| desk.write(&format!("in/{name}"), text));
        desk
    }

    /// The tables of `fixtures/small`, not imported yet.
    pub fn small() -> Self {
        Self::of_fixture("small")
    }

    pub fn of_fixture(folder: &str) -> Self {
        let desk = Self::empty();
        for entry in fixture(folder).read_dir().unwrap().map(Result::unwrap) {
            desk.write(&format!("in/{}", entry.file_name().to_str().unwrap()), fs::read(entry.path()).unwrap());
        }
        desk
    }

    pub fn example(name: &str) -> Self {
        let desk = Self::empty();
        desk.ok(&["example", name, "-o", "s.probe"]);
        desk
    }

    pub fn imported(self) -> Self {
        self.ok(&["import", "in", "-o", "s.probe", "--force"]);
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    pub fn replace(&self, name: &str, from: &str, to: &str) {
        assert!(self.text(name).contains(from), "{name} has no {from}");
        self.write(name, self.text(name).replace(from, to));
    }

    pub fn names_in(&self, folder: &str) -> Vec<String> {
        let mut names: Vec<String> = self
            .path(folder)
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    pub fn sql(&self, study: &str, sql: &str) {
        rusqlite::Connection::open(self.path(study)).unwrap().execute_batch(sql).unwrap();
    }

    pub fn command(&self, program: &str, words: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .args(words)
            .current_dir(self.0.path())
            .env_clear()
            .env("HOME", self.path("home"))
            .envs(std::env::vars().filter(|(name, _)| name == "PATH"));
        command
    }

    pub fn run(&self, words: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(PROBE, words))
    }

    /// The output of a program that has to succeed.
    #[track_caller]
    pub fn tool(&self, program: &str, words: &[&str]) -> String {
        let outcome = Outcome::of(&mut self.command(program, words));
        assert_eq!(outcome.code, 0, "{program} {words:?}: {}{}", outcome.out, outcome.err);
        outcome.out
    }

    #[track_caller]
    pub fn ok(&self, words: &[&str]) -> String {
        self.tool(PROBE, words)
    }

    /// What a command says as it fails with `code`.
    #[track_caller]
    pub fn fails(&self, code: i32, words: &[&str]) -> String {
        let outcome = self.run(words);
        assert_eq!(outcome.code, code, "{words:?}: {}{}", outcome.out, outcome.err);
        outcome.out + &outcome.err
    }

    #[track_caller]
    pub fn table(&self, name: &str, flags: &[&str]) -> Rows {
        self.table_of("s.probe", name, flags)
    }

    #[track_caller]
    pub fn table_of(&self, study: &str, name: &str, flags: &[&str]) -> Rows {
        Rows(serde_json::from_str(&self.ok(&[&["table", study, name, "--format", "json"], flags].concat())).unwrap())
    }

    /// A stored table, as export writes it.
    pub fn stored(&self, table: &str) -> Rows {
        self.ok(&["export", "s.probe", "-o", "stored", "--format", "jsonl", "--force"]);
        let text = self.text(&format!("stored/{table}.jsonl"));
        Rows(text.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
    }

    pub fn digest(&self, study: &str) -> String {
        let report: Value = serde_json::from_str(&self.ok(&["verify", study, "--format", "json"])).unwrap();
        report["digest"].as_str().unwrap().to_owned()
    }
}

#[derive(Debug, PartialEq)]
pub struct Rows(pub Vec<Value>);

impl Rows {
    /// The one row that has all the values of `key`.
    #[track_caller]
    pub fn row(&self, key: Value) -> &Value {
        let has_key = |row: &&Value| key.as_object().unwrap().iter().all(|(column, value)| row[column] == *value);
        let rows: Vec<&Value> = self.0.iter().filter(has_key).collect();
        assert_eq!(rows.len(), 1, "{key} in {self:?}");
        rows[0]
    }

    pub fn column(&self, name: &str) -> Vec<&str> {
        self.0.iter().map(|row| row[name].as_str().unwrap_or_default()).collect()
    }

    /// Asserts that the row of `key` has `values`, numbers to nine places.
    #[track_caller]
    pub fn has(&self, key: Value, values: Value) -> &Self {
        let row = self.row(key);
        for (column, wanted) in values.as_object().unwrap() {
            let is_close = row[column].as_f64().zip(wanted.as_f64()).is_some_and(|(a, b)| (a - b).abs() < 1e-9);
            assert!(is_close || row.get(column) == Some(wanted), "{column} should be {wanted} in {row}");
        }
        self
    }
}

pub fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[track_caller]
pub fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in:\n{}", probe_model::display::shortened(text, 3000));
    }
}
