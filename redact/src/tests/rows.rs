//! Every row of the vocabulary does what it says.

use crate::Redactor;
use crate::vocab::exemptions::GROUPS;
use crate::vocab::hosts::WEBHOOKS;
use crate::vocab::idioms::IDIOMS;
use crate::vocab::keys::{ROWS, Sensitivity};
use crate::vocab::programs::{PROGRAMS, Takes};
use crate::vocab::records::RECORDS;

/// Exactly what stands between « and » has to be masked in each example.
#[track_caller]
fn assert_all(examples: impl IntoIterator<Item = String>) {
    let redactor = Redactor::default();
    let wrong = |marked: String| {
        let parts = || marked.split(['«', '»']);
        let expected: String = parts()
            .enumerate()
            .map(|(index, part)| if index % 2 == 1 { "[REDACTED]" } else { part })
            .collect();
        let found = redactor.redact(&parts().collect::<String>()).into_owned();
        (found != expected).then(|| format!("{marked}\n  gives\n{found}"))
    };
    let wrong: Vec<_> = examples.into_iter().filter_map(wrong).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn each_exemption_keeps_one_example_and_masks_the_other() {
    let rows = GROUPS.iter().flat_map(|rows| rows.iter().map(|row| row.example));
    assert!(
        rows.clone()
            .all(|(name, keeps, masks)| !name.is_empty() && !keeps.contains('«') && masks.contains('«'))
    );
    assert_all(rows.flat_map(|(_, keeps, masks)| [keeps.to_owned(), masks.to_owned()]));
}

#[test]
fn each_idiom_and_record_masks_its_example() {
    assert_all(
        IDIOMS.iter().map(|row| row.example).chain(RECORDS.iter().map(|row| row.example)).map(str::to_owned),
    );
}

#[test]
fn each_key_word_means_what_its_row_says_in_each_spelling() {
    assert_all(ROWS.iter().flat_map(|row| {
        let value = match row.means {
            None => "9f8e7d6c5b4a",
            Some(Sensitivity::Pin) => "«4711»",
            Some(Sensitivity::Phrase) => "«one two three four five six»",
            Some(_) => "«9f8e7d6c5b4a3210»",
        };
        let leads = move || row.after.split_whitespace().chain(row.after.is_empty().then_some("db"));
        let names = row.words.split_whitespace().flat_map(move |word| leads().map(move |lead| [lead, word]));
        names.flat_map(move |words| {
            [words.join("_"), words.join("_").to_uppercase(), words.join(" ")]
                .map(|name| format!("{name}: \"{value}\""))
        })
    }));
}

#[test]
fn each_flag_of_each_program_takes_a_password() {
    assert_all(PROGRAMS.iter().flat_map(|program| {
        program.names.split(',').flat_map(|name| {
            program.flags.iter().map(move |&(flag, takes)| match takes {
                Takes::Attached => format!("$ {name} -v {flag}«a1b2» db"),
                Takes::Next | Takes::Apart => format!("$ {name} -v {flag} «a1b2» db"),
                Takes::User(separator) => format!("$ {name} {flag} ada{}«a1b2» db", char::from(separator)),
                Takes::Cookies => format!("$ {name} {flag} 'sid=«a1b2»' db"),
                Takes::Last(least) => {
                    format!("$ {name} {flag} {}«a1b2»", "ada ".repeat(usize::from(least) - 1))
                }
            })
        })
    }));
}

#[test]
fn each_host_has_its_path_masked() {
    assert_all(WEBHOOKS.iter().flat_map(|(host, paths)| {
        paths.iter().map(move |path| format!("POST https://a{host}{path}«9f8e7d6c5b4a3210» failed"))
    }));
}
