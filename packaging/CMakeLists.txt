# What `cmake --install` and CPack lay out. Each part finds the others by a relative path, so the
# layout is fixed and the whole can be moved.
include(CMakePackageConfigHelpers)

set(private lib/taro-sim)
set(doc share/doc/taro-sim)
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
  GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# The program and the library.
set_target_properties(taro-sim PROPERTIES INSTALL_RPATH $ORIGIN/../${private})
set_target_properties(taro PROPERTIES INSTALL_RPATH $ORIGIN/../${private})
install(TARGETS taro-sim DESTINATION bin)
install(TARGETS taro EXPORT taro DESTINATION lib)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/ DESTINATION ${private} PATTERN libcmocka* EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/taro DESTINATION include)

configure_file(taro.pc.in taro.pc @ONLY)
write_basic_package_version_file(taro-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/taro.pc DESTINATION lib/pkgconfig)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/taro-config-version.cmake DESTINATION lib/cmake/taro)
install(EXPORT taro NAMESPACE taro:: FILE taro-config.cmake DESTINATION lib/cmake/taro)

# Few systems have the one release of Verilator whose tree the front end reads.
option(TARO_INSTALL_VERILATOR "Install a private copy of the Verilator that the build found" ON)
if(TARO_INSTALL_VERILATOR)
  file(REAL_PATH ${TARO_VERILATOR} verilator)
  install(PROGRAMS verilator.sh DESTINATION ${private}/verilator/bin RENAME verilator)
  install(PROGRAMS ${verilator}_bin DESTINATION ${private}/verilator/bin RENAME verilator_bin)
  install(DIRECTORY ${VERILATOR_ROOT}/include DESTINATION ${private}/verilator)
  # conda-forge's build has its C++ runtime in ../lib, and crashes with an older one.
  cmake_path(SET environment NORMALIZE ${verilator}/../..)
  if(EXISTS ${environment}/conda-meta)
    foreach(library libstdc++.so.6 libgcc_s.so.1)
      add_custom_command(OUTPUT ${library} DEPENDS ${environment}/lib/${library} VERBATIM
        COMMAND ${CMAKE_STRIP} -o ${library} ${environment}/lib/${library})
      list(APPEND runtime ${CMAKE_CURRENT_BINARY_DIR}/${library})
    endforeach()
    install(FILES ${runtime} DESTINATION ${private}/verilator/lib)
  endif()
endif()

# The manual and the examples.
add_custom_command(OUTPUT taro-sim.1 DEPENDS taro-sim manual.sh taro-sim.1.in VERBATIM
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual.sh $<TARGET_FILE:taro-sim> taro-sim.1)
add_custom_target(installable ALL DEPENDS taro-sim.1 taro ${runtime})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/taro-sim.1 DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME taro-sim)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${doc})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${doc})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/netlists DESTINATION share/taro-sim PATTERN *.sh EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples DESTINATION ${doc})
install(PROGRAMS ${PROJECT_SOURCE_DIR}/scripts/slurm.sh DESTINATION share/taro-sim)

# The notices of what is linked or copied, from the packages that it came from: docs/licenses.md.
function(taro_notice name file)
  find_file(${name}_NOTICE ${file} NO_DEFAULT_PATH
    PATHS ${PROJECT_SOURCE_DIR}/.deps/debian/usr/share /usr/share)
  if(${name}_NOTICE)
    file(REAL_PATH ${${name}_NOTICE} real)
    install(FILES ${real} DESTINATION ${doc}/licenses RENAME ${name})
  else()
    install(CODE "message(WARNING \"No notice of ${name}: add it before you pass this on.\")")
  endif()
endfunction()
taro_notice(cJSON doc/libcjson1/copyright)
taro_notice(GCC doc/libstdc++6/copyright)
taro_notice(GMP doc/libgmp-dev/copyright)
taro_notice(libdeflate doc/libdeflate-dev/copyright)
taro_notice(libelf doc/libelf-dev/copyright)
taro_notice(LZ4 doc/liblz4-dev/copyright)
taro_notice(PicoSAT doc/picosat/copyright)
taro_notice(stb doc/libstb-dev/copyright)
taro_notice(xxHash doc/libxxhash-dev/copyright)
taro_notice(YAJL doc/libyajl-dev/copyright)
taro_notice(zlib doc/zlib1g-dev/copyright)
taro_notice(GPL-3 common-licenses/GPL-3)
taro_notice(LGPL-3 common-licenses/LGPL-3)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "the taro-sim authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "${PROJECT_DESCRIPTION}")
set(CPACK_PACKAGE_DESCRIPTION "Simulates one Verilog or SystemVerilog design under thousands of
independent stimuli at once, on an NVIDIA GPU or on the CPU's vector units.")
set(CPACK_PACKAGE_FILE_NAME taro-sim-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc, libc6-dev, g++")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, gtkwave")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
