//! One module for each subcommand, with its `Args` and its `run`.

macro_rules! commands {
    ($($variant:ident => $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($variant($module::Args),)*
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
mod deploy;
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
mod verify;

commands! {
    Solve => solve,
    Verify => verify,
    Export => export,
    Import => import,
    Trace => trace,
    Replay => replay,
    Sweep => sweep,
    Predict => predict,
    Size => size,
    Profile => profile,
    Deploy => deploy,
    Testbed => testbed,
    Knapsack => knapsack,
    Generate => generate,
    Bench => bench,
    Report => report,
    Schema => schema,
    Completions => completions,
    Supervise => supervise,
}
