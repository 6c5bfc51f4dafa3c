//! A report's tables and figures, set in a two-column paper.

use crate::{Desk, assert_has};

const PAPER: &str = r"\documentclass[conference]{IEEEtran}
\usepackage{booktabs,graphicx}
\graphicspath{{out/}}
\begin{document}
Text. \input{out/tables} \input{out/figures}
\end{document}";

#[track_caller]
fn assert_fits(desk: &Desk) {
    desk.write("paper.tex", PAPER);
    let log = desk.expect(0, "pdflatex -interaction=nonstopmode -halt-on-error paper.tex | iconv -c -t ascii; test -s paper.pdf").out;
    assert!(!["Overfull", "too large", "\n!"].iter().any(|fault| log.contains(fault)), "{log}");
}

#[test]
fn twelve_solvers_with_awkward_names_fit_the_page() {
    let desk = Desk::new();
    let algorithms = ["exact", "soo", "min-cut", "cloud"].iter().cycle();
    let long = "a_very_long_name_".repeat(5);
    let names = ["5% & #1", "遺伝的", "é~^{x}", &long]
        .map(String::from)
        .into_iter()
        .chain((5..=12).map(|n| format!("s{n}")));
    let solvers = names
        .zip(algorithms)
        .map(|(name, algorithm)| format!("{{ name = '{name}', algorithm = '{algorithm}' }}"));
    let groups = ["mixed", "links", "tight", "skewed", "paper-worst"]
        .map(|family| format!("{{ family = '{family}', sites = [5, 20] }}"));
    desk.write(
        "suite.toml",
        format!("solvers = [{}]\ninstances = [{}]", Vec::from_iter(solvers).join(", "), groups.join(", ")),
    );
    desk.expect(0, "fogcut bench suite.toml -o out");
    assert_fits(&desk);
    assert_has(&desk.read("out/tables.tex"), r"\textbf{0\%}");
    assert_has(&desk.read("out/report.md"), "drawn slightly apart");

    assert_has(&desk.expect(0, "pdfinfo out/profile-gap.pdf").out, " 252 x ");
    let fonts = desk.expect(0, "pdffonts out/profile-gap.pdf").out;
    assert!(
        fonts.lines().count() > 2 && fonts.lines().skip(2).all(|font| font.contains("yes yes yes")),
        "{fonts}"
    );
    assert_has(&desk.expect(0, "pdftotext out/profile-gap.pdf -").out, "gap to the best known");
}

#[test]
fn a_replay_and_a_sweep_fit_too() {
    let desk = Desk::new();
    desk.expect(0, &format!("fogcut sweep {} -o out", crate::CITY));
    assert_fits(&desk);
    desk.expect(0, &format!("fogcut trace {} --steps 30 -o days.csv", crate::CITY));
    desk.expect(
        0,
        &format!("fogcut replay {} days.csv --move-cost 0,1e-3,1e-2 --hindsight -o out", crate::CITY),
    );
    assert_fits(&desk);
}
