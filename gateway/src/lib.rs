#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// The layers. A module imports only from its own group and those above it, and never in a circle.

// Plain values and plumbing.
mod error;
mod pool;
mod sync;
mod wire;

// What the operator has written down.
mod environment;
mod lock;
mod settings;
mod toolbox;

// Speaking to servers, and making what they say safe.
mod results;
mod server;

// Deciding each call.
mod gateway;

pub use error::Error;
pub use gateway::{Approvals, Gateway, GatewayBuilder};
pub use lock::{Definition, Lock};
pub use server::{Servers, ServersBuilder};
pub use settings::Settings;
pub use toolbox::Toolbox;
