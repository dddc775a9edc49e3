# Reading the tree: folders under any name, and asm/targets.txt.

# Sets `result` to the files that match the patterns in a folder, whose own name may hold wildcards. Hidden files, such as
# macOS's `._` ones, are left out. With RECURSE the patterns apply to all subfolders too.
function(groestl_glob result folder)
    cmake_parse_arguments(PARSE_ARGV 2 with RECURSE "" "")
    string(REGEX REPLACE "([][*?])" "[\\1]" escaped "${folder}")
    string(REPLACE "[]]" "]" escaped "${escaped}")
    set(mode GLOB)
    if(with_RECURSE)
        set(mode GLOB_RECURSE)
    endif()
    set(watch CONFIGURE_DEPENDS)
    if(CMAKE_SCRIPT_MODE_FILE)
        set(watch "")
    endif()
    set(found "")
    foreach(pattern IN LISTS with_UNPARSED_ARGUMENTS)
        file(
            ${mode}
            names
            ${watch}
            RELATIVE
            "${folder}"
            "${escaped}/${pattern}"
        )
        list(FILTER names EXCLUDE REGEX "(^|/)\\.")
        foreach(name IN LISTS names)
            list(APPEND found "${folder}/${name}")
        endforeach()
    endforeach()
    set(${result} "${found}" PARENT_SCOPE)
endfunction()

get_filename_component(groestl_targets_file "${CMAKE_CURRENT_LIST_DIR}/../../asm/targets.txt" ABSOLUTE)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${groestl_targets_file}")

# Sets `result` to the lines of one kind.
function(groestl_rows result kind)
    file(STRINGS "${groestl_targets_file}" lines REGEX "^${kind}  ")
    set(${result} "${lines}" PARENT_SCOPE)
endfunction()

# Sets the variables that are named after a line to its columns.
function(groestl_columns line)
    string(REGEX REPLACE "  +" ";" columns "${line}")
    list(POP_FRONT columns)
    foreach(name IN LISTS ARGN)
        list(POP_FRONT columns value)
        string(REGEX REPLACE "^-$" "" value "${value}")
        set(${name} "${value}" PARENT_SCOPE)
    endforeach()
endfunction()

# Sets `suffix`, `triple`, `nasm_bits`, `supercop`, `aliases` and `guard` to what is known of an architecture.
macro(groestl_target architecture)
    groestl_rows(line "target +${architecture}")
    groestl_columns("${line}" unused suffix triple nasm_bits supercop aliases unused guard)
endmacro()
