//! Rules about a secret that is exposed or cannot be read.

pub(crate) mod secret_in_clear;
pub(crate) mod stripped_secret;
pub(crate) mod unreadable_secret;
