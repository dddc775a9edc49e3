# A toolchain file for Debian's cross compilers and QEMU. A preset sets CMAKE_SYSTEM_PROCESSOR.

set(CMAKE_SYSTEM_NAME Linux)
set(triple ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
include("${CMAKE_CURRENT_LIST_DIR}/Files.cmake")
groestl_rows(lines target)
foreach(line IN LISTS lines)
    if(line MATCHES "  (${CMAKE_SYSTEM_PROCESSOR}-linux-[a-z]+)  ")
        set(triple ${CMAKE_MATCH_1})
    endif()
endforeach()
string(REPLACE i686 i386 GROESTL_QEMU qemu-${CMAKE_SYSTEM_PROCESSOR})
set(CMAKE_C_COMPILER ${triple}-gcc)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "i686" AND CMAKE_HOST_SYSTEM_PROCESSOR MATCHES "^(x86_64|i.86)$")
    set(CMAKE_CROSSCOMPILING_EMULATOR env) # the host runs it
else()
    set(CMAKE_CROSSCOMPILING_EMULATOR ${GROESTL_QEMU})
endif()
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CMAKE_SYSTEM_PROCESSOR)

# Static, so that QEMU can run the programs without being told where the target's libraries are.
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
