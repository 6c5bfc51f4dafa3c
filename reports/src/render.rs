//! A report as HTML and Markdown.

use html_escape::encode_safe;

use crate::Report;
use crate::report::Block;
use crate::table::{Cell, Table};

const PAGE_STYLE: &str = "\
body{font:16px/1.5 Helvetica,Arial,sans-serif;color:#1c1c1c;background:#fff;max-width:63rem;margin:2rem auto;padding:0 1rem}";
/// For a report inside another page, which may be dark, and has rules of its own for tables.
const FRAGMENT_STYLE: &str = "\
color:#1c1c1c;background:#fff;padding:.2rem 1rem;max-height:52rem;overflow:auto;\
h2{font-size:1.1rem!important;margin-top:1rem!important}table{color:inherit;margin-left:0}tbody tr:nth-child(odd){background:#fff}";
const STYLE: &str = "\
h1{font-size:1.8rem}h2{font-size:1.3rem;margin-top:2.5rem;border-bottom:1px solid #ddd}\
h1,p,figcaption{overflow-wrap:anywhere}figure{margin:1.5rem 0;break-inside:avoid}figure>div{overflow-x:auto}\
figure.chart{display:inline-block;vertical-align:top;width:30rem;max-width:100%;margin:1rem 1rem 1rem 0}\
figcaption{color:#555;font-size:.9rem;margin:.4rem 0}\
svg{max-width:100%;height:auto}\
table{border-collapse:collapse;font-size:.88rem;font-variant-numeric:tabular-nums;border-block:2px solid #1c1c1c}\
th{border-bottom:1px solid #1c1c1c;vertical-align:bottom}th,td{padding:.25rem .6rem;text-align:left}\
.number{text-align:right}td.short{white-space:nowrap}td:not(.short){min-width:14rem}\
tr{background:#fff}tbody tr:nth-child(even){background:#f5f6f8}tr>.short:first-child,tr>th:first-child{position:sticky;left:0;background:inherit}";

fn markdown_text(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '#' | '~' | '$' => format!("\\{c}"),
        c if c.is_control() => " ".into(),
        c => c.into(),
    };
    text.chars().map(escape).collect()
}

fn markdown_table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let cell = |cell: &Cell| {
        if cell.is_best { format!("**{}**", markdown_text(&cell.text)) } else { markdown_text(&cell.text) }
    };
    let header = line(table.header.iter().map(|heading| markdown_text(heading)).collect());
    let body: String = table.rows.iter().map(|row| line(row.iter().map(cell).collect())).collect();
    format!("{header}|{}\n{body}", "---|".repeat(table.header.len()))
}

fn html_table(table: &Table) -> String {
    /// A cell with no more characters than this stays on one line.
    const SHORT: usize = 32;
    let sides = Vec::from_iter(
        (0..table.header.len()).map(|column| if table.has_figures(column) { "number" } else { "text" }),
    );
    let heading =
        |(heading, side): (&String, &&str)| format!("<th class=\"{side}\">{}</th>", encode_safe(heading));
    let cell = |(cell, side): (&Cell, &&str)| {
        let length = if cell.text.chars().count() <= SHORT { " short" } else { "" };
        let text = encode_safe(&cell.text);
        let text = if cell.is_best { format!("<b>{text}</b>").into() } else { text };
        format!("<td class=\"{side}{length}\">{text}</td>")
    };
    let row =
        |row: &Vec<Cell>| format!("<tr>{}</tr>\n", row.iter().zip(&sides).map(cell).collect::<String>());
    let header: String = table.header.iter().zip(&sides).map(heading).collect();
    let body: String = table.rows.iter().map(row).collect();
    format!("<table><thead><tr>{header}</tr></thead>\n<tbody>{body}</tbody></table>")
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
        let figure = |class: &str, content: &str, caption: &str| {
            format!(
                "<figure{class}><div>{content}</div><figcaption>{}</figcaption></figure>\n",
                encode_safe(caption)
            )
        };
        let block = |block: &Block| match block {
            Block::Heading(text) => format!("<h2>{}</h2>\n", encode_safe(text)),
            Block::Text(text) => format!("<p>{}</p>\n", encode_safe(text)),
            Block::Table { table, caption, .. } => figure("", &html_table(table), caption),
            Block::Figure { svg, caption, is_a_chart, .. } => {
                figure(if *is_a_chart { " class=\"chart\"" } else { "" }, svg, caption)
            }
        };
        self.blocks.iter().map(block).collect()
    }

    pub(crate) fn markdown(&self) -> String {
        let block = |block: &Block| match block {
            Block::Heading(text) => format!("\n## {}\n", markdown_text(text)),
            Block::Text(text) => format!("\n{}\n", markdown_text(text)),
            Block::Table { table, caption, .. } => {
                format!("\n{}\n{}\n", markdown_table(table), markdown_text(caption))
            }
            Block::Figure { name, caption, .. } => {
                format!("\n![{name}]({name}.svg)\n\n{}\n", markdown_text(caption))
            }
        };
        format!("# {}\n{}", markdown_text(&self.title), self.blocks.iter().map(block).collect::<String>())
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
        assert!(report.latex_tables().contains(r"=$<$script$>$\textbackslash{}input\{x\}$|$\% \\"));
        let mut csv = Vec::new();
        write_csv(&mut csv, [[name.to_owned(), "-1.5".to_owned()]]).unwrap();
        assert_eq!(String::from_utf8(csv).unwrap(), format!("'{name},-1.5\n"));
    }
}
