use std::path::Path;
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use probe_model::Job;
use probe_similarity::{Error, Filter, Location};
use tempfile::tempdir;
use tiny_http::{Header, Request, Response, Server};

use crate::{FILES, described, downloaded, embedded, model_folder, without_model};

/// A hub on the loopback interface.
fn hub(cache: &Path, answer: impl FnMut(Request) + Send + 'static) -> Location {
    let server = Server::http("127.0.0.1:0").unwrap();
    let hub = format!("http://{}/", server.server_addr());
    thread::spawn(move || server.incoming_requests().for_each(answer));
    Location { model_folder: None, hub, cache: cache.to_owned() }
}

#[test]
fn the_model_is_downloaded_once_and_again_where_it_is_damaged() {
    let (cache, served) = (tempdir().unwrap(), Arc::new(Mutex::new(Vec::new())));
    let (log, folder) = (served.clone(), model_folder());
    let location = hub(cache.path(), move |request| {
        let url = request.url().to_owned();
        if let Some(name) = url.strip_prefix("/Xenova/all-MiniLM-L6-v2/resolve/main/") {
            let elsewhere = Header::from_bytes("Location", format!("/{name}")).unwrap();
            return request.respond(Response::empty(302).with_header(elsewhere)).unwrap();
        }
        log.lock().unwrap().push(url[1..].to_owned());
        request.respond(Response::from_file(fs::File::open(folder.join(&url[1..])).unwrap())).unwrap();
    });
    embedded(location.clone(), &described(&["One."])).unwrap();
    embedded(location.clone(), &described(&["Two."])).unwrap();
    assert_eq!(*served.lock().unwrap(), FILES);

    fs::write(downloaded(cache.path()).join(FILES[0]), "{").unwrap();
    embedded(location, &described(&["Three."])).unwrap();
    assert_eq!(served.lock().unwrap()[2..], FILES[..1]);
}

#[test]
fn a_failed_download_names_its_cause_and_the_remedy_and_leaves_nothing() {
    let cache = tempdir().unwrap();
    let answering = |status: u16, length: usize| {
        hub(cache.path(), move |request| {
            request.respond(Response::from_data(vec![b' '; length]).with_status_code(status)).ok();
        })
    };
    for (location, cause) in [
        (answering(403, 0), "403 Forbidden"),
        (answering(200, 711_661), "SHA-256"),
        (answering(200, 5_000_000), "SHA-256"),
        (without_model(cache.path()), "relative URL"),
    ] {
        let error = embedded(location, &described(&["One."])).err().unwrap().to_string();
        assert!(error.contains(cause) && error.contains("model_folder"), "{error}");
        assert!(!downloaded(cache.path()).exists());
    }
}

#[test]
fn a_silent_server_does_not_hold_up_a_cancellation() {
    let (cache, job) = (tempdir().unwrap(), Arc::new(Job::default()));
    let (canceller, mut unanswered) = (job.clone(), Vec::new());
    let location = hub(cache.path(), move |request| {
        unanswered.push(request);
        canceller.cancel();
    });
    assert!(matches!(Filter::new(location).embed(&described(&["One."]), &job), Err(Error::Cancelled)));
    let progress = job.progress();
    assert_eq!((progress.total, progress.activity.as_deref()), (91_098, Some("Downloading the embedding model")));
}
