//! Requests out to files in OpenAI's Batch format, and their answers back in.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use probe_agents::batch::{Endpoint, read_line, request_line};
use probe_agents::{Conversation, Prices, Protocol, Provider, most_input_tokens};
use probe_model::display::{counted, listed, shortened};
use probe_store::{Edit, Staged, Writer};
use serde_json::Value;

use super::budget::Charge;
use super::ledger::{self, Request};
use super::{Asker, Spending};
use crate::cells::{Cells, hash};
use crate::{Outcome, Settings};

/// The most that OpenAI takes in one file.
const MOST_REQUESTS: usize = 50_000;
const MOST_BYTES: usize = 200_000_000;
const ENTERED_AT_ONCE: usize = 2000;

pub(super) fn discount(prices: &Prices) -> f64 {
    prices.batch_factor.unwrap_or(0.5)
}

/// NAME-SUFFIX.jsonl, for NAME.jsonl.
pub(crate) fn beside(file: &Path, suffix: &str) -> PathBuf {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    file.with_file_name(format!("{stem}-{suffix}")).with_added_extension(file.extension().unwrap_or_default())
}

pub(super) struct Outbox {
    target: PathBuf,
    endpoint: Endpoint,
    parts: Vec<Part>,
    /// Written to a part, and not yet entered in the ledger.
    unentered: Vec<Request>,
}

struct Part {
    lines: BufWriter<File>,
    file: Staged,
    path: PathBuf,
    requests: usize,
    bytes: usize,
}

impl Part {
    fn new(path: PathBuf) -> Result<Self> {
        let open = || -> Result<(Staged, File)> {
            if path.is_file() && !holds_requests(&path) {
                bail!("it exists, and is not a file of requests; choose another name");
            }
            let file = Staged::new(&path, true)?;
            let lines = File::create(file.path())?;
            Ok((file, lines))
        };
        let (file, lines) = open().with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { lines: BufWriter::new(lines), file, path, requests: 0, bytes: 0 })
    }
}

/// Only such a file may be replaced: it can be made again, and a file of answers cannot.
fn holds_requests(path: &Path) -> bool {
    let is_request = |line: &str| serde_json::from_str::<Value>(line).is_ok_and(|line| line["method"] == "POST");
    let first_line = File::open(path).and_then(|file| BufReader::new(file).lines().next().transpose());
    first_line.is_ok_and(|line| line.as_deref().is_none_or(is_request))
}

impl Outbox {
    pub fn new(target: &Path, provider: Option<&Provider>) -> Result<Self> {
        let is_responses = provider.is_some_and(|provider| provider.protocol == Protocol::OpenaiResponses);
        Ok(Self {
            target: target.to_owned(),
            endpoint: if is_responses { Endpoint::Responses } else { Endpoint::Chat },
            parts: vec![Part::new(target.to_owned())?],
            unentered: Vec::new(),
        })
    }

    pub fn add(&mut self, asker: &Asker, request: &Request, conversation: &Conversation) -> Result<()> {
        let model = &request.model;
        let most = |prices: &Prices| {
            discount(prices) * prices.most(most_input_tokens(conversation), model.max_output_tokens.into())
        };
        // Nobody can stop a batch once it is sent, so each request counts at its worst.
        if let Err(reason) = asker.budget.reserve(model.prices.as_ref().map_or(0.0, most)) {
            asker.stop(format!("{reason} Hand in this file's answers before that call."));
            return Ok(());
        }
        let mut line = request_line(&request.id, self.endpoint, model, conversation);
        if let Some(folder) = &request.workspace {
            let mut fields: Value = serde_json::from_str(&line)?;
            fields["workspace"] = folder.to_string_lossy().into();
            line = fields.to_string();
        }
        line.push('\n');
        if self.parts.last().is_none_or(|part| part.requests == MOST_REQUESTS || part.bytes + line.len() > MOST_BYTES) {
            self.parts.push(Part::new(beside(&self.target, &(self.parts.len() + 1).to_string()))?);
        }
        let part = self.parts.last_mut().expect("there is a part");
        part.lines.write_all(line.as_bytes()).with_context(|| format!("cannot write {}", part.path.display()))?;
        (part.requests, part.bytes) = (part.requests + 1, part.bytes + line.len());
        self.unentered.push(request.clone());
        if self.unentered.len() == ENTERED_AT_ONCE { self.enter(asker.writer) } else { Ok(()) }
    }

    fn enter(&mut self, writer: &Writer) -> Result<()> {
        writer.edit(|edit| self.unentered.drain(..).try_for_each(|request| request.enter(edit)))
    }

    /// With nothing pending the file is left empty, so that its old requests cannot be paid for twice.
    pub fn close(mut self, writer: &Writer) -> Result<Option<String>> {
        // The ledger has to know a request before anybody can answer it.
        self.enter(writer)?;
        let requests: usize = self.parts.iter().map(|part| part.requests).sum();
        let files = listed(self.parts.iter().map(|part| part.path.display().to_string()));
        for Part { lines, file, path, .. } in self.parts {
            let flushed = lines.into_inner().map(drop).map_err(|error| error.into_error().into());
            flushed
                .and_then(|()| file.commit_unsynced())
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        let requests = (requests > 0).then(|| counted(requests, "request"));
        Ok(requests.map(|requests| format!("Wrote {requests} to {files}. Hand in the answers with --batch-in.")))
    }
}

enum Line {
    Stored,
    /// Read before, or for a request that has its reply.
    Known,
    Unusable(String),
}

/// A line that cannot be used costs the others nothing.
pub(crate) fn read_answers(writer: &Writer, path: &Path, settings: &Settings, outcome: &mut Outcome) -> Result<()> {
    let cannot_read = || format!("cannot read the answers in {}", path.display());
    let text = probe_formats::read_text(path).with_context(cannot_read)?;
    let spending = &mut Spending::default();
    let (mut stored, mut known, mut unusable) = (0, 0, Vec::new());
    writer.edit(|edit| -> Result<()> {
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            match store(edit, line.trim(), settings, spending)? {
                Line::Stored => stored += 1,
                Line::Known => known += 1,
                Line::Unusable(cause) => unusable.push(format!("line {number}: {}", shortened(&cause, 200))),
            }
        }
        Ok(())
    })?;
    outcome.add_spending(spending);
    if let Some(first) = unusable.first() {
        if stored + known == 0 {
            return Err(anyhow::anyhow!("no line can be used; {first}").context(cannot_read()));
        }
        let lines = counted(unusable.len(), "line");
        outcome.warnings.push(format!("{}: {lines} left unread, beginning with {first}", path.display()));
    }
    let known = if known > 0 { format!("; the study already held {known} more") } else { String::new() };
    outcome.done.push(format!("Read {} from {}{known}.", counted(stored, "answer"), path.display()));
    Ok(())
}

fn store(edit: &mut Edit, line: &str, settings: &Settings, spending: &mut Spending) -> Result<Line> {
    let answer = match read_line(line) {
        Ok(answer) => answer,
        Err(cause) => return Ok(Line::Unusable(cause)),
    };
    let (id, attempt, line_hash) = (answer.custom_id.as_str(), &answer.attempt, hash(line, 16));
    let Some(request) = edit.row("requests", &[("request_id", id)])? else {
        return Ok(Line::Unusable(format!("this study made no request {id:?}")));
    };
    let has_reply = request.contains_key("reply");
    // A copy without replies takes them again from the same file, and must not count their cost twice.
    let was_read = edit.count("attempts", &[("request_id", id), ("line_hash", &line_hash)])? > 0;
    if !was_read {
        let prices = settings.model(request.text("model")).and_then(|model| model.prices.as_ref());
        let cost = prices.zip(attempt.usage).map(|(prices, usage)| prices.batch_cost(&usage));
        ledger::add_attempt(
            edit,
            id,
            attempt,
            Charge { cost_usd: cost, feared_usd: None },
            Some(&line_hash),
            spending,
        )?;
    }
    if has_reply || was_read && !matches!(request.text("state"), "answered" | "invalid") {
        return Ok(Line::Known);
    }
    ledger::settle(edit, id, attempt)?;
    Ok(Line::Stored)
}
