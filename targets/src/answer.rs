//! An HTTP response, and what it proves about a write.

use bytes::Bytes;
use http::{Response, StatusCode};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Error;

const MAX_BODY_BYTES: usize = 16 * 1024 * 1024;
const MAX_QUOTED_CHARS: usize = 400;

pub(crate) struct Answer {
    pub(crate) status: StatusCode,
    body: Bytes,
}

impl Answer {
    pub(crate) async fn read<B>(response: Response<B>) -> Result<Self, Error>
    where
        B: http_body::Body,
        B::Error: std::error::Error + Send + Sync + 'static,
    {
        let status = response.status();
        match Limited::new(response.into_body(), MAX_BODY_BYTES).collect().await {
            Ok(body) => Ok(Self { status, body: body.to_bytes() }),
            Err(error) if error.is::<LengthLimitError>() => {
                Err(Error::AnswerTooLong { limit: MAX_BODY_BYTES })
            }
            Err(error) => Err(Error::connection(&*error)),
        }
    }

    /// The body of a success.
    pub(crate) fn json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        if !self.status.is_success() {
            return Err(Error::Status(self.status.as_u16()));
        }
        serde_json::from_slice(&self.body).map_err(|_| Error::BadAnswer)
    }

    /// Whether the server turned the request down. A proxy sends 408 and 499 for one that it may have passed on.
    pub(crate) fn is_refusal(&self) -> bool {
        self.status.is_client_error() && !matches!(self.status.as_u16(), 408 | 499)
    }

    /// The status and the server's own message, for a report.
    pub(crate) fn explain(&self) -> String {
        #[derive(Deserialize)]
        struct Explanation {
            message: String,
        }
        match serde_json::from_slice(&self.body) {
            Ok(Explanation { message }) => format!("HTTP {}: {}", self.status, quote(&message)),
            Err(_) => format!("HTTP {}", self.status),
        }
    }
}

/// Another program's words on one line. Cut between words, since a redactor may not know half a secret.
pub(crate) fn quote(text: &str) -> String {
    let mut room = MAX_QUOTED_CHARS;
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let fitting = words.map_while(|word| {
        room = room.checked_sub(word.chars().count() + 1)?;
        Some(word)
    });
    fitting.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_body_is_refused_one_byte_past_the_limit() {
        let read =
            |bytes| Answer::read(Response::new(http_body_util::Full::new(Bytes::from(vec![b' '; bytes]))));
        assert!(read(16 << 20).await.is_ok());
        assert_eq!(read((16 << 20) + 1).await.err(), Some(Error::AnswerTooLong { limit: 16 << 20 }));
    }

    #[test]
    fn a_quote_is_one_line_of_whole_words() {
        assert_eq!(quote("denied:\r\n\x1b[2J by  policy"), "denied: [2J by policy");
        assert_eq!(quote(&format!("bad token {} given", "x".repeat(400))), "bad token");
    }
}
