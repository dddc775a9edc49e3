//! The crate against RustCrypto's `groestl`, through nothing but the `digest` traits.

use digest::common::hazmat::SerializableState;
use digest::consts::{U20, U33};
use digest::{Digest, FixedOutputReset};

fn agree<Ours: Digest + FixedOutputReset + Clone, Theirs: Digest>() {
    let data: Vec<u8> = (0..5000u32).map(|i| ((i * i * 167) >> 3) as u8).collect();
    let mut reused = Ours::new();
    for length in (0..400).chain([1023, 1024, 4096]) {
        let message = &data[length % 64..][..length];
        let expected = Theirs::digest(message).to_vec();
        assert_eq!(Ours::digest(message).to_vec(), expected, "{length} bytes");

        let (first, rest) = message.split_at(length / 3);
        Digest::update(&mut reused, first);
        let copy = reused.clone();
        for piece in rest.chunks(1 + length % 150) {
            Digest::update(&mut reused, piece);
        }
        assert_eq!(reused.finalize_reset().to_vec(), expected);
        assert_eq!(copy.chain_update(rest).finalize().to_vec(), expected);
    }
}

#[test]
fn same_digests() {
    agree::<@NAME@::Groestl224, rustcrypto::Groestl224>();
    agree::<@NAME@::Groestl256, rustcrypto::Groestl256>();
    agree::<@NAME@::Groestl384, rustcrypto::Groestl384>();
    agree::<@NAME@::Groestl512, rustcrypto::Groestl512>();
}

#[test]
fn other_sizes() {
    let short = @NAME@::GroestlShort::<U20>::digest(b"abc");
    assert_eq!(short, rustcrypto::GroestlShort::<U20>::digest(b"abc"));
    let long = @NAME@::GroestlLong::<U33>::digest(b"abc");
    assert_eq!(long, rustcrypto::GroestlLong::<U33>::digest(b"abc"));
}

fn hand_over<From: Digest + SerializableState, To: Digest + SerializableState>() {
    let data: Vec<u8> = (0..=255).cycle().take(700).collect();
    let saved = From::new_with_prefix(&data[..333]).serialize();
    let resumed = To::deserialize(saved[..].try_into().unwrap()).unwrap();
    let digest = resumed.chain_update(&data[333..]).finalize();
    assert_eq!(digest[..], From::digest(&data)[..]);
}

#[test]
fn saved_states_pass_between_the_crates() {
    hand_over::<@NAME@::Groestl256, rustcrypto::Groestl256>();
    hand_over::<rustcrypto::Groestl224, @NAME@::Groestl224>();
    hand_over::<@NAME@::Groestl384, rustcrypto::Groestl384>();
    hand_over::<rustcrypto::Groestl512, @NAME@::Groestl512>();
}
