use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::Snapshot;
use crate::error::{Error, Result};
use crate::scope::{is_generated_or_vendored, is_program, join};

/// Folders whose code accompanies a project without being it.
const ASIDE: &str = "doc docs documentation example examples demo demos sample samples bench benches benchmark \
                     benchmarks script scripts tools website site sites playground playgrounds e2e fixtures";

impl Snapshot {
    /// The folder that most likely holds the project's own code, or `.` for the whole repository. `repo_name` is
    /// `NAME` or `OWNER/NAME`.
    pub fn suggest_source_root(&self, repo_name: &str) -> Result<String> {
        if !self.paths().iter().any(|path| is_program(path)) {
            let message = "the snapshot holds no Python, TypeScript, JavaScript, Go or Rust source file";
            return Err(Error::Invalid(message.to_owned()));
        }
        let is_aside = |folder: &str| folder.starts_with('.') || ASIDE.split(' ').any(|aside| aside == folder);
        let own = self.paths().iter().filter(|path| is_program(path) && !is_generated_or_vendored(path));
        let own: Vec<&String> = own.filter(|path| !path.split('/').any(is_aside)).collect();
        let mut files_in: BTreeMap<&str, usize> = BTreeMap::new();
        for path in &own {
            for (at, _) in path.match_indices('/') {
                *files_in.entry(&path[..at]).or_default() += 1;
            }
        }

        let has = |folder: &str, name: &str| self.paths().contains(&join(folder, name));
        let is_package = |folder: &str| has(folder, "__init__.py") && !has(parent(folder), "__init__.py");
        let is_named = |folder: &str| plain(folder) == plain(repo_name.trim_end_matches('/').trim_end_matches(".git"));
        let is_conventional = |folder: &str| matches!(last(folder), "src" | "lib" | "source");
        let largest = |fits: &dyn Fn(&str, usize) -> bool| {
            let fitting = files_in.iter().filter(|&(folder, &files)| fits(folder, files));
            fitting.min_by_key(|&(folder, &files)| (Reverse(files), folder.len())).map(|(folder, _)| *folder)
        };
        let root = largest(&|folder, _| is_package(folder) && is_named(folder))
            .or_else(|| has("", "go.mod").then_some("."))
            .or_else(|| largest(&|folder, _| is_conventional(folder) && is_named(parent(folder))))
            .or_else(|| largest(&|folder, files| is_package(folder) && 2 * files >= own.len()))
            .or_else(|| {
                largest(&|folder, files| is_conventional(folder) && !folder.contains('/') && 4 * files >= own.len())
            })
            .or_else(|| largest(&|folder, files| is_conventional(folder) && 2 * files > own.len()))
            .or_else(|| largest(&|_, files| 3 * files >= 2 * own.len()));
        Ok(root.unwrap_or(".").to_owned())
    }
}

fn parent(folder: &str) -> &str {
    folder.rsplit_once('/').map_or("", |(parent, _)| parent)
}

fn last(folder: &str) -> &str {
    folder.rsplit('/').next().unwrap_or(folder)
}

/// A name without case and punctuation, in which repositories and their packages often differ.
fn plain(name: &str) -> String {
    last(name).chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
