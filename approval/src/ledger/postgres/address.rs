//! libpq's connection strings, in both forms.
//!
//! The client knows neither `sslrootcert` nor most values of `sslmode`, so those two are taken out and the rest is
//! passed on as it was written. No error quotes the string: a badly quoted password could be any part of it.

use percent_encoding::percent_decode_str;
use postgres::Config;

use crate::LedgerError;

/// Settings of libpq that the client lacks. An error can name these.
const UNSUPPORTED: &[&str] = &[
    "client_encoding",
    "gssencmode",
    "passfile",
    "service",
    "sslcert",
    "sslcrl",
    "sslkey",
    "sslpassword",
    "sslsni",
];

pub(super) struct Address {
    pub(super) config: Config,
    ssl_mode: Option<String>,
    root_certificates: Option<String>,
}

struct Setting<'a> {
    key: &'a str,
    value: String,
    written: &'a str,
}

impl Address {
    pub(super) fn parse(text: &str) -> Result<Self, LedgerError> {
        let malformed = || {
            LedgerError::store(
                "the connection string is malformed, or has a setting or a value that is not known",
            )
        };
        let is_url = text.starts_with("postgres://") || text.starts_with("postgresql://");
        let (start, settings, separator) = match is_url {
            true => {
                let (start, query) = split_url(text);
                (format!("{start}?"), in_query(query), "&")
            }
            false => (String::new(), in_words(text).ok_or_else(malformed)?, " "),
        };
        if let Some(setting) = settings.iter().find(|setting| UNSUPPORTED.contains(&setting.key)) {
            return Err(LedgerError::store(format!(
                "the connection setting `{}` is not supported",
                setting.key
            )));
        }
        let last =
            |key| settings.iter().rfind(|setting| setting.key == key).map(|setting| setting.value.clone());
        let others = settings.iter().filter(|setting| !matches!(setting.key, "sslmode" | "sslrootcert"));
        let rest = start + &others.map(|setting| setting.written).collect::<Vec<_>>().join(separator);
        Ok(Self {
            config: rest.parse().map_err(|_| malformed())?,
            ssl_mode: last("sslmode"),
            root_certificates: last("sslrootcert").filter(|name| !name.is_empty()),
        })
    }

    /// What `sslrootcert` names, if TLS is to be used. Encryption with nobody's name checked is not offered.
    pub(super) fn root_certificates(&self) -> Result<Option<&str>, LedgerError> {
        match (self.ssl_mode.as_deref().unwrap_or("prefer"), self.root_certificates.as_deref()) {
            ("disable", _) => Ok(None),
            ("allow" | "prefer", named) | ("require" | "verify-ca" | "verify-full", named @ Some(_)) => {
                Ok(named)
            }
            ("require" | "verify-ca" | "verify-full", None) => {
                Err(LedgerError::store("this `sslmode` needs `sslrootcert=FILE` or `sslrootcert=system`"))
            }
            _ => Err(LedgerError::store("the value of `sslmode` is not known")),
        }
    }
}

/// As the client does, this takes everything before the first `@` for credentials.
fn split_url(url: &str) -> (&str, &str) {
    let host = url.find('@').unwrap_or(0);
    url[host..].find('?').map_or((url, ""), |at| (&url[..host + at], &url[host + at + 1..]))
}

fn in_query(query: &str) -> Vec<Setting<'_>> {
    let setting = |written| {
        let (key, value) = str::split_once(written, '=').unwrap_or_default();
        Setting { key, value: percent_decode_str(value).decode_utf8_lossy().into_owned(), written }
    };
    query.split('&').filter(|written| !written.is_empty()).map(setting).collect()
}

/// `key = value` or `key = 'a value'`, where a backslash makes the next character plain.
fn in_words(mut text: &str) -> Option<Vec<Setting<'_>>> {
    let mut settings = Vec::new();
    while !text.trim_start().is_empty() {
        let (key, rest) = text.split_once('=')?;
        let rest = rest.trim_start();
        let quoted = rest.starts_with('\'');
        let (mut chars, mut value) = (rest[usize::from(quoted)..].chars(), String::new());
        loop {
            match chars.next() {
                Some('\\') => value.extend(chars.next()),
                Some('\'') if quoted => break,
                Some(c) if quoted || !c.is_whitespace() => value.push(c),
                None if quoted => return None,
                Some(_) | None => break,
            }
        }
        let written;
        (written, text) = text.split_at(text.len() - chars.as_str().len());
        settings.push(Setting { key: key.trim(), value, written });
    }
    Some(settings)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn tls_settings_are_read_from_either_form() {
        for (text, expected) in [
            ("postgres://u:a?b@h/d?sslmode=verify-full&sslrootcert=%2Fa%20b&port=1", Some(Some("/a b"))),
            ("postgresql://h?sslrootcert=system", Some(Some("system"))),
            (r"host=h sslmode = 'verify-ca' sslrootcert='/a \' b' user=u", Some(Some("/a ' b"))),
            ("host=h password='sslmode=require'", Some(None)),
            ("host=h sslmode=require sslrootcert=a sslmode=disable", Some(None)),
            ("postgres://h", Some(None)),
            ("host=h sslmode=verify-full", None),
            ("postgres://h?sslmode=require&sslrootcert=", None),
            ("host=h sslmode=yes", None),
        ] {
            assert_eq!(Address::parse(text).unwrap().root_certificates().ok(), expected, "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(6), ..Default::default() })]

        /// The client's own parser is the oracle.
        #[test]
        fn the_rest_means_what_it_meant_and_no_error_quotes_it(
            password in r"(§|[ '\\=&?@:/%]){1,6}",
            form in prop::sample::select(&["host=h password=_ user=u", "password='_' host=h", "postgres://u:_@h/d", "postgres://h?password=_&user=u"][..]),
        ) {
            let text = form.replace('_', &password);
            match (Address::parse(&text), text.parse::<Config>()) {
                (Ok(ours), Ok(theirs)) => {
                    prop_assert_eq!(format!("{:?}", ours.config), format!("{theirs:?}"));
                    prop_assert_eq!(ours.config.get_password(), theirs.get_password());
                }
                (Err(error), _) => prop_assert!(!error.to_string().contains('§')),
                (Ok(_), Err(_)) => prop_assert!(text.contains('&'), "only an empty parameter is forgiven"),
            }
        }
    }
}
