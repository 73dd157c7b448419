//! Fingerprints: hashes that let delivered values of any size be compared in constant time.
//!
//! A hidden value has a fingerprint too, made from its key and the way it is read. The proof can
//! therefore show that two programs deliver the same value without knowing that value.

use std::hash::{DefaultHasher, Hash, Hasher};

/// Text is hashed as a polynomial in `BASE` modulo this prime. The fingerprint of concatenated text
/// can then be computed from those of its pieces, however the text was split.
const PRIME: u64 = (1 << 61) - 1;
const BASE: u64 = 0x0B5A_D4EC_EDA1_CE2B;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Fingerprint(u64);

/// Text is hashed this many bytes at a time, with one modular reduction per chunk.
const CHUNK: usize = 32;

/// `BASE` to the powers 0 to `CHUNK`.
static POWERS: [u64; CHUNK + 1] = {
    let (mut powers, mut exponent) = ([1; CHUNK + 1], 1);
    while exponent < powers.len() {
        powers[exponent] = multiply(powers[exponent - 1], BASE);
        exponent += 1;
    }
    powers
};

const fn multiply(a: u64, b: u64) -> u64 {
    reduce(a as u128 * b as u128)
}

const fn reduce(number: u128) -> u64 {
    add(number as u64 & PRIME, (number >> 61) as u64)
}

const fn add(a: u64, b: u64) -> u64 {
    let sum = a + b;
    if sum >= PRIME { sum - PRIME } else { sum }
}

impl Fingerprint {
    pub(super) const EMPTY_LIST: Self = Self(0x11D7_6A0F_52C3_98B4);
    pub(super) const EMPTY_MAP: Self = Self(0x07E2_C94B_D018_3F65);

    /// Hashes any value. Callers keep different kinds of value apart with a label, as in
    /// `("number", bits)`. This uses SipHash, because foldhash hashes `(0, 0)` and `0` alike.
    pub fn of(value: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        Self(hasher.finish() % PRIME)
    }

    /// Hashes text in the way that `concat` requires.
    pub(super) fn of_text(text: &str) -> Self {
        let mut sum = 0;
        for chunk in text.as_bytes().chunks(CHUNK) {
            let terms = chunk
                .iter()
                .rev()
                .zip(&POWERS)
                .map(|(byte, power)| u128::from(u64::from(*byte) + 1) * u128::from(*power));
            let shift = POWERS.get(chunk.len()).copied().unwrap_or_default();
            sum = add(multiply(sum, shift), reduce(terms.sum()));
        }
        Self(sum)
    }

    /// Combines two fingerprints so that their order matters, using SplitMix64's mixing steps.
    pub(super) fn combine_ordered(self, next: Self) -> Self {
        let mut bits = (self.0 ^ BASE)
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(29)
            .wrapping_add(next.0);
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        Self((bits ^ (bits >> 31)) % PRIME)
    }

    /// Returns the fingerprint of this text followed by `next`, which is `length` bytes long. An
    /// unknown piece counts as one byte.
    pub(super) fn concat(self, next: Self, mut length: u64) -> Self {
        let (mut shifted, mut power) = (self.0, BASE);
        while length > 0 && shifted > 0 {
            if length % 2 == 1 {
                shifted = multiply(shifted, power);
            }
            (power, length) = (multiply(power, power), length / 2);
        }
        Self(add(shifted, next.0))
    }

    /// Combines two fingerprints so that their order does not matter, as for map entries.
    pub(super) fn combine_unordered(self, other: Self) -> Self {
        Self(add(self.0, other.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_has_one_fingerprint_wherever_it_is_cut() {
        let text = "arn:aws:iam::012345678912:role/deploy";
        for cut in 0..=text.len() {
            let (head, tail) = text.split_at(cut);
            let [head_fingerprint, tail_fingerprint] = [head, tail].map(Fingerprint::of_text);
            let joined = head_fingerprint.concat(tail_fingerprint, tail.len() as u64);
            assert_eq!(joined, Fingerprint::of_text(text));
        }
        assert_ne!(Fingerprint::of_text("\0a"), Fingerprint::of_text("a"));
    }
}
