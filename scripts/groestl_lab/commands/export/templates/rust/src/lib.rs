#![no_std]
#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod batch;
pub mod block_api;
mod kernel;
mod kernels;
mod portable;
#[cfg(test)]
mod tests;

pub use digest::{self, Digest};

use digest::array::{Array, ArraySize};
use digest::consts::{U28, U32, U48, U64};
use digest::typenum::{IsLessOrEqual, True};

macro_rules! hasher {
    ($name:ident, $core:ty, $longest:ty, $kernels:path, $lanes:path, $summary:literal) => {
        digest::buffer_ct_variable!(
            #[doc = $summary]
            pub struct $name<N>($core);
            max_size: $longest;
        );

        impl<N: ArraySize + IsLessOrEqual<$longest, Output = True>> $name<N> {
            /// Hashes each message into the digest at its index, several at a time where that is faster.
            ///
            /// # Panics
            /// If there are not as many digests as messages.
            pub fn digest_many(messages: &[impl AsRef<[u8]>], digests: &mut [Array<u8, N>]) {
                let one = kernel::best($kernels);
                batch::digest_many(one, batch::best($lanes, one), messages, digests);
            }

            /// The kernel that this CPU gets.
            pub fn kernel_name() -> &'static str {
                kernel::best($kernels).name
            }

            /// Whether that kernel's branches and addresses are independent of the message.
            pub fn is_constant_time() -> bool {
                kernel::best($kernels).constant_time
            }
        }
    };
}

hasher! { GroestlShort, block_api::GroestlShortVarCore, U32, kernels::SHORT, kernels::SHORT_LANES, "Grøstl with a digest of `N` bytes, up to 32." }
hasher! { GroestlLong, block_api::GroestlLongVarCore, U64, kernels::LONG, kernels::LONG_LANES, "Grøstl with a digest of `N` bytes, from 33 to 64." }

macro_rules! permutation {
    ($name:ident, $bytes:literal, $kernels:path, $hash:literal) => {
        #[doc = concat!("The bare permutations of ", $hash, ": `p` becomes P(`p`), and `q` becomes Q(`q`).")]
        ///
        /// The bytes are in the specification's order. A call takes as long with one state as with both.
        pub fn $name(p: Option<&mut [u8; $bytes]>, q: Option<&mut [u8; $bytes]>) {
            let [spare_p, spare_q] = &mut [[0; $bytes]; 2];
            // SAFETY: the kernel runs here.
            unsafe { (kernel::best($kernels).permute)(p.unwrap_or(spare_p), q.unwrap_or(spare_q)) }
        }
    };
}

permutation! { permute_256, 64, kernels::SHORT, "Grøstl-256" }
permutation! { permute_512, 128, kernels::LONG, "Grøstl-512" }

/// Grøstl-224.
pub type Groestl224 = GroestlShort<U28>;
/// Grøstl-256.
pub type Groestl256 = GroestlShort<U32>;
/// Grøstl-384.
pub type Groestl384 = GroestlLong<U48>;
/// Grøstl-512.
pub type Groestl512 = GroestlLong<U64>;
