// The NIST SHA-3 API.
#include "SHA3api_ref.h"

static HashReturn result_of(int error) {
    if (error == GROESTL_ERROR_DIGEST_BITS) return BAD_HASHLEN;
    return error ? FAIL : SUCCESS;
}

HashReturn Init(hashState *state, int hashbitlen) {
    if (!state) return FAIL;
    const int error = groestl_init(&state->context, (unsigned)hashbitlen);
    if (!error) state->hashbitlen = hashbitlen;
    return result_of(error);
}

HashReturn Update(hashState *state, const BitSequence *data, DataLength databitlen) {
    return state ? result_of(groestl_update_bits(&state->context, data, databitlen)) : FAIL;
}

HashReturn Final(hashState *state, BitSequence *hashval) {
    return state ? result_of(groestl_final(&state->context, hashval)) : FAIL;
}

HashReturn Hash(int hashbitlen, const BitSequence *data, DataLength databitlen, BitSequence *hashval) {
    return result_of(groestl_hash_bits((unsigned)hashbitlen, hashval, data, databitlen));
}
