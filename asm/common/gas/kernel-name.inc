// Checks KERNEL. A name that says 512 on code for 256 bits, or the other way round, would link and hash wrongly.
//
// Needs     KERNEL and BITS
// Provides  nothing

#ifndef COMMON_KERNEL_NAME_INC
#define COMMON_KERNEL_NAME_INC

#include "groestl.inc"

// In an #if, any name counts as 0.
#if !defined(KERNEL)
#error "KERNEL is not defined; it must be a name such as groestl256_mine"
#elif ~KERNEL + -1 != -2
#error "KERNEL is empty or a number; it must be a name such as groestl256_mine"
#elif !KERNEL * 2 != 2
#error "KERNEL has a hyphen or another sign; it must be a name such as groestl256_my_own"
#endif

// Reads the name through a window of three characters, as hexadecimal digits.
.macro check_kernel_name name
    .set name_window, 0
    .set name_says_256, 0
    .set name_says_512, 0
    .irpc character, \name
        .set name_window, (name_window << 4) & 0xfff
        .irp digit, 1, 2, 5, 6
            .ifc \character, \digit
                .set name_window, name_window | \digit
            .endif
        .endr
        .set name_says_256, name_says_256 | (name_window == 0x256)
        .set name_says_512, name_says_512 | (name_window == 0x512)
    .endr
.endm

        check_kernel_name KERNEL
.if (BITS == 256) && name_says_512 && (name_says_256 == 0)
        .error  "KERNEL names 512 bits, but BITS is 256"
.elseif (BITS == 512) && name_says_256 && (name_says_512 == 0)
        .error  "KERNEL names 256 bits, but BITS is 512"
.endif

#endif
