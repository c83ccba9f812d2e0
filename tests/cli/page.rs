//! What a page embeds, and what it shows with scripts off. `tests/browser/` drives its script.

use serde_json::Value;

use crate::support::*;

fn page(args: &[&str]) -> String {
    let outcome = run(&[args, &["--format", "html"]].concat());
    assert!(outcome.stdout.starts_with("<!DOCTYPE html>"), "{}", outcome.stderr);
    outcome.stdout
}

fn embedded(page: &str) -> Value {
    let (_, rest) = page.split_once("type=\"application/json\">").unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

/// The cells that follow a row's name, in the first table that has the row.
fn cells(page: &str, name: &str) -> Vec<String> {
    let (_, rest) = page.split_once(&format!("<tr><th>{name}</th>")).unwrap_or_else(|| panic!("no row {name}"));
    let row = rest.split_once("</tr>").unwrap().0;
    row.split_terminator("</td>").map(|cell| cell.split_once('>').unwrap().1.replace(',', "")).collect()
}

fn section_of<'a>(page: &'a str, id: &str) -> &'a str {
    page.split_once(&format!("<section id=\"{id}\">")).unwrap().1.split_once("</section>").unwrap().0
}

#[test]
fn the_scripts_flaws_do_not_reach_the_page() {
    let input = data("dumps/3.13");
    let page = page(&[&input]);
    let per_trace = value(&input, "uops") / value(&input, "Optimization traces executed");
    assert_eq!(cells(&page, "Optimization uops executed")[1], format!("{per_trace:.1}"));
    let families = section_of(&page, "families");
    assert_eq!(cells(families, "LOAD_ATTR")[0], format!("{:.1}%", 100.0 * value(&input, "hit-rate[LOAD_ATTR]")));
    assert!(!families.contains("POP_JUMP_IF_TRUE"));
}

#[test]
fn a_comparison_scales_head_and_labels_what_is_new() {
    let [base, head] = ["3.12", "3.12-devmode"].map(|set| data(&format!("dumps/{set}")));
    let key = "opcode[BINARY_OP_MULTIPLY_FLOAT].execution_count";
    let expected = [value(&base, key), value(&head, key) * 1.5].map(|count| format!("{count:.0}"));
    let scaled = page(&[&base, &head]);
    assert_eq!(cells(section_of(&scaled, "instructions"), "BINARY_OP_MULTIPLY_FLOAT")[..2], expected);

    let with_tier2 = page(&[&data("dumps/3.14"), &data("dumps/3.14-jit")]);
    assert_eq!(cells(section_of(&with_tier2, "instructions"), "ENTER_EXECUTOR")[2], "new");
}

#[test]
fn no_page_has_the_folders_above_its_inputs() {
    let scratch = Scratch::new();
    for (side, set) in [("old", "3.12"), ("new", "3.14")] {
        scratch.copy(&data(&format!("dumps/{set}/nbody")), &format!("private/{side}/dumps"), |_, text| text);
    }
    let [old, new] = ["old", "new"].map(|side| scratch.path(&format!("private/{side}/dumps")));
    let commands: [&[&str]; 5] = [
        &[&old],
        &[&old, &new],
        &["changes", &old, &new, "--check"],
        &["series", &old, &new],
        &["series", &old, &new, "--check"],
    ];
    for args in commands {
        assert!(!page(args).contains("private/"), "{args:?}");
    }
    assert_eq!(embedded(&page(&[&old, &new]))["title"], "Changes from old/dumps to new/dumps");
}

#[test]
fn text_cannot_end_the_embedded_data() {
    let (scratch, key) = (Scratch::new(), "</script><!--<script>");
    let page = page(&[&scratch.write("a.txt", format!("{key}: 5\n{}", dump("3.14")))]);
    assert!(!page.contains("<!--"));
    let sections = embedded(&page)["sections"].take();
    assert_eq!(sections.as_array().unwrap().last().unwrap()["tables"][0]["rows"][0]["name"], key);
}

#[test]
fn each_benchmark_adds_the_same_few_kilobytes() {
    let size = |benchmarks: usize| {
        let scratch = Scratch::new();
        for at in 0..benchmarks {
            scratch.copy(&data("dumps/3.14-jit/pyflate"), &format!("run/{at:03}x"), |_, text| text);
        }
        page(&[&scratch.path("run")]).len()
    };
    let [two, four, ten] = [2, 4, 10].map(size);
    let (early, late) = ((four - two) / 2, (ten - four) / 6);
    assert!(late <= early * 5 / 4, "{early} and then {late} bytes a benchmark");
    assert!(two + 79 * late < 2_500_000, "81 benchmarks would take {}", two + 79 * late);
}
