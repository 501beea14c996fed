//! What a gitleaks configuration finds, by the plainest means: each regex on each line
//! that is at most 100 lines below a keyword.

use std::collections::BTreeMap;
use std::error::Error;
use std::ops::Range;

use regex::bytes::{Regex, RegexBuilder};
use toml::Value;

fn items<'a>(table: &'a Value, key: &str) -> &'a [Value] {
    table.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn strings<'a>(table: &'a Value, key: &str) -> impl Iterator<Item = &'a str> {
    items(table, key).iter().filter_map(Value::as_str)
}

/// Go takes a brace that starts no repetition for itself.
fn compile(pattern: &str) -> Result<Regex, regex::Error> {
    let build = |pattern: &str| RegexBuilder::new(pattern).unicode(false).size_limit(1 << 26).build();
    let literal_brace = regex::Regex::new(r"([^\\])\{([^0-9])")?;
    build(pattern).or_else(|_| build(&literal_brace.replace_all(pattern, r"$1\{$2")))
}

fn entropy(secret: &[u8]) -> f64 {
    let mut counts = BTreeMap::new();
    secret.iter().for_each(|byte| *counts.entry(byte).or_insert(0.0) += 1.0);
    counts.values().map(|count| count / secret.len() as f64).map(|share| -share * share.log2()).sum()
}

fn allows(list: &Value, line: &[u8], matched: &[u8], secret: &[u8]) -> Result<bool, regex::Error> {
    let target = match list.get("regexTarget").and_then(Value::as_str) {
        Some("line") => line,
        Some("match") => matched,
        _ => secret,
    };
    let needs_path =
        list.get("condition").and_then(Value::as_str) == Some("AND") && list.get("paths").is_some();
    let lower = String::from_utf8_lossy(secret).to_lowercase();
    let mut is_allowed = strings(list, "stopwords").any(|word| lower.contains(&word.to_lowercase()));
    for pattern in strings(list, "regexes") {
        is_allowed = is_allowed || compile(pattern)?.is_match(target);
    }
    Ok(is_allowed && !needs_path)
}

/// The stretches of `text` that some secret covers.
pub(crate) fn plain_loop(config: &str, text: &str) -> Result<Vec<Range<usize>>, Box<dyn Error>> {
    let config = Value::Table(config.parse()?);
    let (mut is_secret, lower) = (vec![false; text.len()], text.to_ascii_lowercase());
    for rule in items(&config, "rules") {
        let Some(regex) = rule.get("regex").and_then(Value::as_str).map(compile).transpose()? else {
            continue;
        };
        let keywords: Vec<String> = strings(rule, "keywords").map(str::to_lowercase).collect();
        let mut keyword_line = None;
        for (number, lower_line) in lower.lines().enumerate() {
            keyword_line =
                keywords.iter().any(|word| lower_line.contains(word)).then_some(number).or(keyword_line);
            if !keywords.is_empty() && keyword_line.is_none_or(|line| number > line + 100) {
                continue;
            }
            let offset = lower_line.as_ptr().addr() - lower.as_ptr().addr();
            let line = &text.as_bytes()[offset..offset + lower_line.len()];
            'matches: for captures in regex.captures_iter(line) {
                let secret = match rule.get("secretGroup").and_then(Value::as_integer) {
                    Some(group) => captures.get(group as usize),
                    None => {
                        captures.iter().skip(1).flatten().find(|group| !group.is_empty()).or(captures.get(0))
                    }
                };
                let least = rule
                    .get("entropy")
                    .and_then(|bits| bits.as_float().or(bits.as_integer().map(|bits| bits as f64)));
                let Some(secret) =
                    secret.filter(|secret| least.is_none_or(|least| entropy(secret.as_bytes()) > least))
                else {
                    continue;
                };
                for list in items(rule, "allowlists").iter().chain(config.get("allowlist")) {
                    if allows(list, line, &captures[0], secret.as_bytes())? {
                        continue 'matches;
                    }
                }
                is_secret[offset + secret.start()..offset + secret.end()].fill(true);
            }
        }
    }
    let runs = is_secret
        .chunk_by(|a, b| a == b)
        .scan(0, |end, run| Some((run[0], std::mem::replace(end, *end + run.len())..*end)));
    Ok(runs.filter(|(is_secret, _)| *is_secret).map(|(_, range)| range).collect())
}
