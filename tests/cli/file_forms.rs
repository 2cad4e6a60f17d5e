//! The same table, as different programs and people save it, has to give the same records.

use crate::support::{Desk, fixture};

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
