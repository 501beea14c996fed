//! For tests and fuzz targets: every SIMD level beside the plain matcher.

use fearless_simd::Level;

use crate::builder::RedactorBuilder;
use crate::engine::Engine;
use crate::finding::Finding;
use crate::redactor::Redactor;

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
            let (mut engine, options) = builder().parts().unwrap();
            change(&mut engine);
            Redactor::new(engine, options)
        };
        let levels =
            levels().into_iter().map(|level| changed(&|engine| engine.scanner.level = level)).collect();
        Self { reference: changed(&|engine| engine.scanner.uses_reference = true), levels }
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

pub(crate) fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let lower = {
        use fearless_simd::Simd;
        [best.as_sse2().map(Simd::level), best.as_sse4_2().map(Simd::level), best.as_avx2().map(Simd::level)]
    };
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let lower = [None];
    [best, Level::fallback()].into_iter().chain(lower.into_iter().flatten()).collect()
}
