//! A table for people: plain text, Markdown, LaTeX and HTML. A study's text stays text in each.

use probe_model::Printed;
use probe_model::display::one_line;
use unicode_width::UnicodeWidthStr;

use crate::Footnote;

/// With more columns than this, LaTeX headings are set a word to a line, to keep the table narrow.
const MOST_FLAT_HEADINGS: usize = 12;

pub fn text(table: &Printed, footnotes: &[Footnote]) -> String {
    let rows = aligned(table, str::to_owned, ["", ""]);
    let rule = rows[0].iter().map(|heading| "-".repeat(heading.width())).collect::<Vec<_>>();
    let lines =
        rows[..1].iter().chain([&rule]).chain(&rows[1..]).map(|cells| format!("{}\n", cells.join("  ").trim_end()));
    lines.chain(footnotes.iter().map(|note| format!("{}\n", one_line(&note.text)))).collect()
}

/// `stamp` is a line of provenance, which goes in a comment.
pub fn markdown(table: &Printed, footnotes: &[Footnote], stamp: &str) -> String {
    let rows = aligned(table, escape_markdown, ["**", "**"]);
    let rule = |(heading, numeric): (&String, &bool)| {
        format!("{}{}", "-".repeat(heading.width().max(2) - 1), if *numeric { ':' } else { '-' })
    };
    let rule: Vec<String> = rows[0].iter().zip(&table.numeric).map(rule).collect();
    let body: String =
        rows[..1].iter().chain([&rule]).chain(&rows[1..]).map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    let note = |note: &Footnote| {
        format!("\n{0}{1}{0}\n", if note.is_warning { "**" } else { "" }, escape_markdown(&note.text))
    };
    let stamp = one_line(stamp).replace('&', "&amp;").replace('>', "&gt;");
    format!("<!-- {stamp} -->\n\n{body}{}", footnotes.iter().map(note).collect::<String>())
}

/// A `tabular` for `\input`, which needs only the booktabs package.
pub fn latex(table: &Printed, footnotes: &[Footnote], stamp: &str) -> String {
    let mut rows = aligned(table, escape_latex, ["\\textbf{", "}"]);
    if table.headings.len() > MOST_FLAT_HEADINGS {
        let stack = |heading: &String| heading.split_whitespace().map(escape_latex).collect::<Vec<_>>().join("\\\\");
        rows[0] = table.headings.iter().map(|heading| format!("\\shortstack{{{}}}", stack(heading))).collect();
    }
    let line = |cells: &Vec<String>| format!("{} \\\\\n", cells.join(" & "));
    let columns: String = table.numeric.iter().map(|numeric| if *numeric { 'r' } else { 'l' }).collect();
    // A box of no width keeps a long note from stretching the columns.
    let note = |note: &Footnote| {
        let (weight, text) = (if note.is_warning { "\\bfseries" } else { "" }, escape_latex(&note.text));
        format!(
            "\\multicolumn{{{}}}{{@{{}}l}}{{\\makebox[0pt][l]{{\\parbox[t]{{0.95\\linewidth}}{{\\footnotesize{weight} {text}}}}}}} \\\\\n",
            columns.len()
        )
    };
    format!(
        "% {}\n\\begin{{tabular}}{{@{{}}{columns}@{{}}}}\n\\toprule\n{}\\midrule\n{}\\bottomrule\n{}\\end{{tabular}}\n",
        one_line(stamp),
        line(&rows[0]),
        rows[1..].iter().map(line).collect::<String>(),
        footnotes.iter().map(note).collect::<String>(),
    )
}

pub fn html(table: &Printed) -> String {
    let row = |tag: &str, cells: &Vec<String>| {
        let cell = |(text, numeric): (&String, &bool)| {
            format!("<{tag}{}>{}</{tag}>", if *numeric { " class=n" } else { "" }, escape_html(text))
        };
        format!("<tr>{}</tr>\n", cells.iter().zip(&table.numeric).map(cell).collect::<String>())
    };
    let body: String = table.cells.iter().map(|cells| row("td", cells)).collect();
    format!("<table>\n<thead>{}</thead>\n<tbody>\n{body}</tbody></table>\n", row("th", &table.headings))
}

/// The headings and then the rows, escaped and padded to their columns.
fn aligned(table: &Printed, escape: fn(&str) -> String, [bold, end]: [&str; 2]) -> Vec<Vec<String>> {
    let rows = std::iter::once(&table.headings).chain(&table.cells);
    let mut rows: Vec<Vec<String>> = rows.map(|cells| cells.iter().map(|cell| escape(cell)).collect()).collect();
    for &(row, column) in &table.bold {
        rows[row + 1][column] = format!("{bold}{}{end}", rows[row + 1][column]);
    }
    for (column, numeric) in table.numeric.iter().enumerate() {
        let width = rows.iter().map(|cells| cells[column].width()).max().unwrap_or(0);
        for cells in &mut rows {
            let padding = " ".repeat(width - cells[column].width());
            cells[column] =
                if *numeric { format!("{padding}{}", cells[column]) } else { format!("{}{padding}", cells[column]) };
        }
    }
    rows
}

pub fn escape_html(text: &str) -> String {
    one_line(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn escape_markdown(text: &str) -> String {
    let escape =
        |letter: char| if "\\`*_[]<>|&$~".contains(letter) { format!("\\{letter}") } else { letter.to_string() };
    one_line(text).chars().map(escape).collect()
}

/// Whatever pdfLaTeX's default fonts cannot set is written as its code point, so the table always compiles.
pub fn escape_latex(text: &str) -> String {
    let escape = |letter: char| {
        let command = match letter {
            '&' | '%' | '#' | '_' | '{' | '}' => return format!("\\{letter}"),
            // After a row's `\\` or a rule, these two would be read as that command's options.
            '[' | '*' => return format!("{{{letter}}}"),
            '\\' => "\\textbackslash{}",
            '~' => "\\textasciitilde{}",
            '^' => "\\textasciicircum{}",
            // In text, the dollar comes from a font that many systems have only as Type 3 bitmaps.
            '$' => "$\\$$",
            '<' => "$<$",
            '>' => "$>$",
            '|' => "$|$",
            '"' | '”' => "''",
            '“' => "``",
            '`' | '‘' => "{`}",
            '’' => "'",
            '−' => "$-$",
            '–' => "--",
            '—' => "---",
            '…' => "\\ldots{}",
            '×' => "$\\times$",
            '²' => "$^2$",
            'χ' => "$\\chi$",
            'κ' => "$\\kappa$",
            'ρ' => "$\\rho$",
            'Ð' | 'ð' | 'Þ' | 'þ' => return code_point(letter),
            ' '..='}' | 'À'..='ÿ' => return letter.to_string(),
            _ if "ĆćČčĞğİıŁłŃńŐőŒœŘřŚśŞşŠšŰűŹźŻżŽž".contains(letter) => {
                return letter.to_string();
            }
            _ => return code_point(letter),
        };
        command.to_owned()
    };
    one_line(text).chars().map(escape).collect()
}

fn code_point(letter: char) -> String {
    format!("{{[}}U+{:04X}]", u32::from(letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text() {
        assert_eq!(
            escape_latex("a_b 50% & $x #1 \\input{f} 語"),
            "a\\_b 50\\% \\& $\\$$x \\#1 \\textbackslash{}input\\{f\\} {[}U+8A9E]"
        );
        assert_eq!(escape_markdown("a|b <i> [x](y)"), "a\\|b \\<i\\> \\[x\\](y)");
        assert_eq!(escape_html("<script>\"&"), "&lt;script&gt;&quot;&amp;");
    }
}
