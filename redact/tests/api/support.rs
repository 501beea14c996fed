use std::path::PathBuf;

use fastrand::Rng;
use stanchion_redact::Redactor;

pub(crate) fn random(rng: &mut Rng, len: usize) -> String {
    (0..len).map(|_| rng.alphanumeric()).collect()
}

/// A GitHub token, made at run time so that no scanner finds one in the repository.
pub(crate) fn token(seed: u64) -> String {
    format!("ghp_{}", random(&mut Rng::with_seed(seed), 36))
}

pub(crate) fn streamed<'a>(redactor: &Redactor, pieces: impl IntoIterator<Item = &'a [u8]>) -> String {
    let (mut stream, mut out) = (redactor.stream(), Vec::new());
    pieces.into_iter().for_each(|piece| stream.push(piece, &mut out));
    stream.finish(&mut out);
    String::from_utf8(out).unwrap()
}

/// A path in the folder that stands beside the repository.
pub(crate) fn shared(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared").join(path)
}

/// Checks that exactly what stands between « and » is masked.
#[track_caller]
pub(crate) fn assert_masks(redactor: &Redactor, marked: &str) {
    let (input, expected) = input_and_output(marked);
    assert_eq!(redactor.redact(&input), expected);
}

pub(crate) fn input_and_output(marked: &str) -> (String, String) {
    let parts = || marked.split(['«', '»']);
    let masked = parts().enumerate().map(|(index, part)| if index % 2 == 1 { "[REDACTED]" } else { part });
    (parts().collect(), masked.collect())
}

pub(crate) fn kubernetes_secret(entries: usize, len: usize) -> String {
    let mut rng = Rng::with_seed(1);
    let data: String =
        (0..entries).map(|entry| format!("  k{entry}: q7{}\n", random(&mut rng, len))).collect();
    format!("before\napiVersion: v1\ndata:\n{data}kind: Secret\nafter\n")
}
