//! Reading a store a page at a time, so that memory stays bounded and no lock is held for long.

use std::collections::VecDeque;

use super::{Entry, Ledger, LedgerError, PAGE};

pub(crate) struct Pages<'a, L: ?Sized> {
    ledger: &'a L,
    subject: Option<String>,
    /// `None` once a short page or an error has shown the end.
    after: Option<u64>,
    page: VecDeque<Entry>,
}

impl<'a, L: ?Sized> Pages<'a, L> {
    pub(crate) fn new(ledger: &'a L, subject: Option<String>) -> Self {
        Self { ledger, subject, after: Some(0), page: VecDeque::new() }
    }

    pub(crate) fn after(self, seq: u64) -> Self {
        Self { after: Some(seq), ..self }
    }
}

impl<L: Ledger + ?Sized> Iterator for Pages<'_, L> {
    type Item = Result<Entry, LedgerError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.page.is_empty() {
            match self.ledger.read(self.subject.as_deref(), self.after.take()?, PAGE) {
                Ok(page) => self.page = page.into(),
                Err(error) => return Some(Err(error)),
            }
            self.after = self.page.get(PAGE - 1).map(Entry::seq);
        }
        self.page.pop_front().map(Ok)
    }
}
