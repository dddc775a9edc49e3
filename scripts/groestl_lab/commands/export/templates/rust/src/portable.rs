//! The kernel for CPUs that have no other: one T-table, which the compiler derives. Not constant-time.

use crate::kernel::Kernel;

const fn multiply(mut a: u8, mut b: u8) -> u8 {
    let mut product = 0;
    while b != 0 {
        product ^= a * (b & 1);
        a = (a << 1) ^ ((a >> 7) * 0x1b);
        b >>= 1;
    }
    product
}

/// What a byte in row 0 adds to a column after SubBytes and MixBytes. Row 0 is the low byte.
const fn column(inverse: u8) -> u64 {
    let rotations = inverse.rotate_left(1) ^ inverse.rotate_left(2) ^ inverse.rotate_left(3);
    let s = inverse ^ rotations ^ inverse.rotate_left(4) ^ 0x63;
    let mut bytes = [2, 7, 5, 3, 5, 4, 3, 2];
    let mut row = 0;
    while row < 8 {
        bytes[row] = multiply(s, bytes[row]);
        row += 1;
    }
    u64::from_le_bytes(bytes)
}

static TABLE: [u64; 256] = {
    let mut table = [column(0); 256];
    let (mut power, mut inverse) = (1, 1); // of 3, the field's generator, whose own inverse is 0xf6
    loop {
        table[power as usize] = column(inverse);
        (power, inverse) = (multiply(power, 3), multiply(inverse, 0xf6));
        if power == 1 {
            break table;
        }
    }
};

fn permute<const BLOCK: usize, const IS_Q: bool>(mut state: [u8; BLOCK]) -> [u8; BLOCK] {
    let (rounds, far) = if BLOCK == 64 { (10, 7) } else { (14, 11) };
    let shifts = match IS_Q {
        false => [0, 1, 2, 3, 4, 5, 6, far],
        true => [1, 3, 5, far, 0, 2, 4, 6],
    };
    for round in 0..rounds {
        let mut old = state.map(|byte| if IS_Q { !byte } else { byte });
        for (j, column) in old.chunks_exact_mut(8).enumerate() {
            column[if IS_Q { 7 } else { 0 }] ^= (16 * j + round) as u8;
        }
        for (j, column) in state.chunks_exact_mut(8).enumerate() {
            let byte = |row: usize| old[(8 * (j + shifts[row]) + row) % BLOCK];
            let term = |row: usize| TABLE[usize::from(byte(row))].rotate_left(8 * row as u32);
            column.copy_from_slice(&(0..8).fold(0, |sum, row| sum ^ term(row)).to_le_bytes());
        }
    }
    state
}

fn add<const BLOCK: usize>(a: &[u8; BLOCK], b: &[u8; BLOCK]) -> [u8; BLOCK] {
    core::array::from_fn(|i| a[i] ^ b[i])
}

unsafe extern "C" fn compress<const BLOCK: usize>(
    h: &mut [u8; BLOCK],
    blocks: *const [u8; BLOCK],
    count: usize,
) {
    // SAFETY: the caller has that many blocks.
    for block in unsafe { core::slice::from_raw_parts(blocks, count) } {
        let p = permute::<BLOCK, false>(add(h, block));
        *h = add(&add(h, &p), &permute::<BLOCK, true>(*block));
    }
}

unsafe extern "C" fn finish<const BLOCK: usize>(
    h: &mut [u8; BLOCK],
    blocks: *const [u8; BLOCK],
    count: usize,
    last: &[u8; BLOCK],
) {
    // SAFETY: the caller has that many blocks.
    unsafe {
        compress(h, blocks, count);
        compress(h, last, 1);
    }
    *h = add(h, &permute::<BLOCK, false>(*h));
}

unsafe extern "C" fn permute_both<const BLOCK: usize>(p: &mut [u8; BLOCK], q: &mut [u8; BLOCK]) {
    (*p, *q) = (permute::<BLOCK, false>(*p), permute::<BLOCK, true>(*q));
}

pub(crate) const fn kernel<const BLOCK: usize>() -> Kernel<BLOCK> {
    Kernel {
        name: "portable",
        rank: 0,
        constant_time: false,
        runs_here: || true,
        compress,
        finish,
        permute: permute_both,
    }
}
