//! The hashers without their buffers.

use crate::kernel::{Chain, best};
use crate::kernels;
use core::fmt;
use digest::block_api::{
    AlgorithmName, Block, BlockSizeUser, Buffer, BufferKindUser, Eager, OutputSizeUser, TruncSide,
    UpdateCore, VariableOutputCore,
};
use digest::common::hazmat::{DeserializeStateError, SerializableState, SerializedState};
use digest::consts::{U32, U64, U72, U128, U136};
use digest::{HashMarker, InvalidOutputSize, Output};

macro_rules! family {
    ($core:ident, $name:literal, $bytes:literal, $block:ty, $output:ty, $saved:ty, $kernels:path) => {
        #[doc = concat!("The block-level part of [`crate::", $name, "`].")]
        #[derive(Clone)]
        pub struct $core(Chain<$bytes>);

        impl HashMarker for $core {}

        #[cfg(feature = "zeroize")]
        impl digest::zeroize::ZeroizeOnDrop for $core {}

        impl BlockSizeUser for $core {
            type BlockSize = $block;
        }

        impl BufferKindUser for $core {
            type BufferKind = Eager;
        }

        impl OutputSizeUser for $core {
            type OutputSize = $output;
        }

        impl UpdateCore for $core {
            #[inline]
            fn update_blocks(&mut self, blocks: &[Block<Self>]) {
                self.0.compress(Block::<Self>::cast_slice_to_core(blocks));
            }
        }

        impl VariableOutputCore for $core {
            const TRUNC_SIDE: TruncSide = TruncSide::Right;

            #[inline]
            fn new(digest_bytes: usize) -> Result<Self, InvalidOutputSize> {
                let fits = digest_bytes <= $bytes / 2;
                fits.then(|| Self(Chain::new(best($kernels), 8 * digest_bytes as u16)))
                    .ok_or(InvalidOutputSize)
            }

            #[inline]
            fn finalize_variable_core(&mut self, rest: &mut Buffer<Self>, out: &mut Output<Self>) {
                self.0.finish(rest.get_data(), out);
            }
        }

        impl SerializableState for $core {
            type SerializedStateSize = $saved;

            fn serialize(&self) -> SerializedState<Self> {
                let mut saved = SerializedState::<Self>::default();
                self.0.save(&mut saved);
                saved
            }

            fn deserialize(saved: &SerializedState<Self>) -> Result<Self, DeserializeStateError> {
                Ok(Self(Chain::restore(best($kernels), saved)))
            }
        }

        impl AlgorithmName for $core {
            fn write_alg_name(formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str($name)
            }
        }

        impl fmt::Debug for $core {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.debug_struct($name).finish_non_exhaustive()
            }
        }
    };
}

family! { GroestlShortVarCore, "GroestlShort", 64, U64, U32, U72, kernels::SHORT }
family! { GroestlLongVarCore, "GroestlLong", 128, U128, U64, U136, kernels::LONG }
