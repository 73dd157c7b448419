//! Rules about pyamlfix's own files, comments and failures.

pub(crate) mod cannot_run;
pub(crate) mod edited_output;
pub(crate) mod invalid_file;
pub(crate) mod stale_output;
pub(crate) mod stale_schema;
pub(crate) mod unused_ignore;
