# groestl-lab with the kernels of asm/avr, each linked into firmware that runs in simavr.

find_program(GROESTL_AVR_GCC avr-gcc)
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
    pkg_check_modules(simavr QUIET IMPORTED_TARGET simavr)
endif()
if(NOT GROESTL_AVR_GCC OR NOT simavr_FOUND)
    message(
        FATAL_ERROR
        "The AVR lab needs avr-gcc and libsimavr (Debian: install gcc-avr avr-libc libsimavr-dev libelf-dev pkg-config)"
    )
endif()
string(REGEX MATCH "[0-9]+\\.[0-9]+" simavr_version "${simavr_VERSION}")

set(avr "${PROJECT_SOURCE_DIR}/harness/avr")
add_library(avr_adapter STATIC "${avr}/adapter.c" "${avr}/chip.c")
groestl_set_c_options(avr_adapter)
target_compile_definitions(avr_adapter PRIVATE "SIMAVR_VERSION=\"${simavr_version}\"")
target_link_libraries(avr_adapter PUBLIC groestl_cli PRIVATE PkgConfig::simavr)

# Adds to a library of avr_add_firmwares the kernel that `source` gives with the assembler's further arguments.
function(avr_add_kernel target name source)
    groestl_read_source()
    groestl_read_tag(technique "[^\"\\\\;]+")
    groestl_read_tag(consttime "yes|no")
    string(COMPARE EQUAL ${consttime} yes consttime)
    string(REPLACE "-" "_" symbol "groestl256_${name}")

    set(stem "${PROJECT_BINARY_DIR}/firmware/${name}")
    set(gcc
        "${GROESTL_AVR_GCC}"
        -mmcu=atmega163
        -Os
        -Wall
        -Wextra
    )
    if(GROESTL_WERROR)
        list(APPEND gcc -Werror -Wa,--fatal-warnings)
    endif()
    get_filename_component(tools "${GROESTL_AVR_GCC}" DIRECTORY)
    get_filename_component(folder "${source}" DIRECTORY)
    groestl_glob(beside "${folder}" *.inc)
    groestl_glob(firmware "${avr}/firmware" *)
    groestl_include_options("${source}" avr)
    file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/firmware")
    add_custom_command(
        OUTPUT "${stem}.c"
        BYPRODUCTS "${stem}.o" "${stem}.elf" "${stem}.bin"
        COMMAND ${gcc} ${options} ${ARGN} -c -o "${stem}.o" "${source}"
        COMMAND ${gcc} -std=c11 -fno-common -DKERNEL=${symbol} -o "${stem}.elf" "${avr}/firmware/main.c" "${stem}.o"
        COMMAND
            "${CMAKE_COMMAND}" "-DSTEM=${stem}" "-DTOOLS=${tools}" -DNAME=${name} -DSYMBOL=${symbol}
            "-DTECHNIQUE=${technique}" -DCONSTANT_TIME=${consttime} -P "${avr}/Embed.cmake"
        DEPENDS "${source}" ${beside} ${firmware} ${groestl_includes} "${avr}/Embed.cmake" "${avr}/firmware.c.in"
        COMMENT "Building the firmware of ${name}"
        VERBATIM
    )
    target_sources(${target} PRIVATE "${stem}.c")
    set_property(TARGET ${target} APPEND PROPERTY FIRMWARES ${symbol}_firmware)
endfunction()

# A library that defines FIRMWARES.
function(avr_add_firmwares target)
    set(list_file "${groestl_generated}/${target}.c")
    set(firmwares "$<TARGET_PROPERTY:${target},FIRMWARES>")
    string(
        CONCAT content
        "#include \"avr/adapter.h\"\n"
        "extern const struct firmware $<JOIN:${firmwares},$<COMMA> >;\n"
        "const struct firmware *const FIRMWARES[] = {&$<JOIN:${firmwares},$<COMMA> &>, NULL};\n"
    )
    file(GENERATE OUTPUT "${list_file}" CONTENT "${content}")
    add_library(${target} OBJECT "${list_file}")
    target_link_libraries(${target} PUBLIC avr_adapter)
endfunction()

avr_add_firmwares(avr_kernels)
groestl_glob(sources "${PROJECT_SOURCE_DIR}/asm/avr" *.S)
foreach(source IN LISTS sources)
    if(NOT source MATCHES "/([a-z0-9-]+)-256\\.S$")
        message(FATAL_ERROR "${source}: an AVR kernel's file is named NAME-256.S, from a-z, 0-9 and -")
    endif()
    avr_add_kernel(avr_kernels ${CMAKE_MATCH_1} "${source}")
endforeach()

groestl_add_program(groestl-lab "${avr}/main.c")
target_link_libraries(groestl-lab PRIVATE avr_kernels)

if(GROESTL_TESTS)
    add_subdirectory(harness/avr/tests)
endif()
