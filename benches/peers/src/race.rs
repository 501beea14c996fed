//! Runs contenders in turn, round after round, so that a slow spell of the machine hits them all.

use std::hint::black_box;
use std::time::{Duration, Instant};

const ROUNDS: usize = 21;
/// A turn repeats its work for at least this long.
const TURN: Duration = Duration::from_millis(25);

struct Contender<'a> {
    name: &'a str,
    bytes: usize,
    work: Box<dyn Fn() -> usize + 'a>,
}

#[derive(Default)]
pub struct Race<'a>(Vec<Contender<'a>>);

/// Each contender's speed in each round, in MB/s.
pub struct Speeds<'a>(Vec<(&'a str, Vec<f64>)>);

impl<'a> Race<'a> {
    pub fn enter(&mut self, name: &'a str, bytes: usize, work: impl Fn() -> usize + 'a) {
        self.0.push(Contender { name, bytes, work: Box::new(work) });
    }

    pub fn run(self) -> Speeds<'a> {
        let rounds: Vec<Vec<f64>> =
            (0..ROUNDS).map(|_| self.0.iter().map(Contender::turn).collect()).collect();
        let speeds = |index: usize| rounds.iter().map(|round| round[index]).collect();
        Speeds(self.0.iter().enumerate().map(|(index, contender)| (contender.name, speeds(index))).collect())
    }
}

impl Contender<'_> {
    fn turn(&self) -> f64 {
        let (start, mut bytes) = (Instant::now(), 0);
        while start.elapsed() < TURN {
            black_box((self.work)());
            bytes += self.bytes;
        }
        bytes as f64 / start.elapsed().as_secs_f64() / 1e6
    }
}

impl Speeds<'_> {
    pub fn of(&self, name: &str) -> f64 {
        median(self.rounds(name).to_vec())
    }

    /// The median of the rounds' own ratios, from which the machine's drift between rounds cancels out.
    pub fn ratio(&self, ours: &str, theirs: &str) -> f64 {
        median(
            self.rounds(ours).iter().zip(self.rounds(theirs)).map(|(ours, theirs)| ours / theirs).collect(),
        )
    }

    fn rounds(&self, name: &str) -> &[f64] {
        self.0.iter().find(|(entered, _)| *entered == name).map_or(&[], |(_, speeds)| speeds)
    }

    pub fn fastest<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> &'n str {
        names.into_iter().max_by(|a, b| self.of(a).total_cmp(&self.of(b))).unwrap_or_default()
    }

    pub fn slowest<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> &'n str {
        names.into_iter().min_by(|a, b| self.of(a).total_cmp(&self.of(b))).unwrap_or_default()
    }

    pub fn print(&self) {
        self.0.iter().for_each(|(name, _)| println!("{:>9.1} MB/s  {name}", self.of(name)));
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}
