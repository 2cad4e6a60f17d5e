//! The same table, as different programs and people save it, has to give the same records.

use crate::support::{Desk, fixture, words};

const PLAIN: &str = "bug_id,repo,file,line_start,severity,description,excluded\n007,r,src/a.py,12,high,\"Naïve, größer\",false\n8,r,,,low,Two,true\n";

fn digest(file: &str, bytes: &[u8]) -> String {
    let desk = Desk::empty();
    desk.write(&format!("in/{file}"), bytes);
    desk.imported().digest("s.probe")
}

#[test]
fn ordinary_forms_give_one_digest() {
    let utf16 = |text: &str| -> Vec<u8> {
        [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
    };
    let separated = |separator: &str| PLAIN.replace(',', separator).replace(&format!("ve{separator} "), "ve, ");
    let one = r#"{"bug_id":"007","repo":"r","file":"src/a.py","line_start":12.0,"severity":"high","description":"Naïve, größer"}"#;
    let two = r#"{"excluded":1,"bug_id":8,"repo":"r","line_start":NaN,"severity":"low","description":"Two"}"#;
    let forms: Vec<(&str, Vec<u8>)> = vec![
        ("bugs.csv", format!("\u{feff}{}", PLAIN.replace('\n', "\r\n")).into()),
        ("bugs.csv", PLAIN.chars().map(|letter| letter as u8).collect()),
        ("bugs.tsv", utf16(&separated("\t"))),
        ("Bugs.CSV", format!("sep=;\n{}", separated(";")).into()),
        ("bugs.csv", format!("Bugs of March,,,\n\n{}\n,,,,,,\n", PLAIN.replace("\n8", "\n\n8")).into()),
        ("bugs.csv", PLAIN.replace("bug_id,repo,file,line_start", "Bug ID, Repo ,FILE,lineStart").into()),
        (
            "bugs.csv",
            PLAIN
                .replace("src/a.py,12,high", ".\\src\\a.py,12.0,High")
                .replace("false", "FALSE")
                .replace(",,,", ",,NA,")
                .into(),
        ),
        ("bugs.jsonl", format!("{two}\n\n{one}\n").into()),
        ("bugs.json", format!("[{one},\n{two}]").into()),
        ("bugs.json", format!("{{\"bugs\": [{one}, {two}]}}").into()),
        ("bugs.xlsx", std::fs::read(fixture("forms/bugs.xlsx")).unwrap()),
        ("bugs.parquet", std::fs::read(fixture("forms/bugs.parquet")).unwrap()),
    ];
    let plain = digest("bugs.csv", PLAIN.as_bytes());
    for (file, bytes) in forms {
        assert_eq!(digest(file, &bytes), plain, "{file}: {}", String::from_utf8_lossy(&bytes));
    }
    assert_ne!(digest("bugs.csv", PLAIN.replace("007", "7").as_bytes()), plain);
}

#[test]
fn what_cannot_be_read_without_loss_is_named() {
    for (file, cause) in [
        ("struct.parquet", "column details is of the type struct"),
        ("formula.xlsx", "row 2, column 3 is the first formula with no value"),
    ] {
        let desk = Desk::empty();
        desk.write(
            &format!("in/bugs.{}", file.split('.').next_back().unwrap()),
            std::fs::read(fixture(&format!("forms/{file}"))).unwrap(),
        );
        crate::support::assert_says(&desk.run(&["import", "in", "-o", "s.probe"]).err, &[cause]);
    }
}

/// One CSV table whose cells hold no separator, in each form that people save it in.
fn ordinary_forms(plain: &str) -> Vec<Vec<u8>> {
    let (header, rows) = plain.split_once('\n').unwrap();
    let utf16 = |spell: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", plain.replace(',', "\t")).encode_utf16().flat_map(spell).collect()
    };
    let reversed = plain.lines().map(|line| line.rsplit(',').collect::<Vec<_>>().join(",") + "\n").collect();
    let texts = [
        format!("\u{feff}{plain}"),
        plain.replace('\n', "\r\n"),
        plain.replace(',', ";").replace("0.25", "0,25"),
        plain.replace(',', "\t"),
        format!("{}\n{rows}", header.to_uppercase().replace('_', " ").replace(',', " , ")),
        reversed,
        format!("Results of March\n\n{header}\n\n{rows}{}\n\n", ",".repeat(header.matches(',').count())),
        plain
            .replace(",12,", ",12.0,")
            .replace("high", "High")
            .replace("no_match", "No Match")
            .replace("src/", ".\\src\\"),
    ];
    let encoded =
        [plain.chars().map(|letter| letter as u8).collect(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];
    texts.into_iter().map(String::into_bytes).chain(encoded).collect()
}

#[test]
fn every_importer_of_tables_reads_every_ordinary_form_alike() {
    let desk = Desk::small().imported();
    let add = "add-run t.probe file.csv --repo org/alpha --config Z";
    for (file, plain, command) in [
        ("file.csv", "file,line_start,severity,description\nsrc/a.py,12,high,Naïve\nsrc/b.py,12,low,Two\n", add),
        ("t/runs.csv", "run_id,repeat,effort,model,cost_usd\nx,12,high,Naïve,0.25\n", "import t -o t.probe --force"),
    ] {
        desk.write("t/bugs.csv", PLAIN);
        let digest_of = |bytes: &[u8]| {
            desk.write("t.probe", desk.bytes("s.probe"));
            desk.write(file, bytes);
            desk.ok(&words(command));
            desk.digest("t.probe")
        };
        let expected = digest_of(plain.as_bytes());
        assert_ne!(digest_of(plain.replace("12", "13").as_bytes()), expected);
        for form in ordinary_forms(plain) {
            assert_eq!(digest_of(&form), expected, "{command}: {}", String::from_utf8_lossy(&form));
        }
    }
}

#[test]
fn labelled_pairs_are_read_alike_in_every_ordinary_form() {
    let (desk, plain) = (Desk::small().imported(), "finding_id,bug_id,verdict\nf01,001,match\nf03,002,no_match\n");
    crate::model_server::Model::new(crate::model_server::fair_judge).serve(&desk, "openai-chat");
    let calibration = |bytes: &[u8]| {
        desk.write("labels.csv", bytes);
        desk.ok(&words("calibrate s.probe labels.csv --format json"))
    };
    let expected = calibration(plain.as_bytes());
    assert_ne!(calibration(plain.replace("no_match", "match").as_bytes()), expected);
    ordinary_forms(plain)
        .iter()
        .for_each(|form| assert_eq!(calibration(form), expected, "{}", String::from_utf8_lossy(form)));
}

#[test]
fn dates_are_read_in_any_spelling_that_has_one_meaning() {
    let with = |date: &str| format!("bug_id;repo;description;fix_time\nb;r;Wrong;{date}\n");
    let expected = digest("bugs.csv", with("2025-03-24").as_bytes());
    for date in ["2025/03/24", "24.03.2025", "24 March 2025", "Mar 24, 2025", "03/24/2025", "24/03/2025"] {
        assert_eq!(digest("bugs.csv", with(date).as_bytes()), expected, "{date}");
    }
    let refusal = Desk::with(&[("bugs.csv", &with("03/04/2025"))]).fails(1, &words("import in -o s.probe"));
    crate::support::assert_says(&refusal, &["fix_time", "03/04/2025", "month"]);
}
