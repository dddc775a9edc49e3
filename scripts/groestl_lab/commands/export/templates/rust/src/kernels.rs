//! The kernels, in order of preference, and their assembly.

#![allow(unexpected_cfgs)] // older compilers do not know Cygwin

use crate::batch::Lanes;
use crate::kernel::Kernel;
use crate::portable;

#[allow(unused_macros)]
macro_rules! runs_here {
    ($($feature:tt),* $(; $core:ident)?) => {
        || true $(&& { cpufeatures::new!(feature, $feature); feature::get() })* $(&& $core())?
    };
}

#[allow(unused_macros)]
macro_rules! kernel {
    ($name:literal, $symbol:literal, $block:literal, rank $rank:literal, $constant_time:literal, [$($needs:tt)*]) => {{
        unsafe extern "C" {
            #[link_name = concat!($symbol, "_compress")]
            fn compress(h: &mut [u8; $block], blocks: *const [u8; $block], count: usize);
            #[link_name = concat!($symbol, "_finish")]
            fn finish(h: &mut [u8; $block], blocks: *const [u8; $block], count: usize, last: &[u8; $block]);
            #[link_name = concat!($symbol, "_permute")]
            fn permute(p: &mut [u8; $block], q: &mut [u8; $block]);
        }
        Kernel {
            name: $name,
            rank: $rank,
            constant_time: $constant_time,
            runs_here: runs_here!($($needs)*),
            compress,
            finish,
            permute,
        }
    }};
}

#[allow(unused_macros)]
macro_rules! lanes {
    ($name:literal, $symbol:literal, $block:literal, rank $rank:literal, $fewest:literal..=$lanes:literal, [$($needs:tt)*]) => {{
        unsafe extern "C" {
            #[link_name = concat!($symbol, "_compress")]
            fn compress(h: *mut [u8; $block], blocks: *const *const u8, count: usize);
            #[link_name = concat!($symbol, "_finish")]
            fn finish(h: *mut [u8; $block], blocks: *const *const u8, count: usize, last: *const *const u8);
        }
        Lanes {
            name: $name,
            rank: $rank,
            fewest: $fewest,
            lanes: $lanes,
            runs_here: runs_here!($($needs)*),
            compress,
            finish,
        }
    }};
}

/// Whether AVX-512 runs on 256-bit units. AMD says so in a leaf that a virtual machine may hide, but Zen 4's family
/// tells too. Asked only of a CPU with AVX-512, since Zen 3 has that family. CPUID is slow, so the answer is kept.
#[cfg(target_arch = "x86_64")]
#[allow(dead_code, unused_unsafe)]
fn is_zen4() -> bool {
    use core::arch::x86_64::__cpuid;
    use core::sync::atomic::{AtomicU8, Ordering::Relaxed};
    static ANSWER: AtomicU8 = AtomicU8::new(0);
    if ANSWER.load(Relaxed) == 0 {
        // SAFETY: every x86-64 CPU has CPUID.
        let eax = |leaf| unsafe { __cpuid(leaf) }.eax;
        let says_so = eax(0x8000_0000) >= 0x8000_001a && eax(0x8000_001a) & 4 != 0;
        let narrow = says_so || eax(1) & 0x0ff0_0f00 == 0x00a0_0f00;
        ANSWER.store(1 + u8::from(narrow), Relaxed);
    }
    ANSWER.load(Relaxed) == 2
}

@KERNELS@