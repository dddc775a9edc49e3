/* Bare Grøstl kernels. MIT licence.
 *
 * A block and a state are 64 bytes in the 256 family, and 128 in the 512 family. Their bytes are in the
 * specification's order, at any alignment. The initial value and the padding are the caller's job.
 *
 * compress  For each of `count` blocks m: h = P(h ^ m) ^ Q(m) ^ h. If `count` is 0, `blocks` is not read.
 * finish    The same, then the same for the block at `last` unless that is NULL. Then the second half of h
 *           becomes that of P(h) ^ h; the first half is unspecified. The digest is the end of h.
 * permute   p = P(p) and q = Q(q).
 *
 * With L lanes, h, p and q are L states in a row; `blocks` is an array of L pointers, and so is `last` unless it is
 * NULL. A state must not overlap a block or another state. */
#ifndef GROESTL_H
#define GROESTL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The kernels */

#ifdef __cplusplus
}
#endif

#endif
