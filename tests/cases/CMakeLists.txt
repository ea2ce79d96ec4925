# Small designs with the text that each must print, on every back end and in both forms of kernel.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

function(add_cases suffix backend)
  foreach(folder clocked timed events)
    set(name cases_${folder}_${backend}${suffix})
    add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/run_cases.py
      ${PROJECT_BINARY_DIR}/taro-sim ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${backend} ${ARGN})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
      ENVIRONMENT TARO_CACHE=${PROJECT_BINARY_DIR}/test-cache)
  endforeach()
endfunction()

add_cases("" interp)
foreach(backend cpu gpu)
  add_cases("" ${backend} --form=word)
  add_cases(_sliced ${backend} --form=sliced)
  add_cases(_partitioned ${backend} --form=sliced --partition-size=40)
endforeach()
