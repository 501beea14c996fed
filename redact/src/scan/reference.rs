//! The plain matcher that every SIMD level has to agree with: each trigger, tried at each byte.

use fearless_simd::{Level, Simd};

use super::{Scanner, Visitor};
use crate::detect::{Detector, Search};
use crate::engine::Engine;
use crate::{Finding, Redactor, RedactorBuilder, pii};

pub(crate) fn search(scanner: &Scanner<Detector>, search: &mut Search<'_>) {
    let text = search.text;
    for at in 0..text.len() {
        for kind in search.engine.pii.iter() {
            pii::check(search, kind, at);
        }
    }
    let mut by_first_byte = [const { Vec::new() }; 256];
    for trigger in &scanner.triggers {
        by_first_byte[usize::from(trigger.literal[0].to_ascii_lowercase())].push(trigger);
    }
    for (at, byte) in text.iter().enumerate() {
        for trigger in &by_first_byte[usize::from(byte.to_ascii_lowercase())] {
            if trigger.is_at(text, at, 0) {
                search.trigger(at, trigger);
            }
        }
        search.base64(at);
    }
    search.flush_read();
}

/// One redactor on the plain matcher, and one for each SIMD level of this machine.
pub struct Differential {
    reference: Redactor,
    levels: Vec<Redactor>,
}

impl Differential {
    /// # Panics
    ///
    /// If `builder` gives a configuration that does not build.
    #[expect(clippy::unwrap_used, reason = "only tests and fuzz targets call this")]
    pub fn new(builder: impl Fn() -> RedactorBuilder) -> Self {
        let changed = |change: &dyn Fn(&mut Engine)| {
            let mut engine = builder().engine().unwrap();
            change(&mut engine);
            Redactor::from_engine(engine)
        };
        let levels =
            levels().into_iter().map(|level| changed(&|engine| engine.scanner.level = level)).collect();
        Self { reference: changed(&|engine| engine.use_reference = true), levels }
    }

    /// # Panics
    ///
    /// If any level finds something other than what the plain matcher finds.
    pub fn assert_agrees(&self, text: &[u8]) {
        let expected: Vec<Finding> = self.reference.findings(text);
        for redactor in &self.levels {
            let level = redactor.engine.scanner.level;
            assert_eq!(redactor.findings(text), expected, "{level:?} on {}", text.escape_ascii());
        }
    }
}

fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![best, Level::fallback()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(
        [
            best.as_sse2().map(Simd::level),
            best.as_sse4_2().map(Simd::level),
            best.as_avx2().map(Simd::level),
            best.as_avx512().map(Simd::level),
        ]
        .into_iter()
        .flatten(),
    );
    levels
}
