use std::fs;
use std::path::{Path, PathBuf};
use std::thread;

use probe_model::Job;
use probe_similarity::{Error, Filter};
use tempfile::tempdir;

use crate::{FILES, all_signals, described, embedded, model_folder, with_folder, with_model, without_model};

/// Of a few lengths, so that batches have several texts.
fn texts(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("Entry {number} is {}lost.", "very ".repeat(number % 3))).collect()
}

fn files(cache: &Path) -> Vec<PathBuf> {
    cache.join("embeddings").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn stored(cache: &Path) -> Vec<(Vec<u8>, Vec<u8>)> {
    let connection = rusqlite::Connection::open(&files(cache)[0]).unwrap();
    let mut select = connection.prepare("SELECT key, vector FROM vectors ORDER BY key").unwrap();
    select.query_map([], |row| Ok((row.get(0)?, row.get(1)?))).unwrap().map(Result::unwrap).collect()
}

fn copy_model(folder: &Path, names: [&str; 2]) {
    for (file, name) in FILES.iter().zip(names) {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::copy(model_folder().join(file), folder.join(name)).unwrap();
    }
}

#[test]
fn a_vector_is_the_same_to_the_bit_however_it_came_about() {
    let (texts, together, apart) = (texts(20), tempdir().unwrap(), tempdir().unwrap());
    let records = described(&texts);
    let threads = |count| rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap();
    let (first, second) = (with_model(together.path()), with_model(apart.path()));

    let at_once = threads(3).install(|| embedded(first, &records)).unwrap();
    let mut singly = Filter::new(second);
    for record in records.iter().rev() {
        threads(1).install(|| singly.embed(&[*record], &Job::default())).unwrap();
    }
    assert_eq!(stored(together.path()).len(), texts.len());
    assert!(stored(together.path()) == stored(apart.path()));

    let cached = embedded(without_model(apart.path()), &records).unwrap();
    assert_eq!(all_signals(&cached, &records), all_signals(&at_once, &records));
}

#[test]
fn cancelling_keeps_what_was_finished() {
    let (texts, cache, job) = (texts(600), tempdir().unwrap(), Job::default());
    let (records, location) = (described(&texts), with_model(cache.path()));
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let outcome = thread::scope(|scope| {
        let worker = scope.spawn(|| one_thread.install(|| Filter::new(location).embed(&records, &job)));
        while job.progress().done == 0 && !worker.is_finished() {
            thread::sleep(std::time::Duration::from_millis(1));
        }
        job.cancel();
        worker.join().unwrap()
    });
    assert!(matches!(outcome, Err(Error::Cancelled)));
    let progress = job.progress();
    assert_eq!((progress.total, progress.activity.as_deref()), (texts.len(), Some("Embedding")));
    assert_eq!(stored(cache.path()).len(), progress.done);
}

#[test]
fn a_damaged_cache_is_mended_and_never_believed() {
    let (texts, cache) = (texts(3), tempdir().unwrap());
    let records = described(&texts);
    let expected = all_signals(&embedded(with_model(cache.path()), &records).unwrap(), &records);
    let file = &files(cache.path())[0];
    let whole = fs::read(file).unwrap();
    let flipped = |wanted: &[u8]| {
        let mut bytes = whole.clone();
        bytes[whole.windows(wanted.len()).position(|window| window == wanted).unwrap()] ^= 1;
        bytes
    };
    let in_vector = flipped(&stored(cache.path())[0].1[103..140]);
    for damaged in [in_vector, flipped(b"vector BLOB"), whole[..whole.len() / 2].to_vec(), vec![7; 9000]] {
        fs::write(file, damaged).unwrap();
        assert_eq!(all_signals(&embedded(with_model(cache.path()), &records).unwrap(), &records), expected);
        assert_eq!(all_signals(&embedded(without_model(cache.path()), &records).unwrap(), &records), expected);
    }
}

#[test]
fn two_writers_share_a_cache() {
    let (texts, cache) = (texts(12), tempdir().unwrap());
    let records = described(&texts);
    thread::scope(|scope| {
        for records in [&records[..8], &records[4..]] {
            let mut filter = Filter::new(with_model(cache.path()));
            scope.spawn(move || {
                records.chunks(1).for_each(|record| filter.embed(record, &Job::default()).unwrap());
                assert_eq!(filter.warnings(), [""; 0]);
            });
        }
    });
    assert_eq!(stored(cache.path()).len(), texts.len());
}

#[test]
fn a_cache_that_cannot_be_written_is_only_a_warning() {
    let (texts, file) = (texts(2), tempfile::NamedTempFile::new().unwrap());
    let filter = embedded(with_model(&file.path().join("cache")), &described(&texts)).unwrap();
    assert!(all_signals(&filter, &described(&texts))[0].description > 0.5);
    assert!(filter.warnings()[0].contains("could not be kept"));
}

#[test]
fn a_model_folder_may_have_any_usual_layout() {
    let texts = texts(1);
    for names in [["tokenizer.json", "model.onnx"], ["snapshots/1a/tokenizer.json", "snapshots/1a/onnx/model.onnx"]] {
        let (folder, cache) = (tempdir().unwrap(), tempdir().unwrap());
        copy_model(folder.path(), names);
        let filter = embedded(with_folder(folder.path(), cache.path()), &described(&texts)).unwrap();
        assert_eq!((stored(cache.path()).len(), filter.warnings().len()), (1, 0));
    }
}

#[test]
fn another_model_has_a_cache_of_its_own() {
    let (texts, folder, cache) = (texts(2), tempdir().unwrap(), tempdir().unwrap());
    let records = described(&texts);
    copy_model(folder.path(), FILES);
    let embed = || embedded(with_folder(folder.path(), cache.path()), &records).unwrap();
    let usual = all_signals(&embed(), &records);

    // The file keeps its size and its time of modification.
    let path = folder.path().join(FILES[0]);
    let modified = path.metadata().unwrap().modified().unwrap();
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("\"lowercase\": true", "\"lowercase\":false")).unwrap();
    if cfg!(unix) {
        fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
    }
    let other = embed();
    assert_ne!(all_signals(&other, &records), usual);
    assert!(other.warnings()[0].contains("are not those of"));
    assert_eq!(all_signals(&embedded(without_model(cache.path()), &records).unwrap(), &records), usual);
}

#[test]
fn a_bad_model_folder_is_named_with_its_fault() {
    let (texts, folder, cache) = (texts(1), tempdir().unwrap(), tempdir().unwrap());
    let assert_fails = |folder: &Path, cause: &str| {
        let error = embedded(with_folder(folder, cache.path()), &described(&texts)).err().unwrap().to_string();
        assert!(error.contains(cause) && error.contains(folder.to_str().unwrap()), "{error}");
    };
    assert_fails(&folder.path().join("absent"), "no such folder");
    assert_fails(folder.path(), "it has no tokenizer.json");
    fs::write(folder.path().join("tokenizer.json"), "{}").unwrap();
    assert_fails(folder.path(), "it has no model.onnx");
    fs::write(folder.path().join("model.onnx"), &fs::read(model_folder().join(FILES[1])).unwrap()[..9000]).unwrap();
    assert_fails(folder.path(), "is not a tokenizer");
    fs::copy(model_folder().join(FILES[0]), folder.path().join("tokenizer.json")).unwrap();
    assert_fails(folder.path(), "is not an ONNX model");
}
