//! The whole service on loopback, against a mock of the model.

mod outcomes;
mod secrets;
mod support;
