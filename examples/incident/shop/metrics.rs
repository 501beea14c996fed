//! Metrics that follow the config: from 14:02, an instance is slow for as long as it retries.

use std::time::{Duration, SystemTime};

use stanchion_approval::Sample;

use super::{CANARY, CONTROL, Shop, Trouble, at};

const SCRAPE_INTERVAL: Duration = Duration::from_secs(15);

#[derive(Clone, Copy)]
pub enum Metric {
    Latency,
    Errors,
}

impl Metric {
    pub fn name(self) -> &'static str {
        match self {
            Self::Latency => "p99_ms",
            Self::Errors => "error_rate",
        }
    }
}

impl Shop {
    /// All that the metrics server has so far.
    pub fn samples(&self, instance: &str, metric: Metric) -> Vec<Sample> {
        let requests = if instance == CANARY && self.has(Trouble::IdleCanary) { 2 } else { 400 };
        let sample =
            |time| Some(Sample::new(self.dated(time), self.value(instance, metric, time)?, requests));
        self.scrapes().filter_map(sample).collect()
    }

    pub fn newest_sample(&self) -> SystemTime {
        self.dated(self.newest_scrape())
    }

    pub fn dashboard(&self) -> String {
        let panel = |instance| {
            let value = |metric| self.value(instance, metric, self.newest_scrape());
            match value(Metric::Latency).zip(value(Metric::Errors)) {
                Some((latency, errors)) => format!("{latency:>4} ms, {:.1}% errors", errors * 100.0),
                None => "no data".to_owned(),
            }
        };
        format!("canary {}   unchanged {CONTROL} {}", panel(CANARY), panel(CONTROL))
    }

    fn value(&self, instance: &str, metric: Metric, time: SystemTime) -> Option<f64> {
        let fixed = self.retries_at(time - SCRAPE_INTERVAL) == "1";
        let (latency, errors) = match instance {
            CONTROL if self.has(Trouble::NoControlMetrics) => return None,
            CANARY if fixed && self.has(Trouble::FixBackfires) => (180.0, 0.03),
            _ if time < at(14, 2) => (180.0, 0.002),
            _ if fixed && (instance == CANARY || self.has(Trouble::FleetRecovers)) => (180.0, 0.002),
            _ => (2400.0, 0.006),
        };
        Some(match metric {
            Metric::Latency => latency,
            Metric::Errors => errors,
        })
    }

    /// The times of the samples that have arrived.
    fn scrapes(&self) -> impl Iterator<Item = SystemTime> {
        let arrival = |time| match self.trouble {
            Some(Trouble::MetricsLate { from, seconds }) if time > at(14, from) => {
                time + Duration::from_secs(seconds)
            }
            _ => time,
        };
        (0..)
            .map(|count| at(13, 50) + SCRAPE_INTERVAL * count)
            .take_while(move |time| arrival(*time) <= self.now())
    }

    fn newest_scrape(&self) -> SystemTime {
        self.scrapes().last().unwrap_or(at(13, 50))
    }

    fn dated(&self, time: SystemTime) -> SystemTime {
        match self.trouble {
            Some(Trouble::MetricsClockAhead { from }) if time > at(14, from) => time + Duration::from_mins(5),
            _ => time,
        }
    }
}
