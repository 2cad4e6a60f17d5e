//! The pull requests and issues behind commits, from GitHub's GraphQL API.

mod transport;

use std::collections::VecDeque;
use std::sync::LazyLock;
use std::time::Duration;

use probe_model::Job;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use transport::{Failure, Transport};

use crate::error::{Error, Result};
use crate::rules::pattern;

pub const ENDPOINT: &str = "https://api.github.com/graphql";

const BATCH: usize = 25;
/// How often a query that cannot be made smaller is tried.
const ATTEMPTS: u32 = 4;
const MAX_PAGES: usize = 50;
const MAX_NAMED_ISSUES: usize = 20;

static CLOSING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:https://github\.com/)?([\w.-]+/[\w.-]+?)?(?:#|/issues/)(\d{1,9})\b",
    )
});

/// A commit's merged pull requests, and the issues that those or its own message close.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Links {
    pub pull_requests: Vec<Item>,
    pub issues: Vec<Item>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    pub number: u64,
    pub title: String,
    pub body: String,
    pub labels: Vec<String>,
}

/// A list that comes in pages.
#[derive(Clone, Copy)]
enum List {
    PullRequests,
    Issues,
    Labels,
}

impl List {
    /// The type that has the list, and the field's name.
    fn place(self) -> (&'static str, &'static str) {
        match self {
            Self::PullRequests => ("Commit", "associatedPullRequests"),
            Self::Issues => ("PullRequest", "closingIssuesReferences"),
            Self::Labels => ("Labelable", "labels"),
        }
    }

    /// First pages are short, because a query's cost multiplies the sizes of nested pages.
    fn selection(self, after: &str) -> String {
        let (first, node) = match self {
            Self::PullRequests => (2, format!("merged {} {}", item_fields(), Self::Issues.selection(""))),
            Self::Issues => (5, item_fields()),
            Self::Labels => (20, "name".to_owned()),
        };
        let page = if after.is_empty() { first.to_string() } else { format!("25, after: {after}") };
        format!("{}(first: {page}) {{ nodes {{ {node} }} pageInfo {{ hasNextPage endCursor }} }}", self.place().1)
    }
}

fn item_fields() -> String {
    format!("id number title body {}", List::Labels.selection(""))
}

#[derive(Debug)]
pub struct Client(Transport);

impl Client {
    /// The endpoint has to use https, unless it is on this machine.
    pub fn new(endpoint: &str, token: &str) -> Result<Client> {
        Transport::new(endpoint, token).map(Client)
    }

    /// Replaces the second in which the client's own waits are counted.
    pub fn with_pause(mut self, pause: Duration) -> Client {
        self.0.pause = pause;
        self
    }

    /// Calls `each` once for every commit, in order; one that GitHub does not know has no links. Commits on which
    /// GitHub keeps failing are passed over, and named in an error once the others are done.
    pub fn links(&self, repo: &str, commits: &[String], job: &Job, each: &mut dyn FnMut(&str, Links)) -> Result<()> {
        let (owner, name) = split_name(repo).ok_or_else(|| Error::Invalid(format!("{repo:?} is not OWNER/NAME")))?;
        if let Some(id) = commits.iter().find(|id| id.len() != 40 || !id.bytes().all(|byte| byte.is_ascii_hexdigit())) {
            return Err(Error::Invalid(format!("{id:?} is not a full commit id")));
        }
        let lookup = Lookup { transport: &self.0, owner, name, job };
        job.start(commits.len());
        let mut pending: VecDeque<&String> = commits.iter().collect();
        let (mut size, mut failures, mut failures_in_a_row) = (BATCH, Vec::new(), 0);
        while !pending.is_empty() && failures_in_a_row < 3 {
            let batch: Vec<&String> = pending.iter().take(size).copied().collect();
            let answers = match lookup.commits(&batch) {
                Err(Failure::Passing(_)) if batch.len() > 1 => {
                    size = batch.len() / 2;
                    continue;
                }
                Err(Failure::Passing(reason)) => vec![Err(reason)],
                Err(Failure::Final(error)) => return Err(error),
                Ok(answers) => answers,
            };
            size = BATCH.min(size + 1);
            for (id, answer) in pending.drain(..batch.len()).zip(answers) {
                match lookup.finish(id, answer) {
                    Ok(links) => {
                        failures_in_a_row = 0;
                        each(id, links);
                    }
                    Err(Failure::Passing(reason)) => {
                        failures_in_a_row += 1;
                        failures.push(format!("{id}: {reason}"));
                    }
                    Err(Failure::Final(error)) => return Err(error),
                }
                if !job.advance(1) {
                    return Err(Error::Cancelled);
                }
            }
        }
        let Some(first) = failures.first() else { return Ok(()) };
        let missing = failures.len() + pending.len();
        Err(Error::GitHub(format!("the links of {missing} of {} commits could not be read ({first})", commits.len())))
    }
}

type Outcome<T> = std::result::Result<T, Failure>;
/// One aliased field of a query, or why it is incomplete.
type Answer = std::result::Result<Value, String>;

struct Lookup<'a> {
    transport: &'a Transport,
    owner: &'a str,
    name: &'a str,
    job: &'a Job,
}

impl Lookup<'_> {
    /// Asks for several fields of the repository. One that does not exist is null.
    fn fields(&self, fields: impl Iterator<Item = (String, String)>) -> Outcome<Vec<Answer>> {
        let (aliases, fields): (Vec<String>, Vec<String>) =
            fields.map(|(alias, it)| (alias.clone(), format!("{alias}: {it}"))).unzip();
        let query = format!(
            "query($owner: String!, $name: String!) {{ repository(owner: $owner, name: $name) {{ {} }} }}",
            fields.join(" ")
        );
        let reply = self.transport.ask(&query, json!({ "owner": self.owner, "name": self.name }), self.job)?;
        let repository = &reply.data["repository"];
        if !repository.is_object() {
            let reason = reply.errors.first().map_or("the answer holds no repository", |error| &error.message);
            let message = format!("{}/{} cannot be read with this token: {reason}", self.owner, self.name);
            let is_final = reply.errors.iter().any(|error| error.is_lasting());
            return Err(if is_final {
                Failure::Final(Error::GitHub(message))
            } else {
                Failure::Passing(reason.to_owned())
            });
        }
        let answer = |alias: &String| {
            let concerns = |path: &[Value]| path.get(1).is_none_or(|field| field == alias);
            match reply.errors.iter().find(|error| !error.is_lasting() && concerns(&error.path)) {
                Some(error) => Err(error.message.clone()),
                None => Ok(repository[alias].clone()),
            }
        };
        Ok(aliases.iter().map(answer).collect())
    }

    fn commits(&self, ids: &[&String]) -> Outcome<Vec<Answer>> {
        let selection = List::PullRequests.selection("");
        let field = |id| format!(r#"object(oid: "{id}") {{ ... on Commit {{ id message {selection} }} }}"#);
        self.fields(ids.iter().enumerate().map(|(at, id)| (format!("c{at}"), field(id))))
    }

    /// Completes a commit's first answer, or asks for that commit alone if there was none.
    fn finish(&self, id: &String, answer: Answer) -> Outcome<Links> {
        let commit = answer.or_else(|_| self.retried(|| self.commits(&[id])?.remove(0).map_err(Failure::Passing)))?;
        let (mut links, mut issues) = (Links::default(), Vec::new());
        for request in self.all(&commit, List::PullRequests)?.iter().filter(|request| request["merged"] != false) {
            links.pull_requests.push(self.item(request)?);
            issues.extend(self.all(request, List::Issues)?);
        }

        let repo = format!("{}/{}", self.owner, self.name);
        let mut named: Vec<u64> = (CLOSING.captures_iter(commit["message"].as_str().unwrap_or_default()))
            .filter(|found| found.get(1).is_none_or(|other| other.as_str().eq_ignore_ascii_case(&repo)))
            .filter_map(|found| found[2].parse().ok())
            .filter(|&number| issues.iter().all(|issue| issue["number"] != number))
            .collect();
        named.sort_unstable();
        named.dedup();
        named.truncate(MAX_NAMED_ISSUES);
        if !named.is_empty() {
            let field = |number| (format!("i{number}"), format!("issue(number: {number}) {{ {} }}", item_fields()));
            let ask =
                || self.fields(named.iter().map(field))?.into_iter().map(|it| it.map_err(Failure::Passing)).collect();
            issues.extend(self.retried::<Vec<Value>>(ask)?.into_iter().filter(Value::is_object));
        }
        for issue in &issues {
            let item = self.item(issue)?;
            if !links.issues.contains(&item) {
                links.issues.push(item);
            }
        }
        Ok(links)
    }

    fn item(&self, node: &Value) -> Outcome<Item> {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        Ok(Item {
            number: node["number"].as_u64().unwrap_or_default(),
            title: text(&node["title"]),
            body: text(&node["body"]),
            labels: self.all(node, List::Labels)?.iter().map(|label| text(&label["name"])).collect(),
        })
    }

    /// The nodes on every page of a list, whose first page came with its owner.
    fn all(&self, owner: &Value, list: List) -> Outcome<Vec<Value>> {
        let (kind, field) = list.place();
        let (mut nodes, mut page) = (Vec::new(), owner[field].clone());
        for _ in 0..MAX_PAGES {
            nodes.extend(page["nodes"].as_array().into_iter().flatten().filter(|node| node.is_object()).cloned());
            if page["pageInfo"]["hasNextPage"] != true {
                return Ok(nodes);
            }
            let selection = list.selection("$after");
            let query =
                format!("query($id: ID!, $after: String!) {{ node(id: $id) {{ ... on {kind} {{ {selection} }} }} }}");
            let variables = json!({ "id": owner["id"], "after": page["pageInfo"]["endCursor"] });
            page = self.retried(|| {
                let reply = self.transport.ask(&query, variables.clone(), self.job)?;
                match reply.errors.into_iter().find(|error| !error.is_lasting()) {
                    Some(error) => Err(Failure::Passing(error.message)),
                    None => Ok(reply.data["node"][field].clone()),
                }
            })?;
        }
        Err(Failure::Passing(format!("its {field} run to more than {MAX_PAGES} pages")))
    }

    fn retried<T>(&self, attempt: impl Fn() -> Outcome<T>) -> Outcome<T> {
        for failed in 0..ATTEMPTS - 1 {
            match attempt() {
                Err(Failure::Passing(_)) => transport::wait(self.transport.pause * (1 << failed), self.job)?,
                outcome => return outcome,
            }
        }
        attempt()
    }
}

fn split_name(repo: &str) -> Option<(&str, &str)> {
    let is_name = |part: &str| {
        !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
    };
    repo.split_once('/').filter(|(owner, name)| is_name(owner) && is_name(name))
}

/// `OWNER/NAME` from the https or SSH address of a repository on github.com.
pub fn name_in(address: &str) -> Option<String> {
    let url = url::Url::parse(&address.replacen("git@github.com:", "ssh://github.com/", 1)).ok()?;
    let path = url.path().trim_matches('/');
    let (owner, name) = split_name(path.strip_suffix(".git").unwrap_or(path))?;
    matches!(url.host_str(), Some("github.com" | "www.github.com")).then(|| format!("{owner}/{name}"))
}
