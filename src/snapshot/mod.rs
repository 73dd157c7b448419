//! All that decides a deployment and that the files can tell, as one document with no secret in it.
//!
//! `describe` follows the origins of a delivery, and names each hole. `document` puts the inputs of
//! one stack together with its providers' settings, its environments and the files that it reads.

mod describe;
mod description;
mod document;
mod environment;
mod keys;
mod new_secrets;
mod paths;

pub(crate) use describe::CallLabels;
pub(crate) use description::SECRET_HOLE;
pub(crate) use document::{document, with_constants};
pub(crate) use new_secrets::masks_more;
pub(crate) use paths::{call_number, path_of, sent_to};
