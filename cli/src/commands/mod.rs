//! One module for each subcommand, with its `Args` and its `run`.

macro_rules! commands {
    ($($job:literal { $($variant:ident => $module:ident, $summary:literal;)* })*) => {
        // Describing every command's flags takes longer than a small solve, so only the chosen one's are built.
        #[derive(clap::Subcommand)]
        #[command(defer = true)]
        pub enum Command {
            $($(#[command(about = $summary)] $variant($module::Args),)*)*
            /// Run one job of a campaign under its limits. For `fogcut bench` alone
            #[command(hide = true)]
            Supervise(supervise::Args),
        }

        /// Each job, with the name and the summary of each of its commands.
        const JOBS: &[(&str, &[(&str, &str)])] = &[$(($job, &[$((stringify!($module), $summary)),*])),*];

        impl Command {
            pub fn run(self) -> anyhow::Result<crate::Exit> {
                match self {
                    $($(Self::$variant(args) => $module::run(args),)*)*
                    Self::Supervise(args) => supervise::run(args),
                }
            }
        }
    };
}

mod bench;
mod completions;
pub mod deploy;
mod export;
mod generate;
mod import;
mod knapsack;
mod predict;
mod profile;
mod replay;
mod report;
mod schema;
mod size;
mod solve;
mod supervise;
mod sweep;
mod testbed;
mod trace;
mod upgrade;
mod verify;
mod watch;

commands! {
    "Plan a fleet" {
        Import => import, "Turn a Flink, Kafka Streams, Node-RED or Graphviz job into a problem";
        Solve => solve, "Find the best placement of operators, and prove how good it is";
        Verify => verify, "Check a plan from any tool, and work out its figures afresh";
        Sweep => sweep, "Show what each bandwidth budget buys, from the least feasible to all-cloud";
        Upgrade => upgrade, "Rank the sites by what new hardware would save at each, and confirm the total";
    }
    "Plan for changing load" {
        Trace => trace, "Write an hourly trace for a problem, with daily cycles and devices that move";
        Replay => replay, "Plan for each step of a trace, with one algorithm or several side by side";
    }
    "Split a Node-RED flow" {
        Profile => profile, "Measure a Node-RED flow on sample messages, and write it as a problem";
        Testbed => testbed, "Run a split flow on this machine, and set what is measured beside the prediction";
        Deploy => deploy, "Split a Node-RED flow for a plan, and write the flows and broker configurations";
        Watch => watch, "Keep a running fleet on its best plan, as its load changes";
    }
    "Predict throughput" {
        Predict => predict, "Predict what a deployment, or a problem's plan, delivers to its sinks";
        Size => size, "Find the split over the layers that delivers most, or what a target needs";
    }
    "Compare algorithms" {
        Generate => generate, "Write a benchmark instance. The same seed always gives the same files";
        Bench => bench, "Run solvers on a suite of instances, and report. Run it again to resume";
        Report => report, "Turn campaigns' results into a page, Markdown, CSV, LaTeX and SVG";
        Export => export, "Write a problem for another solver, or draw its graph";
        Knapsack => knapsack, "Solve a bare multiple-choice knapsack of whole numbers, exactly";
    }
    "Set up your tools" {
        Schema => schema, "Print a file's JSON Schema, for an editor's completion and checks";
        Completions => completions, "Print a shell's completion script";
    }
}

/// The layout of `fogcut --help`. Clap itself would list all commands under one heading.
pub fn help_template() -> String {
    let styles = clap::builder::Styles::default();
    let heading = styles.get_header();
    let literal = styles.get_literal();
    let mut template = String::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (job, commands) in JOBS {
        template += &format!("\n{heading}{job}:{heading:#}\n");
        for (name, summary) in *commands {
            template += &format!("  {literal}{name:12}{literal:#} {summary}\n");
        }
    }
    template + &format!("\n{heading}Options:{heading:#}\n{{options}}{{after-help}}")
}
