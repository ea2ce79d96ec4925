taro_module(engine taro_bind taro_cpu taro_gpu)
taro_subfolders(engine procedures)
# Their loops go over all lanes after each window, which may be a single cycle.
set_source_files_properties(loop.c pace.c records.c record_share.c PROPERTIES COMPILE_OPTIONS -O3)
