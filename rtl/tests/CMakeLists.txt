groestl_add_program(test-cores test_cores.c)
target_link_libraries(test-cores PRIVATE rtl_cores)
groestl_add_program(fugue-reference fugue_reference.c)
target_link_libraries(fugue-reference PRIVATE rtl_adapter)

groestl_glob(aes_vectors "${GROESTL_VECTORS}/aes128" "*.rsp")
add_test(NAME cores COMMAND test-cores "*" ${aes_vectors})

foreach(algorithm groestl groestl0 fugue256)
    add_test(
        NAME check-${algorithm}
        COMMAND groestl-lab check --timeout 300 --algorithm ${algorithm}
    )
    groestl_glob(files "${GROESTL_VECTORS}/${algorithm}" "ShortMsgKAT*.txt")
    groestl_test_vectors(official-${algorithm} "${files}" groestl-lab check --timeout 300 --algorithm ${algorithm})
endforeach()

groestl_glob(files "${GROESTL_VECTORS}/fugue256" "[SLM]*.txt") # all but the gigabyte
groestl_test_vectors(official-fugue-reference "${files}" fugue-reference check --timeout 300 --algorithm fugue256)
if(NOT aes_vectors) # `cores` takes them when they are there
    groestl_test_vectors(official-aes128 "")
endif()
add_test(
    NAME fugue-kat-is-current
    COMMAND
        sh -c "\"$0\" make-kat | cmp - \"$1\"" $<TARGET_FILE:fugue-reference>
        "${PROJECT_SOURCE_DIR}/kat/fugue256/ShortMsgKAT_256.txt"
)

foreach(line IN LISTS cores)
    rtl_read_core("${line}" "${rtl}/cores")
    add_test(NAME lint-${id} COMMAND ${verilator} --lint-only -Wall)
endforeach()

# fugue_aes with one piece of text replaced. test-cores must then print `complaint`.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${rtl}/cores/fugue_shared.sv")
file(READ "${rtl}/cores/fugue_shared.sv" intact)
function(break_core name complaint old new)
    string(REPLACE "${old}" "${new}" text "${intact}")
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}")
    file(CONFIGURE OUTPUT "${folder}/fugue_shared.sv" CONTENT "${text}" @ONLY)
    list(APPEND broken "${name} | fugue256 | 256 | 2 | 1 | 10 | fugue_shared | LANES=1 | Broken" "${folder}")
    set(broken "${broken}" PARENT_SCOPE)
    add_test(NAME catches-${name} COMMAND test-broken-cores ${name})
    set_tests_properties(catches-${name} PROPERTIES PASS_REGULAR_EXPRESSION "${complaint}")
endfunction()

break_core(slow_wrong_aes "FAILED clocks.*FAILED aes" "aes_done = round == 9" "aes_done = round == 10")
break_core(aes_spoils_hash "FAILED switching" "{mixed, prepared[831:0]}" "{mixed ^ out_cipher, prepared[831:0]}")
break_core(late_reset "answered unasked|FAILED reset" "rst || LANES == 0" "rst && !encrypting || LANES == 0")
break_core(ignores_valid "answered unasked|FAILED stalls" "free && in_valid" "free")
break_core(ignores_ready "withdrew a response" "digest_valid && out_ready" "digest_valid")
rtl_add_cores(rtl_broken_cores ${broken})
groestl_add_program(test-broken-cores test_cores.c)
target_link_libraries(test-broken-cores PRIVATE rtl_broken_cores)
