//! Many messages. They are sorted by length, so that those in a kernel's lanes end together where they can.

use crate::kernel::{Chain, Kernel, initial_value, pad};
use digest::array::{Array, ArraySize};

const MOST_LANES: usize = 8;
/// So many messages are sorted at a time, on the stack.
const WINDOW: usize = 64;

/// A constant-time kernel for several messages. It has a state, and a pointer to blocks, for each lane.
pub(crate) struct Lanes<const BLOCK: usize> {
    #[cfg_attr(not(test), allow(dead_code))]
    pub name: &'static str,
    pub rank: u32,
    /// Fewer messages than this go faster one by one.
    pub fewest: usize,
    pub lanes: usize,
    pub runs_here: fn() -> bool,
    pub compress: unsafe extern "C" fn(*mut [u8; BLOCK], *const *const u8, usize),
    pub finish: unsafe extern "C" fn(*mut [u8; BLOCK], *const *const u8, usize, *const *const u8),
}

/// A kernel of a lower rank than the one-message kernel is slower than a loop.
pub(crate) fn best<'a, const BLOCK: usize>(
    all: &'a [Lanes<BLOCK>],
    one: &Kernel<BLOCK>,
) -> Option<&'a Lanes<BLOCK>> {
    let found = all.iter().find(|many| (many.runs_here)());
    found.filter(|many| many.rank >= one.rank || !one.constant_time)
}

/// Both kernels must run here.
pub(crate) fn digest_many<const BLOCK: usize, N: ArraySize>(
    one: &'static Kernel<BLOCK>,
    many: Option<&Lanes<BLOCK>>,
    messages: &[impl AsRef<[u8]>],
    digests: &mut [Array<u8, N>],
) {
    assert_eq!(messages.len(), digests.len(), "each message needs a digest");
    for (messages, digests) in messages.chunks(WINDOW).zip(digests.chunks_mut(WINDOW)) {
        let mut window: [(usize, &[u8]); WINDOW] = [(0, &[]); WINDOW];
        let window = &mut window[..messages.len()];
        for (index, message) in messages.iter().enumerate() {
            window[index] = (index, message.as_ref());
        }
        window.sort_unstable_by_key(|(_, message)| message.len());
        for group in window.chunks(many.map_or(WINDOW, |many| many.lanes)) {
            match many {
                Some(many) if group.len() >= many.fewest => digest_group(one, many, group, digests),
                _ => group.iter().for_each(|&(index, message)| {
                    Chain::new(one, 8 * N::U16).digest(message, &mut digests[index]);
                }),
            }
        }
    }
}

/// The group is sorted by length. Lanes beyond it repeat its first message.
fn digest_group<const BLOCK: usize, N: ArraySize>(
    one: &'static Kernel<BLOCK>,
    many: &Lanes<BLOCK>,
    group: &[(usize, &[u8])],
    digests: &mut [Array<u8, N>],
) {
    let shape = |message: &[u8]| (message.len() / BLOCK, message.len() % BLOCK >= BLOCK - 8);
    let (whole, two_tails) = shape(group[0].1);
    let source = |lane: usize| if lane < group.len() { lane } else { 0 };
    let blocks: [_; MOST_LANES] = core::array::from_fn(|lane| group[source(lane)].1.as_ptr());
    let mut h = [initial_value::<BLOCK>(8 * N::U16); MOST_LANES];

    if shape(group[group.len() - 1].1) != (whole, two_tails) {
        // SAFETY: the kernel runs here, and no message is shorter than the first.
        unsafe { (many.compress)(h.as_mut_ptr(), blocks.as_ptr(), whole) };
        for (&(index, message), h) in group.iter().zip(h) {
            Chain::resume(one, h, whole as u64)
                .digest(&message[whole * BLOCK..], &mut digests[index]);
        }
        return;
    }

    let mut tails = [[[0; BLOCK]; 2]; MOST_LANES];
    for ((_, message), tail) in group.iter().zip(&mut tails) {
        pad(&message[whole * BLOCK..], whole as u64, tail);
    }
    let [first, second]: [[_; MOST_LANES]; 2] =
        [0, 1].map(|which| core::array::from_fn(|lane| tails[source(lane)][which].as_ptr()));
    // SAFETY: the kernel runs here, and each message has that many whole blocks.
    unsafe {
        if two_tails {
            (many.compress)(h.as_mut_ptr(), blocks.as_ptr(), whole);
            (many.finish)(h.as_mut_ptr(), first.as_ptr(), 1, second.as_ptr());
        } else {
            (many.finish)(h.as_mut_ptr(), blocks.as_ptr(), whole, first.as_ptr());
        }
    }
    for (&(index, _), h) in group.iter().zip(&h) {
        digests[index].copy_from_slice(&h[BLOCK - N::USIZE..]);
    }
}
