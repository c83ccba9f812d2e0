//! An explanation as one screen.

use indexmap::IndexMap;

use super::{Explanation, FailureKind, Member, Neighbour, Role};
use crate::analysis::functions::{self, table_with_functions};
use crate::analysis::opportunities::METHOD;
use crate::compare::contribution::leading;
use crate::document::{Block, Cell, Column, Document, left, right, section, table, text};
use crate::version::sites;

impl Explanation {
    pub fn document(&self) -> Document {
        let mut blocks = vec![text(self.summary())];
        blocks.extend(self.specialization().map(text));
        blocks.extend(self.top_functions());
        if !self.caveats.is_empty() {
            blocks.push(Block::List(self.caveats.iter().map(|caveat| Cell::text(&**caveat)).collect()));
        }
        // A member is shown alone. The other members and the failure kinds are its family's.
        let is_member = !self.is_failure_kind && self.family.as_ref().is_some_and(|family| *family != self.name);
        let members = Vec::from_iter(self.members.iter().filter(|member| !is_member || member.name == self.name));
        if members.len() > 1 || members.iter().any(|member| member.misses > 0 || member.hits > 0) {
            blocks.push(section(
                if is_member { "Hits and misses" } else { "Members" },
                "",
                vec![members_table(&members)],
            ));
        }
        if !is_member && self.failure_kinds.iter().any(|kind| kind.number.is_some()) {
            let is_estimate = self.failure_kinds.iter().any(|kind| kind.row.at_least < kind.row.at_most);
            let method = is_estimate.then_some(Block::Explanation(METHOD));
            blocks.push(section("Failure kinds", "", method.into_iter().chain([self.kinds_table()]).collect()));
        }
        if !is_member && self.failure_kinds.iter().any(|kind| kind.sites.is_some()) {
            blocks.push(section("Where each kind is raised", "", vec![self.sites_table()]));
        }
        if !self.predecessors.is_empty() || !self.successors.is_empty() {
            blocks.push(section("Usual neighbours", "", vec![self.neighbours_table()]));
        }
        Document { title: format!("{} in {}", self.name, self.input), blocks }
    }

    fn summary(&self) -> String {
        let mut summary = match self.is_failure_kind {
            true => format!("No attempt to specialize failed with '{}'.", self.name),
            false => format!("{} never ran.", self.name),
        };
        if self.executions > 0 || self.is_failure_kind && !self.failure_kinds.is_empty() {
            let (executions, share) = (Cell::count(self.executions), Cell::share(self.share_of_instructions));
            let whole = if self.is_uop { "uops" } else { "instructions" };
            summary = match self.is_failure_kind {
                true => format!("'{}' kept about {executions} executions generic, {share} of all {whole}", self.name),
                false => format!("{} ran {executions} times, {share} of all {whole}", self.name),
            };
            if !self.benchmarks.is_empty() {
                summary += &format!(": {}", leading(&self.benchmarks));
            }
            summary += ".";
        }
        summary
    }

    fn top_functions(&self) -> Option<Block> {
        let opening = match &self.family {
            _ if self.functions.is_empty() => return None,
            _ if self.is_failure_kind => "Most of them are in ",
            Some(family) if *family != self.name => "It misses most in ",
            _ => "It misses or stays generic most in ",
        };
        Some(Block::Line(vec![Cell::text(opening), functions::leading(&self.functions), Cell::text(".")]))
    }

    fn specialization(&self) -> Option<String> {
        if self.is_failure_kind {
            return None;
        }
        let Some(family) = &self.family else {
            return (!self.is_uop).then(|| "It has no specialized form.".to_owned());
        };
        let hit_rate = Cell::percent(Some(self.hit_rate?));
        if *family == self.name {
            return Some(format!("Its hit rate is {hit_rate}."));
        }
        Some(format!("Its family, {family}, has a hit rate of {hit_rate}."))
    }

    /// The rows of a family are its kinds, and those of a kind are its families.
    fn heading_of<'a>(&self, kind: &'a FailureKind) -> &'a str {
        if self.is_failure_kind { &kind.row.family } else { &kind.row.kind }
    }

    fn first_column(&self) -> Column {
        left(if self.is_failure_kind { "Family" } else { "Kind" })
    }

    fn kinds_table(&self) -> Block {
        let rows = self.failure_kinds.iter().map(|kind| {
            vec![
                Cell::text(self.heading_of(kind)),
                kind.number.map_or(Cell::Blank, |_| Cell::count(kind.failures)),
                Cell::count(kind.row.executions),
                Cell::count(kind.row.at_least),
                Cell::count(kind.row.at_most),
                leading(&kind.row.benchmarks),
                functions::leading(&kind.row.functions),
            ]
        });
        table_with_functions(
            [
                self.first_column(),
                right("Failures"),
                right("Executions"),
                right("At least"),
                right("At most"),
                left("Mostly in"),
            ],
            rows,
        )
    }

    /// One row for each function that raises a kind.
    fn sites_table(&self) -> Block {
        let mut rows = Vec::new();
        for kind in &self.failure_kinds {
            let Some(places) = &kind.sites else { continue };
            let mut by_function = IndexMap::<_, Vec<&str>>::new();
            for site in places {
                by_function.entry((&*site.macro_name, &*site.function)).or_default().push(&site.location);
            }
            let mut add = |cells: [&str; 3]| {
                rows.push([self.heading_of(kind)].into_iter().chain(cells).map(Cell::text).collect())
            };
            if places.is_empty() {
                add([kind.macro_name.as_deref().unwrap_or_default(), "", &format!("not found in {}", sites::FILE)]);
            }
            for ((macro_name, function), locations) in by_function {
                add([macro_name, function, &locations.join(", ")]);
            }
        }
        table([self.first_column(), left("Macro"), left("Function"), left("Raised at")], rows)
    }

    fn neighbours_table(&self) -> Block {
        let cells = |neighbour: Option<&Neighbour>| match neighbour {
            Some(neighbour) => [Cell::text(&*neighbour.name), Cell::share(Some(neighbour.share))],
            None => [Cell::Blank, Cell::Blank],
        };
        let rows = (0..self.predecessors.len().max(self.successors.len()))
            .map(|at| [cells(self.predecessors.get(at)), cells(self.successors.get(at))].concat());
        table([left("Before it"), right("Share"), left("After it"), right("Share")], rows)
    }
}

fn members_table(members: &[&Member]) -> Block {
    let rows = members.iter().map(|member| {
        let is_specialized = member.role == Role::Specialized;
        vec![
            Cell::text(&*member.name),
            Cell::count(member.executions),
            if is_specialized { Cell::count(member.hits) } else { Cell::Blank },
            if is_specialized || member.misses > 0 { Cell::count(member.misses) } else { Cell::Blank },
            Cell::share(member.miss_ratio),
            leading(&member.benchmarks[..member.benchmarks.len().min(2)]),
            leading(&member.miss_benchmarks[..member.miss_benchmarks.len().min(1)]),
        ]
    });
    let counts = [right("Executions"), right("Hits"), right("Misses"), right("Miss ratio")];
    let columns = [left("Instruction")].into_iter().chain(counts).chain([left("Runs most in"), left("Misses most in")]);
    table(Vec::from_iter(columns), rows)
}
