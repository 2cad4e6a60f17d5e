//! Making a finder's paths relative to the repository.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use percent_encoding::percent_decode_str;
use probe_model::display::{counted, listed, shortened};

use super::Options;

/// A file below one of these belongs to an installed package, whatever its name.
const INSTALLED: [&str; 3] = ["node_modules", "site-packages", "dist-packages"];
/// After these, CI services and Go put a checkout two folders deep, and both may have the repository's name.
const BEFORE_TWO_LEVELS: [&str; 5] = ["work", "_work", "__w", "a", "github.com"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    Absolute,
    Outside,
    NotInSnapshot,
    Guessed,
}

/// The path within the repository, with forward slashes. One that cannot be made so is only tidied.
pub fn relative_path(path: &str, options: &Options) -> String {
    resolve(path, None, options).0
}

/// Resolves the paths of one file, and gathers what is doubtful about them.
pub(super) struct Paths<'a> {
    options: &'a Options<'a>,
    resolved: HashMap<(String, Option<String>), (String, Option<Doubt>)>,
    /// With the number of findings, and their paths.
    doubts: BTreeMap<Doubt, (usize, BTreeSet<String>)>,
}

impl<'a> Paths<'a> {
    pub fn new(options: &'a Options<'a>) -> Self {
        Self { options, resolved: HashMap::new(), doubts: BTreeMap::new() }
    }

    pub fn relative(&mut self, given: &str, source_root: Option<&str>) -> String {
        let entry = self.resolved.entry((given.to_owned(), source_root.map(str::to_owned)));
        let (path, doubt) = entry.or_insert_with(|| resolve(given, source_root, self.options)).clone();
        if let Some(doubt) = doubt {
            let (findings, paths) = self.doubts.entry(doubt).or_default();
            *findings += 1;
            let shown = if doubt == Doubt::Guessed { format!("{given} as {path}") } else { path.clone() };
            paths.insert(shortened(&shown, 200));
        }
        path
    }

    pub fn warnings(self) -> impl Iterator<Item = String> {
        self.doubts.into_iter().map(|(doubt, (findings, paths))| {
            let what = match doubt {
                Doubt::Absolute => "could not be made relative to the repository (give the checkout's root)",
                Doubt::Outside => "leaves the repository",
                Doubt::NotInSnapshot => "is not in the snapshot",
                Doubt::Guessed => "had to be guessed",
            };
            format!("kept {} whose path {what}: {}", counted(findings, "finding"), listed(paths))
        })
    }
}

/// A path with no `.`, no empty part, and `..` only at its start.
struct Tidy {
    /// `/`, `C:/`, `//` before a host, a scheme, or nothing in a relative path.
    anchor: String,
    parts: Vec<String>,
}

impl Tidy {
    fn new(given: &str) -> Self {
        let given = given.trim().replace('\\', "/");
        let path = if is_file_uri(&given) { path_of_uri(&given) } else { given };
        let path = path.strip_prefix("//?/").unwrap_or(&path);
        let path = path.strip_prefix('/').filter(|rest| has_drive(rest)).unwrap_or(path);
        let (anchor, rest) = path.split_at(match path.split_once("://") {
            _ if has_drive(path) => path.len().min(3),
            Some((scheme, _)) if !scheme.contains('/') => scheme.len() + 3,
            _ if path.starts_with("~/") || path.starts_with("//") && !path.starts_with("///") => 2,
            _ => usize::from(path.starts_with('/')),
        });
        let mut parts: Vec<String> = Vec::new();
        for part in rest.split('/').filter(|part| !matches!(*part, "" | ".")) {
            match parts.last() {
                Some(last) if part == ".." && last != ".." => drop(parts.pop()),
                _ => parts.push(part.to_owned()),
            }
        }
        Self { anchor: anchor.to_owned(), parts }
    }

    /// How many parts `folder` has, if this path lies in it. Windows ignores case.
    fn depth_of(&self, folder: &Tidy) -> Option<usize> {
        let ignores_case = has_drive(&self.anchor) || self.anchor == "//";
        let same = |(one, other): (&String, &String)| {
            one == other || ignores_case && one.to_lowercase() == other.to_lowercase()
        };
        let is_inside = same((&self.anchor, &folder.anchor))
            && self.parts.len() >= folder.parts.len()
            && self.parts.iter().zip(&folder.parts).all(same);
        (is_inside && (!folder.parts.is_empty() || !folder.anchor.is_empty())).then_some(folder.parts.len())
    }

    fn below(&self, depth: usize) -> String {
        if depth == self.parts.len() { ".".to_owned() } else { self.parts[depth..].join("/") }
    }
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

fn is_file_uri(text: &str) -> bool {
    text.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:"))
}

/// Decodes escapes once. A `+` stays, and so do `#` and `?`, which tools leave unescaped in file names.
pub(super) fn path_of_uri(uri: &str) -> String {
    let path = if is_file_uri(uri) { &uri[5..] } else { uri };
    let path = match path.strip_prefix("//").filter(|_| is_file_uri(uri)) {
        Some(rest) if rest.starts_with(['/', '.']) || has_drive(rest) => rest,
        Some(rest) => rest.strip_prefix("localhost").filter(|rest| rest.starts_with('/')).unwrap_or(path),
        None => path,
    };
    percent_decode_str(path).decode_utf8().map_or_else(|_| path.to_owned(), String::from)
}

pub(super) fn is_absolute(path: &str) -> bool {
    !Tidy::new(path).anchor.is_empty()
}

fn resolve(given: &str, source_root: Option<&str>, options: &Options) -> (String, Option<Doubt>) {
    let path = Tidy::new(given);
    let name = options.repo.rsplit('/').next().unwrap_or_default();
    let is_known = |path: &String| options.files.is_some_and(|files| files.contains(path));
    let settled = |path: String, doubt: Option<Doubt>| match path.split('/').next() {
        Some("..") => (path, Some(Doubt::Outside)),
        _ if options.files.is_some() && !is_known(&path) => (path, Some(Doubt::NotInSnapshot)),
        _ => (path, doubt),
    };
    let in_root = options.root.and_then(|root| path.depth_of(&Tidy::new(root)));

    if path.anchor.is_empty() {
        let whole = path.below(0);
        if let Some(depth) = in_root.filter(|_| !is_known(&whole)) {
            return settled(path.below(depth), None);
        }
        let may_guess = !is_known(&whole) && path.parts.first().is_some_and(|first| first != "..");
        let guess = options.files.filter(|_| may_guess).and_then(|files| {
            by_suffix(&path, name, files).map(|depth| path.below(depth)).or_else(|| only_file_ending(&whole, files))
        });
        return guess.map_or_else(|| settled(whole, None), |guess| (guess, Some(Doubt::Guessed)));
    }

    if let Some(depth) = in_root {
        return settled(path.below(depth), None);
    }
    let named = by_name(&path, name);
    let source_root = source_root.and_then(|root| path.depth_of(&Tidy::new(root)));
    // The sources' root may be a folder inside the repository, and then the repository's name says more.
    let in_source_root = source_root.filter(|&depth| {
        named.is_none_or(|(named, _)| named >= depth || path.parts[depth - 1].eq_ignore_ascii_case(name))
    });
    let beside_root = (options.root.is_some_and(is_absolute) && source_root.is_none()).then_some(Doubt::Guessed);
    let depth = (in_source_root.filter(|&depth| is_known(&path.below(depth))))
        .or_else(|| options.files.and_then(|files| by_suffix(&path, name, files)))
        .or(in_source_root);
    match (depth, named) {
        (Some(depth), _) => settled(path.below(depth), beside_root),
        (None, Some((depth, doubt))) => settled(path.below(depth), doubt.or(beside_root)),
        (None, None) => {
            let doubt = if beside_root.is_some() { Doubt::Outside } else { Doubt::Absolute };
            (path.anchor + &path.parts.join("/"), Some(doubt))
        }
    }
}

/// Where the longest ending that is a file of the snapshot starts, unless the path may well mean another file.
fn by_suffix(path: &Tidy, name: &str, files: &BTreeSet<String>) -> Option<usize> {
    let depth = (0..path.parts.len()).find(|&depth| files.contains(&path.below(depth)))?;
    let dropped = &path.parts[..depth];
    if dropped.iter().any(|part| INSTALLED.contains(&part.as_str())) {
        return None;
    }
    let Some(parent) = dropped.last().filter(|parent| !parent.eq_ignore_ascii_case(name)) else { return Some(depth) };
    let is_folder = |part: &String| {
        let prefix = format!("{part}/");
        files.range(prefix.clone()..).next().is_some_and(|file| file.starts_with(&prefix))
    };
    // A new tests/setup.py is not the snapshot's setup.py.
    let is_bare_name = depth + 1 == path.parts.len();
    let is_ambiguous = if path.anchor.is_empty() {
        is_bare_name || is_folder(&dropped[0])
    } else {
        let after_name = dropped.iter().skip_while(|part| !part.eq_ignore_ascii_case(name)).nth(1);
        after_name.is_some_and(is_folder) || is_bare_name && (after_name.is_some() || is_folder(parent))
    };
    (!is_ambiguous).then_some(depth)
}

/// A finder that ran in a folder of the repository leaves that folder out.
fn only_file_ending(ending: &str, files: &BTreeSet<String>) -> Option<String> {
    let mut matching = files.iter().filter(|file| file.strip_suffix(ending).is_some_and(|rest| rest.ends_with('/')));
    matching.next().filter(|_| matching.next().is_none()).cloned()
}

/// The depth of the first folder with the repository's name. A later one is most often its package.
fn by_name(path: &Tidy, name: &str) -> Option<(usize, Option<Doubt>)> {
    let (_, folders) = path.parts.split_last()?;
    let is_name = |part: &String| part.eq_ignore_ascii_case(name);
    let first = folders.iter().position(is_name)?;
    if folders[..first].iter().any(|part| INSTALLED.contains(&part.as_str())) {
        return None;
    }
    let is_doubled = folders.get(first + 1).is_some_and(is_name);
    if is_doubled && folders[..first].last().is_some_and(|before| BEFORE_TWO_LEVELS.contains(&before.as_str())) {
        // Anyone may keep checkouts in a folder named "work", but only a runner has this home.
        let is_certain = folders[first - 1] != "work" || folders.iter().any(|part| part == "runner");
        return Some((first + 1 + usize::from(is_certain), (!is_certain).then_some(Doubt::Guessed)));
    }
    Some((first + 1, is_doubled.then_some(Doubt::Guessed)))
}
