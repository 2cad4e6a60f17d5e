use std::sync::Mutex;
use std::time::Duration;

use probe_model::Job;
use probe_repo::Error;
use probe_repo::github::{Client, Item, Links};
use regex::Regex;
use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use crate::script::assert_fails;

const TOKEN: &str = "made-up-token";

type Reply = (u16, Vec<(&'static str, String)>, Value);

struct Outcome {
    result: Result<(), Error>,
    links: Vec<(usize, Links)>,
    /// How many commits each request asked for.
    batches: Vec<usize>,
}

/// The commits that a request asks for, whose ids are their numbers.
fn asked(request: &Value) -> Vec<(String, usize)> {
    let alias = Regex::new(r#"(\w+): object\(oid: "(\d+)"\)"#).unwrap();
    alias
        .captures_iter(request["query"].as_str().unwrap())
        .map(|it| (it[1].to_owned(), it[2].parse().unwrap()))
        .collect()
}

fn page(nodes: Value, next: Option<&str>) -> Value {
    json!({ "nodes": nodes, "pageInfo": { "hasNextPage": next.is_some(), "endCursor": next } })
}

fn node(number: usize) -> Value {
    json!({ "id": format!("N{number}"), "number": number, "title": "Title", "body": "Body", "labels": page(json!([]), None) })
}

/// Gives each commit the pull request of its own number.
fn plain(request: &Value) -> Reply {
    let commit =
        |number| json!({ "id": "C", "message": "", "associatedPullRequests": page(json!([node(number)]), None) });
    let fields: serde_json::Map<_, _> =
        asked(request).into_iter().map(|(alias, number)| (alias, commit(number))).collect();
    (200, vec![], json!({ "data": { "repository": fields } }))
}

/// Asks a mock for the links of some commits. The mock is told how many requests came before.
fn run(commits: usize, job: &Job, mock: impl Fn(usize, &Value) -> Reply + Sync) -> Outcome {
    let server = Server::http("127.0.0.1:0").unwrap();
    let client = Client::new(&format!("http://{}/graphql", server.server_addr()), TOKEN).unwrap();
    let (batches, mut links) = (Mutex::new(Vec::new()), Vec::new());
    let result = std::thread::scope(|threads| {
        threads.spawn(|| {
            for (count, mut request) in server.incoming_requests().enumerate() {
                let is_signed =
                    request.headers().iter().any(|header| header.value == format!("Bearer {TOKEN}").as_str());
                let body: Value = serde_json::from_reader(request.as_reader()).unwrap();
                batches.lock().unwrap().push(asked(&body).len());
                let (status, headers, reply) = if is_signed { mock(count, &body) } else { (401, vec![], json!({})) };
                let mut response = Response::from_string(reply.to_string()).with_status_code(status);
                for (name, value) in headers {
                    response.add_header(Header::from_bytes(name, value).unwrap());
                }
                request.respond(response).unwrap();
            }
        });
        let ids: Vec<String> = (0..commits).map(|number| format!("{number:040}")).collect();
        let mut each = |id: &str, found| links.push((id.parse().unwrap(), found));
        let result = client.with_pause(Duration::from_micros(100)).links("owner/name", &ids, job, &mut each);
        server.unblock();
        result
    });
    Outcome { result, links, batches: batches.into_inner().unwrap() }
}

#[track_caller]
fn assert_linked(outcome: &Outcome, commits: impl IntoIterator<Item = usize>) {
    let found: Vec<_> =
        outcome.links.iter().map(|(commit, links)| (*commit, links.pull_requests[0].number as usize)).collect();
    assert_eq!(found, commits.into_iter().map(|commit| (commit, commit)).collect::<Vec<_>>());
}

#[test]
fn commits_go_in_batches_that_shrink_on_timeouts() {
    let outcome = run(60, &Job::default(), |_, request| plain(request));
    assert_linked(&outcome, 0..60);
    assert_eq!(outcome.batches, [25, 25, 10]);

    let outcome = run(30, &Job::default(), |_, request| match asked(request).len() {
        ..=8 => plain(request),
        size => (if size > 20 { 502 } else { 504 }, vec![], json!("timeout")),
    });
    assert_linked(&outcome, 0..30);
    assert_eq!(outcome.batches[..3], [25, 12, 6]);
}

#[test]
fn pages_and_issues_named_in_the_message_are_followed() {
    let outcome = run(2, &Job::default(), |_, request| {
        let (query, after) = (request["query"].as_str().unwrap(), request["variables"]["after"].as_str());
        let data = match after {
            Some("requests") => json!({ "node": { "associatedPullRequests": page(json!([node(3)]), None) } }),
            Some("issues") => json!({ "node": { "closingIssuesReferences": page(json!([node(11)]), None) } }),
            Some(_) => json!({ "node": { "labels": page(json!([{ "name": "parser" }]), None) } }),
            None if query.contains("issue(number") => {
                let number = Regex::new(r"(\w+): issue\(number: (\d+)\)").unwrap();
                let issues = number.captures_iter(query).map(|it| (it[1].to_owned(), node(it[2].parse().unwrap())));
                json!({ "repository": issues.collect::<serde_json::Map<_, _>>() })
            }
            None => {
                let (mut merged, mut open) = (node(1), node(2));
                merged["labels"] = page(json!([{ "name": "bug" }]), Some("labels"));
                merged["closingIssuesReferences"] = page(json!([node(10), null]), Some("issues"));
                open["merged"] = json!(false);
                let message = "Fixes #10, closes #12, fixes other/repo#13, see #14, resolves https://github.com/owner/name/issues/15";
                let requests = page(json!([merged, open]), Some("requests"));
                json!({ "repository": { "c0": { "id": "C", "message": message, "associatedPullRequests": requests }, "c1": null } })
            }
        };
        (200, vec![], json!({ "data": data }))
    });
    let numbers = |items: &[Item]| items.iter().map(|item| item.number).collect::<Vec<_>>();
    let links = &outcome.links[0].1;
    assert_eq!((numbers(&links.pull_requests), numbers(&links.issues)), (vec![1, 3], vec![10, 11, 12, 15]));
    let labels = vec!["bug".to_owned(), "parser".to_owned()];
    assert_eq!(links.pull_requests[0], Item { number: 1, title: "Title".into(), body: "Body".into(), labels });
    assert_eq!(outcome.links[1], (1, Links::default()));
}

#[test]
fn every_form_of_rate_limit_is_waited_out() {
    let spent = || vec![("x-ratelimit-remaining", "0".to_owned()), ("x-ratelimit-reset", "1".to_owned())];
    let outcome = run(3, &Job::default(), |count, request| match count {
        0 => (200, spent(), json!({ "errors": [{ "type": "RATE_LIMITED", "message": "Spent" }] })),
        1 => (403, vec![("retry-after", "0".to_owned())], json!({})),
        2 => (403, vec![], json!({ "message": "You have exceeded a secondary rate limit" })),
        3 => (429, vec![], json!({})),
        _ => plain(request),
    });
    assert_linked(&outcome, 0..3);
    assert_eq!(outcome.batches, [3; 5]);
}

#[test]
fn nothing_is_sent_once_the_allowance_is_spent_and_the_wait_can_be_cancelled() {
    let job = Job::default();
    let outcome = std::thread::scope(|threads| {
        let running = threads.spawn(|| {
            run(30, &job, |_, request| {
                let headers =
                    vec![("x-ratelimit-remaining", "0".to_owned()), ("x-ratelimit-reset", u64::MAX.to_string())];
                (200, headers, plain(request).2)
            })
        });
        while !running.is_finished() && job.progress().activity.is_none_or(|activity| !activity.contains("rate limit"))
        {
            std::thread::sleep(Duration::from_millis(5));
        }
        job.cancel();
        running.join().unwrap()
    });
    assert_linked(&outcome, 0..25);
    assert_eq!(outcome.batches, [25]);
    assert!(matches!(outcome.result, Err(Error::Cancelled)));
}

#[test]
fn a_commit_that_keeps_failing_is_not_passed_off_as_unlinked() {
    let outcome = run(4, &Job::default(), |count, request| {
        let (status, headers, mut reply) = plain(request);
        let failing = asked(request).into_iter().filter(|&(_, number)| number == 1 || number == 2 && count == 0);
        let error = |(alias, _)| json!({ "message": "Something went wrong", "path": ["repository", alias] });
        reply["errors"] = failing.map(error).collect();
        (status, headers, reply)
    });
    assert_linked(&outcome, [0, 2, 3]);
    assert_fails(outcome.result, "1 of 4 commits could not be read");
}

#[test]
fn refusals_are_explained_without_the_token() {
    let missing =
        json!({ "data": { "repository": null }, "errors": [{ "type": "NOT_FOUND", "message": "No such name" }] });
    for (status, reply, expected, requests) in [
        (401, json!({ "message": TOKEN }), "the token was refused", 1),
        (403, json!({ "message": format!("{TOKEN} is blocked") }), "403 Forbidden [token] is blocked", 1),
        (307, json!({}), "redirects", 1),
        (200, missing, "owner/name cannot be read with this token: No such name", 1),
        (500, json!({}), "1 of 1 commits could not be read", 5),
    ] {
        let outcome = run(1, &Job::default(), |_, _| (status, vec![("location", "/other".to_owned())], reply.clone()));
        let message = outcome.result.unwrap_err().to_string();
        assert!(message.contains(expected) && !message.contains(TOKEN), "{message}");
        assert_eq!(outcome.batches.len(), requests, "{message}");
    }
}

#[test]
fn a_client_checks_its_settings_and_hides_its_token() {
    let server = Server::http("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}/graphql", server.server_addr());
    assert_fails(Client::new(&endpoint.replace("http", "ftp"), TOKEN), "has to use https");
    assert_fails(Client::new(&endpoint, " "), "the token is empty");
    let client = Client::new(&endpoint, TOKEN).unwrap();
    assert!(!format!("{client:?}").contains(TOKEN));
    assert_fails(client.links("name", &[], &Job::default(), &mut |_, _| ()), "is not OWNER/NAME");
    assert_fails(
        client.links("owner/name", &["main".to_owned()], &Job::default(), &mut |_, _| ()),
        "not a full commit id",
    );
}
