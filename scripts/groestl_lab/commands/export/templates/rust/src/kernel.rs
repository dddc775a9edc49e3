//! A kernel, and the padding around it. `BLOCK` is 64 or 128 bytes.

type Compress<const BLOCK: usize> =
    unsafe extern "C" fn(h: &mut [u8; BLOCK], blocks: *const [u8; BLOCK], count: usize);
type Finish<const BLOCK: usize> = unsafe extern "C" fn(
    h: &mut [u8; BLOCK],
    blocks: *const [u8; BLOCK],
    count: usize,
    last: &[u8; BLOCK],
);

pub(crate) struct Kernel<const BLOCK: usize> {
    pub name: &'static str,
    pub rank: u32,
    pub constant_time: bool,
    pub runs_here: fn() -> bool,
    pub compress: Compress<BLOCK>,
    pub finish: Finish<BLOCK>,
    pub permute: unsafe extern "C" fn(p: &mut [u8; BLOCK], q: &mut [u8; BLOCK]),
}

/// The lists are in order of preference, and end with a kernel that runs anywhere.
pub(crate) fn best<const BLOCK: usize>(
    kernels: &'static [Kernel<BLOCK>],
) -> &'static Kernel<BLOCK> {
    let found = kernels.iter().find(|kernel| (kernel.runs_here)());
    found.expect("the portable kernel runs anywhere")
}

pub(crate) fn initial_value<const BLOCK: usize>(digest_bits: u16) -> [u8; BLOCK] {
    let mut h = [0; BLOCK];
    h[BLOCK - 2..].copy_from_slice(&digest_bits.to_be_bytes());
    h
}

/// Writes the end of a message, which is shorter than a block, and its padding into zeroed blocks.
/// Returns the index of the last one that they take.
#[inline]
pub(crate) fn pad<const BLOCK: usize>(
    rest: &[u8],
    blocks_done: u64,
    tail: &mut [[u8; BLOCK]; 2],
) -> usize {
    tail[0][..rest.len()].copy_from_slice(rest);
    tail[0][rest.len()] = 0x80;
    let last = usize::from(rest.len() >= BLOCK - 8);
    let count = blocks_done + 1 + last as u64;
    tail[last][BLOCK - 8..].copy_from_slice(&count.to_be_bytes());
    last
}

/// A chaining value on its way through a kernel.
#[derive(Clone)]
pub(crate) struct Chain<const BLOCK: usize> {
    h: [u8; BLOCK],
    blocks_done: u64,
    kernel: &'static Kernel<BLOCK>,
}

impl<const BLOCK: usize> Chain<BLOCK> {
    /// The kernel must run here.
    pub fn new(kernel: &'static Kernel<BLOCK>, digest_bits: u16) -> Self {
        Self::resume(kernel, initial_value(digest_bits), 0)
    }

    /// The kernel must run here.
    pub fn resume(kernel: &'static Kernel<BLOCK>, h: [u8; BLOCK], blocks_done: u64) -> Self {
        Self {
            h,
            blocks_done,
            kernel,
        }
    }

    #[inline]
    pub fn compress(&mut self, blocks: &[[u8; BLOCK]]) {
        if blocks.is_empty() {
            return;
        }
        self.blocks_done += blocks.len() as u64;
        // SAFETY: the kernel runs here, and reads only these blocks.
        unsafe { (self.kernel.compress)(&mut self.h, blocks.as_ptr(), blocks.len()) }
    }

    /// `rest` is shorter than a block.
    #[inline]
    pub fn finish(&mut self, rest: &[u8], digest: &mut [u8]) {
        let mut tail = [[0; BLOCK]; 2];
        let last = pad(rest, self.blocks_done, &mut tail);
        // SAFETY: the kernel runs here, and reads only the tail.
        unsafe { (self.kernel.finish)(&mut self.h, tail.as_ptr(), last, &tail[last]) }
        digest.copy_from_slice(&self.h[BLOCK - digest.len()..]);
    }

    /// Hashes all that is left of a message.
    #[inline]
    pub fn digest(mut self, bytes: &[u8], digest: &mut [u8]) {
        let count = bytes.len() / BLOCK;
        // SAFETY: these blocks lie within the bytes, and need no alignment.
        self.compress(unsafe { core::slice::from_raw_parts(bytes.as_ptr().cast(), count) });
        self.finish(&bytes[count * BLOCK..], digest);
    }

    /// In the form of the `groestl` crate: each column backwards, then the count in little-endian.
    pub fn save(&self, saved: &mut [u8]) {
        let (columns, count) = saved.split_at_mut(BLOCK);
        columns.copy_from_slice(&self.h);
        columns.chunks_mut(8).for_each(<[u8]>::reverse);
        count.copy_from_slice(&self.blocks_done.to_le_bytes());
    }

    /// The kernel must run here.
    pub fn restore(kernel: &'static Kernel<BLOCK>, saved: &[u8]) -> Self {
        Self {
            h: core::array::from_fn(|at| saved[at ^ 7]),
            blocks_done: u64::from_le_bytes(core::array::from_fn(|at| saved[BLOCK + at])),
            kernel,
        }
    }
}

#[cfg(feature = "zeroize")]
impl<const BLOCK: usize> Drop for Chain<BLOCK> {
    fn drop(&mut self) {
        use digest::zeroize::Zeroize;
        self.h.zeroize();
        self.blocks_done.zeroize();
    }
}
