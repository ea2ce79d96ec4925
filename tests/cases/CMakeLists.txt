# Small designs with the text that each must print, on every back end and in both forms of kernel.
set(python Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR})

function(add_cases suffix backend)
  foreach(folder clocked timed events)
    taro_test(cases_${folder}_${backend}${suffix} ${python}/run_cases.py
      ${PROJECT_BINARY_DIR}/taro-sim ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${backend} ${ARGN})
  endforeach()
endfunction()

add_cases("" interp)
foreach(backend cpu gpu)
  add_cases("" ${backend} --form=word)
  add_cases(_sliced ${backend} --form=sliced)
  add_cases(_partitioned ${backend} --form=sliced --partition-size=40)
endforeach()
