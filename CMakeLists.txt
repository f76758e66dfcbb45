cmake_minimum_required(VERSION 3.29)
file(STRINGS src/base/version.h version REGEX "version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(millrace VERSION ${version} LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON) # The same objects make the program and the Python module.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

find_package(Arrow REQUIRED)
find_package(Parquet REQUIRED)
find_package(TBB REQUIRED)
find_package(hwy REQUIRED)
find_package(simdjson REQUIRED)
find_package(simdutf REQUIRED)
find_package(fmt REQUIRED)
find_package(LibXml2 MODULE REQUIRED)
find_package(LibArchive REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(ZLIB REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(SQLite3 REQUIRED)
find_package(CURL MODULE REQUIRED)
find_package(PostgreSQL REQUIRED)
find_library(PCRE2_LIBRARY pcre2-8 REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)
find_library(ODBC_LIBRARY odbc REQUIRED)
find_library(DUCKDB_LIBRARY duckdb REQUIRED)
include(cmake/duckdb_header.cmake)
find_library(ORC_LIBRARY orc REQUIRED)
# By their files, since their CMake packages would add definitions to all that is compiled.
foreach(name azure-core azure-identity azure-storage-common azure-storage-blobs aws-cpp-sdk-core aws-cpp-sdk-s3 aws-crt-cpp ssh2)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  list(APPEND store_libraries ${${name}_LIBRARY})
endforeach()

add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -fpch-preprocess -fno-semantic-interposition -fvisibility-inlines-hidden)
add_link_options(-Wl,--as-needed)
include_directories(src)
link_libraries(
  Arrow::arrow_shared Parquet::parquet_shared TBB::tbb hwy::hwy hwy::hwy_contrib simdjson::simdjson simdutf::simdutf fmt::fmt
  LibXml2::LibXml2 LibArchive::LibArchive OpenSSL::Crypto ZLIB::ZLIB ${ISAL_LIBRARY} ICU::uc ICU::i18n ${PCRE2_LIBRARY}
  SQLite3::SQLite3 CURL::libcurl PostgreSQL::PostgreSQL ${ODBC_LIBRARY} ${DUCKDB_LIBRARY} ${ORC_LIBRARY}
  ${store_libraries})

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER engine_sources EXCLUDE REGEX "/src/cli/main.cpp$")
set(control_sources ${engine_sources})
set(row_folders "/src/(base|types|functions|stores|formats|engine|transforms|cluster)/")
list(FILTER engine_sources INCLUDE REGEX ${row_folders})
list(FILTER control_sources EXCLUDE REGEX ${row_folders})
add_library(millrace_engine OBJECT ${engine_sources})
add_library(millrace_control OBJECT ${control_sources})
# These folders move no rows, and compile in two thirds of the time.
target_compile_options(millrace_control PRIVATE $<$<CONFIG:Release>:-O1>)
add_subdirectory(web)
# The engine comes first, so that the linker keeps its copy of each inline function.
set(millrace_library millrace_engine millrace_control millrace_page)
set(common_headers
  <algorithm> <array> <atomic> <chrono> <filesystem> <functional> <map> <memory> <mutex> <optional> <set> <span>
  <string> <unordered_map> <variant> <vector>
  <arrow/array.h> <arrow/buffer.h> <arrow/result.h> <arrow/type.h> <fmt/format.h> <fmt/ranges.h> <nlohmann/json.hpp>)
target_precompile_headers(millrace_engine PRIVATE ${common_headers})
target_precompile_headers(millrace_control PRIVATE ${common_headers})

add_executable(millrace src/cli/main.cpp)
target_link_libraries(millrace PRIVATE ${millrace_library})

add_subdirectory(python)
include(cmake/install.cmake)
if(SKBUILD)
  return() # A package has no tests or benchmarks.
endif()

add_executable(expression_timer EXCLUDE_FROM_ALL bench/expression_timer.cpp)
target_link_libraries(expression_timer PRIVATE ${millrace_library})

find_package(GTest REQUIRED)
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/*.cpp)
list(FILTER test_sources EXCLUDE REGEX "/tests/(faults/shim|fuzz/main).cpp$")
add_library(fault_shim MODULE EXCLUDE_FROM_ALL tests/faults/shim.cpp)
target_compile_options(fault_shim PRIVATE -fno-sanitize=all)
set_target_properties(fault_shim PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_executable(millrace_tests EXCLUDE_FROM_ALL ${test_sources})
add_dependencies(millrace_tests fault_shim)
target_include_directories(millrace_tests PRIVATE tests)
target_link_libraries(millrace_tests PRIVATE ${millrace_library} GTest::gtest GTest::gtest_main)
target_precompile_headers(millrace_tests PRIVATE ${common_headers} <gtest/gtest.h>)
# A test is slow to optimise and quick to run.
target_compile_options(millrace_tests PRIVATE -O0)

if(MILLRACE_LIBFUZZER)
  file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/main.cpp tests/fuzz/*targets.cpp)
  add_executable(millrace_fuzz EXCLUDE_FROM_ALL ${fuzz_sources})
  target_include_directories(millrace_fuzz PRIVATE tests)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-runtime-dir OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_library(FUZZER_LIBRARY NAMES clang_rt.fuzzer_no_main clang_rt.fuzzer_no_main-x86_64 PATHS ${runtime} ${runtime}/../linux REQUIRED)
  target_link_libraries(millrace_fuzz PRIVATE ${millrace_library} GTest::gtest ${FUZZER_LIBRARY})
endif()
