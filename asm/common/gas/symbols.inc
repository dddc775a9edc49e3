// The names of a kernel's global symbols. The assembler's -DPREFIX=acme_ goes before each.
//
// Needs     KERNEL, such as groestl256_neon, wherever GLOBAL is used
// Provides  GLOBAL, PASTE

#ifndef COMMON_SYMBOLS_INC
#define COMMON_SYMBOLS_INC

#ifndef PREFIX
#define PREFIX
#endif
#define PASTE_NOW(a, b) a##b
#define PASTE(a, b)     PASTE_NOW(a, b)
#define GLOBAL(suffix)  PASTE(PASTE(__USER_LABEL_PREFIX__, PREFIX), PASTE(KERNEL, suffix))

#endif
