# Runs Verilator on one core, and joins the C++ that it writes in OUTPUT, which compiles much faster than the pieces.
# Takes OUTPUT, MODEL (a name for C++) and VERILATOR (the command, with the core's files and parameters).

set(folder "${OUTPUT}.pieces")
file(REMOVE_RECURSE "${folder}")
execute_process(
    COMMAND
        ${VERILATOR} --cc --prefix ${MODEL} --Mdir "${folder}" -Wno-fatal -Wno-lint -O3 --x-initial unique --trace
        --trace-depth 1 --trace-max-width 1024 --no-trace-params
    RESULT_VARIABLE failed
)
if(failed)
    message(FATAL_ERROR "Verilator failed on ${MODEL}")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/../../scripts/cmake/Files.cmake")
groestl_glob(pieces "${folder}" *.cpp)
list(TRANSFORM pieces REPLACE "(.+)" "#include \"\\1\"\n")
list(JOIN pieces "" text)
file(WRITE "${OUTPUT}" "${text}extern \"C\" model make_${MODEL}() { return make_model<${MODEL}>(); }\n")
