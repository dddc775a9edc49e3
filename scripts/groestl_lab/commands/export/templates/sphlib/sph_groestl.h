/* Grøstl behind sphlib's interface. MIT licence.
 *
 * For N of 224, 256, 384 and 512: sph_groestlN_init starts a message, sph_groestlN adds bytes, and
 * sph_groestlN_close writes the digest and starts again. sph_groestlN_addbits_and_close first adds the
 * top `n` bits (0 to 7) of the byte `ub`. memcpy copies a context. */
#ifndef SPH_GROESTL_H__ /* NOLINT(bugprone-reserved-identifier): sphlib's own guard */
#define SPH_GROESTL_H__ /* NOLINT(bugprone-reserved-identifier) */

#include <stddef.h>
#include <stdint.h>

/* sphlib's header brings in its types, and some callers rely on that. */
#if defined(__has_include)
#if __has_include("sph_types.h")
#include "sph_types.h"
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define SPH_SIZE_groestl224 224
#define SPH_SIZE_groestl256 256
#define SPH_SIZE_groestl384 384
#define SPH_SIZE_groestl512 512

typedef struct {
    unsigned char buffer[64];
    size_t buffered;
    unsigned char h[64];
    uint64_t blocks_done;
} sph_groestl_small_context;

typedef struct {
    unsigned char buffer[128];
    size_t buffered;
    unsigned char h[128];
    uint64_t blocks_done;
} sph_groestl_big_context;

typedef sph_groestl_small_context sph_groestl224_context, sph_groestl256_context;
typedef sph_groestl_big_context sph_groestl384_context, sph_groestl512_context;

#ifdef GROESTL_PREFIX_FRONT
#define sph_groestl224_init groestl_sph224_init
#define sph_groestl224 groestl_sph224
#define sph_groestl224_close groestl_sph224_close
#define sph_groestl224_addbits_and_close groestl_sph224_addbits_and_close
#define sph_groestl256_init groestl_sph256_init
#define sph_groestl256 groestl_sph256
#define sph_groestl256_close groestl_sph256_close
#define sph_groestl256_addbits_and_close groestl_sph256_addbits_and_close
#define sph_groestl384_init groestl_sph384_init
#define sph_groestl384 groestl_sph384
#define sph_groestl384_close groestl_sph384_close
#define sph_groestl384_addbits_and_close groestl_sph384_addbits_and_close
#define sph_groestl512_init groestl_sph512_init
#define sph_groestl512 groestl_sph512
#define sph_groestl512_close groestl_sph512_close
#define sph_groestl512_addbits_and_close groestl_sph512_addbits_and_close
#endif

void sph_groestl224_init(void *cc);
void sph_groestl224(void *cc, const void *data, size_t len);
void sph_groestl224_close(void *cc, void *dst);
void sph_groestl224_addbits_and_close(void *cc, unsigned ub, unsigned n, void *dst);

void sph_groestl256_init(void *cc);
void sph_groestl256(void *cc, const void *data, size_t len);
void sph_groestl256_close(void *cc, void *dst);
void sph_groestl256_addbits_and_close(void *cc, unsigned ub, unsigned n, void *dst);

void sph_groestl384_init(void *cc);
void sph_groestl384(void *cc, const void *data, size_t len);
void sph_groestl384_close(void *cc, void *dst);
void sph_groestl384_addbits_and_close(void *cc, unsigned ub, unsigned n, void *dst);

void sph_groestl512_init(void *cc);
void sph_groestl512(void *cc, const void *data, size_t len);
void sph_groestl512_close(void *cc, void *dst);
void sph_groestl512_addbits_and_close(void *cc, unsigned ub, unsigned n, void *dst);

#ifdef __cplusplus
}
#endif

#endif
