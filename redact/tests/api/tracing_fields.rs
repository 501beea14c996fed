//! The field formatter, with no redacting writer behind it.

use stanchion_redact::TracingFields;

use crate::tracing::Buffer;

fn printed(log: impl FnOnce()) -> String {
    let (buffer, builder) = (Buffer::default(), tracing_subscriber::fmt().without_time().with_ansi(false));
    let output = buffer.clone();
    let builder = builder.with_level(false).with_target(false).with_writer(move || output.clone());
    tracing::subscriber::with_default(builder.fmt_fields(TracingFields::default()).finish(), log);
    String::from_utf8(buffer.0.lock().unwrap().clone()).unwrap()
}

#[test]
fn a_value_under_a_sensitive_name_is_masked_whole() {
    let text = printed(|| {
        let span = tracing::info_span!("login", passphrase = tracing::field::Empty).entered();
        span.record("passphrase", tracing::field::display("one two"));
        tracing::info!(password = %"two words", db.secret = ?Some("a b"), passcode = 424_242, "dial pg://a:b2@db");
    });
    let fields = "password=[REDACTED] db.secret=[REDACTED] passcode=[REDACTED]";
    assert_eq!(text, format!("login{{passphrase=[REDACTED]}}: dial pg://a:[REDACTED]@db {fields}\n"));
}

#[test]
fn other_fields_keep_their_order_and_stay_text() {
    let text =
        printed(|| tracing::info!(z = 1, user = "ada", z = true, r#type = 0.5, note = %"a\n\x1b[2J", "hi"));
    assert_eq!(text, "hi z=1 user=\"ada\" z=true type=0.5 note=a\\n\\u{1b}[2J\n");
}
