/* Grøstl behind the calls that cpuminer-opt's algorithms make. MIT licence.
 *
 * Output may be written over the input, and nothing needs to be aligned. memcpy copies a context. A function returns
 * 0, or 1 if a length is not one that it takes; it has then written nothing. */
#ifndef GROESTL_CPUMINER_H
#define GROESTL_CPUMINER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One message. Its length is in bits, and a multiple of 8. `digest_bytes` is 64 for Grøstl-512 and 32 for Grøstl-256.
 * The _full functions hash a whole message, and do not use the context. */

typedef struct {
    uint8_t h[128], buffer[128];
    size_t buffered;
    uint64_t blocks_done;
} hashState_groestl, hashState_groestl256;

int init_groestl(hashState_groestl *context, int digest_bytes);
int reinit_groestl(hashState_groestl *context);
int update_groestl(hashState_groestl *context, const void *input, int bits);
int final_groestl(hashState_groestl *context, void *output);
int update_and_final_groestl(hashState_groestl *context, void *output, const void *input, int bits);
int groestl512(hashState_groestl *context, void *output, const void *input, uint64_t bits);
#define groestl512_full groestl512
#define groestl512_ctx groestl512

int init_groestl256(hashState_groestl256 *context, int digest_bytes);
int reinit_groestl256(hashState_groestl256 *context);
int update_groestl256(hashState_groestl256 *context, const void *input, int bits);
int final_groestl256(hashState_groestl256 *context, void *output);
int update_and_final_groestl256(hashState_groestl256 *context, void *output, const void *input, int bits);
int groestl256_full(hashState_groestl256 *context, void *output, const void *input, int bits);

/* Two or four whole messages of one length, a multiple of 16 bytes. Input and output are interleaved: 16 bytes of each
 * message in turn. _full takes one message's length in bytes, and _update_close takes it in bits. */

typedef struct {
    int unused;
} groestl512_2way_context, groestl512_4way_context, groestl256_2way_context, groestl256_4way_context;

int groestl512_2way_init(groestl512_2way_context *context, uint64_t digest_bytes);
int groestl512_2way_update_close(groestl512_2way_context *context, void *output, const void *input, uint64_t bits);
int groestl512_2way_full(groestl512_2way_context *context, void *output, const void *input, uint64_t bytes);

int groestl512_4way_init(groestl512_4way_context *context, uint64_t digest_bytes);
int groestl512_4way_update_close(groestl512_4way_context *context, void *output, const void *input, uint64_t bits);
int groestl512_4way_full(groestl512_4way_context *context, void *output, const void *input, uint64_t bytes);

int groestl256_2way_init(groestl256_2way_context *context, uint64_t digest_bytes);
int groestl256_2way_update_close(groestl256_2way_context *context, void *output, const void *input, uint64_t bits);
int groestl256_2way_full(groestl256_2way_context *context, void *output, const void *input, uint64_t bytes);

int groestl256_4way_init(groestl256_4way_context *context, uint64_t digest_bytes);
int groestl256_4way_update_close(groestl256_4way_context *context, void *output, const void *input, uint64_t bits);
int groestl256_4way_full(groestl256_4way_context *context, void *output, const void *input, uint64_t bytes);

#ifdef __cplusplus
}
#endif

#endif
