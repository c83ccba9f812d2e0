//! `pystats merge`.

use std::path::PathBuf;

use crate::cli::args::Format;
use crate::cli::context::Context;
use crate::diagnostics::Result;
use crate::ingest::Detail;
use crate::saved;

/// Add up dumps, archives and saved runs into one saved run, with their benchmarks
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  pystats merge shard-*.json -o run.json\n  pystats merge monday/ tuesday.tar.zst -o run.json"
)]
pub struct Args {
    /// The shards, all from one CPython build
    #[arg(value_name = "INPUT", required = true)]
    pub inputs: Vec<PathBuf>,
    /// Allow some of the shards of `collect --shard` to be missing, to be merged in later
    #[arg(long)]
    pub partial: bool,
}

pub fn run(context: &mut Context, args: &Args) -> Result<()> {
    context.format(&[Format::Json])?;
    let options = context.options(Detail::Spreads)?;
    let run = context.load_sum(&args.inputs, &options, args.partial)?.run;
    context.emit(saved::to_json(&run), None)
}
