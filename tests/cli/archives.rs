//! Compression, archives and standard input.

use std::io::{Cursor, Write};

use crate::support::*;

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.include_checksum(true).unwrap();
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn xz(bytes: &[u8]) -> Vec<u8> {
    liblzma::encode_all(bytes, 1).unwrap()
}

pub fn tar(members: &[(String, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.as_ref().len() as u64);
        builder.append_data(&mut header, name, bytes.as_ref()).unwrap();
    }
    builder.into_inner().unwrap()
}

pub fn zip(members: &[(String, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes.as_ref()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Out of path order, with the benchmarks interleaved, below a wrapping folder.
fn members() -> Vec<(String, String)> {
    let mut members: Vec<_> =
        files(data("dumps/3.14-jit")).into_iter().map(|(name, text)| (format!("wrap/{name}"), text)).collect();
    members.sort_by_key(|(name, _)| std::cmp::Reverse(name.rsplit('/').next().unwrap().to_owned()));
    members
}

fn archives() -> Vec<Vec<u8>> {
    let plain = tar(&members());
    let artifact = zip(&[("run.tar.gz".to_owned(), gzip(&plain))]);
    vec![gzip(&plain), zstd(&plain), xz(&plain), bzip2(&plain), zip(&members()), artifact, plain]
}

#[test]
fn an_archive_gives_the_same_results_as_its_directory() {
    let (scratch, directory) = (Scratch::new(), data("dumps/3.14-jit"));
    let results =
        |input: &str| [clean(&[input, "--json-output", "-"]), clean(&["query", input, "uops", "--by-benchmark"])];
    let expected = results(&directory);
    for (at, archive) in archives().into_iter().enumerate() {
        assert!(results(&scratch.write("no-extension", &archive)) == expected, "archive {at}");
        let piped = Outcome::from(command(&["-", "--json-output", "-"]).write_stdin(archive).output().unwrap());
        assert!(piped.stdout == expected[0], "archive {at}");
    }
}

#[test]
fn single_files_may_be_compressed_or_piped() {
    let (scratch, plain) = (Scratch::new(), data("mishaps/3.13-plain.txt"));
    let expected = clean(&[&plain]);
    for contents in [read(&plain), clean(&[&plain, "--format", "json"])] {
        for bytes in [gzip, zstd, xz, bzip2, <[u8]>::to_vec].map(|wrap| wrap(contents.as_bytes())) {
            assert!(clean(&[&scratch.write("run/file", &bytes)]) == expected);
            assert!(clean(&[&scratch.path("run")]) == expected);
            assert!(Outcome::from(command(&["-"]).write_stdin(bytes).output().unwrap()).stdout == expected);
        }
    }
    assert_eq!(command(&["-", "-"]).write_stdin(read(&plain)).output().unwrap().status.code(), Some(2));
}

#[test]
fn archives_in_a_directory_are_benchmarks_and_are_noted() {
    let scratch = Scratch::new();
    for name in ["nbody", "pyflate", "richards"] {
        scratch.write(&format!("{name}.tar.gz"), gzip(&tar(&files(data(&format!("dumps/3.12/{name}"))))));
    }
    let expected = clean(&["query", &data("dumps/3.12"), "calls", "--by-benchmark"]);
    assert_eq!(warned(&["query", &scratch.path(""), "calls", "--by-benchmark"], &["note", "nbody.tar.gz"]), expected);
}

#[test]
fn a_cut_or_corrupt_archive_is_refused() {
    let scratch = Scratch::new();
    let mut archives = archives();
    for archive in &archives {
        for length in [archive.len() / 2, archive.len() / 1024 * 512, 700] {
            refused(&[&scratch.write("cut", &archive[..length])], &["cut: corrupt or cut"]);
        }
    }
    let plain = archives.pop().unwrap();
    refused(&[&scratch.write("cut", &plain[..plain.len() - 1024])], &["no end marker"]);
    for mut archive in archives {
        refused(&[&scratch.write("cut", &archive[..archive.len() - 3])], &["corrupt or cut"]);
        let middle = archive.len() / 2;
        archive[middle] ^= 0x55;
        refused(&[&scratch.write("flipped", archive)], &["flipped"]);
    }
}

#[test]
fn zeros_after_a_frame_are_padding_and_frames_may_follow_each_other() {
    let plain = tar(&files(data("dumps/3.12")));
    let (start, end) = plain.split_at(plain.len() / 2);
    let expected = clean(&["query", &data("dumps/3.12"), "instructions"]);
    for compress in [gzip, zstd, xz, bzip2] {
        let padded = [compress(start), compress(end), vec![0; 10_001]].concat();
        let piped = Outcome::from(command(&["query", "-", "instructions"]).write_stdin(padded).output().unwrap());
        assert_eq!((piped.stdout, &*piped.stderr), (expected.clone(), ""));
    }
}

#[test]
fn a_sound_archive_that_cannot_be_read_is_not_called_corrupt() {
    let scratch = Scratch::new();
    // Sets a field of the only entry, in its own header and in the directory.
    let zip_with = |offset: usize, value: u8| {
        let mut bytes = zip(&[("a.txt".to_owned(), dump("3.12"))]);
        let directory = memchr::memmem::rfind(&bytes, b"PK\x01\x02").unwrap();
        (bytes[offset], bytes[directory + offset + 2]) = (value, value);
        bytes
    };
    let mut wide = zstd::Encoder::new(Vec::new(), 1).unwrap();
    wide.window_log(30).unwrap();
    wide.write_all(dump("3.12").as_bytes()).unwrap();
    scratch.write("run/a.txt", dump("3.12"));
    for (archive, cause) in [
        (zip_with(6, 1), "encrypted"),
        (zip_with(8, 98), "another compression method"),
        (wide.finish().unwrap(), "past the limit of 128 MiB"),
    ] {
        let alone = run(&[&scratch.write("run/archive", archive)]);
        assert!(
            alone.status == Some(2) && alone.stderr.contains(cause) && !alone.stderr.contains("corrupt"),
            "{}",
            alone.stderr
        );
        refused(&[&scratch.path("run")], &["archive: unreadable", cause]);
    }
}

#[test]
fn an_unrelated_compressed_file_is_skipped_and_no_name_hides_an_archive() {
    let scratch = Scratch::new();
    scratch.write("wow!/notes.bz2", bzip2(b"Only notes.\n"));
    scratch.write("wow!/nbody.tar", tar(&files(data("dumps/3.12/nbody"))));
    warned(&[&scratch.path("wow!"), "--strict"], &["skipped 1 file", "notes.bz2", "what is inside", "nbody.tar"]);
}

#[test]
fn damage_inside_an_archive_names_the_member() {
    let scratch = Scratch::new();
    refused(
        &[&scratch.write("run.tar", tar(&files(data("mishaps/3.12-disk-full"))))],
        &["run.tar!/cut-mid-key.txt: cut off", "run.tar!/empty.txt: empty"],
    );
}

#[test]
fn a_saved_suite_reads_from_an_archive() {
    let scratch = Scratch::new();
    clean(&["suite", &data("dumps/3.12"), "--out-dir", &scratch.path("out")]);
    let archive = scratch.write("results.zip", zip(&files(scratch.path("out"))));
    assert_eq!(
        run(&["query", &archive, "calls", "--by-benchmark"]).stdout,
        clean(&["query", &data("dumps/3.12"), "calls", "--by-benchmark"])
    );
}
