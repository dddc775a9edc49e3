# add_subdirectory() this folder and link @NAME@. Built alone, it also has the self-test, for ctest.
cmake_minimum_required(VERSION 3.16)
project(@NAME@ C)

# MSVC has no assembler for .S files, so there the kernels come from NASM.
if(NOT MSVC)
    # The kernels must be for the C code's target, which a parent without assembly sets for C alone.
    if(NOT CMAKE_ASM_COMPILER_TARGET)
        set(CMAKE_ASM_COMPILER_TARGET ${CMAKE_C_COMPILER_TARGET})
    endif()
    enable_language(ASM)
endif()
# GCC's -pedantic would hold a .S file's macros to C90.
set(not_c "-Wno-unused-command-line-argument -Wno-pedantic -Wno-variadic-macros")
set(CMAKE_ASM_FLAGS "${CMAKE_C_FLAGS} ${CMAKE_ASM_FLAGS} ${not_c}")

# One object without CET or BTI takes it from the whole program. These come first, so that a parent can undo them.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    include(CheckCCompilerFlag)
    foreach(flag -fcf-protection -mbranch-protection=standard)
        string(MAKE_C_IDENTIFIER ${PROJECT_NAME}${flag} accepted)
        check_c_compiler_flag("-Werror ${flag}" ${accepted})
        if(${accepted})
            string(PREPEND CMAKE_C_FLAGS "${flag} ")
        endif()
    endforeach()
endif()

set(c_sources @C_SOURCES@)
set(gas_kernels @GAS_KERNELS@)
set(nasm_x86_64 @NASM_X86_64@)
set(nasm_i386 @NASM_I386@)

if(MSVC) # older CMakes do not know that it has C11
    add_compile_options(/std:c11 /utf-8)
endif()

set(name ${PROJECT_NAME})
add_library(${name} STATIC ${c_sources})
target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
set_target_properties(
    ${name}
    PROPERTIES C_STANDARD 11 C_EXTENSIONS ON POSITION_INDEPENDENT_CODE ON
)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_C_FLAGS MATCHES "[-/]O")
    target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:C>:-O2>)
endif()
# A parent's options are for its C. They reach the .S files too, after CMAKE_ASM_FLAGS.
target_compile_options(${name} PRIVATE "$<$<COMPILE_LANGUAGE:ASM>:SHELL:${not_c}>")

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    add_executable(${name}_selftest ${name}_selftest.c)
    target_link_libraries(${name}_selftest PRIVATE ${name})
    enable_testing()
    add_test(NAME ${name}_selftest COMMAND ${name}_selftest)
endif()

# Each kernel is tried when configuring, until it has assembled once.
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(left_out "")

if(MSVC AND gas_kernels)
    message(WARNING "MSVC cannot assemble .S files. Export with --syntax nasm to get the x86 kernels.")
endif()

foreach(source IN LISTS gas_kernels)
    if(MSVC)
        continue()
    elseif(NOT assembles_${source})
        try_compile(assembles_${source} "${PROJECT_BINARY_DIR}" "${PROJECT_SOURCE_DIR}/${source}")
    endif()
    if(assembles_${source})
        target_sources(${name} PRIVATE ${source})
    else()
        list(APPEND left_out ${source})
    endif()
endforeach()

set(nasm_kernels "")
if(nasm_x86_64 OR nasm_i386)
    include(CheckCSourceCompiles)
    function(check_target target condition)
        check_c_source_compiles("#if !(${condition})\n#error\n#endif\nint x;" ${name}_for_${target})
    endfunction()
    check_target(x86_64 "@IS_X86_64@")
    check_target(i386 "@IS_I386@")
    find_program(NASM nasm DOC "The assembler for the x86 kernels")
    if(${name}_for_x86_64)
        set(nasm_kernels ${nasm_x86_64})
        set(format elf64)
        if(APPLE)
            set(format macho64)
        elseif(WIN32)
            set(format win64)
        endif()
    elseif(${name}_for_i386)
        set(nasm_kernels ${nasm_i386})
        set(format elf32)
        if(WIN32)
            set(format win32)
        endif()
    endif()
endif()

# A custom command rather than the language ASM_NASM, so that a parent's compile options cannot reach NASM.
foreach(source IN LISTS nasm_kernels)
    set(object "${PROJECT_BINARY_DIR}/${source}${CMAKE_C_OUTPUT_EXTENSION}")
    set(command
        "${NASM}"
        -f
        ${format}
        "${PROJECT_SOURCE_DIR}/${source}"
        -o
        "${object}"
    )
    if(NOT assembles_${source})
        execute_process(COMMAND ${command} RESULT_VARIABLE status)
        string(COMPARE EQUAL "${status}" 0 assembled)
        set(assembles_${source} ${assembled} CACHE INTERNAL "")
    endif()
    if(assembles_${source})
        add_custom_command(OUTPUT "${object}" COMMAND ${command} DEPENDS ${source} VERBATIM)
        target_sources(${name} PRIVATE "${object}")
    else()
        list(APPEND left_out ${source})
    endif()
endforeach()

foreach(source IN LISTS left_out)
    message(WARNING "${source} did not assemble, so that kernel is left out")
endforeach()

foreach(source IN LISTS gas_kernels nasm_x86_64 nasm_i386)
    if(NOT assembles_${source})
        get_filename_component(stem ${source} NAME_WE)
        set_property(SOURCE ${c_sources} ${name}_selftest.c APPEND PROPERTY COMPILE_DEFINITIONS WITHOUT_${stem})
    endif()
endforeach()
