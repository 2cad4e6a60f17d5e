//! Keeps the window's TypeScript types equal to the Rust ones. `UPDATE_BINDINGS=1 cargo test` rewrites them.

use probe_figures::venue::Venue;
use probe_figures::{Figure, Hit, Rect, Theme, Tip};
use probe_model::{Dimension, Filter, Origin, Printed, Progress, RecordKind, Selection, SortColumn};
use probe_pipeline::MatchRule;
use probe_pipeline::Sandbox;
use probe_pipeline::agenda::{Agenda, PlannedAudit};
use probe_pipeline::agents::{Model, Prices, Protocol, Provider, SchemaMode};
use probe_pipeline::audit::Trees;
use probe_pipeline::audit::environment::Recipe;
use probe_pipeline::audit::passes::PassInfo;
use probe_pipeline::audit::{Audit, CommandFinder, Harness, Panel};
use probe_pipeline::control::NewPatches;
use probe_pipeline::doctor::Checkup;
use probe_pipeline::repos::{NewRepo, Survey};
use probe_pipeline::review::Signature;
use probe_pipeline::runs::{NewRun, Part, Removal};
use probe_pipeline::settings::{Embedding, Github};
use probe_pipeline::status::{RepoStatus, RunStatus, StageStatus, Status};
use probe_pipeline::{
    Asking, Calibration, Estimate, Granularity, JudgeScore, Outcome, Settings, Signals, Spending, StageRequest, Task,
    Transcript, Turn,
};
use probe_store::{RequestQuery, RequestSummary, StageLedger, Tally};
use serde_json::Value as JsonValue;
use ts_rs::{Config, TS};

use crate::export::Exported;
use crate::grading::{Card, Grade, GradingResults, Sample, Sheet};
use crate::ledger::RequestPage;
use crate::records::{
    Counterpart, Detail, DiffLine, Fix, GroupInfo, History, LineKind, ListQuery, ListSource, Listing, RecordView,
    Summary, Verdict,
};
use crate::transfer::Example;
use crate::verify::{TableCheck, Verification, Weakness};
use crate::views::ViewInfo;
use crate::views::options::{OptionKind, OptionSpec};
use crate::workspace::{Catalogue, Opened, Recent, Target};
use crate::{Missing, Page, Redaction, Request, StudyInfo, TableFormat, TableState};

macro_rules! declarations {
    ($($type:ty),*) => { [$(format!("export {}\n", <$type>::decl(&Config::default()))),*].concat() };
}

#[test]
fn the_windows_types_are_current() {
    let declarations = declarations!(
        Agenda,
        Asking,
        Audit,
        Calibration,
        Card,
        Catalogue,
        Checkup,
        CommandFinder,
        Counterpart,
        Detail,
        DiffLine,
        Dimension,
        Embedding,
        Estimate,
        Example,
        Exported,
        Figure,
        Filter,
        Fix,
        Github,
        Grade,
        GradingResults,
        Granularity,
        GroupInfo,
        Harness,
        MatchRule,
        NewPatches,
        Trees,
        History,
        Hit,
        JsonValue,
        JudgeScore,
        LineKind,
        ListQuery,
        ListSource,
        Listing,
        Missing,
        Model,
        NewRepo,
        NewRun,
        Opened,
        OptionKind,
        OptionSpec,
        Origin,
        Outcome,
        Page,
        Panel,
        Part,
        PassInfo,
        PlannedAudit,
        Prices,
        Printed,
        Progress,
        Protocol,
        Provider,
        Recent,
        Recipe,
        RecordKind,
        RecordView,
        Rect,
        Redaction,
        Removal,
        RepoStatus,
        Request,
        RequestPage,
        RequestQuery,
        RequestSummary,
        RunStatus,
        Sample,
        Sandbox,
        SchemaMode,
        Selection,
        Settings,
        Sheet,
        Signals,
        Signature,
        SortColumn,
        Spending,
        StageLedger,
        StageRequest,
        StageStatus,
        Status,
        StudyInfo,
        Summary,
        Survey,
        TableCheck,
        TableFormat,
        TableState,
        Tally,
        Target,
        Task,
        Theme,
        Tip,
        Transcript,
        Turn,
        Venue,
        Verdict,
        Verification,
        ViewInfo,
        Weakness
    );
    let expected =
        format!("// Generated from the Rust types by src-tauri/crates/api/src/bindings.rs.\n\n{declarations}");
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../ui/src/backend/types.ts");
    if std::env::var_os("UPDATE_BINDINGS").is_some() {
        std::fs::write(path, &expected).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap().replace('\r', "") == expected,
        "run UPDATE_BINDINGS=1 cargo test --workspace"
    );
}
