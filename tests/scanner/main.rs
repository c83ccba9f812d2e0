//! The scanner's tests, once for each instruction set. Those that the processor lacks are reported as ignored.

mod damage;
mod differential;
mod fast_path;
#[cfg(unix)]
mod guard_pages;
mod near_copies;
mod support;

use libtest_mimic::{Arguments, Trial};
use pystats::unstable::Vectors;

type Test = (&'static str, fn(Vectors));

macro_rules! tests {
    ($($(#[$condition:meta])* $test:path,)*) => { &[$($(#[$condition])* (stringify!($test), $test),)*] };
}

const TESTS: &[Test] = tests![
    differential::sums_agree_with_a_naive_scanner,
    differential::every_byte_of_a_known_key_is_verified,
    differential::no_byte_but_a_digit_is_taken_for_one,
    differential::a_known_head_with_other_bytes_in_front_is_not_taken_for_it,
    differential::keys_beyond_the_room_for_heads_are_still_counted,
    fast_path::a_known_head_of_any_length_is_taken_with_any_count_that_fits,
    fast_path::a_real_dump_is_taken_when_it_is_read_again,
    #[cfg(unix)]
    guard_pages::nothing_outside_the_bytes_is_read,
    #[cfg(unix)]
    guard_pages::nothing_outside_a_near_copy_is_read,
    near_copies::any_edits_in_any_order_on_any_workers_read_as_on_the_plain_path,
    near_copies::every_byte_of_a_model_is_compared,
    near_copies::changed_counts_take_the_short_way_on_every_worker,
    near_copies::a_dump_with_new_counters_takes_the_short_way,
    near_copies::a_changed_count_can_wake_an_idle_dump_or_unbalance_a_whole_one,
    near_copies::more_copies_than_one_tally_of_them_holds_add_up_past_64_bits,
    near_copies::models_for_which_there_is_no_shared_room_lose_no_count,
    near_copies::workers_that_learn_at_the_same_time_agree_with_one,
    damage::no_cut_number_is_counted,
    damage::a_missing_disk_block_is_noticed,
    damage::an_older_versions_closing_line_does_not_close_a_dump,
];

fn main() {
    let mut trials = Vec::new();
    for vectors in Vectors::ALL {
        for &(name, test) in TESTS {
            let trial = Trial::test(format!("{vectors:?}::{name}"), move || {
                test(vectors);
                Ok(())
            });
            trials.push(trial.with_ignored_flag(!vectors.is_available()));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
