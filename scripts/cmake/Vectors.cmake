# Adds a test that runs a command on official vector files, or that shows as skipped if there are none.
function(groestl_test_vectors name files)
    if(files)
        add_test(NAME ${name} COMMAND ${ARGN} ${files})
    else()
        add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "No such vectors in GROESTL_VECTORS")
        set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "No such vectors")
    endif()
    set_tests_properties(${name} PROPERTIES LABELS slow COST 10) # the longest tests start first
endfunction()
