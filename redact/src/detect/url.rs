//! Secrets that are part of a URL or a data source name.

use std::ops::Range;

use super::Search;
use crate::keys::harmless::{is_stand_in, looks_generated};
use crate::rules::RuleId;
use crate::text::Peek;
use crate::text::class::{Class, DOTTED, URL_SAFE};

/// The longest `user:password@host` that is read.
const MAX_AUTHORITY_LEN: usize = 8192;

/// Hosts whose path is the credential: the end of the host, and how the path begins.
const WEBHOOKS: &[(&str, &[&str])] = &[
    ("hooks.slack.com", &["/services/", "/workflows/", "/triggers/", "/actions/", "/commands/"]),
    ("discord.com", &["/api/webhooks/"]),
    ("discordapp.com", &["/api/webhooks/"]),
    (".office.com", &["/webhookb2/", "/webhook/"]),
    ("hooks.zapier.com", &["/hooks/catch/"]),
    ("api.telegram.org", &["/bot", "/file/bot"]),
    ("open.feishu.cn", &["/open-apis/bot/v2/hook/"]),
    ("open.larksuite.com", &["/open-apis/bot/v2/hook/"]),
    ("events.pagerduty.com", &["/integration/"]),
    ("hc-ping.com", &["/"]),
];

static ENDS_URL: Class = Class::new("\0- \"<>`");
static PATH: Class = Class::new("0-9a-zA-Z_/@:%-");

impl Search<'_> {
    pub(super) fn url(&mut self, literal: Range<usize>) {
        let text = self.text;
        if text.at(literal.start) != b':' {
            return self.oracle_url(literal.end);
        }
        let start = text.skip_at_most(literal.start + 1, 8, |byte| matches!(byte, b'/' | b'\\'));
        if start < self.done.url {
            return;
        }
        let user_end =
            text.skip_at_most(start, 256, |byte| !ENDS_URL.has(byte) && !b":/?#\\".contains(&byte));
        let (mut host, mut user) = (start, start..user_end);
        if text.at(user_end) == b':' && text.at(start) != b'[' {
            if let Some(at_sign) = self.password_end(user_end + 1) {
                host = at_sign + 1;
                self.mask_unless_stand_in(user_end + 1..at_sign, RuleId::UrlPassword);
                // `TOKEN:x-oauth-basic@host` has the secret on the other side.
                if at_sign > user_end + 1 && !text.has(user_end, ":x-oauth-basic@") {
                    user = start..start;
                }
            }
        } else if let Some(offset) = memchr::memrchr(b'@', &text[user.clone()]) {
            (host, user) = (start + offset + 1, start..start + offset);
        }
        if host > start && user.len() >= 20 && looks_generated(&text[user.clone()]) {
            self.mask(user, RuleId::UrlPassword);
        }
        self.webhook(host);
    }

    /// The `@` that ends the password at `start`. People paste `@`, `/` and `#` into one unescaped.
    fn password_end(&mut self, start: usize) -> Option<usize> {
        let text = self.text;
        let digits = text.skip_at_most(start, 6, |byte| byte.is_ascii_digit());
        let is_port = (1..=5).contains(&(digits - start))
            && !text.at(digits).is_ascii_alphabetic()
            && !b"@%!$*_-".contains(&text.at(digits));
        if is_port {
            return None;
        }
        let (mut at, mut at_sign) = (start, None);
        while at - start < MAX_AUTHORITY_LEN && !ENDS_URL.has(text.at(at)) {
            match text.at(at) {
                b'@' => at_sign = Some(at),
                b'/' | b'?' | b',' | b';' | b'\'' | b'\\'
                    if at_sign.is_some_and(|sign| at > sign + 1) && !has_host_ahead(text, at) =>
                {
                    break;
                }
                b':' if text.has(at, "://") => break,
                _ => {}
            }
            at += 1;
        }
        self.done.url = at_sign.unwrap_or(at.saturating_sub(1));
        at_sign
    }

    fn webhook(&mut self, host: usize) {
        let text = self.text;
        let host_end = text.skip_at_most(host, 128, |byte| DOTTED.has(byte));
        let Some((_, paths)) = WEBHOOKS.iter().find(|(name, _)| text.has_before(host_end, name)) else {
            return self.self_hosted_webhook(host_end);
        };
        // JSON may escape each slash.
        let after = |path: &str| {
            path.bytes().try_fold(host_end, |at, wanted| {
                let at = text.skip_at_most(at, 8, |byte| byte == b'\\');
                (text.at(at) == wanted).then_some(at + 1)
            })
        };
        if let Some(start) = paths.iter().find_map(|path| after(path)) {
            let is_telegram = text.has_before(start, "/bot");
            let mut end = start;
            loop {
                end = text.skip(end, |byte| PATH.has(byte) && !(is_telegram && byte == b'/'));
                if is_telegram || !text.has(end, "\\/") {
                    break;
                }
                end += 2;
            }
            self.done.url = end;
            if end - start >= 12 {
                self.mask(start..end, RuleId::WebhookUrl);
            }
        }
    }

    /// Mattermost and Rocket.Chat, on any host.
    fn self_hosted_webhook(&mut self, path: usize) {
        let text = self.text;
        if text.has(path, "/hooks/") {
            let start = path + "/hooks/".len();
            let end = text.skip(start, |byte| URL_SAFE.has(byte) || byte == b'/');
            if end - start >= 20 && looks_generated(&text[start..end]) {
                self.mask(start..end, RuleId::WebhookUrl);
            }
        }
    }

    /// `jdbc:oracle:thin:user/password@host`.
    fn oracle_url(&mut self, driver: usize) {
        let text = self.text;
        let slash = text.skip_at_most(driver, 64, |byte| DOTTED.has(byte) || byte == b':');
        let at_sign = text.skip_at_most(slash, 64, |byte| byte != b'@' && !ENDS_URL.has(byte));
        if text.at(slash) == b'/' && text.at(at_sign) == b'@' {
            self.mask_unless_stand_in(slash + 1..at_sign, RuleId::UrlPassword);
        }
    }

    /// `user:password@tcp(host)/name`, which has no scheme.
    pub(super) fn go_data_source(&mut self, at_sign: usize) {
        let text = self.text;
        let floor = self.done.url.min(at_sign);
        let word =
            text.skip_back(at_sign, (at_sign - floor).min(256), |byte| !ENDS_URL.has(byte) && byte != b'\'');
        let colon = text.skip(word, |byte| byte != b':' && byte != b'@');
        if colon < at_sign && text.at(colon) == b':' && !text.has(colon, "://") {
            self.done.url = at_sign;
            self.mask_unless_stand_in(colon + 1..at_sign, RuleId::UrlPassword);
        }
    }

    pub(super) fn mask_unless_stand_in(&mut self, value: Range<usize>, rule: RuleId) {
        if !is_stand_in(&self.text[value.clone()], &self.engine.replacer) {
            self.mask(value, rule);
        }
    }
}

/// In `p@ss/word@db`, what looked like a host was part of the password: it has no dot, and another `@` follows.
fn has_host_ahead(text: &[u8], at: usize) -> bool {
    let seen = text.skip_back(at, 64, |byte| byte != b'@');
    let next = text.skip_at_most(at, 32, |byte| !ENDS_URL.has(byte) && !b"@=:".contains(&byte));
    text.at(next) == b'@'
        && text.before(next) != b'/'
        && !text[seen..at].iter().any(|byte| b".:".contains(byte))
}
