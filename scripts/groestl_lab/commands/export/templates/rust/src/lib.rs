#![no_std]
#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

pub mod block_api;
mod kernel;
mod kernels;
mod portable;
#[cfg(test)]
mod tests;

pub use digest::{self, Digest};

use digest::array::ArraySize;
use digest::consts::{U28, U32, U48, U64};
use digest::typenum::{IsLessOrEqual, True};

macro_rules! hasher {
    ($name:ident, $core:ty, $longest:ty, $kernels:path, $summary:literal) => {
        digest::buffer_ct_variable!(
            #[doc = $summary]
            pub struct $name<N>($core);
            max_size: $longest;
        );

        impl<N: ArraySize + IsLessOrEqual<$longest, Output = True>> $name<N> {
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

hasher! { GroestlShort, block_api::GroestlShortVarCore, U32, kernels::SHORT, "Grøstl with a digest of `N` bytes, up to 32." }
hasher! { GroestlLong, block_api::GroestlLongVarCore, U64, kernels::LONG, "Grøstl with a digest of `N` bytes, from 33 to 64." }

/// Grøstl-224.
pub type Groestl224 = GroestlShort<U28>;
/// Grøstl-256.
pub type Groestl256 = GroestlShort<U32>;
/// Grøstl-384.
pub type Groestl384 = GroestlLong<U48>;
/// Grøstl-512.
pub type Groestl512 = GroestlLong<U64>;
