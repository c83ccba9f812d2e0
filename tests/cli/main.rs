//! Tests of the command as its users run it. One binary, so that they link once.

mod archives;
mod changes;
mod damage;
mod docs;
mod library;
mod limits;
mod output;
mod report;
mod saved;
mod series;
mod suites;
mod support;
mod versions;
