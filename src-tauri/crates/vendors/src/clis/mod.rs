//! The vendors' own coding agents. Each has a module that says how to start it and where its answer is.

mod claude;
mod codex;
mod gemini;

use probe_agents::Protocol;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::bridge::Bridge;
use crate::errand::{Exit, command};
use crate::relay::{Disguise, Line};
use crate::watch::{Watch, tail};
use crate::{Errand, Error, Finish, Finished, Meter, Relay};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Vendor {
    Codex,
    ClaudeCode,
    GeminiCli,
}

impl Vendor {
    pub const ALL: [Vendor; 3] = [Vendor::Codex, Vendor::ClaudeCode, Vendor::GeminiCli];

    pub fn name(self) -> &'static str {
        self.cli().name
    }

    pub fn protocol(self) -> Protocol {
        self.cli().protocol
    }

    /// The npm package, at the version that the tests run.
    pub fn package(self) -> &'static str {
        self.cli().package
    }

    fn cli(self) -> &'static Cli {
        match self {
            Vendor::Codex => &codex::CLI,
            Vendor::ClaudeCode => &claude::CLI,
            Vendor::GeminiCli => &gemini::CLI,
        }
    }
}

struct Cli {
    name: &'static str,
    program: &'static str,
    package: &'static str,
    protocol: Protocol,
    disguise: Option<Disguise>,
    /// Takes the folder for the agent's own files, and the relay's port.
    launch: fn(&Relay, &str, u16) -> Launch,
    /// The final message or the agent's own account of its failure, from the lines of JSON that it printed.
    answer: fn(&[Value]) -> Option<Result<String, String>>,
}

struct Launch {
    arguments: Vec<String>,
    env: Vec<(&'static str, String)>,
    /// Paths below the agent's folder, and their contents.
    files: Vec<(&'static str, String)>,
}

/// What any of the agents would load as instructions, settings or hooks. All lose the same, and so see the same tree.
const AGENT_FILES: [&str; 11] = [
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "GEMINI.md",
    ".agents",
    ".claude",
    ".codex",
    ".gemini",
    ".geminiignore",
    ".mcp.json",
];

/// The prompt comes from a file, because Gemini CLI gives up on an input that is slow to start. The output goes to
/// files, because only its end matters, and a server that the agent leaves running would hold a pipe open.
const WRAPPER: &str = r#"
own=$1; shift
cat >"$own/prompt" && mkdir "$own/tmp" || exit
TMPDIR=$own/tmp "$@" <"$own/prompt" >"$own/stdout" 2>"$own/stderr"
code=$?
tail -c 8000000 "$own/stdout"
tail -c 8000 "$own/stderr" >&2
exit $code
"#;

/// Runs the agent in the tree, without approvals and without the web, after removing the repository's files for agents.
pub fn run_vendor(vendor: Vendor, errand: &Errand, relay: &Relay, meter: &dyn Meter) -> Result<Finished, Error> {
    if relay.provider.protocol != vendor.protocol() {
        return Err(Error::WrongProtocol { vendor, provider: relay.provider.name.clone() });
    }
    let (cli, watch, mut version) = (vendor.cli(), Watch::default(), None);
    let mut run = || {
        version = Some(installed_version(vendor, errand)?);
        remove_agent_files(errand, &watch)?;
        let own = errand.prepare("making a temporary folder", "mktemp -d /tmp/agent.XXXXXX", &[], "")?;
        let own = own.trim();
        let bridge = Bridge::open(errand)?;
        let Launch { arguments, env, files } = (cli.launch)(relay, own, bridge.port);
        for (path, content) in files {
            let script = r#"mkdir -p "${1%/*}" && cat >"$1""#;
            errand.prepare("writing the agent's settings", script, &[&format!("{own}/{path}")], &content)?;
        }
        let mut finder = command(&["sh", "-c", WRAPPER, "sh", own, cli.program], errand.folder);
        finder.words.extend(arguments);
        finder.env.extend(env.into_iter().map(|(name, value)| (name.to_owned(), value)));
        let prompt = match cli.disguise {
            Some(Disguise { sign, stand_in }) => &errand.prompt.replace(sign, stand_in),
            None => errand.prompt,
        };
        let line = Line { relay, meter, disguise: cli.disguise };
        Errand { prompt, ..*errand }.carry_out(finder, Some((line, bridge)), &watch, |exit| judge(cli, exit))
    };
    let finished = errand.finished(run(), &watch)?;
    Ok(Finished { version, ..finished })
}

fn installed_version(vendor: Vendor, errand: &Errand) -> Result<String, Error> {
    // Outside the tree, whose settings are still there.
    match errand.prepare("asking for the version", r#"cd / && "$1" --version"#, &[vendor.cli().program], "") {
        Ok(printed) => Ok(tail(printed.trim().lines().last().unwrap_or_default(), 200).to_owned()),
        Err(Error::Preparation { cause, .. }) => Err(Error::NotInstalled { vendor, cause }),
        Err(error) => Err(error),
    }
}

fn remove_agent_files(errand: &Errand, watch: &Watch) -> Result<(), Error> {
    let tests: Vec<&str> = AGENT_FILES.iter().flat_map(|name| ["-o", "-name", name]).skip(1).collect();
    let script = r#"find . -name .git -prune -o \( "$@" \) -prune -print -exec rm -rf {} +"#;
    let removed = errand.prepare("removing the repository's files for agents", script, &tests, "")?;
    let mut paths: Vec<&str> = removed.lines().map(|path| path.trim_start_matches("./")).collect();
    paths.sort_unstable();
    if !paths.is_empty() {
        watch.note(format!("Removed from the container's copy, so that they do not load: {}", paths.join(", ")));
    }
    Ok(())
}

fn judge(cli: &Cli, exit: &Exit) -> Finish {
    let events: Vec<Value> = exit.stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    match (cli.answer)(&events) {
        Some(Ok(answer)) if answer.trim().is_empty() => Finish::Failed(format!("{} ended without a message", cli.name)),
        Some(Ok(answer)) => Finish::Answered(answer),
        Some(Err(cause)) if !cause.is_empty() => Finish::Failed(format!("{} failed: {cause:.600}", cli.name)),
        _ => Finish::Failed(format!("{} ended with {}", cli.name, exit.describe())),
    }
}

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(str::to_owned).collect()
}
