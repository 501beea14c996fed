//! Rules: the names that findings carry, and the data behind those that are data.

mod allowlist;
mod anchor;
pub(crate) mod custom;
mod file;
pub(crate) mod formats;
mod gitleaks;
mod keywords;
mod pattern;
pub(crate) mod rule;
pub(crate) mod set;
pub(crate) mod shape;

use crate::pii::Pii;

/// Which rule made a finding. Where findings overlap, the first in this order names the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RuleId {
    KnownValue,
    /// An index into the redactor's own rules.
    Custom(u16),
    PrivateKey,
    /// An index into [`formats::FORMATS`].
    Format(u16),
    Jwt,
    KubernetesSecret,
    AuthorizationHeader,
    Cookie,
    UrlPassword,
    SignedUrl,
    WebhookUrl,
    CommandLine,
    SqlPassword,
    SensitiveKey,
    Pii(Pii),
    MaskedPath,
    Overflow,
}

impl RuleId {
    /// The rules that are on by default.
    pub(crate) fn defaults() -> impl Iterator<Item = Self> {
        use RuleId::*;
        let by_context = [SensitiveKey, AuthorizationHeader, Cookie, UrlPassword, SignedUrl, WebhookUrl];
        let others = [CommandLine, SqlPassword, KubernetesSecret, PrivateKey, Jwt];
        by_context.into_iter().chain(others).chain((0..formats::FORMATS.len() as u16).map(Format))
    }

    pub(crate) fn name(self, custom: &[custom::Compiled]) -> &str {
        match self {
            Self::KnownValue => "known-value",
            Self::Custom(index) => &custom[index as usize].id,
            Self::PrivateKey => "private-key",
            Self::Format(index) => formats::FORMATS[usize::from(index)].id,
            Self::Jwt => "jwt",
            Self::KubernetesSecret => "kubernetes-secret",
            Self::AuthorizationHeader => "authorization-header",
            Self::Cookie => "cookie",
            Self::UrlPassword => "url-password",
            Self::SignedUrl => "signed-url",
            Self::WebhookUrl => "webhook-url",
            Self::CommandLine => "command-line",
            Self::SqlPassword => "sql-password",
            Self::SensitiveKey => "sensitive-key",
            Self::Pii(kind) => kind.id(),
            Self::MaskedPath => "masked-path",
            Self::Overflow => "window-overflow",
        }
    }
}
