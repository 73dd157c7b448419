//! Chooses the type of one use. The nearest statement wins.

use super::declared::Declared;
use super::need::Need;
use super::{Reason, Route, Type};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Target<'a> {
    /// `None` when nothing states a type.
    pub ty: Option<(Type, Reason)>,
    /// Types the parts of a structure.
    pub(super) need: Need<'a>,
}

impl<'a> Target<'a> {
    pub(super) fn choose(route: Route, need: Need<'a>, declared: Option<Declared<'_>>) -> Self {
        let stated = declared.map(|declared| (declared.ty, Reason::Declared));
        let ty = match (route, need.ty()) {
            (Route::Placeholder(Some(ty)), _) => {
                return Self { ty: Some((ty, Reason::Pinned)), need: Need::default() };
            }
            (Route::Alias { raw, .. }, None | Some((_, Reason::Convention(_)))) => {
                raw.map(|raw| (raw.into(), Reason::Alias))
            }
            (_, Some((needed, _))) if declared.is_some_and(|it| refines(it.ty, needed)) => stated,
            (_, Some(needed)) => Some(needed),
            (Route::Native, None) if need.is_untouched() => None,
            (_, None) => stated,
        };
        let items = declared.and_then(|declared| declared.items);
        let listed = items.filter(|_| !need.is_known() && ty == stated);
        Self { ty, need: listed.map_or(need, |ty| Need::scalar(ty, Reason::Declared).listed()) }
    }

    pub fn ty(&self) -> Option<Type> {
        self.ty.map(|(ty, _)| ty)
    }

    /// Whether the program may depend on Pulumi's guess here.
    pub fn is_untouched(&self) -> bool {
        self.need.is_untouched()
    }
}

/// `decimal(N)`, `json` and `float32` still apply where they give the type that is needed.
fn refines(declared: Type, needed: Type) -> bool {
    declared.respells() && declared.raw() == needed.raw() && needed != Type::Integer
}
