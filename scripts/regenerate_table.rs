//! Rewrites a built-in name table from a CPython checkout.
//!
//! usage: cargo run --example regenerate_table -- CHECKOUT [OUT_DIR]

use std::error::Error;
use std::path::{Path, PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    let checkout = arguments.next().ok_or("usage: regenerate_table CHECKOUT [OUT_DIR]")?;
    let out_dir = arguments.next().unwrap_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("src/version/data"));
    let (version, table) = pystats::unstable::table_file(&checkout).map_err(|error| error.to_string())?;
    let path = out_dir.join(format!("{version}.json"));
    std::fs::write(&path, table)?;
    println!("wrote {}", path.display());
    Ok(())
}
