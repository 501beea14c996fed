//! Inputs that the redactor's benchmarks share.

pub mod corpus;
pub mod hostile;
