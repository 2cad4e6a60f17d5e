-- What the stages add to a study. The tables follow the layout of the first migration.

CREATE INDEX findings_by_run ON findings (run_id, repo);

CREATE INDEX duplicates_by_a ON duplicates (finding_a);

CREATE INDEX duplicates_by_b ON duplicates (finding_b);

CREATE TABLE rejects (
    seq INTEGER PRIMARY KEY,
    run_id TEXT NOT NULL REFERENCES runs (run_id) ON UPDATE CASCADE ON DELETE CASCADE,
    repo TEXT NOT NULL REFERENCES repos (repo) ON UPDATE CASCADE ON DELETE CASCADE,
    place TEXT
) STRICT;

CREATE TABLE rejects_text (
    seq INTEGER PRIMARY KEY REFERENCES rejects ON DELETE CASCADE,
    reason TEXT,
    record TEXT,
    extra TEXT
) STRICT;

CREATE TABLE filters (
    seq INTEGER PRIMARY KEY,
    run_id TEXT NOT NULL REFERENCES runs (run_id) ON UPDATE CASCADE ON DELETE CASCADE,
    repo TEXT NOT NULL REFERENCES repos (repo) ON UPDATE CASCADE ON DELETE CASCADE,
    thresholds TEXT,
    extra TEXT,
    UNIQUE (run_id, repo)
) STRICT;

CREATE TABLE candidates (
    seq INTEGER PRIMARY KEY,
    finding_id TEXT NOT NULL REFERENCES findings (finding_id) ON DELETE CASCADE,
    bug_id TEXT NOT NULL REFERENCES bugs (bug_id) ON DELETE CASCADE,
    line_overlap REAL,
    full_text REAL,
    description REAL,
    snippet_tokens REAL,
    identifiers REAL,
    calls REAL,
    extra TEXT,
    UNIQUE (finding_id, bug_id)
) STRICT;

CREATE INDEX candidates_by_bug ON candidates (bug_id);

CREATE TABLE sources (
    seq INTEGER PRIMARY KEY,
    repo TEXT NOT NULL UNIQUE REFERENCES repos (repo) ON UPDATE CASCADE ON DELETE CASCADE,
    url TEXT,
    source_root TEXT,
    exclude TEXT,
    method TEXT CHECK (method IN ('rules', 'model', 'patches')),
    model TEXT,
    links TEXT CHECK (links IN ('github', 'none')),
    extra TEXT
) STRICT;

CREATE TABLE funnel (
    seq INTEGER PRIMARY KEY,
    repo TEXT NOT NULL REFERENCES repos (repo) ON UPDATE CASCADE ON DELETE CASCADE,
    step TEXT NOT NULL,
    item TEXT NOT NULL,
    outcome TEXT NOT NULL CHECK (outcome IN ('kept', 'dropped', 'failed')),
    ground TEXT,
    "commit" TEXT,
    file TEXT,
    line_start INTEGER,
    line_end INTEGER,
    szz TEXT,
    bug_id TEXT,
    request_id TEXT,
    UNIQUE (repo, step, item)
) STRICT;

CREATE TABLE funnel_text (
    seq INTEGER PRIMARY KEY REFERENCES funnel ON DELETE CASCADE,
    subject TEXT,
    summary TEXT,
    reason TEXT,
    extra TEXT
) STRICT;

CREATE TABLE fixes (
    seq INTEGER PRIMARY KEY,
    repo TEXT NOT NULL REFERENCES repos (repo) ON UPDATE CASCADE ON DELETE CASCADE,
    "commit" TEXT NOT NULL,
    UNIQUE (repo, "commit")
) STRICT;

CREATE TABLE fixes_text (
    seq INTEGER PRIMARY KEY REFERENCES fixes ON DELETE CASCADE,
    message TEXT,
    diff TEXT,
    extra TEXT
) STRICT;

CREATE TABLE links (
    seq INTEGER PRIMARY KEY,
    repo TEXT NOT NULL REFERENCES repos (repo) ON UPDATE CASCADE ON DELETE CASCADE,
    "commit" TEXT NOT NULL,
    UNIQUE (repo, "commit")
) STRICT;

CREATE TABLE links_text (seq INTEGER PRIMARY KEY REFERENCES links ON DELETE CASCADE, linked TEXT, extra TEXT) STRICT;

CREATE TABLE flags (
    seq INTEGER PRIMARY KEY,
    bug_id TEXT NOT NULL REFERENCES bugs (bug_id) ON DELETE CASCADE,
    judge TEXT NOT NULL,
    verdict TEXT NOT NULL CHECK (verdict IN ('stands', 'flagged', 'failed')),
    ground TEXT,
    request_id TEXT,
    UNIQUE (bug_id, judge)
) STRICT;

CREATE TABLE flags_text (seq INTEGER PRIMARY KEY REFERENCES flags ON DELETE CASCADE, reasoning TEXT, extra TEXT) STRICT;

CREATE TABLE exclusions (
    seq INTEGER PRIMARY KEY,
    bug_id TEXT NOT NULL REFERENCES bugs (bug_id) ON DELETE CASCADE,
    excluded INTEGER NOT NULL,
    person TEXT,
    adopted_from TEXT
) STRICT;

CREATE INDEX exclusions_by_bug ON exclusions (bug_id);

CREATE TABLE exclusions_text (
    seq INTEGER PRIMARY KEY REFERENCES exclusions ON DELETE CASCADE,
    reason TEXT,
    extra TEXT
) STRICT;

CREATE TABLE passes (
    seq INTEGER PRIMARY KEY,
    repo TEXT NOT NULL REFERENCES repos (repo) ON UPDATE CASCADE ON DELETE CASCADE,
    pass INTEGER NOT NULL,
    name TEXT,
    lines INTEGER,
    tokens INTEGER,
    UNIQUE (repo, pass)
) STRICT;

CREATE TABLE passes_text (
    seq INTEGER PRIMARY KEY REFERENCES passes ON DELETE CASCADE,
    files TEXT,
    neighbours TEXT,
    extra TEXT
) STRICT;

CREATE TABLE documents (
    seq INTEGER PRIMARY KEY,
    repo TEXT NOT NULL REFERENCES repos (repo) ON UPDATE CASCADE ON DELETE CASCADE,
    kind TEXT NOT NULL CHECK (kind IN ('audit', 'panel')),
    model TEXT,
    request_id TEXT,
    UNIQUE (repo, kind)
) STRICT;

CREATE TABLE documents_text (
    seq INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    text TEXT,
    extra TEXT
) STRICT;

CREATE TABLE environments (
    seq INTEGER PRIMARY KEY,
    repo TEXT NOT NULL UNIQUE REFERENCES repos (repo) ON UPDATE CASCADE ON DELETE CASCADE,
    origin TEXT,
    image TEXT,
    digest TEXT NOT NULL,
    exit_code INTEGER,
    passed INTEGER,
    failed INTEGER,
    skipped INTEGER
) STRICT;

CREATE TABLE environments_text (
    seq INTEGER PRIMARY KEY REFERENCES environments ON DELETE CASCADE,
    dockerfile TEXT,
    test_command TEXT,
    log TEXT,
    extra TEXT
) STRICT;

CREATE TABLE agenda (
    seq INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
) STRICT;

CREATE TABLE agenda_text (
    seq INTEGER PRIMARY KEY REFERENCES agenda ON DELETE CASCADE,
    "plan" TEXT,
    extra TEXT
) STRICT;

CREATE TABLE audits (
    seq INTEGER PRIMARY KEY,
    run_id TEXT NOT NULL REFERENCES runs (run_id) ON UPDATE CASCADE ON DELETE CASCADE,
    repo TEXT NOT NULL REFERENCES repos (repo) ON UPDATE CASCADE ON DELETE CASCADE,
    pass INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('waiting', 'running', 'done', 'failed', 'timed_out')),
    finder TEXT,
    tools TEXT,
    method TEXT,
    image TEXT,
    findings INTEGER,
    cost_usd REAL,
    request_id TEXT,
    UNIQUE (run_id, repo, pass)
) STRICT;

CREATE TABLE audits_text (
    seq INTEGER PRIMARY KEY REFERENCES audits ON DELETE CASCADE,
    fault TEXT,
    extra TEXT
) STRICT;

-- The control experiment.

CREATE TABLE patches (
    seq INTEGER PRIMARY KEY,
    bug_id TEXT NOT NULL UNIQUE REFERENCES bugs (bug_id) ON DELETE CASCADE
) STRICT;

CREATE TABLE patches_text (
    seq INTEGER PRIMARY KEY REFERENCES patches ON DELETE CASCADE,
    patch TEXT,
    test_patch TEXT,
    tests TEXT,
    extra TEXT
) STRICT;

CREATE TABLE fixed_trees (
    seq INTEGER PRIMARY KEY,
    repo TEXT NOT NULL UNIQUE REFERENCES repos (repo) ON UPDATE CASCADE ON DELETE CASCADE,
    "commit" TEXT NOT NULL,
    extra TEXT
) STRICT;

CREATE TABLE repairs (
    seq INTEGER PRIMARY KEY,
    bug_id TEXT NOT NULL UNIQUE REFERENCES bugs (bug_id) ON DELETE CASCADE,
    applied INTEGER NOT NULL,
    fix_hash TEXT,
    tests_hash TEXT,
    on_buggy TEXT,
    on_fixed TEXT
) STRICT;

CREATE TABLE repairs_text (
    seq INTEGER PRIMARY KEY REFERENCES repairs ON DELETE CASCADE,
    reason TEXT,
    diff TEXT,
    log TEXT,
    extra TEXT
) STRICT;

CREATE TABLE hunks (
    seq INTEGER PRIMARY KEY,
    bug_id TEXT NOT NULL REFERENCES bugs (bug_id) ON DELETE CASCADE,
    file TEXT,
    line_start INTEGER,
    line_end INTEGER,
    fixed_file TEXT,
    fixed_start INTEGER,
    fixed_end INTEGER,
    "offset" INTEGER,
    extra TEXT
) STRICT;

CREATE INDEX hunks_by_bug ON hunks (bug_id);

CREATE INDEX hunks_by_file ON hunks (fixed_file);

CREATE TABLE stops (
    seq INTEGER PRIMARY KEY,
    run_id TEXT NOT NULL REFERENCES runs (run_id) ON UPDATE CASCADE ON DELETE CASCADE,
    repo TEXT NOT NULL REFERENCES repos (repo) ON UPDATE CASCADE ON DELETE CASCADE,
    reason TEXT NOT NULL CHECK (reason IN ('finished', 'budget')),
    calls INTEGER,
    budget INTEGER,
    extra TEXT,
    UNIQUE (run_id, repo)
) STRICT;

CREATE TABLE readings (
    seq INTEGER PRIMARY KEY,
    finding_id TEXT NOT NULL UNIQUE REFERENCES findings (finding_id) ON DELETE CASCADE,
    judge TEXT,
    reading TEXT,
    execution TEXT,
    cited_test TEXT,
    cited_test_result TEXT
) STRICT;

CREATE TABLE readings_text (
    seq INTEGER PRIMARY KEY REFERENCES readings ON DELETE CASCADE,
    reasoning TEXT,
    script TEXT,
    log TEXT,
    extra TEXT
) STRICT;

-- The ledger. It refers to no record, so that paid answers outlive the run that they were for.

CREATE TABLE requests (
    seq INTEGER PRIMARY KEY,
    request_id TEXT NOT NULL UNIQUE,
    parent TEXT,
    stage TEXT NOT NULL,
    about TEXT,
    model TEXT NOT NULL,
    effort TEXT,
    prompt TEXT,
    prompt_hash TEXT,
    state TEXT NOT NULL CHECK (state IN ('pending', 'answered', 'invalid', 'refused', 'failed', 'unanswered'))
) STRICT;

CREATE INDEX requests_by_stage ON requests (stage, state);

CREATE INDEX requests_by_parent ON requests (parent);

CREATE TABLE requests_text (
    seq INTEGER PRIMARY KEY REFERENCES requests ON DELETE CASCADE,
    body TEXT,
    reply TEXT,
    fault TEXT,
    extra TEXT
) STRICT;

CREATE TABLE attempts (
    seq INTEGER PRIMARY KEY,
    request_id TEXT NOT NULL REFERENCES requests (request_id) ON DELETE CASCADE,
    time TEXT,
    via TEXT NOT NULL CHECK (via IN ('live', 'batch')),
    outcome TEXT NOT NULL CHECK (outcome IN ('reply', 'throttled', 'transient', 'rejected', 'fatal')),
    input_tokens INTEGER,
    cache_read_tokens INTEGER,
    cache_write_tokens INTEGER,
    output_tokens INTEGER,
    reasoning_tokens INTEGER,
    cost_usd REAL,
    feared_usd REAL,
    line_hash TEXT
) STRICT;

CREATE INDEX attempts_by_request ON attempts (request_id);

CREATE TABLE attempts_text (seq INTEGER PRIMARY KEY REFERENCES attempts ON DELETE CASCADE, fault TEXT, extra TEXT) STRICT;
