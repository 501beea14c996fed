use std::time::Duration;

use stanchion_prompt_guard::{Health, Liveness};

use crate::Clock;

const MINUTE: Duration = Duration::from_secs(60);

fn watch() -> (Liveness, Clock) {
    let clock = Clock::new();
    (Liveness::with_clock(MINUTE, clock.reader()), clock)
}

#[test]
fn idle_time_is_no_stall() {
    let (watch, clock) = watch();
    clock.advance(100 * MINUTE);
    assert_eq!(watch.health(), Health::Idle);
    let work = watch.begin();
    assert_eq!(watch.health(), Health::Working);
    work.finish();
    assert_eq!(watch.health(), Health::Idle);
}

#[test]
fn work_without_progress_stalls_until_it_moves() {
    let (watch, clock) = watch();
    let work = watch.begin();
    clock.advance(MINUTE);
    assert!(watch.health().is_live());
    clock.advance(MINUTE);
    assert_eq!(watch.health(), Health::Stalled { pending: 1, silent_for: 2 * MINUTE });
    work.progress();
    assert_eq!(watch.health(), Health::Working);
}

#[test]
fn arriving_and_shed_work_is_not_progress_but_finished_work_is() {
    let (watch, clock) = watch();
    let (stuck, _queued) = (watch.begin(), watch.begin());
    clock.advance(2 * MINUTE);
    drop(watch.begin());
    assert!(!watch.health().is_live());
    stuck.finish();
    assert_eq!(watch.health(), Health::Working);
}
