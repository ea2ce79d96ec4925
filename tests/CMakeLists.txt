find_package(Python3 REQUIRED COMPONENTS Interpreter)

# taro_test(NAME COMMAND...): a test with the build's own kernel cache, and with the variables in
# `test_environment`. It is skipped if it exits with 77.
function(taro_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set(build TARO_BUILD=${PROJECT_BINARY_DIR} TARO_CACHE=${PROJECT_BINARY_DIR}/test-cache)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
    ENVIRONMENT "${build};${test_environment}")
endfunction()

# taro_python_tests(PREFIX): one test for each test_*.py in this folder. unittest runs the file,
# unless it has a main of its own.
function(taro_python_tests prefix)
  file(GLOB tests CONFIGURE_DEPENDS test_*.py)
  foreach(source ${tests})
    get_filename_component(stem ${source} NAME_WE)
    string(REGEX REPLACE "^test" ${prefix} name ${stem})
    file(STRINGS ${source} has_main REGEX "^if __name__")
    if(NOT has_main)
      set(source -m unittest discover ${CMAKE_CURRENT_SOURCE_DIR} ${stem}.py)
    endif()
    taro_test(${name} Python3::Interpreter -B ${source})
  endforeach()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
