//! Chooses the reference at which each use is reported and edited.

use super::Use;

/// Where all the readers of a variable need the same, the edit goes into the variable. Where they
/// do not, each reader that can be edited is a site of its own.
pub(super) fn choose_sites(uses: &mut [Use<'_>]) {
    if uses.iter().any(|used| used.origin.in_variable) {
        uses.sort_by_key(|used| used.origin.id);
        uses.chunk_by_mut(|a, b| a.origin.id == b.origin.id).for_each(choose_sites_of_origin);
    }
    if uses.is_sorted_by(|a, b| a.site.span < b.site.span) {
        return;
    }
    uses.sort_by_cached_key(|used| {
        (
            used.site.span,
            used.expected_type().is_none(),
            used.type_class(),
            used.type_context.is_in_text(),
        )
    });
}

fn choose_sites_of_origin(uses: &mut [Use<'_>]) {
    let whole = || uses.iter().filter(|used| !used.reads_nested_path());
    let Some(first) = whole().next().or(uses.first()) else { return };
    // The class that the origin serves. A placeholder must have one, since it has to be resolved.
    let origin_class = if whole().all(|used| used.type_class() == first.type_class()) {
        Some(first)
    } else if let Some(without_reader) = whole()
        .filter(|used| used.reader.is_none())
        .max_by_key(|used| used.expected_type().is_some())
    {
        Some(without_reader)
    } else {
        first
            .origin
            .is_placeholder()
            .then(|| whole().find(|used| used.expected_type().is_none()).unwrap_or(first))
    };
    let origin_class = origin_class.map(Use::type_class);
    // An edit in the variable would change a reader that needs something else and cannot be sent to
    // the key instead. That edit may be withheld, so it must not hold back the readers that can be.
    let is_direct = |used: &Use<'_>| used.reader.is_some_and(|reader| reader.is_direct);
    let has_conflict = !first.origin.is_placeholder()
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
