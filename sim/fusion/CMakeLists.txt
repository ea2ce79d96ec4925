taro_module(fusion taro_partition)
taro_embed(source.c sim/fusion/kernel/abi.h sim/fusion/kernel/pages.h sim/fusion/kernel/common.inc
  sim/fusion/kernel/advance.inc
  sim/fusion/kernel/cpu_prelude.inc sim/fusion/kernel/cpu_frame.inc
  sim/fusion/kernel/scalar_prelude.inc sim/fusion/kernel/scalar_frame.inc
  sim/fusion/kernel/gpu_prelude.inc sim/fusion/kernel/gpu_frame.inc)
