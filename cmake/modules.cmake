# How a folder becomes a library, a file becomes data, and a source becomes a test.

# taro_module(NAME [DEPENDENCY...]): the static library taro_NAME, of this folder's *.c.
function(taro_module name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(taro_${name} STATIC ${sources})
  target_include_directories(taro_${name} PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(taro_${name} PUBLIC ${ARGN})
endfunction()

# taro_subfolders(NAME FOLDER...): the *.c of these folders are part of taro_NAME too.
function(taro_subfolders name)
  list(TRANSFORM ARGN APPEND /*.c)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  target_sources(taro_${name} PRIVATE ${sources})
endfunction()

# taro_embed(SOURCE FILE...): SOURCE names each FILE, relative to the project, in EMBED().
function(taro_embed source)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  set_source_files_properties(${source} PROPERTIES
    OBJECT_DEPENDS "${ARGN}" COMPILE_DEFINITIONS EMBED_ROOT="${PROJECT_SOURCE_DIR}")
endfunction()

# taro_unit_tests(PREFIX [LIBRARY...]): one cmocka program for each test_*.c in this folder.
# The folder's other *.c files are linked into every one. A program that exits 77 is skipped.
function(taro_unit_tests prefix)
  file(GLOB tests CONFIGURE_DEPENDS test_*.c)
  file(GLOB support CONFIGURE_DEPENDS *.c)
  list(REMOVE_ITEM support ${tests})
  if(support)
    add_library(${prefix}_support STATIC ${support})
    target_link_libraries(${prefix}_support PUBLIC ${ARGN} dep::cmocka)
    set(support ${prefix}_support)
  endif()
  foreach(source ${tests})
    get_filename_component(stem ${source} NAME_WE)
    string(REGEX REPLACE "^test" ${prefix} name ${stem})
    add_executable(test_${name} ${source})
    target_link_libraries(test_${name} PRIVATE ${support} ${ARGN} dep::cmocka)
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77
      ENVIRONMENT TARO_CACHE=${PROJECT_BINARY_DIR}/test-cache)
  endforeach()
endfunction()
