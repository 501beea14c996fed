//! Only a listed, typed action can be asked for, and only at its level.

#![forbid(unsafe_code)]
