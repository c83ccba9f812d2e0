//! `pystats explain`.

use std::path::PathBuf;

use super::rendered;
use crate::analysis::explain::Explanation;
use crate::cli::args::Format;
use crate::cli::context::Context;
use crate::cli::incomplete;
use crate::diagnostics::Result;
use crate::ingest::Detail;
use crate::render::data;

/// Show one family, instruction or failure kind, down to the source line
#[derive(clap::Args)]
#[command(after_help = "\
Formats: table, markdown, json.

With --cpython DIR, each failure kind comes with its macro and the lines that raise it.

Examples:
  pystats explain dumps/ LOAD_ATTR
  pystats explain dumps/ BINARY_OP --cpython cpython/
  pystats explain run.json 'out of range'
  pystats explain run.json CALL_PY_EXACT_ARGS --format json")]
pub struct Args {
    /// A run, best with one folder for each benchmark
    pub input: PathBuf,
    /// A family, an instruction, a uop or a failure kind, such as LOAD_ATTR or 'out of range'
    pub name: String,
}

pub fn run(context: &mut Context, Args { input, name }: &Args) -> Result<()> {
    let format = context.format(&[Format::Table, Format::Markdown, Format::Json])?;
    let options = context.options(Detail::Benchmarks)?;
    let run = context.load(input, &options)?.run;
    let mut explanation = Explanation::of(&run, name)?;
    if let Some(checkout) = &options.labels.checkout {
        explanation.locate(&run, checkout);
    }
    let text = match format {
        Format::Json => data::json(&incomplete::object(&explanation, &run)),
        _ => rendered(&incomplete::document(explanation.document(), &run), format),
    };
    context.emit(text, None)
}
