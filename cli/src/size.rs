//! Sizes on the command line.

/// A number of bytes, with or without a unit: `30KB` is 30,000 and `30KiB` is 30,720.
pub(crate) fn parse<T: TryFrom<u64>>(text: &str) -> Result<T, &'static str> {
    let bytes = parse_size::parse_size(text.strip_prefix('+').unwrap_or(text))
        .ok()
        .and_then(|bytes| bytes.try_into().ok());
    bytes.ok_or("write a number of bytes, or a size such as 30KB or 2MiB")
}
