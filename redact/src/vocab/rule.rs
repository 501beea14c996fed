//! The ids that findings carry.

use super::formats::FORMATS;

/// Which rule made a finding. Where findings overlap, the first in this order names the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RuleId {
    KnownValue,
    /// An index into the redactor's own rules.
    Custom(u16),
    PrivateKey,
    /// An index into [`FORMATS`].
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
    UnlistedToken,
    Pii(Pii),
    MaskedPath,
    Overflow,
}

impl RuleId {
    /// The rules that are on by default.
    pub(crate) fn defaults() -> impl Iterator<Item = Self> {
        use RuleId::*;
        let by_context = [SensitiveKey, AuthorizationHeader, Cookie, UrlPassword, SignedUrl, WebhookUrl];
        let others = [CommandLine, SqlPassword, KubernetesSecret, PrivateKey, Jwt, UnlistedToken];
        by_context.into_iter().chain(others).chain((0..FORMATS.len() as u16).map(Format))
    }

    /// `custom` gives the id of one of the redactor's own rules.
    pub(crate) fn name<'a>(self, custom: impl FnOnce(usize) -> &'a str) -> &'a str {
        match self {
            Self::KnownValue => "known-value",
            Self::Custom(index) => custom(index.into()),
            Self::PrivateKey => "private-key",
            Self::Format(index) => FORMATS[usize::from(index)].id,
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
            Self::UnlistedToken => "unlisted-token",
            Self::Pii(kind) => kind.id(),
            Self::MaskedPath => "masked-path",
            Self::Overflow => "window-overflow",
        }
    }
}

/// A kind of personal data that a [`Redactor`](crate::Redactor) can be asked to mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Pii {
    /// An email address.
    Email,
    /// An IPv4 address.
    Ipv4,
    /// An IPv6 address.
    Ipv6,
    /// A phone number: international with `+`, or North American with separators.
    Phone,
    /// A payment card number with a known issuer prefix and a valid Luhn digit.
    PaymentCard,
    /// An IBAN of its country's length, with valid check digits.
    Iban,
    /// A US Social Security number, written with dashes or spaces.
    UsSsn,
}

impl Pii {
    /// Every kind.
    pub const ALL: &'static [Self] =
        &[Self::Email, Self::Ipv4, Self::Ipv6, Self::Phone, Self::PaymentCard, Self::Iban, Self::UsSsn];

    /// The rule id that its findings carry, such as `payment-card`.
    pub fn id(self) -> &'static str {
        ["email", "ipv4", "ipv6", "phone", "payment-card", "iban", "us-ssn"][self as usize]
    }
}
