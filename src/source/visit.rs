//! Reads an input until each of its files has been visited exactly once.

use rayon::prelude::*;

use super::input::Input;
use super::notes::Notes;
use super::opener::Opener;
use super::options::Options;
use super::pass::Pass;
use super::pipe;
use super::repeats::{Corrections, Repeats};
use super::visitor::Visitor;
use crate::diagnostics::Result;

pub struct Visited<V> {
    /// Those that had any work.
    pub visitors: Vec<V>,
    pub notes: Notes,
    pub is_folder: bool,
}

/// An input that can be read more than once, even if it is a piped archive.
pub struct Source<'a> {
    input: Input<'a>,
    name: &'a str,
    options: Options,
    corrections: Corrections,
    spool: pipe::Spool,
}

impl<'a> Source<'a> {
    /// `name` is what messages call the input.
    pub fn new(input: Input<'a>, name: &'a str, options: Options) -> Self {
        Self { input, name, options, corrections: Corrections::default(), spool: pipe::Spool::default() }
    }

    /// From now on, one worker reads all of a file, however large.
    pub fn keep_files_whole(&mut self) {
        self.options.keeps_files_whole = true;
    }

    /// Hands each file to one of the visitors, once.
    ///
    /// Only the end of an archive shows which of its files were replaced or have hard links. In that rare case, and if
    /// a dump turns up twice, the visitors are thrown away and new ones read the input again.
    pub fn visit<V: Visitor>(&mut self, new_visitor: impl Fn() -> V + Sync) -> Result<Visited<V>> {
        loop {
            let pass = Pass::new(self.input, self.name, &self.options, &self.corrections, &self.spool)?;
            let workers = (0..pass.workers).into_par_iter().with_max_len(1);
            let finished: Vec<_> = workers.filter_map(|_| Opener::work(&pass, &new_visitor)).collect();
            let is_folder = pass.is_folder;
            pass.into_result()?;

            let (mut visitors, mut notes, mut repeats) = (Vec::new(), Notes::default(), Repeats::default());
            for (visitor, their_notes, their_repeats) in finished {
                visitors.push(visitor);
                notes.absorb(their_notes);
                repeats.absorb(their_repeats);
            }
            if !self.corrections.learn(repeats) {
                return Ok(Visited { visitors, notes, is_folder });
            }
        }
    }
}
