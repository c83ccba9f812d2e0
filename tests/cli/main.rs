//! Tests of the command as its users run it. One binary, so that they link once.

mod advice;
mod archives;
mod bench_runner;
mod changes;
mod collect;
mod counted_once;
mod damage;
mod docs;
mod facts;
mod forms;
mod gate;
mod history;
mod library;
mod limits;
mod logs;
mod metrics;
mod output;
mod page;
mod report;
mod saved;
mod series;
mod skipped;
mod suites;
mod support;
mod versions;
