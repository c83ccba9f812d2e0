//! The folder for all that is kept between runs.

use std::path::PathBuf;

use super::about;
use crate::diagnostics::{Error, Result};

pub fn folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("PYSTATS_CACHE").filter(|path| !path.is_empty()).map(PathBuf::from);
    let Some(folder) = chosen.or_else(|| Some(dirs::cache_dir()?.join("pystats"))) else {
        return Err(Error::new("found no folder to install pyperformance in; set PYSTATS_CACHE to one"));
    };
    std::path::absolute(&folder).map_err(about(&folder))
}
