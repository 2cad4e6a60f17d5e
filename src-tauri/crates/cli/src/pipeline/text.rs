//! The pipeline's results as lines for a terminal.

use probe_api::ledger::RequestSummary;
use probe_api::pipeline::status::Status;
use probe_api::pipeline::{Calibration, Estimate, Outcome, Settings, Signals, Spending, Transcript};
use probe_model::display::{count, counted, fixed, listed, money, one_line, or_dash, share};

fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| line + "\n").collect()
}

pub fn outcome(outcome: &Outcome) -> String {
    let done = outcome.done.iter().map(|line| one_line(line));
    let done = done.chain(outcome.estimate.iter().map(estimate)).chain(outcome.spending.iter().filter_map(spending));
    lines(done.chain(outcome.calibration.iter().flat_map(calibration)))
}

fn estimate(estimate: &Estimate) -> String {
    let later = Some(estimate.later_requests.round() as usize).filter(|&later| later > 0);
    let later = later.map(|later| format!(", and their answers would lead to about {} more", count(later)));
    let cost = estimate.likely_usd.zip(estimate.most_usd).map_or_else(
        || "The settings have no prices for this model".to_owned(),
        |(likely, most)| {
            let prices = if estimate.at_batch_prices { " at batch prices" } else { "" };
            format!("That is about {}{prices}, and {} if every reply ran to its limit", money(likely), money(most))
        },
    );
    format!(
        "It would make {}{}, with about {} tokens in and {} out. {cost}.",
        counted(estimate.requests, "request"),
        later.unwrap_or_default(),
        fixed(estimate.input_tokens, 0),
        fixed(estimate.output_tokens, 0)
    )
}

fn cost(usd: f64, unpriced: usize) -> String {
    match unpriced {
        0 => money(usd),
        _ if usd == 0.0 => "an unknown amount".to_owned(),
        _ => format!("{}, and {} of unknown cost", money(usd), counted(unpriced, "reply")),
    }
}

fn spending(spending: &Spending) -> Option<String> {
    let Spending { received, reused, retries, cost_usd, unpriced } = *spending;
    let (replies, cost) = (counted(received, "reply"), cost(cost_usd, unpriced));
    (received + reused + retries > 0).then(|| {
        format!(
            "Received {replies} for {cost}, with {}; used {} from the ledger.",
            counted(retries, "retry"),
            count(reused)
        )
    })
}

fn calibration(calibration: &Calibration) -> Vec<String> {
    let row =
        |name: &str, cells: [String; 8]| format!("{name:<24}{}", cells.map(|cell| format!("{cell:>11}")).concat());
    let headings = ["Decided", "Undecided", "Found", "False", "Missed", "Precision", "Recall", "Kappa"];
    let mut table = vec![String::new(), row("", headings.map(str::to_owned))];
    table.extend(calibration.scores.iter().map(|score| {
        let [a, b, c, d, e] =
            [score.decided, score.undecided, score.true_matches, score.false_matches, score.missed].map(count);
        row(
            &score.decider,
            [a, b, c, d, e, share(score.precision), share(score.recall), or_dash(score.kappa, |kappa| fixed(kappa, 3))],
        )
    }));
    if let Some(tuned) = &calibration.tuned {
        table.push(
            "\nThe tuned thresholds, for the settings file. One above 1 turns its signal off.\n\n[thresholds]"
                .to_owned(),
        );
        table.extend(Signals::NAMES.iter().zip(tuned.values()).map(|(name, least)| format!("{name} = {least:?}")));
    }
    table
}

pub fn status(status: &Status) -> String {
    let mut text = Vec::from_iter(status.is_being_written.then(|| "A process is writing to the study.".to_owned()));
    for stage in status.stages.iter().filter(|stage| stage.total > 0 || !stage.ledger.states.is_empty()) {
        let (ledger, done) =
            (&stage.ledger, format!("{} of {} {}", count(stage.done), count(stage.total), stage.units));
        text.push(format!("{:<13}{}", stage.name, if stage.total > 0 { &done } else { "" }));
        if !ledger.states.is_empty() {
            let states =
                listed(ledger.states.iter().map(|state| format!("{} {}", count(state.count as usize), state.name)));
            let (models, cost) = (one_line(&listed(&ledger.models)), cost(ledger.cost_usd, ledger.unpriced as usize));
            text.push(format!("{:<13}requests to {models}: {states}; spent {cost}", ""));
        }
        text.extend(ledger.faults.iter().map(|fault| format!("{:<13}{} × {}", "", fault.count, one_line(&fault.name))));
    }
    if text.is_empty() {
        text.push("The study is empty. Add a repository with `probe add-repo`.".to_owned());
    }
    lines(text)
}

pub fn requests(requests: &[RequestSummary]) -> String {
    lines(requests.iter().map(|request| {
        let RequestSummary { request_id, state, prompt, about, .. } = request;
        let [prompt, about] = [prompt, about].map(|text| text.as_deref().unwrap_or_default());
        one_line(&format!("{request_id}  {state:<10}  {prompt:<12}  {about}"))
    }))
}

pub fn transcript(transcript: &Transcript) -> String {
    let spelled = |row: &probe_model::Row| -> Vec<String> {
        let cells = row
            .iter()
            .map(|(name, value)| format!("{name}: {}", value.as_str().map_or_else(|| value.to_string(), one_line)));
        cells.collect()
    };
    let attempts = transcript.attempts.iter().map(|attempt| format!("attempt: {}", spelled(attempt)[1..].join(", ")));
    let turns = transcript.turns.iter().map(|turn| format!("\n--- {} ---\n{}", turn.role, turn.text));
    lines(spelled(&transcript.request).into_iter().chain(attempts).chain(turns))
}

pub fn settings(settings: &Settings) -> String {
    let absent = if settings.path().exists() { "" } else { " (there is no such file yet; --example prints one)" };
    let models = settings.models.iter().map(|model| {
        let route = if model.provider.is_empty() { "batch files only" } else { &model.provider };
        format!(
            "{}: {} through {route}{}",
            model.name,
            model.id,
            if model.prices.is_some() { "" } else { ", with no prices" }
        )
    });
    lines([format!("{}{absent}", settings.path().display())].into_iter().chain(models))
}
