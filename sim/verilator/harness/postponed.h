/* $strobe and $monitor as IEEE 1800 has them. The rewritten sources announce each call, and have
 * Verilator format its line at the end of the time step: see sim/verilator/rules/printing.c. This
 * holds those lines back, and decides which are printed, how often and in what order. */
#ifndef TARO_VERILATOR_HARNESS_POSTPONED_H
#define TARO_VERILATOR_HARNESS_POSTPONED_H

#include <cstdint>
#include <cstdio>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace harness {

class Postponed {
public:
  enum Task { STROBE, MONITOR, FILE_MONITOR, MONITOR_ON, MONITOR_OFF }; /* as in printing.c */
  using Site = std::pair<uint32_t, uint32_t>; /* a statement, and its instance */

  /* Returns the instance, which gets its number at the first call, when it is still 0. */
  uint32_t call(Task task, Site site) {
    site.second = site.second ? site.second : ++instances;
    if (task == STROBE) {
      strobes.push_back(site);
    } else if (task == FILE_MONITOR) {
      file_monitors.insert(site);
      printed.erase(site);
    } else {
      monitor = task == MONITOR ? site : monitor;
      is_off = task == MONITOR ? is_off : task == MONITOR_OFF;
      printed.erase(monitor);
    }
    return site.second;
  }

  /* The text that follows is that site's. `values` are those that a monitor watches. */
  void capture(const Site &site, const std::string &values) {
    capturing = &(lines[site] = {values, ""});
  }

  bool take(const char *text, size_t size) {
    if (capturing)
      capturing->text.append(text, size);
    return capturing;
  }

  /* At the end of a time step. */
  void print(FILE *stream) {
    capturing = nullptr;
    const auto write = [stream](const Line &line) {
      std::fwrite(line.text.data(), 1, line.text.size(), stream);
    };
    for (const Site &site : std::exchange(strobes, {}))
      if (lines.count(site))
        write(lines[site]);
    for (const auto &[site, line] : std::exchange(lines, {})) {
      const bool watches = file_monitors.count(site) || (site == monitor && !is_off);
      if (!watches || (printed.count(site) && printed[site] == line.values))
        continue;
      printed[site] = line.values;
      write(line);
    }
  }

private:
  struct Line {
    std::string values, text;
  };

  std::vector<Site> strobes; /* the calls of this time step, in order */
  std::map<Site, Line> lines;
  Line *capturing = nullptr;
  Site monitor;
  std::set<Site> file_monitors;
  std::map<Site, std::string> printed; /* the values in each monitor's last line */
  uint32_t instances = 0;
  bool is_off = false;
};

} // namespace harness

#endif
