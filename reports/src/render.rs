//! A report as HTML, Markdown and LaTeX.

use html_escape::encode_safe;

use crate::Report;
use crate::report::Block;

const PAGE_STYLE: &str = "\
body{font:16px/1.5 Helvetica,Arial,sans-serif;color:#1c1c1c;background:#fff;max-width:62rem;margin:2rem auto;padding:0 1rem}";
/// For a report inside another page, which may be dark, and has rules of its own for tables.
const FRAGMENT_STYLE: &str = "\
color:#1c1c1c;background:#fff;padding:.2rem 1rem;max-height:52rem;overflow:auto;\
h2{font-size:1.1rem!important;margin-top:1rem!important}table{color:inherit;margin-left:0}tbody tr:nth-child(odd){background:#fff}";
const STYLE: &str = "\
h1{font-size:1.8rem}h2{font-size:1.3rem;margin-top:2.5rem;border-bottom:1px solid #ddd}\
figure{margin:1.5rem 0;overflow-x:auto;break-inside:avoid}figcaption{color:#555;font-size:.9rem;margin:.4rem 0}\
svg{max-width:100%;height:auto}\
table{border-collapse:collapse;font-size:.88rem;font-variant-numeric:tabular-nums;border-block:2px solid #1c1c1c}\
th{border-bottom:1px solid #1c1c1c;vertical-align:bottom}th,td{padding:.25rem .6rem;text-align:left}\
tbody tr:nth-child(even){background:#f5f6f8}";

fn markdown_text(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '#' | '~' | '$' => format!("\\{c}"),
        c if c.is_control() => " ".into(),
        c => c.into(),
    };
    text.chars().map(escape).collect()
}

fn latex_text(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        // After `\\`, a bracket or a star would be read as its argument.
        '[' | ']' | '*' => format!("{{{c}}}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' | '>' | '|' => format!("${c}$"),
        'µ' => "$\\mu$".into(),
        '±' => "$\\pm$".into(),
        '−' => "$-$".into(),
        c if c.is_control() => " ".into(),
        c => c.into(),
    };
    text.chars().map(escape).collect()
}

fn joined(row: &[String], escape: fn(&str) -> String, between: &str) -> String {
    row.iter().map(|cell| escape(cell)).collect::<Vec<_>>().join(between)
}

impl Report {
    /// One page that needs no other file and no network.
    pub fn html(&self) -> String {
        let title = encode_safe(&self.title);
        format!(
            "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\
             <title>{title}</title><style>{PAGE_STYLE}{STYLE}</style></head>\n<body><h1>{title}</h1>\n{}</body></html>\n",
            self.html_blocks()
        )
    }

    /// The same as a part of another page, such as a notebook. Its style reaches nothing outside it.
    pub fn html_fragment(&self) -> String {
        format!(
            "<style>div.fogcut.fogcut{{{FRAGMENT_STYLE}{STYLE}}}</style>\n<div class=\"fogcut\"><p><b>{}</b></p>\n{}</div>\n",
            encode_safe(&self.title),
            self.html_blocks()
        )
    }

    fn html_blocks(&self) -> String {
        let row = |cells: &[String], tag: &str| {
            format!(
                "<tr>{}</tr>\n",
                cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", encode_safe(cell))).collect::<String>()
            )
        };
        let figure = |content: &str, caption: &str| {
            format!("<figure>{content}<figcaption>{}</figcaption></figure>\n", encode_safe(caption))
        };
        let block = |block: &Block| match block {
            Block::Heading(text) => format!("<h2>{}</h2>\n", encode_safe(text)),
            Block::Text(text) => format!("<p>{}</p>\n", encode_safe(text)),
            Block::Table { rows, caption, .. } => {
                let body: String = rows[1..].iter().map(|cells| row(cells, "td")).collect();
                figure(
                    &format!("<table><thead>{}</thead><tbody>{body}</tbody></table>", row(&rows[0], "th")),
                    caption,
                )
            }
            Block::Figure { svg, caption, .. } => figure(svg, caption),
        };
        self.blocks.iter().map(block).collect()
    }

    pub(crate) fn markdown(&self) -> String {
        let row = |cells: &Vec<String>| format!("| {} |\n", joined(cells, markdown_text, " | "));
        let block = |block: &Block| match block {
            Block::Heading(text) => format!("\n## {}\n", markdown_text(text)),
            Block::Text(text) => format!("\n{}\n", markdown_text(text)),
            Block::Table { rows, caption, .. } => {
                let body: String = rows[1..].iter().map(row).collect();
                format!(
                    "\n{}|{}\n{body}\n{}\n",
                    row(&rows[0]),
                    "---|".repeat(rows[0].len()),
                    markdown_text(caption)
                )
            }
            Block::Figure { name, caption, .. } => {
                format!("\n![{name}]({name}.svg)\n\n{}\n", markdown_text(caption))
            }
        };
        format!("# {}\n{}", markdown_text(&self.title), self.blocks.iter().map(block).collect::<String>())
    }

    pub(crate) fn latex(&self) -> String {
        let row = |cells: &Vec<String>| format!("{} \\\\\n", joined(cells, latex_text, " & "));
        let table = |block: &Block| {
            let Block::Table { name, rows, caption } = block else { return None };
            Some(format!(
                "\n\\begin{{table*}}\n\\centering\\small\n\\caption{{{}}}\\label{{tab:{name}}}\n\\begin{{tabular}}{{l{}}}\n\\toprule\n{}\\midrule\n{}\\bottomrule\n\\end{{tabular}}\n\\end{{table*}}\n",
                latex_text(caption),
                "r".repeat(rows[0].len() - 1),
                row(&rows[0]),
                rows[1..].iter().map(row).collect::<String>()
            ))
        };
        format!(
            "% Needs \\usepackage{{booktabs}}.\n{}",
            self.blocks.iter().filter_map(table).collect::<String>()
        )
    }
}

#[cfg(test)]
mod tests {
    use fogcut_formats::files::write_csv;

    use crate::{Chart, Report};

    #[test]
    fn names_stay_text_in_every_format() {
        let name = "=<script>\\input{x}|%";
        let mut report = Report::new(name);
        report.table("../up", &[name], [vec![name.to_owned()]], name);
        report.chart("../up", Chart::new(name, name).line(name, [(1.0, 1.0)]), name);
        assert!(!report.html().contains("<script") && !report.html_fragment().contains("<script"));
        assert!(
            report.markdown().contains(r"| =\<script\>\\input{x}\|% |") && !report.markdown().contains("../")
        );
        assert!(report.latex().contains(r"=$<$script$>$\textbackslash{}input\{x\}$|$\% \\"));
        let mut csv = Vec::new();
        write_csv(&mut csv, [[name.to_owned(), "-1.5".to_owned()]]).unwrap();
        assert_eq!(String::from_utf8(csv).unwrap(), format!("'{name},-1.5\n"));
    }
}
