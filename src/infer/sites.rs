//! Chooses each use's *site*: the reference at which the use is reported and edited.
//!
//! Given `variables: {v: "${k}"}`, the site is `${k}` if all readers of `v` expect the same type.
//! Otherwise each `${v}` is a site of its own.

use super::Use;

/// Sets the site of each use, and sorts the uses by site.
pub(super) fn choose_sites(uses: &mut [Use<'_>]) {
    if uses.iter().any(|used| used.key_reference.in_variable) {
        uses.sort_by_key(|used| used.key_reference.id);
        uses.chunk_by_mut(|a, b| a.key_reference.id == b.key_reference.id)
            .for_each(choose_sites_of_origin);
    }
    if uses.is_sorted_by(|a, b| a.site.span < b.site.span) {
        return;
    }
    uses.sort_by_cached_key(|used| {
        (
            used.site.span,
            used.trusted_type().is_none(),
            used.type_class(),
            used.type_context.is_interpolated(),
        )
    });
}

/// Sets the sites of `uses`, which all have the same origin.
fn choose_sites_of_origin(uses: &mut [Use<'_>]) {
    let whole = || uses.iter().filter(|used| !used.reads_nested_path());
    let Some(first) = whole().next().or(uses.first()) else { return };
    // The uses in this type class are edited at the origin. A placeholder must be the site of some
    // class, because it has to be resolved.
    let origin_class = if whole().all(|used| used.type_class() == first.type_class()) {
        Some(first)
    } else if let Some(without_reader) = whole()
        .filter(|used| used.reader.is_none())
        .max_by_key(|used| used.trusted_type().is_some())
    {
        Some(without_reader)
    } else {
        first
            .key_reference
            .is_placeholder()
            .then(|| whole().find(|used| used.trusted_type().is_none()).unwrap_or(first))
    };
    let origin_class = origin_class.map(Use::type_class);
    // An edit in the variable would affect any reader that expects another type and cannot read the
    // key directly. The proof may reject that edit, so readers that can read the key directly get
    // their own sites and do not depend on it.
    let is_direct = |used: &Use<'_>| used.reader.is_some_and(|reader| reader.is_direct);
    let has_conflict = !first.key_reference.is_placeholder()
        && whole().any(|used| Some(used.type_class()) != origin_class && !is_direct(used));
    for used in uses {
        if let Some(reader) = used.reader
            && (used.reads_nested_path()
                || Some(used.type_class()) != origin_class
                || has_conflict && reader.is_direct)
        {
            used.site = reader.reference;
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::infer::Analysis;

    #[test]
    fn a_variable_is_the_site_unless_its_readers_expect_different_types() {
        for (outputs, sites) in [
            ("{tags: {a: '${v}', b: '${v}'}}", vec!["${k}"]),
            ("{a: '${v}', b: '${v}'}", vec!["${k}"]),
            ("{tags: {a: '${v}'}, count: '${v}'}", vec!["${v}", "${v}"]),
        ] {
            let analysis = Analysis::sample(
                &format!("variables: {{v: '${{k}}'}}\noutputs: {outputs}"),
                "k: '3'",
            );
            assert_eq!(
                analysis.sites().map(|site| site.reference().text()).collect::<Vec<_>>(),
                sites,
                "{outputs}"
            );
        }
    }
}
