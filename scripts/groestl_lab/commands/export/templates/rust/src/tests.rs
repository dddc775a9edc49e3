//! Every kernel that runs here, against known answers.

extern crate std;

use crate::kernel::{Chain, Kernel, best};
use crate::kernels;
use std::{println, vec, vec::Vec};

fn from_hex(digits: &str) -> Vec<u8> {
    let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
    (0..digits.len()).step_by(2).map(byte).collect()
}

fn check<const BLOCK: usize>(kernels: &'static [Kernel<BLOCK>]) {
    for kernel in kernels.iter().filter(|kernel| (kernel.runs_here)()) {
        let mut checked = 0;
        for line in include_str!("answers.txt").lines() {
            let (expected, message) = line.split_once(':').unwrap();
            let (expected, message) = (from_hex(expected), from_hex(message));
            if (expected.len() <= 32) != (BLOCK == 64) {
                continue;
            }
            let blocks = message.chunks_exact(BLOCK);
            let rest = blocks.remainder();
            let blocks: Vec<_> = blocks.map(|block| block.try_into().unwrap()).collect();
            let mut chain = Chain::new(kernel, 8 * expected.len() as u16);
            let mut digest = vec![0; expected.len()];
            chain.compress(&blocks);
            chain.finish(rest, &mut digest);
            assert_eq!(digest, expected, "{}, {line}", kernel.name);
            checked += 1;
        }
        assert_ne!(checked, 0);
        println!("{} {} ok", kernel.name, 4 * BLOCK);
    }
    println!("{} {} is the default", best(kernels).name, 4 * BLOCK);
}

#[test]
fn known_answers() {
    check(kernels::SHORT);
    check(kernels::LONG);
}

#[cfg(feature = "zeroize")]
#[test]
fn dropping_clears_the_state() {
    let mut chain = core::mem::ManuallyDrop::new(Chain::new(best(kernels::SHORT), 256));
    let mut saved = [1; 72];
    chain.compress(&[[7; 64]]);
    // SAFETY: it is dropped once, and owns nothing that dropping frees.
    unsafe { core::mem::ManuallyDrop::drop(&mut chain) };
    chain.save(&mut saved);
    assert_eq!(saved, [0; 72]);
}
