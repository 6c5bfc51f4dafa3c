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
mod export;
mod generate;
mod import;
mod knapsack;
mod replay;
mod report;
mod schema;
mod solve;
mod supervise;
mod sweep;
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
    Knapsack => knapsack,
    Generate => generate,
    Bench => bench,
    Report => report,
    Schema => schema,
    Completions => completions,
    Supervise => supervise,
}
