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

mod completions;
mod export;
mod generate;
mod knapsack;
mod schema;
mod solve;
mod supervise;
mod verify;

commands! {
    Solve => solve,
    Verify => verify,
    Export => export,
    Knapsack => knapsack,
    Generate => generate,
    Schema => schema,
    Completions => completions,
    Supervise => supervise,
}
