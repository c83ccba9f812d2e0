//! Finds the files of an input, unpacks them, and tells text from JSON. Knows nothing of counters.
//!
//! The input is the first [`Member`](member::Member) in a queue. A worker that takes a folder, an archive or a very
//! large file puts its members in the queue for any worker to take. What is left in the end goes to a [`Visitor`].

mod decompress;
mod failure;
mod input;
mod listed;
mod mapped;
mod member;
mod notes;
mod opener;
mod options;
mod pass;
pub mod peek;
mod pipe;
mod place;
mod prefetch;
mod queue;
mod region;
mod repeats;
pub mod sniff;
mod tar;
mod text;
mod unpack;
mod visit;
mod visitor;
mod walk;
mod zip;

pub use failure::{Failure, Outcome, refused};
pub use input::{Input, STDIN, input_name};
pub use notes::Notes;
pub use options::{Io, Options, Progress, max_workers};
pub use sniff::read_up_to;
pub use unpack::Unpacked;
pub use visit::{Source, Visited};
pub use visitor::{Sink, Use, Visitor};
