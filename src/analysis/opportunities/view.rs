//! The opportunities as a document.

use super::{METHOD, Opportunities};
use crate::analysis::functions::{self, table_with_functions};
use crate::analysis::pairs::Pair;
use crate::compare::contribution::leading;
use crate::document::{Block, Cell, Document, left, right, section, table};

impl Opportunities {
    pub fn document(&self) -> Document {
        let mut blocks = Vec::new();
        if !self.caveats.is_empty() {
            blocks.push(Block::List(self.caveats.iter().map(|caveat| Cell::text(&**caveat)).collect()));
        }
        let mut add = |title: &str, is_empty: bool, contents: Vec<Block>| {
            blocks.push(section(title, "", if is_empty { vec![Block::Explanation("None.")] } else { contents }));
        };
        add("Not specialized, by failure kind", self.opportunities.is_empty(), self.unspecialized_blocks());
        add("Specialized, but missing", self.misses.is_empty(), vec![self.misses_table()]);
        add("Instructions to fuse", self.pairs.is_empty(), vec![pairs_table(&self.pairs, "Of instructions")]);
        if !self.uop_pairs.is_empty() {
            add("Uops to fuse", false, vec![pairs_table(&self.uop_pairs, "Of uops")]);
        }
        Document { title: format!("What to specialize or fuse next in {}", self.input), blocks }
    }

    fn unspecialized_blocks(&self) -> Vec<Block> {
        let rows = self.opportunities.iter().map(|one| {
            vec![
                Cell::text(&*one.family),
                Cell::text(&*one.kind),
                Cell::count(one.executions),
                Cell::count(one.at_least),
                Cell::count(one.at_most),
                Cell::text(if one.order_is_certain { "certain" } else { "uncertain" }),
                Cell::share(one.share_of_instructions),
                leading(&one.benchmarks),
                functions::leading(&one.functions),
            ]
        });
        let columns = [
            left("Family"),
            left("Failure kind"),
            right("Executions"),
            right("At least"),
            right("At most"),
            left("Order"),
            right("Of instructions"),
            left("Would gain most"),
        ];
        let order = "A row's order is uncertain if its bounds overlap another row's.";
        vec![Block::Explanation(METHOD), table_with_functions(columns, rows), Block::Explanation(order)]
    }

    fn misses_table(&self) -> Block {
        let rows = self.misses.iter().map(|one| {
            let [ratio, share] = [one.miss_ratio, one.share_of_instructions].map(Cell::share);
            let [benchmarks, functions] = [leading(&one.benchmarks), functions::leading(&one.functions)];
            vec![Cell::text(&*one.instruction), Cell::count(one.misses), ratio, share, benchmarks, functions]
        });
        table_with_functions(
            [left("Instruction"), right("Misses"), right("Miss ratio"), right("Of instructions"), left("Mostly in")],
            rows,
        )
    }
}

fn pairs_table(pairs: &[Pair], share_title: &'static str) -> Block {
    let rows = pairs.iter().map(|pair| {
        vec![
            Cell::text(&*pair.first),
            Cell::text(&*pair.second),
            Cell::count(pair.executions),
            Cell::share(pair.share_of_instructions),
            leading(&pair.benchmarks),
        ]
    });
    table([left("First"), left("Second"), right("Dispatches saved"), right(share_title), left("Mostly in")], rows)
}
