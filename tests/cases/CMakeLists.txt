# Small designs with the text that each must print, on every back end and in both forms of kernel.
set(python Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR})

function(add_folder folder suffix backend)
  taro_test(cases_${folder}_${backend}${suffix} ${python}/run_cases.py
    ${PROJECT_BINARY_DIR}/taro-sim ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${backend} ${ARGN})
endfunction()

function(add_cases suffix backend)
  foreach(folder clocked timed events)
    add_folder(${folder} "${suffix}" ${backend} ${ARGN})
  endforeach()
endfunction()

add_cases("" interp)
add_cases("" auto) # which interprets the step, since the runs are short
foreach(backend cpu gpu)
  add_cases("" ${backend} --form=word)
  add_cases(_sliced ${backend} --form=sliced)
  add_cases(_partitioned ${backend} --form=sliced --partition-size=40)
  add_folder(timed _word_partitioned ${backend} --form=word --partition-size=60)
endforeach()
add_cases(_spread gpu --form=sliced --tile-spread=5)

# These designs are larger, and their sliced kernels take too long to compile for the CPU.
add_folder(classes "" interp)
add_folder(classes "" auto)
add_folder(classes "" cpu --form=word)
add_folder(classes "" gpu --form=word)
add_folder(classes _sliced gpu --form=sliced)

# Where the texts come from. Verilator departs from IEEE 1800 in the cases of `events`.
function(check_expected folder simulator)
  taro_test(cases_${folder}_${simulator} ${python}/check_expected.py
    ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${simulator})
endfunction()

check_expected(clocked verilator)
check_expected(timed verilator)
check_expected(classes verilator)
check_expected(events icarus)
