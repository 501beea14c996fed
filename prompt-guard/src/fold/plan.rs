//! Chooses the lines that fit a budget.
//!
//! Room goes first to the last line and to urgent kinds, then to one line of every kind, then to a few of their
//! variants, and what is left to the lines around those. Each line is charged with what it adds to the notices.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::source::{Source, Unit};
use super::trace;

/// Urgent kinds may take this part of the budget before the others get any.
const URGENT_SHARE: usize = 4;
/// A trace or a line that is longer than half the budget is cut to this part of it.
const TRACE_SHARE: usize = 3;
/// In each round of context the end of the log gains this many lines, and an urgent kind one on each side.
const TAIL_LINES: usize = 2;
/// Other kinds gain theirs once in this many rounds.
const CALM_ROUNDS: usize = 4;

/// A unit that is worth keeping, and how often its kind occurred.
#[derive(Clone, Copy)]
pub(super) struct Pick {
    pub(super) unit: Unit,
    /// Stands in for `unit` where room is tight.
    pub(super) shortest: Unit,
    /// `None` for a variant, which no other line of its kind can stand in for.
    pub(super) kind: Option<usize>,
    pub(super) count: usize,
    pub(super) is_trace: bool,
}

/// The picks of each sort, best first.
pub(super) struct Picks {
    pub(super) urgent: Vec<Pick>,
    pub(super) kinds: Vec<Pick>,
    pub(super) variants: Vec<Pick>,
}

/// What things cost in the output, in bytes.
#[derive(Clone, Copy)]
pub(crate) struct Prices {
    /// Besides its digits.
    pub(crate) count: usize,
    /// Besides the digits of its range.
    pub(crate) notice: usize,
    /// Whether there is no room for a line of every kind, so that each byte counts.
    pub(crate) is_tight: bool,
    pub(crate) longest_line: usize,
    /// The number that notices give the first line.
    pub(crate) first_line: usize,
}

/// A line that stays.
#[derive(Clone, Copy)]
pub(crate) struct Kept {
    pub(crate) line: Unit,
    /// Shown if it is more than 1. A trace has its count on its last line.
    pub(crate) count: usize,
    /// The bytes that it may take. Less than its length only if it would crowd out all else.
    pub(crate) room: usize,
}

/// What is written, in order.
pub(crate) enum Step {
    Keep(Kept),
    /// Line numbers, counting from 0.
    Skip(Range<usize>),
}

pub(super) struct Plan<'a, F> {
    source: Source<'a>,
    len: usize,
    /// A line's kind, and how often that occurred.
    kind_of: F,
    prices: Prices,
    budget: usize,
    spent: usize,
    /// By their offsets.
    kept: BTreeMap<usize, Kept>,
    /// The offsets of the traces that have had their share.
    traces: BTreeSet<usize>,
    /// For some kinds, a line that is kept or is next to one that is.
    neighbours: BTreeMap<usize, Unit>,
}

impl<'a, F: Fn(Unit) -> Option<(usize, usize)>> Plan<'a, F> {
    pub(super) fn new(source: Source<'a>, len: usize, kind_of: F, prices: Prices, budget: usize) -> Self {
        let mut plan = Self {
            source,
            len,
            kind_of,
            prices,
            budget,
            spent: 0,
            kept: BTreeMap::new(),
            traces: BTreeSet::new(),
            neighbours: BTreeMap::new(),
        };
        plan.spent = plan.notice_price(0..len);
        plan
    }

    pub(super) fn fill(mut self, picks: &Picks) -> Vec<Step> {
        let (budget, first, last) = (self.budget, self.source.first(), self.source.last(self.len));
        // The most urgent kind may be a long line, and is worth more than its share.
        picks.urgent.iter().take(1).for_each(|&pick| self.pick(pick, budget));
        if let Some(last) = last {
            self.add(last, None, budget);
        }
        let limit = budget.min(self.spent + budget / URGENT_SHARE);
        picks.urgent.iter().for_each(|&pick| self.pick(pick, limit));
        picks.kinds.iter().for_each(|&pick| self.pick(pick, budget));
        let limit = self.spent.midpoint(budget);
        picks.variants.iter().for_each(|&pick| self.pick(pick, limit));
        self.add_context(picks, first, last);
        self.steps()
    }

    fn pick(&mut self, pick: Pick, limit: usize) {
        if !pick.is_trace {
            return self.pick_line(pick, limit);
        }
        let (share, left) = (self.budget / TRACE_SHARE, limit.saturating_sub(self.spent));
        // A trace that would be cut to a few lines is better left out, and reading it costs time.
        if left < pick.unit.len().min(share / 2) || !self.traces.insert(pick.unit.start) {
            return;
        }
        let lines = trace::by_importance(self.source, pick.unit);
        let is_whole = pick.unit.len() + lines.len() <= left.min(self.budget / 2);
        let limit = if is_whole { self.budget } else { self.spent + share.min(left) };
        lines.into_iter().take_while(|&line| self.add(line, Some(1), limit)).for_each(drop);
        self.count_trace(pick);
    }

    /// Where room is tight, a line that needs no notice of its own is taken before the newest.
    fn pick_line(&mut self, pick: Pick, limit: usize) {
        if !self.prices.is_tight {
            self.add(pick.unit, Some(pick.count), limit);
            return;
        }
        let choices = [pick.unit, pick.shortest]
            .into_iter()
            .chain(pick.kind.and_then(|kind| self.neighbours.get(&kind).copied()));
        let Some(line) = choices.min_by_key(|&line| self.spent_with(line)) else { return };
        if !self.kept.contains_key(&line.start) && self.add(line, Some(pick.count), limit) {
            self.neighbours.extend(pick.kind.map(|kind| (kind, line)));
            for neighbour in [self.source.before(line), self.source.after(line)].into_iter().flatten() {
                if let Some((kind, _)) = (self.kind_of)(neighbour) {
                    self.neighbours.entry(kind).or_insert(neighbour);
                }
            }
        }
    }

    /// Moves the count of a trace to its last line, so that nothing stands between its lines.
    fn count_trace(&mut self, trace: Pick) {
        let price = self.count_price(trace.count);
        let lines: Vec<_> =
            self.kept.range(trace.unit.start..=trace.unit.end).map(|(_, &kept)| kept).collect();
        let refund: usize = lines.iter().map(|kept| self.count_price(kept.count)).sum();
        if !lines.is_empty() && self.spent - refund + price <= self.budget {
            self.spent = self.spent - refund + price;
            for (index, kept) in lines.iter().enumerate() {
                let count = if index + 1 == lines.len() { trace.count } else { 1 };
                self.kept.insert(kept.line.start, Kept { count, ..*kept });
            }
        }
    }

    /// Grows outwards from the lines that are kept, round by round, until nothing more fits.
    fn add_context(&mut self, picks: &Picks, first: Option<Unit>, last: Option<Unit>) {
        let source = self.source;
        let mut edges: Vec<_> = last.iter().flat_map(|&last| [Edge::above(last, 1); TAIL_LINES]).collect();
        for (picks, period) in [(&picks.urgent, 1), (&picks.kinds, CALM_ROUNDS)] {
            for pick in picks {
                let mut kept = self.kept.range(pick.unit.start..=pick.unit.end).map(|(_, kept)| kept.line);
                let Some(top) = kept.next() else { continue };
                let bottom = kept.next_back().unwrap_or(top);
                edges.extend([Edge::above(top, period), Edge::below(bottom, period)]);
                // Into an abridged trace.
                edges.extend(pick.is_trace.then_some(Edge::below(top, period)));
            }
        }
        edges.extend(
            first.filter(|&first| self.add(first, None, self.budget)).map(|it| Edge::below(it, CALM_ROUNDS)),
        );
        for round in 1_usize.. {
            edges.retain_mut(|edge| {
                if round % edge.period != 0 {
                    return true;
                }
                let step = |line| if edge.is_above { source.before(line) } else { source.after(line) };
                let mut beyond = std::iter::successors(step(edge.line), |&line| step(line)).take(MAX_STRIDE);
                let next = beyond.find(|line| !self.kept.contains_key(&line.start));
                next.inspect(|&line| edge.line = line).is_some_and(|line| self.add(line, None, self.budget))
            });
            if edges.is_empty() {
                break;
            }
        }
    }

    /// Keeps a line if the total stays within `limit`, and says whether it is kept.
    fn add(&mut self, line: Unit, count: Option<usize>, limit: usize) -> bool {
        if self.kept.contains_key(&line.start) {
            return true;
        }
        let spent = self.spent_with(line);
        if spent > limit {
            return false;
        }
        // A blank line or a lone bracket is no event.
        let is_blank = !self.source.text(line).contains(char::is_alphanumeric);
        let count = count.or_else(|| Some((self.kind_of)(line)?.1)).filter(|_| !is_blank).unwrap_or(1);
        let spent = spent + self.count_price(count);
        if spent <= limit {
            self.spent = spent;
            self.kept.insert(line.start, Kept { line, count, room: self.room(line) });
        }
        spent <= limit
    }

    fn room(&self, line: Unit) -> usize {
        let room = if line.len() > self.budget / 2 { self.budget / TRACE_SHARE } else { line.len() };
        room.min(self.prices.longest_line)
    }

    /// The total with this line, but for its count.
    fn spent_with(&self, line: Unit) -> usize {
        let above = self.kept.range(..line.start).next_back().map_or(0, |(_, kept)| kept.line.number + 1);
        let below = match self.kept.range(line.start..).next() {
            Some((&start, _)) if start == line.start => return 0,
            next => next.map_or(self.len, |(_, kept)| kept.line.number),
        };
        let notices = self.notice_price(above..line.number) + self.notice_price(line.number + 1..below);
        self.spent - self.notice_price(above..below) + notices + self.room(line) + 1
    }

    fn count_price(&self, count: usize) -> usize {
        if count > 1 { self.prices.count + digits(count) } else { 0 }
    }

    fn notice_price(&self, gap: Range<usize>) -> usize {
        let first = self.prices.first_line + gap.start;
        match gap.len() {
            0 => 0,
            1 => self.prices.notice + digits(first),
            len => self.prices.notice + digits(first) + 1 + digits(first + len - 1),
        }
    }

    fn steps(self) -> Vec<Step> {
        let (mut steps, mut next) = (Vec::new(), 0);
        for kept in self.kept.into_values() {
            steps.extend((next < kept.line.number).then_some(Step::Skip(next..kept.line.number)));
            steps.push(Step::Keep(kept));
            next = kept.line.number + 1;
        }
        steps.extend((next < self.len).then_some(Step::Skip(next..self.len)));
        steps
    }
}

/// An edge that meets this many kept lines in a row has run into another, which goes on for it.
const MAX_STRIDE: usize = 32;

/// Where context grows.
#[derive(Clone, Copy)]
struct Edge {
    line: Unit,
    is_above: bool,
    period: usize,
}

impl Edge {
    fn above(line: Unit, period: usize) -> Self {
        Self { line, is_above: true, period }
    }

    fn below(line: Unit, period: usize) -> Self {
        Self { line, is_above: false, period }
    }
}

fn digits(number: usize) -> usize {
    number.max(1).ilog10() as usize + 1
}
