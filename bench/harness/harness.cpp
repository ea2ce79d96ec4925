// A harness of the usual kind, for the core that PICO, IBEX or ROCKET names. Its memory is in C++,
// and answers in every cycle. The arguments are the program, the seed and the cycles.
#include <fstream>
#include <iostream>

#include "Vpins.h"
#include "verilated.h"

namespace {

// What the program sees of the world: the seed, and a place for its results.
struct Device {
  uint32_t seed, noise, out = 0, results = 0;

  void put(uint32_t value) {
    out = value;
    results++;
  }
  // True in one cycle of four.
  bool stalls(int port) const {
    return (noise >> (30 - 2 * port) & 3) == 0;
  }
};

template <class Word> std::vector<Word> load(const char *path, size_t words) {
  std::vector<Word> memory(words);
  std::ifstream file(path);
  for (size_t at = 0; at < words && file >> std::hex >> memory[at];)
    at++;
  return memory;
}

#ifdef ROCKET

constexpr uint64_t JUMP = 0x0002806770000297; // auipc t0, 0x70000; jr t0

// As ../cores/axi_port.sv, for the ports that start with `p`.
#define AXI_PORT(Name, p)                                                                          \
  struct Name {                                                                                    \
    uint32_t read_address = 0, write_address = 0;                                                  \
    uint8_t beats = 0, r_id = 0, b_id = 0;                                                         \
    bool reading = false, writing = false, has_written = false;                                    \
                                                                                                   \
    template <class Write> void sample(const Vpins &top, Write write) {                            \
      if (reading && top.p##r_ready)                                                               \
        reading = beats-- > 0, read_address += 8;                                                  \
      if (top.p##ar_valid && top.p##ar_ready)                                                      \
        reading = true, r_id = top.p##ar_id, read_address = top.p##ar_addr, beats = top.p##ar_len; \
      has_written &= !top.p##b_ready;                                                              \
      if (top.p##w_valid && top.p##w_ready) {                                                      \
        write(write_address, top.p##w_data);                                                       \
        writing = !(has_written = top.p##w_last), write_address += 8;                              \
      }                                                                                            \
      if (top.p##aw_valid && top.p##aw_ready)                                                      \
        writing = true, b_id = top.p##aw_id, write_address = top.p##aw_addr;                       \
    }                                                                                              \
    void drive(Vpins &top, bool stalls, uint64_t data) const {                                     \
      top.p##ar_ready = !stalls && !reading;                                                       \
      top.p##aw_ready = !stalls && !writing && !has_written;                                       \
      top.p##w_ready = !stalls && writing;                                                         \
      top.p##r_valid = reading, top.p##r_id = r_id, top.p##r_last = !beats, top.p##r_data = data;  \
      top.p##b_valid = has_written, top.p##b_id = b_id;                                            \
    }                                                                                              \
  };

AXI_PORT(MemoryPort, m_)
AXI_PORT(DevicePort, d_)

class Memory {
  std::vector<uint64_t> ram;
  MemoryPort memory;
  DevicePort uncached;

public:
  explicit Memory(const char *program) : ram(load<uint64_t>(program, 4096)) {}

  void sample(const Vpins &top, Device &device) {
    memory.sample(top, [&](uint32_t address, uint64_t data) { ram[address / 8 % 4096] = data; });
    uncached.sample(top, [&](uint32_t, uint64_t data) { device.put(static_cast<uint32_t>(data)); });
  }
  void drive(Vpins &top, const Device &device) const {
    memory.drive(top, device.stalls(0), ram[memory.read_address / 8 % 4096]);
    uncached.drive(top, device.stalls(1),
                   uncached.read_address & 0x1000 ? device.seed * 0x100000001ULL : JUMP);
  }
};

#else

// The map of ../socs/sort.c.
class Memory {
  std::vector<uint32_t> rom, ram = std::vector<uint32_t>(256);
  uint32_t instruction = 0, data = 0;
  bool fetched = false, accessed = false;

  void access(const Vpins &top, bool writes, Device &device) {
    uint32_t &word = ram[top.addr / 4 % 256], mask = 0;
    for (int i = 0; i < 4; i++)
      mask |= writes && top.strobe >> i & 1 ? 0xffU << 8 * i : 0;
    data = top.addr >> 31 ? device.seed : top.addr >> 16 ? word : rom[top.addr / 4 % 128];
    if (top.addr >> 31 && mask)
      device.put(top.wdata);
    else
      word ^= (word ^ top.wdata) & mask;
  }

public:
  explicit Memory(const char *program) : rom(load<uint32_t>(program, 128)) {}

#ifdef IBEX
  void sample(const Vpins &top, Device &device) {
    fetched = top.fetch && top.fetch_granted;
    instruction = rom[(top.pc - 0x80) / 4 % 128];
    if ((accessed = top.access && top.access_granted))
      access(top, top.write, device);
  }
  void drive(Vpins &top, const Device &device) const {
    top.fetch_granted = !device.stalls(0), top.fetched = fetched, top.instruction = instruction;
    top.access_granted = !device.stalls(1), top.accessed = accessed, top.rdata = data;
  }
#else
  void sample(const Vpins &top, Device &device) {
    if ((accessed = top.valid && !top.ready))
      access(top, true, device);
  }
  void drive(Vpins &top, const Device &) const {
    top.ready = accessed, top.rdata = data;
  }
#endif
};

#endif

} // namespace

int main(int argc, char **argv) {
  if (argc < 4) {
    std::cerr << "expected a program, a seed and a number of cycles\n";
    return 2;
  }
  const auto context = std::make_unique<VerilatedContext>();
  context->commandArgs(argc, argv);
  const auto top = std::make_unique<Vpins>(context.get());
  const auto seed = static_cast<uint32_t>(std::stoul(argv[2]));
  Device device{seed, seed};
  Memory memory(argv[1]);
  for (uint64_t cycle = 0, cycles = std::stoull(argv[3]); cycle < cycles; cycle++) {
    top->rst = cycle > 0 && cycle < 10;
    top->clk = 0;
    top->eval();
    context->timeInc(5);
    if (cycle >= 10)
      memory.sample(*top, device);
    top->clk = 1;
    top->eval();
    context->timeInc(5);
    device.noise = device.noise * 1664525 + 1013904223;
    memory.drive(*top, device);
  }
  top->final();
  std::cout << device.results << " results, the last " << std::hex << device.out << "\n";
  return 0;
}
