taro_module(fusion taro_backend)
file(GLOB kernel_texts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} kernel/*)
taro_embed(source.c ${kernel_texts} sim/backend/abi.h sim/backend/pages.h
  sim/backend/read_source.h sim/backend/reads.h sim/netlist/host/cursors.h sim/netlist/host/scanner.h)
