//! Hashes so long that they can stand for what they hash.

/// Among a billion keys, two agree by chance once in 10²⁰ runs.
#[inline]
pub fn fingerprint(words: impl IntoIterator<Item = u128>) -> u128 {
    const ODD: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
    let stir = |bits: u128| (bits ^ bits >> 67).wrapping_mul(ODD);
    let all = words.into_iter().fold(ODD, |bits, word| stir(stir(bits ^ word)));
    all ^ all >> 64
}
