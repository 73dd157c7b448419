//! Local YAML components, which are evaluated inside the programs that use them.
//!
//! ```yaml
//! resources:                                   # the caller
//!   home: {type: "web:Site", properties: {release: "1.10"}}
//! components:                                  # the plugin `web`
//!   Site:
//!     inputs: {release: {type: string}}
//!     resources:
//!       page: {type: "docker:Container", properties: {image: "site:${release}"}}
//! ```
//!
//! `Site` gets an evaluation of its own, in which `caller` supplies `release`. `scopes` names its
//! resource `home-page`, and `failures` reports what goes wrong in it at the resource `home`.

pub(super) mod caller;
pub(super) mod failures;
pub(super) mod scopes;
