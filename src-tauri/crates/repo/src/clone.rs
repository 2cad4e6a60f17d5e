use std::fs;
use std::path::Path;

use git2::{AutotagOption, ErrorCode, FetchOptions, FetchPrune, ProxyOptions, RemoteCallbacks};
use probe_model::Job;

use crate::Repository;
use crate::error::{Error, Result};
use crate::repository::lossy;

/// Marks a clone as ours and names its source, so that a repository of the user's is never fetched into.
const SOURCE_KEY: &str = "probe.source";
const BRANCHES: &str = "+refs/heads/*:refs/heads/*";

impl Repository {
    /// Makes a bare clone, which appears whole or not at all. If `into` already is that clone, it is brought up to
    /// date. No credential is ever sent, so a private repository has to be cloned with git first.
    pub fn clone_from(url: &str, into: &Path, job: &Job) -> Result<Repository> {
        check(url)?;
        let failed = |error: std::io::Error| Error::Clone(format!("{}: {error}", into.display()));
        let is_free = !into.exists() || fs::read_dir(into).is_ok_and(|mut entries| entries.next().is_none());
        if !is_free {
            let is_ours = |git: &git2::Repository| {
                let source = git.config().and_then(|config| config.get_string(SOURCE_KEY));
                source.is_ok_and(|source| without_ending(&source) == without_ending(url))
            };
            let git = git2::Repository::open_bare(into).ok().filter(is_ours).ok_or_else(|| {
                Error::Clone(format!(
                    "{} already holds something other than this program's clone of it",
                    into.display()
                ))
            })?;
            fetch(&git, url, job)?;
            return Repository::open(into);
        }

        let parent = into.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(parent).map_err(failed)?;
        let staging = tempfile::Builder::new().prefix(".cloning-").tempdir_in(parent).map_err(failed)?;
        let staged = staging.path().join("clone");
        {
            let git = git2::Repository::init_bare(&staged)?;
            git.remote_with_fetch("origin", url, BRANCHES)?;
            git.config()?.set_str(SOURCE_KEY, url)?;
            fetch(&git, url, job)?;
        }
        if into.exists() {
            fs::remove_dir(into).map_err(failed)?;
        }
        fs::rename(&staged, into).map_err(failed)?;
        Repository::open(into)
    }
}

fn without_ending(url: &str) -> &str {
    url.trim_end_matches('/').trim_end_matches(".git")
}

/// These messages leave the address out, because it may hold a secret.
fn check(address: &str) -> Result<()> {
    let refuse = |reason: &str| Err(Error::Clone(reason.to_owned()));
    let local = match url::Url::parse(address) {
        _ if Path::new(address).exists() => Path::new(address).to_owned(),
        Ok(url) if url.scheme() == "file" => url.to_file_path().unwrap_or_default(),
        Ok(url) if matches!(url.scheme(), "https" | "http" | "git") => {
            return if url.username().is_empty() && url.password().is_none() {
                Ok(())
            } else {
                refuse("the address holds a user name or a password; clone it with git, and give the folder instead")
            };
        }
        _ if address.contains(':') => {
            return refuse("give an https address; for SSH, clone it with git, and give the folder instead");
        }
        _ => return refuse("the source is neither a URL nor a folder that exists"),
    };
    Repository::open(&local)?.with(|git| if git.is_shallow() { Err(Error::Shallow) } else { Ok(()) })
}

fn fetch(git: &git2::Repository, url: &str, job: &Job) -> Result<()> {
    let mut remote = git.remote_anonymous(url)?;
    // An `insteadOf` setting of the user's can put a token into the address.
    check(&lossy(remote.url_bytes()))?;

    job.describe("Cloning");
    job.start(0);
    let mut callbacks = RemoteCallbacks::new();
    callbacks.sideband_progress(|_| !job.is_cancelled());
    callbacks.transfer_progress(|progress| {
        job.start(2 * progress.total_objects());
        job.advance(progress.received_objects() + progress.indexed_objects())
    });
    let mut proxy = ProxyOptions::new();
    proxy.auto();
    let mut options = FetchOptions::new();
    options.remote_callbacks(callbacks).proxy_options(proxy).download_tags(AutotagOption::All).prune(FetchPrune::On);

    let fetched = if job.is_cancelled() { Ok(()) } else { remote.fetch(&[BRANCHES], Some(&mut options), None) };
    if job.is_cancelled() {
        return Err(Error::Cancelled);
    }
    fetched.map_err(|error| match error.code() {
        ErrorCode::Auth => Error::Clone(format!(
            "{url} does not exist or is private; clone a private repository with git, and give the folder instead"
        )),
        _ => Error::Clone(format!("{url}: {}", error.message())),
    })?;
    if let Ok(branch) = remote.default_branch() {
        git.set_head(&lossy(&branch))?;
    }
    Ok(())
}
