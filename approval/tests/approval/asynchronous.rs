use std::future::Future;
use std::task::{Context, Waker};

use crate::support::*;

pub(crate) async fn one_write_from_many_tasks(gate: Gate<Builtin>) {
    let gate = AsyncGate::new(gate);
    let envelope = signed(&gate.propose(&draft("web")).await.unwrap(), &["alice"]);
    assert_eq!(gate.decide(&envelope).await.unwrap(), Standing::Ready);
    let mut tasks = tokio::task::JoinSet::new();
    for (gate, envelope) in std::iter::repeat_n((gate.clone(), envelope), 8) {
        tasks.spawn(async move {
            let permit = gate.claim(&envelope, &Facts::new()).await?;
            tokio::task::yield_now().await;
            gate.record(&applied(permit)).await
        });
    }
    let (won, lost): (Vec<_>, Vec<_>) = tasks.join_all().await.into_iter().partition(Result::is_ok);
    assert_eq!(won.len(), 1);
    assert!(lost.into_iter().all(|result| refusal(result) == Refusal::AlreadyClaimed));
    assert!(gate.status().await.unwrap().unresolved().is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn tasks_on_many_threads_write_once() {
    one_write_from_many_tasks(World::new().gate).await;
}

#[test]
fn a_cancelled_claim_is_left_unknown() {
    let world = World::new();
    let (gate, envelope, facts) = (AsyncGate::new(world.gate.clone()), world.approved("web"), Facts::new());
    // With one blocking thread, the status below runs after the claim.
    let runtime = tokio::runtime::Builder::new_current_thread().max_blocking_threads(1).build().unwrap();
    let status = runtime.block_on(async {
        drop(Box::pin(gate.claim(&envelope, &facts)).as_mut().poll(&mut Context::from_waker(Waker::noop())));
        gate.status().await.unwrap()
    });
    assert!(status.unresolved()[0].claim().unwrap().is_in_flight());
}
