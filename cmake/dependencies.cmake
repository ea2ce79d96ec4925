# Finds the libraries that taro-sim links, as targets named dep::NAME.

find_package(Threads REQUIRED)

# taro_dependency(NAME HEADER [LIBRARY])
function(taro_dependency name header)
  add_library(dep::${name} INTERFACE IMPORTED)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  target_include_directories(dep::${name} INTERFACE ${${name}_INCLUDE_DIR})
  if(ARGC GREATER 2)
    find_library(${name}_LIBRARY ${ARGV2} REQUIRED)
    target_link_libraries(dep::${name} INTERFACE ${${name}_LIBRARY})
  endif()
endfunction()

taro_dependency(boost_context boost/context/detail/fcontext.hpp libboost_context.a)
taro_dependency(cjson cjson/cJSON.h cjson)
taro_dependency(cmocka cmocka.h cmocka)
taro_dependency(gmp gmp.h gmp)
taro_dependency(stb stb/stb_ds.h)
taro_dependency(xxhash xxhash.h xxhash)
taro_dependency(yajl yajl/yajl_parse.h yajl)
taro_dependency(zlib zlib.h z)
