# Finds the libraries that taro-sim links, as targets named dep::NAME.
#
# A copy of the program must run on a machine that has none of them. So a library is linked
# statically if it can be, and is otherwise copied into lib/ beside the program.

find_package(Threads REQUIRED)

# Where scripts/build.sh unpacks the packages that the system lacks.
list(APPEND CMAKE_PREFIX_PATH ${PROJECT_SOURCE_DIR}/.deps/debian/usr)
set(CMAKE_BUILD_RPATH $ORIGIN/lib)

# Copies a shared library under its soname: libx.so.1 for libx.so.1.7.15.
function(taro_bundle library)
  file(REAL_PATH ${library} real)
  if(NOT real MATCHES "\\.a$")
    execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${real} OUTPUT_VARIABLE headers
      COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "SONAME +([^\n]+)" found "${headers}")
    configure_file(${real} ${PROJECT_BINARY_DIR}/lib/${CMAKE_MATCH_1} COPYONLY)
  endif()
endfunction()

# taro_dependency(NAME HEADER [LIBRARY...]): the first LIBRARY that is found is linked.
function(taro_dependency name header)
  add_library(dep::${name} INTERFACE IMPORTED)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  target_include_directories(dep::${name} INTERFACE ${${name}_INCLUDE_DIR})
  if(ARGN)
    find_library(${name}_FILE NAMES ${ARGN} REQUIRED)
    target_link_libraries(dep::${name} INTERFACE ${${name}_FILE})
    taro_bundle(${${name}_FILE})
  endif()
endfunction()

taro_dependency(boost_context boost/context/detail/fcontext.hpp libboost_context.a)
taro_dependency(cjson cjson/cJSON.h libcjson.a cjson libcjson.so.1)
taro_dependency(cmocka cmocka.h cmocka libcmocka.so.0)
taro_dependency(deflate libdeflate.h libdeflate.a deflate)
taro_dependency(elf gelf.h libelf.so.1 elf)
taro_dependency(libgmp gmp.h libgmp.so.10) # libgmp.a cannot go into a shared library
taro_dependency(lz4 lz4.h liblz4.a lz4)
taro_dependency(picosat picosat/picosat.h libpicosat.so.1 picosat) # nor can libpicosat.a
taro_dependency(stb stb/stb_ds.h)
taro_dependency(xxhash xxhash.h libxxhash.a xxhash)
taro_dependency(yajl yajl/yajl_parse.h libyajl_s.a yajl)
taro_dependency(zlib zlib.h libz.a z)
