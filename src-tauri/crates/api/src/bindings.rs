//! Keeps the window's TypeScript types equal to the Rust ones. `UPDATE_BINDINGS=1 cargo test` rewrites them.

use probe_figures::venue::Venue;
use probe_figures::{Figure, Hit, Rect, Theme, Tip};
use probe_model::{Dimension, Filter, Origin, Printed, Progress, RecordKind, Selection, SortColumn};
use ts_rs::{Config, TS};

use crate::export::Exported;
use crate::records::{Counterpart, Detail, GroupInfo, ListQuery, ListSource, Listing, RecordView, Summary, Verdict};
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
        Catalogue,
        Counterpart,
        Detail,
        Dimension,
        Example,
        Exported,
        Figure,
        Filter,
        GroupInfo,
        Hit,
        ListQuery,
        ListSource,
        Listing,
        Missing,
        Opened,
        OptionKind,
        OptionSpec,
        Origin,
        Page,
        Printed,
        Progress,
        Recent,
        RecordKind,
        RecordView,
        Rect,
        Redaction,
        Request,
        Selection,
        SortColumn,
        StudyInfo,
        Summary,
        TableCheck,
        TableFormat,
        TableState,
        Target,
        Theme,
        Tip,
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
