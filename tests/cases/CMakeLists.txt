# Small designs with the text that each must print, on every back end.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

foreach(folder clocked timed)
  foreach(backend interp cpu gpu)
    set(name cases_${folder}_${backend})
    add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/run_cases.py
      ${PROJECT_BINARY_DIR}/taro-sim ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${backend})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
      ENVIRONMENT TARO_CACHE=${PROJECT_BINARY_DIR}/test-cache)
  endforeach()
endforeach()
