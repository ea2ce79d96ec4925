taro_module(dpi taro_netlist dep::elf dep::cjson)
file(GLOB carried CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} runtime/* include/*)
taro_embed(carried.c ${carried} sim/netlist/host/harness_rows.h)

# The runtime is compiled with the user's code. This only holds it to the project's warnings.
file(GLOB runtime CONFIGURE_DEPENDS runtime/*.c)
add_library(taro_dpi_runtime OBJECT ${runtime})
target_include_directories(taro_dpi_runtime PRIVATE ${PROJECT_SOURCE_DIR})
