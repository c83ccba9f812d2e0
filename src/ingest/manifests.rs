//! What the manifests in an input say: which benchmark each folder is, and the facts that `collect` recorded.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::diagnostics::{Error, ErrorKind, Result};
use crate::origin::{Origin, components};
use crate::run::{Facts, Labels};
use crate::saved::Manifest;

#[derive(Default)]
pub struct Described {
    pub labels: Option<Labels>,
    pub run: Facts,
    pub benchmarks: BTreeMap<String, Facts>,
    /// Each benchmark's name, by the path of its folder.
    folders: BTreeMap<Vec<u8>, String>,
}

impl Described {
    /// Several manifests are those of shards.
    pub fn new(mut manifests: Vec<(Arc<Origin>, Manifest)>) -> Result<Self> {
        manifests.sort_by(|one, other| one.0.cmp(&other.0));
        let (mut all, mut ids) = (Self::default(), ahash::HashSet::default());
        for (origin, manifest) in manifests {
            let refused = |cause: String| Error::in_file(&origin.name, cause).of_kind(ErrorKind::Mismatch);
            let (is_copy, labels) = (!ids.insert(manifest.id), manifest.labels());
            for (folder, benchmark) in manifest.benchmarks {
                all.folders.insert([origin.folder(), folder.as_bytes(), &[0]].concat(), benchmark.name.clone());
                if !is_copy {
                    let name = benchmark.name;
                    let merged = all.benchmarks.entry(name.clone()).or_default().merge(benchmark.facts);
                    merged.map_err(|conflict| {
                        refused(format!("{name}: {}", conflict.between("another shard", "this")))
                    })?;
                }
            }
            if !is_copy {
                all.run.merge(manifest.facts).map_err(|conflict| refused(conflict.between("another shard", "this")))?;
            }
            match all.labels.as_ref().map_or(Some(true), |known| labels.outrank(known)) {
                Some(true) => all.labels = Some(labels),
                Some(false) => {}
                None => return Err(Labels::differ(&origin.name, "another shard")),
            }
        }
        Ok(all)
    }

    /// The benchmark that `folder` is or lies in, and the position of that benchmark's folder in the path.
    pub fn benchmark_of(&self, folder: &[u8]) -> Option<(&str, usize)> {
        let ends = memchr::memchr_iter(0, folder);
        let mut found = ends.filter_map(|end| Some((self.folders.get(&folder[..=end])?, &folder[..end])));
        found.next().map(|(name, path)| (&**name, components(path).count().saturating_sub(1)))
    }

    /// Whether the benchmarks beside `folder` were described, which makes it one too.
    pub fn level_beside(&self, folder: &[u8]) -> Option<usize> {
        let mut parents = self.folders.keys().map(|path| Origin::folder_of(&path[..path.len() - 1]));
        parents
            .find(|parent| folder.len() > parent.len() && folder.starts_with(parent))
            .map(|parent| components(parent).count())
    }
}
