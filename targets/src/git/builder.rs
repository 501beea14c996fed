//! A forge's settings.

use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::Uri;

use super::Forge;
use super::api::{Api, Flavour};
use super::scratch::Remote;
use crate::Error;

/// The settings of a [`Forge`].
#[must_use]
pub struct ForgeBuilder {
    flavour: Flavour,
    url: String,
    api_url: String,
    token: String,
    author: (String, String),
    timeout: Duration,
    allow_http: bool,
}

impl Forge {
    /// github.com. The token needs to write contents and pull requests.
    pub fn github(token: impl Into<String>) -> ForgeBuilder {
        let builder = ForgeBuilder::new(Flavour::GitHub, "https://github.com", "", token.into());
        ForgeBuilder { api_url: "https://api.github.com".to_owned(), ..builder }
    }

    /// A GitHub Enterprise Server, by the address of its web pages.
    pub fn github_enterprise(url: &str, token: impl Into<String>) -> ForgeBuilder {
        ForgeBuilder::new(Flavour::GitHub, url, "/api/v3", token.into())
    }

    /// A Gitea server, by the address of its web pages. The token needs the scope `write:repository`.
    pub fn gitea(url: &str, token: impl Into<String>) -> ForgeBuilder {
        ForgeBuilder::new(Flavour::Gitea, url, "/api/v1", token.into())
    }
}

impl ForgeBuilder {
    fn new(flavour: Flavour, url: &str, api_path: &str, token: String) -> Self {
        let url = url.trim_end_matches('/');
        Self {
            flavour,
            url: url.to_owned(),
            api_url: format!("{url}{api_path}"),
            token,
            author: ("Stanchion".to_owned(), "stanchion@localhost".to_owned()),
            timeout: Duration::from_secs(25),
            allow_http: false,
        }
    }

    /// Who the revert commit is by. `Stanchion <stanchion@localhost>` by default.
    pub fn author(self, name: impl Into<String>, email: impl Into<String>) -> Self {
        Self { author: (name.into(), email.into()), ..self }
    }

    /// The limit on preparing a revert, and again on publishing it. 25 seconds by default.
    /// The gate's lease has to cover both.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sends the token unencrypted to an `http` address that is not this machine's.
    pub fn dangerous_allow_http(self) -> Self {
        Self { allow_http: true, ..self }
    }

    /// Checks the settings and the installed `git`. It does not contact the server.
    pub fn build(self) -> Result<Forge, Error> {
        let encrypted = self.check_url()?;
        // A token that was read from a file comes with its line ending, and perhaps a byte order mark.
        let token = self.token.trim_start_matches('\u{feff}').trim();
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::Settings("the token must be one word of printable ASCII"));
        }
        let is_plain = |text: &str| {
            !text.trim().is_empty() && !text.contains(|c: char| c.is_control() || matches!(c, '<' | '>'))
        };
        if !is_plain(&self.author.0) || !is_plain(&self.author.1) {
            return Err(Error::Settings(
                "the author needs a name and an address, each one line without < or >",
            ));
        }
        if self.timeout.is_zero() {
            return Err(Error::Settings("the timeout must be above zero"));
        }
        super::scratch::check_version()?;
        let api = Api::new(self.flavour, self.api_url, token, encrypted)?;
        let credentials = BASE64_STANDARD.encode(format!("x-access-token:{token}"));
        let remote = Remote { url: self.url, credentials, author: self.author, patience: self.timeout };
        Ok(Forge { api: Arc::new(api), remote: Arc::new(remote), timeout: self.timeout })
    }

    /// Whether the address is `https`.
    fn check_url(&self) -> Result<bool, Error> {
        const SHAPE: Error =
            Error::Settings("the address must be http(s)://HOST[/PATH], with no user or query");
        let url: Uri = self.url.parse().map_err(|_| SHAPE)?;
        let host = url.host().filter(|_| !self.url.contains(['@', '?', '#'])).ok_or(SHAPE)?;
        let is_loopback = host == "localhost"
            || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback());
        match url.scheme_str() {
            Some("https") => Ok(true),
            Some("http") if is_loopback || self.allow_http => Ok(false),
            Some("http") => Err(Error::Settings("http would expose the token: use https")),
            _ => Err(SHAPE),
        }
    }
}

impl fmt::Debug for ForgeBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ForgeBuilder").field("timeout", &self.timeout).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_that_would_expose_the_token_is_refused() {
        let check = |url| Forge::gitea(url, "t").check_url().ok();
        for url in [
            "http://git.example",
            "https://u:p@git.example",
            "https://git.example/?a",
            "ssh://git.example",
            "git.example",
            "",
        ] {
            assert_eq!(check(url), None, "{url}");
        }
        assert_eq!(check("https://git.example/forge/"), Some(true));
        assert_eq!(check("http://[::1]:3000"), Some(false));
        assert_eq!(Forge::gitea("http://git.example", "t").dangerous_allow_http().check_url(), Ok(false));
    }

    #[test]
    fn a_token_or_an_author_that_could_break_a_header_is_refused() {
        let forge = |token| Forge::gitea("http://127.0.0.1", token);
        for builder in
            [forge(""), forge("a\r\nb: c"), forge("t").author("a\nb", "c"), forge("t").author("a", "<c>")]
        {
            assert!(matches!(builder.build(), Err(Error::Settings(cause)) if !cause.contains("git")));
        }
    }
}
