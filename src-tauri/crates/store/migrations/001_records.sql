-- Each table mirrors the exchange table of its name, and `seq` keeps the order of its rows.
-- Prose sits in NAME_text, so that analysis never pages it in. `extra` holds, as a JSON object,
-- the columns that the format does not define.

CREATE TABLE about (json TEXT NOT NULL) STRICT;

CREATE TABLE seals (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

CREATE TABLE extra_columns (
    seq INTEGER PRIMARY KEY,
    table_name TEXT NOT NULL,
    name TEXT NOT NULL,
    UNIQUE (table_name, name)
) STRICT;

CREATE TABLE repos (
    seq INTEGER PRIMARY KEY,
    repo TEXT NOT NULL UNIQUE,
    language TEXT,
    domain TEXT,
    snapshot TEXT,
    window_end TEXT,
    fix_commits INTEGER,
    window_months REAL,
    commits INTEGER,
    files INTEGER,
    lines INTEGER,
    passes INTEGER,
    tests INTEGER,
    extra TEXT
) STRICT;

CREATE TABLE runs (
    seq INTEGER PRIMARY KEY,
    run_id TEXT NOT NULL UNIQUE,
    config TEXT NOT NULL,
    model TEXT,
    effort TEXT,
    harness TEXT,
    repeat INTEGER NOT NULL,
    tree TEXT NOT NULL CHECK (tree IN ('buggy', 'fixed')),
    cost_usd REAL,
    knowledge_cutoff TEXT,
    extra TEXT
) STRICT;

CREATE TABLE taxonomy (seq INTEGER PRIMARY KEY, category TEXT NOT NULL UNIQUE, family TEXT) STRICT;

CREATE TABLE taxonomy_text (
    seq INTEGER PRIMARY KEY REFERENCES taxonomy ON DELETE CASCADE,
    definition TEXT,
    extra TEXT
) STRICT;

CREATE TABLE bugs (
    seq INTEGER PRIMARY KEY,
    bug_id TEXT NOT NULL UNIQUE,
    repo TEXT NOT NULL REFERENCES repos (repo) ON UPDATE CASCADE ON DELETE CASCADE,
    file TEXT,
    line_start INTEGER,
    line_end INTEGER,
    severity TEXT,
    category TEXT,
    "trigger" TEXT,
    fix_commit TEXT,
    fix_time TEXT,
    fix_index INTEGER,
    excluded INTEGER NOT NULL
) STRICT;

CREATE TABLE bugs_text (
    seq INTEGER PRIMARY KEY REFERENCES bugs ON DELETE CASCADE,
    title TEXT,
    description TEXT,
    suggested_fix TEXT,
    code_snippet TEXT,
    extra TEXT
) STRICT;

CREATE TABLE coverage (
    seq INTEGER PRIMARY KEY,
    run_id TEXT NOT NULL REFERENCES runs (run_id) ON UPDATE CASCADE ON DELETE CASCADE,
    repo TEXT NOT NULL REFERENCES repos (repo) ON UPDATE CASCADE ON DELETE CASCADE,
    scored INTEGER NOT NULL,
    merged INTEGER NOT NULL,
    cost_usd REAL,
    passes INTEGER,
    passes_failed INTEGER,
    extra TEXT,
    UNIQUE (run_id, repo)
) STRICT;

CREATE TABLE findings (
    seq INTEGER PRIMARY KEY,
    finding_id TEXT NOT NULL UNIQUE,
    run_id TEXT NOT NULL REFERENCES runs (run_id) ON UPDATE CASCADE ON DELETE CASCADE,
    repo TEXT NOT NULL REFERENCES repos (repo) ON UPDATE CASCADE ON DELETE CASCADE,
    file TEXT,
    line_start INTEGER,
    line_end INTEGER,
    severity TEXT,
    category TEXT,
    "trigger" TEXT,
    confidence TEXT
) STRICT;

CREATE TABLE findings_text (
    seq INTEGER PRIMARY KEY REFERENCES findings ON DELETE CASCADE,
    title TEXT,
    description TEXT,
    suggested_fix TEXT,
    code_snippet TEXT,
    extra TEXT
) STRICT;

CREATE TABLE matches (
    seq INTEGER PRIMARY KEY,
    finding_id TEXT NOT NULL REFERENCES findings (finding_id) ON DELETE CASCADE,
    bug_id TEXT NOT NULL REFERENCES bugs (bug_id) ON DELETE CASCADE,
    verdict TEXT NOT NULL CHECK (verdict IN ('match', 'no_match', 'failed')),
    source TEXT NOT NULL CHECK (source IN ('model', 'person')),
    judge TEXT
) STRICT;

CREATE INDEX matches_by_finding ON matches (finding_id);

CREATE INDEX matches_by_bug ON matches (bug_id);

CREATE TABLE matches_text (
    seq INTEGER PRIMARY KEY REFERENCES matches ON DELETE CASCADE,
    reasoning TEXT,
    extra TEXT
) STRICT;

CREATE TABLE duplicates (
    seq INTEGER PRIMARY KEY,
    finding_a TEXT NOT NULL REFERENCES findings (finding_id) ON DELETE CASCADE,
    finding_b TEXT NOT NULL REFERENCES findings (finding_id) ON DELETE CASCADE,
    extra TEXT
) STRICT;

CREATE TABLE verdicts (
    seq INTEGER PRIMARY KEY,
    finding_id TEXT NOT NULL REFERENCES findings (finding_id) ON DELETE CASCADE,
    judge TEXT NOT NULL,
    verdict TEXT NOT NULL CHECK (verdict IN ('confirmed', 'rejected', 'unsure', 'failed')),
    tier INTEGER NOT NULL,
    source TEXT NOT NULL CHECK (source IN ('model', 'person')),
    extra TEXT
) STRICT;

CREATE INDEX verdicts_by_finding ON verdicts (finding_id);

CREATE TABLE checkpoints (
    seq INTEGER PRIMARY KEY,
    run_id TEXT NOT NULL REFERENCES runs (run_id) ON UPDATE CASCADE ON DELETE CASCADE,
    repo TEXT NOT NULL REFERENCES repos (repo) ON UPDATE CASCADE ON DELETE CASCADE,
    step INTEGER NOT NULL,
    remaining REAL NOT NULL,
    p_clean REAL,
    p_genuine REAL,
    extra TEXT
) STRICT;

CREATE TABLE commits (
    seq INTEGER PRIMARY KEY,
    repo TEXT NOT NULL REFERENCES repos (repo) ON UPDATE CASCADE ON DELETE CASCADE,
    fix_index INTEGER NOT NULL,
    "commit" TEXT,
    time TEXT,
    extra TEXT
) STRICT;

-- The rows of a published study's result tables, each as a JSON object.
CREATE TABLE results (seq INTEGER PRIMARY KEY, table_name TEXT NOT NULL, json TEXT NOT NULL) STRICT;
