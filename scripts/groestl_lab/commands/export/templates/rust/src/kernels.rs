//! The kernels, in order of preference, and their assembly.

#![allow(unexpected_cfgs)] // older compilers do not know Cygwin

use crate::kernel::Kernel;
use crate::portable;

#[allow(unused_macros)]
macro_rules! kernel {
    ($name:literal, $symbol:literal, $block:literal, $constant_time:literal $(, $feature:tt)* $(; $core:ident)?) => {{
        unsafe extern "C" {
            #[link_name = concat!($symbol, "_compress")]
            fn compress(h: &mut [u8; $block], blocks: *const [u8; $block], count: usize);
            #[link_name = concat!($symbol, "_finish")]
            fn finish(h: &mut [u8; $block], blocks: *const [u8; $block], count: usize, last: &[u8; $block]);
        }
        Kernel {
            name: $name,
            constant_time: $constant_time,
            runs_here: || true $(&& { cpufeatures::new!(feature, $feature); feature::get() })* $(&& $core())?,
            compress,
            finish,
        }
    }};
}

/// Asked only of a CPU with AVX-512, since Zen 3 has the same family. CPUID is slow, so the answer is kept.
#[cfg(target_arch = "x86_64")]
#[allow(dead_code, unused_unsafe)]
fn is_zen4() -> bool {
    use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
    static SIGNATURE: AtomicU32 = AtomicU32::new(0);
    if SIGNATURE.load(Relaxed) == 0 {
        // SAFETY: every x86-64 CPU has CPUID.
        SIGNATURE.store(unsafe { core::arch::x86_64::__cpuid(1) }.eax, Relaxed);
    }
    SIGNATURE.load(Relaxed) & 0x0ff0_0f00 == 0x00a0_0f00
}

// The kernels
