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

set(text "")
foreach(
    name
    VERSION
    COMMIT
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
