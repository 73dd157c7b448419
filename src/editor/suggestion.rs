//! Applies a "did you mean" that has no proven fix. It needs a person's approval, so only the
//! editor offers it, and `fix` never applies it.

use crate::diagnostic::Finding;
use crate::text::{Edit, Source, Span, splice};
use crate::yaml::{load, quote};

/// Returns `source` with the finding's suggestion applied, or `None` if the result does not parse.
pub(super) fn apply_suggestion(source: &Source, finding: &Finding) -> Option<Source> {
    let span = finding.place.span;
    let Edit { span: inner, text } =
        replace_closest_word(span.slice(&source.text), finding.suggestion()?)?;
    let edited = splice(&source.text, vec![Edit::new(inner.shifted(span.start), text)])?;
    load(&edited, false).is_ok().then(|| source.with_text(edited))
}

/// Returns the edit that replaces the word in `written` that is most similar to `intended`. If
/// `intended` is a reference and `written` has none, all of `written` is replaced.
fn replace_closest_word(written: &str, intended: &str) -> Option<Edit> {
    let intended = match intended.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')) {
        Some(_) if !written.contains("${") => {
            return Some(Edit::new(Span::new(0, written.len()), quote(intended)));
        }
        name => name.unwrap_or(intended),
    };
    let is_in_word = |ch: char| ch.is_alphanumeric() || "_-".contains(ch) || intended.contains(ch);
    let (mut words, mut start) = (Vec::new(), 0);
    for piece in written.split_inclusive(|ch| !is_in_word(ch)) {
        words.push(Span::new(start, start + piece.trim_end_matches(|ch| !is_in_word(ch)).len()));
        start += piece.len();
    }
    words.retain(|word| word.start < word.end && word.slice(written) != intended);
    let distance = |word: &Span| {
        strsim::osa_distance(&word.slice(written).to_lowercase(), &intended.to_lowercase())
    };
    Some(Edit::new(words.into_iter().min_by_key(distance)?, intended))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_word_is_replaced() {
        for (written, intended, edited) in [
            ("${net.outputs[\"vpcID\"]}", "vpcId", "${net.outputs[\"vpcId\"]}"),
            ("$<config:regoin|string>", "region", "$<config:region|string>"),
            ("${aws:regoin}", "aws:region", "${aws:region}"),
            ("'${wbe}'", "${web}", "'${web}'"),
            ("web", "${web}", "\"${web}\""),
        ] {
            assert_eq!(
                splice(written, vec![replace_closest_word(written, intended).unwrap()]).unwrap(),
                edited
            );
        }
    }
}
