# Another project that uses libgroestl: fetched from GROESTL_URL if that is given, else found.
cmake_minimum_required(VERSION 3.18)
project(consumer C CXX)

# NASM would take some of these for its own options.
add_compile_options(
    -fstack-protector-strong
    -pipe
    -Wall
    -Wextra
    -Wpedantic
    -Wconversion
    -Wvla
    -Werror
)
add_compile_definitions(PREFIX=parent BITS=1)

if(GROESTL_URL)
    include(FetchContent)
    FetchContent_Declare(groestl GIT_REPOSITORY "${GROESTL_URL}" GIT_TAG main)
    FetchContent_MakeAvailable(groestl)
else()
    find_package(groestl 1.0 REQUIRED)
endif()

add_executable(from-c main.c)
add_executable(from-cxx main.cc)
target_link_libraries(from-c groestl::groestl)
target_link_libraries(from-cxx groestl::groestl)
