//! Evidence stays inside its fence and its budget.

#![forbid(unsafe_code)]
