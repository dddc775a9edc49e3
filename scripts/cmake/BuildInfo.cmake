# Writes build_info.h, and leaves it alone if nothing has changed. Run as a script by Lab.cmake.

if(EXISTS "${SOURCE_FOLDER}/.git")
    execute_process(
        COMMAND git describe --always --dirty --abbrev=12 --exclude=*
        WORKING_DIRECTORY "${SOURCE_FOLDER}"
        OUTPUT_VARIABLE COMMIT
        OUTPUT_STRIP_TRAILING_WHITESPACE
        ERROR_QUIET
    )
endif()
if(NOT COMMIT)
    set(COMMIT "unknown commit")
endif()

# Tells whether a result is of today's kernels. scripts/maintain/manual/figures.py computes the same.
include("${CMAKE_CURRENT_LIST_DIR}/Files.cmake")
set(digests "")
foreach(folder asm/${ARCHITECTURE} asm/common harness/library)
    groestl_glob(files "${SOURCE_FOLDER}/${folder}" RECURSE *)
    foreach(file IN LISTS files)
        file(SHA256 "${file}" digest)
        list(APPEND digests ${digest})
    endforeach()
endforeach()
list(SORT digests)
string(SHA256 SOURCES "${digests}")
string(SUBSTRING ${SOURCES} 0 12 SOURCES)

set(text "")
foreach(
    name
    VERSION
    COMMIT
    SOURCES
    BUILD_TYPE
    COMPILER
    ASSEMBLER
    SOURCE_FOLDER
    BIN_TO_DATA
)
    string(REGEX REPLACE "([\"\\\\])" "\\\\\\1" value "${${name}}")
    string(APPEND text "#define LAB_${name} \"${value}\"\n")
endforeach()
file(WRITE "${OUTPUT}.new" "${text}")
configure_file("${OUTPUT}.new" "${OUTPUT}" COPYONLY)
