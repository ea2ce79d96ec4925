# Each fuzz_NAME.c is a libFuzzer program with TARO_FUZZ (scripts/fuzz.sh), and otherwise a test
# that replays the files of seeds/NAME and findings/NAME.
option(TARO_FUZZ "Link the fuzz targets with libFuzzer" OFF)
add_library(fuzz_support STATIC support.c mutate_json.c)
target_link_libraries(fuzz_support PUBLIC taro_campaign)

# stb_ds indexes past a struct's last array on purpose, and its branches are of no interest.
if(TARO_FUZZ)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/sim/base/array.c TARGET_DIRECTORY taro_base
    PROPERTIES COMPILE_OPTIONS -fno-sanitize=undefined,fuzzer-no-link)
endif()

file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)
add_custom_target(fuzzers)
foreach(source ${targets})
  get_filename_component(program ${source} NAME_WE)
  string(REPLACE fuzz_ "" name ${program})
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE fuzz_support)
  add_dependencies(fuzzers ${program})
  if(TARO_FUZZ)
    target_link_options(${program} PRIVATE -fsanitize=fuzzer,address,undefined)
  else()
    target_sources(${program} PRIVATE replay.c)
    add_test(NAME ${program} COMMAND ${program} ../seeds/${name} ../findings/${name}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/files)
    set_tests_properties(${program} PROPERTIES TIMEOUT 60)
  endif()
endforeach()
