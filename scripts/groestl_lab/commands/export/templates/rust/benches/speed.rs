//! Whole hashes by this crate and by RustCrypto's `groestl`, in turns. A figure is the fastest of many short samples.

use digest::Digest;
use std::hint::black_box;
use std::time::Instant;

use @NAME@::{Groestl256, Groestl512};

const SAMPLES: usize = 300;
const BYTES_PER_SAMPLE: usize = 1 << 16;

fn nanoseconds<D: Digest>(message: &[u8]) -> f64 {
    let calls = BYTES_PER_SAMPLE / message.len();
    let start = Instant::now();
    for _ in 0..calls {
        black_box(D::digest(black_box(message)));
    }
    start.elapsed().as_secs_f64() * 1e9 / calls as f64
}

fn compare<Ours: Digest, Theirs: Digest>(kernel: &str) {
    for length in [64, 80, 200, 4096, BYTES_PER_SAMPLE] {
        let message: Vec<u8> = (0..length).map(|i| ((i * 167) >> 3) as u8).collect();
        assert_eq!(Ours::digest(&message)[..], Theirs::digest(&message)[..]);
        let (mut ours, mut theirs) = (f64::MAX, f64::MAX);
        for _ in 0..SAMPLES {
            ours = ours.min(nanoseconds::<Ours>(&message));
            theirs = theirs.min(nanoseconds::<Theirs>(&message));
        }
        let (bits, ratio) = (8 * <Ours as Digest>::output_size(), theirs / ours);
        println!("{kernel:<14} {bits:>4} {length:>6} {ours:>12.0} {theirs:>14.0} {ratio:>8.1}");
    }
}

fn main() {
    println!("kernel         bits  bytes    this (ns)   groestl (ns) speed-up");
    compare::<Groestl256, rustcrypto::Groestl256>(Groestl256::kernel_name());
    compare::<Groestl512, rustcrypto::Groestl512>(Groestl512::kernel_name());
}
