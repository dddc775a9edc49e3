//! Every kernel that runs here, against known answers.

extern crate std;

use crate::batch::{self, Lanes};
use crate::kernel::{Chain, Kernel, best};
use crate::{kernels, portable};
use digest::array::{Array, ArraySize};
use digest::consts::{U28, U64};
use std::{println, vec, vec::Vec};

fn from_hex(digits: &str) -> Vec<u8> {
    let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
    (0..digits.len()).step_by(2).map(byte).collect()
}

fn check<const BLOCK: usize>(kernels: &'static [Kernel<BLOCK>]) {
    for kernel in kernels.iter().filter(|kernel| (kernel.runs_here)()) {
        let mut checked = 0;
        for line in include_str!("answers.txt").lines().skip(1) {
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

fn check_batches<const BLOCK: usize, N: ArraySize>(
    one: &'static Kernel<BLOCK>,
    all: &[Lanes<BLOCK>],
) {
    let data: Vec<u8> = (0..1500u32).map(|i| ((i * i * 167) >> 3) as u8).collect();
    for many in all.iter().filter(|many| (many.runs_here)()) {
        for (first, step) in [(0, 0), (80, 0), (120, 0), (256, 0), (0, 1), (0, 59)] {
            let messages: Vec<_> = (0..147)
                .map(|i| &data[i..][..(first + i * step) % 1200])
                .collect();
            let [mut together, mut alone] =
                [(); 2].map(|()| vec![Array::<u8, N>::default(); messages.len()]);
            batch::digest_many(one, Some(many), &messages, &mut together);
            batch::digest_many(one, None, &messages, &mut alone);
            assert_eq!(
                together, alone,
                "{}, from {first} bytes in steps of {step}",
                many.name
            );
        }
        println!("{} {} ok", many.name, 4 * BLOCK);
    }
    if let Some(many) = batch::best(all, one) {
        println!("{} {} is the default", many.name, 4 * BLOCK);
    }
}

#[test]
fn batches() {
    check_batches::<64, U28>(best(kernels::SHORT), kernels::SHORT_LANES);
    check_batches::<128, U64>(best(kernels::LONG), kernels::LONG_LANES);
}

/// The permutations must make up the compression function.
fn check_permutations<const BLOCK: usize>(
    permute: fn(Option<&mut [u8; BLOCK]>, Option<&mut [u8; BLOCK]>),
) {
    let h: [u8; BLOCK] = core::array::from_fn(|i| (i * 167 + 3) as u8);
    let block: [u8; BLOCK] = core::array::from_fn(|i| (i * i) as u8);
    let (mut p, mut q, mut expected) = (core::array::from_fn(|i| h[i] ^ block[i]), block, h);
    permute(Some(&mut p), None);
    permute(None, Some(&mut q));
    // SAFETY: it runs anywhere, and reads one block.
    unsafe { (portable::kernel().compress)(&mut expected, &block, 1) };
    assert_eq!(core::array::from_fn(|i| p[i] ^ q[i] ^ h[i]), expected);
}

#[test]
fn permutations() {
    check_permutations(crate::permute_256);
    check_permutations(crate::permute_512);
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
