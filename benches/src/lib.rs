//! Inputs that the redactor's benchmarks share.

pub mod corpus;
pub mod dense;
pub mod hostile;
