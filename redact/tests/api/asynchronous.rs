//! The tokio adapters give what one call gives, however slow the other side is.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use stanchion_redact::{AsyncReader, AsyncWriter, Redactor};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

const TEXT: &str = "ready\ndata:\n  a: cTd4eg==\nkind: Secret\né password=EXAMPLE_ONLY";

/// Polls both in turn until both are done, as a runtime with one thread would.
fn together(first: impl Future<Output = ()>, second: impl Future<Output = ()>) {
    let (mut first, mut second, mut done) = (pin!(first), pin!(second), (false, false));
    let mut cx = Context::from_waker(Waker::noop());
    for _ in 0..10_000 {
        done.0 = done.0 || first.as_mut().poll(&mut cx) == Poll::Ready(());
        done.1 = done.1 || second.as_mut().poll(&mut cx) == Poll::Ready(());
    }
    assert_eq!(done, (true, true));
}

#[test]
fn a_reader_gives_what_one_call_gives() {
    for room in [1, 7, 1000] {
        let ((mut near, far), mut out) = (tokio::io::duplex(room), String::new());
        let mut reader = AsyncReader::new(Redactor::default().stream(), far);
        together(async move { near.write_all(TEXT.as_bytes()).await.unwrap() }, async {
            reader.read_to_string(&mut out).await.unwrap();
        });
        assert_eq!(out, Redactor::default().redact(TEXT));
    }
}

#[test]
fn a_writer_gives_what_one_call_gives_although_it_is_flushed() {
    for room in [1, 7, 1000] {
        let ((near, mut far), mut out) = (tokio::io::duplex(room), String::new());
        let mut writer = AsyncWriter::new(Redactor::default().stream(), near);
        let writing = async {
            for piece in TEXT.as_bytes().chunks(5) {
                writer.write_all(piece).await.unwrap();
                writer.flush().await.unwrap();
            }
            writer.shutdown().await.unwrap();
        };
        together(writing, async { _ = far.read_to_string(&mut out).await.unwrap() });
        assert_eq!(out, Redactor::default().redact(TEXT));
    }
}

#[test]
fn a_reader_loses_nothing_when_it_is_read_a_byte_at_a_time() {
    let (mut reader, mut out) = (AsyncReader::new(Redactor::default().stream(), TEXT.as_bytes()), Vec::new());
    let reading = async {
        while let Ok(byte) = reader.read_u8().await {
            out.push(byte);
        }
    };
    together(reading, async {});
    assert_eq!(out, Redactor::default().redact(TEXT).as_bytes());
}

#[test]
fn a_reader_that_holds_all_it_has_read_asks_to_be_polled_again() {
    struct Woken(AtomicBool);
    impl Wake for Woken {
        fn wake(self: Arc<Self>) {
            self.0.store(true, Ordering::Relaxed);
        }
    }
    let woken = Arc::new(Woken(AtomicBool::new(false)));
    let mut reader = AsyncReader::new(Redactor::default().stream(), &b"half a line"[..]);
    let polled = pin!(reader.read_u8()).poll(&mut Context::from_waker(&Arc::clone(&woken).into()));
    assert!(polled.is_pending() && woken.0.load(Ordering::Relaxed));
}

#[test]
fn a_writer_waits_while_the_other_side_is_full() {
    let (near, _far) = tokio::io::duplex(1);
    let (mut writer, mut cx) =
        (AsyncWriter::new(Redactor::default().stream(), near), Context::from_waker(Waker::noop()));
    assert!(pin!(writer.write(b"one\n")).poll(&mut cx).is_ready());
    assert!(pin!(writer.write(b"two\n")).poll(&mut cx).is_pending());
    assert!(pin!(writer.flush()).poll(&mut cx).is_pending());
}
