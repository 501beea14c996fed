use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use serde_json::{Value, json};
use triage::Outcome;

use crate::support::*;

#[tokio::test]
async fn answered_published_and_stored_are_separate() {
    for (mock, route) in [Mock::Answers, Mock::Fails].into_iter().flat_map(|mock| ROUTES.map(|it| (mock, it)))
    {
        for (published, stored) in [(true, true), (false, true), (true, false), (false, false)] {
            let rig = Rig::start(mock).await;
            rig.events.set_broken(!published);
            rig.evidence.set_broken(!stored);
            let response = rig.send(route, &alert("checkout")).await;
            assert_eq!(
                ["answered", "published", "stored"].map(|key| &response[key]),
                [true, published, stored]
            );
            assert_eq!([&rig.events, &rig.evidence].map(|tap| tap.records().len() == 1), [published, stored]);
            assert_eq!(rig.log.records(), [response]);
        }
    }
}

#[tokio::test]
async fn a_message_is_settled_once_it_is_published_or_can_never_be() {
    let rig = Rig::start(Mock::Answers).await;
    let deliver = async |body: String| {
        let reply = rig.queue.deliver(body.into()).await.unwrap();
        (reply.outcome, reply.is_settled())
    };
    rig.events.set_broken(true);
    assert_eq!(deliver(alert("checkout")).await, (Outcome::Answered { published: false }, false));
    rig.events.set_broken(false);
    assert_eq!(deliver(alert("checkout")).await, (Outcome::Answered { published: true }, true));
    assert_eq!(deliver("{".into()).await, (Outcome::Rejected, true));
    assert_eq!(deliver(" ".repeat(2 << 20) + &alert("checkout")).await, (Outcome::Rejected, true));
    assert_eq!(deliver(alert(&"x".repeat(1025))).await, (Outcome::Rejected, true));
    assert_eq!(rig.events.records().len(), 1);
}

#[tokio::test]
async fn the_status_says_whether_it_was_answered() {
    let rig = Rig::start(Mock::Answers).await;
    rig.events.set_broken(true);
    rig.log.set_broken(true);
    assert_eq!(rig.http("POST", "/triage", &alert("checkout")).await.0, 200);
    assert_eq!(rig.http("POST", "/triage", "{").await.0, 400);
}

#[tokio::test]
async fn the_longest_alert_is_still_answered() {
    let rig = Rig::start(Mock::Absent).await;
    let alert = json!({"id": "1", "service": "web ".repeat(256), "summary": "", "logs": "timed out ".repeat(100_000)});
    assert_eq!(rig.send(Route::Http, &alert.to_string()).await["published"], true);
}

#[tokio::test]
async fn an_alert_works_as_people_save_it() {
    let rig = Rig::start(Mock::Absent).await;
    let clean = rig.send(Route::Http, &alert("checkout")).await;
    let saved = format!("\u{feff}\r\n{}\r\n\r\n", alert("checkout").replace("\\n", "\\r\\n"));
    for route in ROUTES {
        assert_eq!(rig.send(route, &saved).await, clean);
    }
}

#[tokio::test]
async fn a_models_call_is_only_advice() {
    let answer = &Rig::start(Mock::Answers).await.send(Route::Http, &alert("checkout")).await["answer"];
    assert_eq!(answer["triage"]["call"]["action"], "scale_replica");
    assert!(answer["verdict"].as_str().unwrap().starts_with("advice only"), "{answer}");
}

#[tokio::test]
async fn both_routes_share_the_rate_limit_and_the_rules_answer_past_it() {
    let rig = Rig::start(Mock::Answers).await;
    let mut producers = Vec::<Value>::new();
    for (service, route) in ["cart", "cart", "cart", "search", "mail"].into_iter().zip(ROUTES.repeat(3)) {
        producers.push(rig.send(route, &alert(service)).await["answer"]["producer"].take());
    }
    assert_eq!(producers, ["model", "model", "rules", "model", "rules"]);
    assert_eq!((rig.model.records().len(), rig.events.records().len()), (3, 5));
}

#[tokio::test]
async fn health_tells_a_stuck_consumer_from_an_idle_one() {
    let rig = Rig::with_timeout(Mock::Hangs, Duration::from_secs(3600)).await;
    let health = async || rig.http("GET", "/health", "").await;
    rig.elapsed.store(1000, SeqCst);
    assert_eq!(health().await, (200, "idle\n".into()));

    let queue = rig.queue.clone();
    tokio::spawn(async move { queue.deliver(alert("checkout").into()).await });
    until(|| !rig.model.text().is_empty()).await;
    assert_eq!(health().await, (200, "working\n".into()));
    rig.elapsed.store(1061, SeqCst);
    assert_eq!(health().await, (503, "stalled\n".into()));
}

#[tokio::test]
async fn a_caller_who_hangs_up_does_not_cancel_the_publishing() {
    let (rig, alert) = (Rig::start(Mock::Hangs).await, alert("checkout"));
    tokio::select! {
        _ = rig.send(Route::Http, &alert) => {}
        () = until(|| !rig.model.text().is_empty()) => {}
    }
    until(|| rig.events.records().len() == 1).await;
    assert_eq!(rig.events.records()[0]["producer"], "rules");
}
