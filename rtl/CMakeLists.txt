# groestl-lab with the cores of cores.txt as its kernels, each compiled by Verilator.

# Not find_package, which spends seconds on trying compiler flags.
find_program(VERILATOR_BIN verilator)
execute_process(COMMAND "${VERILATOR_BIN}" --version OUTPUT_VARIABLE verilator_version)
string(REGEX MATCH "[0-9]+\\.[0-9]+" verilator_version "${verilator_version}")
if(NOT verilator_version VERSION_GREATER_EQUAL 5)
    message(FATAL_ERROR "The hardware cores need Verilator 5 (Debian: install verilator)")
endif()
execute_process(
    COMMAND "${VERILATOR_BIN}" --getenv VERILATOR_ROOT
    OUTPUT_VARIABLE VERILATOR_ROOT
    OUTPUT_STRIP_TRAILING_WHITESPACE
)
enable_language(CXX)
find_package(Threads REQUIRED)

set(rtl "${CMAKE_CURRENT_SOURCE_DIR}")
set(packages "${rtl}/parts/field.sv" "${rtl}/parts/lanes.sv")
groestl_glob(design "${CMAKE_CURRENT_SOURCE_DIR}" parts/* cores/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cores.txt)
file(STRINGS cores.txt cores REGEX "^[a-z]" ENCODING UTF-8)

# Splits a line of cores.txt into variables named after its columns, `id`, and the command `verilator`.
macro(rtl_read_core line folder)
    string(REGEX REPLACE " *\\| *" ";" fields "${line}")
    list(
        POP_FRONT fields
        name
        algorithm
        bits
        clocks
        lanes
        aes_clocks
        module
        parameters
        technique
    )
    set(id "${name}-${algorithm}-${bits}")
    string(REGEX REPLACE "([^ ]+) *" "-G\\1;" parameters "${parameters}")
    set(verilator
        "${VERILATOR_BIN}"
        -y
        "${rtl}/parts"
        "-I${rtl}/cores"
        ${packages}
        "${folder}/${module}.sv"
    )
    list(APPEND verilator --top-module ${module} ${parameters})
endmacro()

# -Og without debug information: more would take far longer to compile than it saves in any test.
add_library(
    rtl_verilated
    STATIC
    "${VERILATOR_ROOT}/include/verilated.cpp"
    "${VERILATOR_ROOT}/include/verilated_threads.cpp"
    "${VERILATOR_ROOT}/include/verilated_vcd_c.cpp"
)
target_include_directories(rtl_verilated SYSTEM PUBLIC "${VERILATOR_ROOT}/include" "${VERILATOR_ROOT}/include/vltstd")
target_compile_options(rtl_verilated PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:-Og;-g0;-w>")
target_precompile_headers(rtl_verilated PRIVATE simulator/verilated_model.h)
target_link_libraries(rtl_verilated PUBLIC Threads::Threads)

add_library(rtl_adapter STATIC simulator/adapter.c simulator/driver.c reference/aes128.c reference/fugue256.c)
groestl_set_c_options(rtl_adapter)
target_compile_definitions(rtl_adapter PRIVATE "VERILATOR_VERSION=\"${verilator_version}\"")
target_link_libraries(rtl_adapter PUBLIC groestl_cli)

# A library that defines CORES. The arguments are pairs: a line as in cores.txt, and the folder of its module.
function(rtl_add_cores target)
    set(list_file "${CMAKE_CURRENT_BINARY_DIR}/${target}.c")
    add_library(${target} OBJECT "${list_file}")
    target_link_libraries(${target} PUBLIC rtl_adapter PRIVATE rtl_verilated)
    while(ARGN)
        list(POP_FRONT ARGN line folder)
        rtl_read_core("${line}" "${folder}")
        string(MAKE_C_IDENTIFIER "V${id}" model)
        set(output "${CMAKE_CURRENT_BINARY_DIR}/models/${id}.cc")
        add_custom_command(
            OUTPUT "${output}"
            COMMAND
                "${CMAKE_COMMAND}" "-DOUTPUT=${output}" -DMODEL=${model} "-DVERILATOR=${verilator}" -P
                "${rtl}/simulator/Verilate.cmake"
            DEPENDS ${design} "${folder}/${module}.sv" "${rtl}/simulator/Verilate.cmake"
            VERBATIM
        )
        target_sources(${target} PRIVATE "${output}")
        string(TOUPPER ${algorithm} algorithm)
        string(APPEND declarations "struct model make_${model}(void);\n")
        string(APPEND entries "    {\"${name}\", \"${technique}\", ${algorithm}, ${bits}, ${clocks}, ${lanes}, ")
        string(APPEND entries "${aes_clocks}, make_${model}},\n")
    endwhile()
    target_precompile_headers(${target} REUSE_FROM rtl_verilated)
    set_source_files_properties("${list_file}" PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    configure_file("${rtl}/simulator/cores.c.in" "${list_file}" @ONLY)
endfunction()

list(TRANSFORM cores APPEND ";${rtl}/cores" OUTPUT_VARIABLE cores_and_folders)
rtl_add_cores(rtl_cores ${cores_and_folders})

groestl_add_program(groestl-lab simulator/main.c)
target_link_libraries(groestl-lab PRIVATE rtl_cores)
set_target_properties(groestl-lab PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

if(GROESTL_TESTS)
    add_subdirectory(tests)
endif()
