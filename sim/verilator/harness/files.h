/* The files that a model opens. It reads what taro-sim's run read, and leaves none behind, except
 * in a job. */
#ifndef TARO_VERILATOR_HARNESS_FILES_H
#define TARO_VERILATOR_HARNESS_FILES_H

#include <sys/mman.h>

#include "sim/verilator/harness/lane.h"

extern "C" FILE *__real_fopen(const char *path, const char *mode);

namespace harness {

inline std::string path_of_descriptor(int descriptor) {
  return "/proc/self/fd/" + std::to_string(descriptor);
}

inline FILE *open_given(const Setup &setup, const char *name) {
  const auto file = setup.files.find(name);
  if (file != setup.files.end())
    return fmemopen(const_cast<char *>(file->second.data()), file->second.size(), "r");
  FILE *own = setup.data_folder.empty() || *name == '/'
                  ? nullptr
                  : __real_fopen((setup.data_folder + "/" + name).c_str(), "r");
  return own ? own : __real_fopen(name, "r");
}

/* Where the lane's own file of that name lies. */
inline std::string place_written(Lane &lane, std::string name) {
  std::replace(name.begin(), name.end(), '/', '_');
  if (!lane.setup.job_folder.empty())
    return lane.setup.job_folder + "/" + name;
  if (!lane.setup.reads_back)
    return "/dev/null";
  lane.descriptors.push_back(memfd_create("written", 0));
  return path_of_descriptor(lane.descriptors.back());
}

inline void copy_file(FILE *from, const std::string &path) {
  FILE *to = __real_fopen(path.c_str(), "w");
  for (int byte = 0; to && (byte = std::getc(from)) != EOF;)
    std::putc(byte, to);
  if (to)
    std::fclose(to);
  std::fclose(from);
}

/* A C++ stream needs a descriptor, which a file in memory lacks. */
inline FILE *open_file(Lane &lane, const char *name, const char *mode, bool needs_descriptor) {
  const bool updates = mode[0] == 'r' && std::strchr(mode, '+');
  if (!lane.written.count(name)) {
    FILE *given = mode[0] == 'r' ? open_given(lane.setup, name) : nullptr;
    if (mode[0] == 'r' && (!given || (!updates && (!needs_descriptor || fileno(given) >= 0))))
      return given;
    if (given) {
      lane.descriptors.push_back(memfd_create("copy", 0));
      copy_file(given, lane.written[name] = path_of_descriptor(lane.descriptors.back()));
    } else {
      lane.written[name] = place_written(lane, name);
    }
  }
  return __real_fopen(lane.written[name].c_str(), mode);
}

} // namespace harness

#endif
