//! One module for each subcommand, with its `Args` and its `run`.

macro_rules! commands {
    ($($(#[$attribute:meta])* $variant:ident => $module:ident,)*) => {
        // Describing every command's flags takes longer than a small solve, so only the chosen one's are built.
        #[derive(clap::Subcommand)]
        #[command(defer = true)]
        pub enum Command {
            $($(#[$attribute])* $variant($module::Args),)*
        }

        impl Command {
            pub fn run(self) -> anyhow::Result<crate::Exit> {
                match self {
                    $(Self::$variant(args) => $module::run(args),)*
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
    /// Find the best placement of operators, and prove how good it is
    Solve => solve,
    /// Check a plan from any tool, and work out its figures afresh
    Verify => verify,
    /// Write a problem for another solver, or draw its graph
    Export => export,
    /// Turn a Flink, Kafka Streams, Node-RED or Graphviz description of a job into a problem
    Import => import,
    /// Write an hourly trace for a problem, with daily cycles and devices that move between sites
    Trace => trace,
    /// Plan for each step of a trace, with one algorithm or several side by side
    Replay => replay,
    /// Show what each bandwidth budget buys, from the least feasible to all-cloud
    Sweep => sweep,
    /// Rank the sites by what new hardware would save at each, and confirm the total
    Upgrade => upgrade,
    /// Predict what a deployment, or a problem's plan, delivers to its sinks
    Predict => predict,
    /// Find the split over the layers that delivers most, or the replicas and links that a target needs
    Size => size,
    /// Measure a Node-RED flow on sample messages, and write it as a problem
    Profile => profile,
    /// Split a Node-RED flow for a plan, and write the flows and broker configurations
    Deploy => deploy,
    /// Run a split flow on real engines and brokers on this machine, and set what is measured beside the prediction
    Testbed => testbed,
    /// Keep a running fleet on its best plan: read its rates, replan, and publish the changes
    Watch => watch,
    /// Solve a bare multiple-choice knapsack of whole numbers, exactly
    Knapsack => knapsack,
    /// Write a benchmark instance. The same seed always gives the same files
    Generate => generate,
    /// Run solvers on a suite of instances, and report. The same command resumes a campaign that was cut short
    Bench => bench,
    /// Turn campaigns' results into a page, Markdown, CSV, LaTeX and SVG
    Report => report,
    /// Print a file's JSON Schema, for an editor's completion and checks
    Schema => schema,
    /// Print a shell's completion script
    Completions => completions,
    /// Run one job of a campaign under its limits. For `fogcut bench` alone
    #[command(hide = true)]
    Supervise => supervise,
}
