// Does what its first argument names, to rich.sv. The second is a seed.
#include <fstream>
#include <getopt.h>
#include <iostream>
#include <random>
#include <unistd.h>

#include "Vrich.h"
#include "Vrich__Dpi.h"
#include "Vrich___024root.h"
#include "Vrich_rich.h"
#include "Vrich_unit.h"
#include "verilated.h"
#include "verilated_fst_c.h"
#include "verilated_vcd_c.h"

static Vrich *top;
static unsigned seed, ticks;
static std::vector<std::string> words;
static std::function<void()> after_eval = [] {};

int scaled(int x) {
  return 3 * x;
}

static void tick(int command = 0) {
  top->command = command;
  for (const int level : {0, 1}) {
    top->clk = level;
    top->eval();
    after_eval();
    top->contextp()->timeInc(5);
  }
  ticks++;
}

// Each output is worked out here too.
static void check_ports() {
  std::mt19937_64 draw{seed};
  uint64_t quad = 0;
  unsigned __int128 wide = 0;
  for (unsigned cycle = 0; cycle < 20 + seed % 7; cycle++) {
    top->half = draw() % 8192;
    top->eval();
    assert(top->half_out == (~top->half & 8191));
    const unsigned __int128 added = static_cast<unsigned __int128>(draw() >> 28) << 64 | draw();
    for (int i = 0; i < 4; i++)
      top->wide[i] = static_cast<uint32_t>(added >> 32 * i);
    for (int i = 0; i < 3; i++)
      top->items[i] = draw() % 32;
    top->quad = draw() >> 23;
    top->ratio = cycle + 0.25;
    tick();
    quad = (quad + top->quad) << 23 >> 23;
    wide = (wide + added) << 28 >> 28;
    assert(top->quad_sum == quad && top->doubled == 2 * cycle + 0.5);
    assert(top->stamp == top->contextp()->time() - 5);
    for (int i = 0; i < 4; i++)
      assert(top->wide_sum[i] == static_cast<uint32_t>(wide >> 32 * i));
    for (int i = 0; i < 3; i++)
      assert(top->list_out[i] == top->items[(i + 2) % 3]);
  }
  top->rst_n = 0;
  top->eval();
  assert(top->quad_sum == 0);
  printf("%u ticks\n", ticks);
}

// Any input may change in any eval, with the clock or without.
static void shake() {
  std::mt19937 draw{seed};
  for (int i = 0; i < 400; i++) {
    const auto sometimes = [&](auto &port, unsigned range) {
      port = draw() % 4 ? port : draw() % range;
    };
    top->clk ^= draw() % 2;
    top->rst_n = draw() % 16 != 0;
    sometimes(top->set, 2), sometimes(top->write, 2), sometimes(top->address, 4);
    sometimes(top->quad, 1000), sometimes(top->half, 3), sometimes(top->command, 6);
    top->command = top->command == 2 || top->command == 3 ? 0 : top->command;
    top->contextp()->timeInc(draw() % 3);
    top->eval();
  }
}

static void use_signals() {
  Vrich_rich *inner = top->rich;
  printf("%d %d %d %u\n", Vrich_rich::DEPTH, inner->count, inner->next, inner->ram[1]);
  inner->count = 100 + seed;
  inner->ram[2] = 1000 * seed;
  inner->core->ticks = 40;
  top->address = 2;
  tick(1);
  printf("%d %u %d\n", inner->count, top->word, inner->core->ticks);
  top->address = 3, top->quad = 9, top->write = 1;
  tick();
  svSetScope(svGetScopeFromName("TOP.rich"));
  printf("%u %d\n", inner->ram[3], peek(3));
}

template <class File> static void trace(const char *name) {
  File file;
  top->trace(&file, 99);
  file.set_time_resolution("10ns");
  file.open(name);
  if (words[2] == "noise")
    printf("%u\n", std::random_device{}());
  if (words[2] == "drift")
    seed = std::random_device{}();
  after_eval = [&] { file.dump(top->contextp()->time()); };
  for (top->quad = seed; ticks < 6;)
    tick();
  file.close();
  if (words[2] == "look")
    printf("%d\n", access((std::string("./") + name).c_str(), F_OK));
  if (words[2] == "remove")
    remove(name);
  if (words[2] == "read")
    std::ifstream{name};
  if (words[2] == "rename")
    rename(name, "other.vcd");
}

static int descend(volatile int *above) {
  volatile int here[100] = {*above};
  return descend(here) + here[1];
}

static void list_options(int argc, char **argv) {
  static const option names[] = {{"long", required_argument, nullptr, 'l'},
                                 {"maybe", optional_argument, nullptr, 'm'},
                                 {"mute", no_argument, nullptr, 'q'},
                                 {}};
  for (int c; (c = getopt_long(argc, argv, "ab:c::", names, nullptr)) != -1;)
    printf("%c %s\n", c, optarg ? optarg : "-");
  while (optind < argc)
    printf("rest %s\n", argv[optind++]);
}

static void run_for_ever() {
  for (;;)
    tick();
}

// In every third seed.
static void end_badly(const std::string &how) {
  const std::map<std::string, std::function<void()>> ways = {
      {"quit", [] { exit(0); }},
      {"exit", [] { exit(7); }},
      {"fatal", [] { tick(3); }},
      {"throw", [] { throw std::runtime_error{"no luck"}; }},
      {"overflow", [] { descend(&optind); }},
      {"spin",
       [] {
         while (*static_cast<volatile unsigned *>(&ticks))
           ;
       }},
      {"spin_in_libc",
       [] {
         for (std::vector<char> room(1 << 20);;)
           std::ofstream{}.write(static_cast<char *>(memset(room.data(), 1, room.size())), 1);
       }},
      {"idle",
       [] {
         for (;;)
           top->eval();
       }},
      {"endless", run_for_ever},
      {"second", [] { Vrich{}.eval(); }},
      {"drive", [] { top->rich->next = 3, tick(); }},
  };
  tick();
  if (seed % 3 == 0)
    ways.at(how)();
  tick();
}

int main(int argc, char **argv) {
  words.assign(argv + 1, argv + argc);
  words.resize(std::max<size_t>(words.size(), 3));
  seed = atoi(words[1].c_str());
  VerilatedContext context;
  context.commandArgs(argc, argv);
  context.traceEverOn(true);
  Vrich model{&context};
  top = &model;
  top->rst_n = 1;
  top->eval();
  const std::map<std::string, std::function<void()>> modes = {
      {"ports", check_ports},
      {"shake", shake},
      {"signals", use_signals},
      {"vcd", [] { trace<VerilatedVcdC>("own.vcd"); }},
      {"fst", [] { trace<VerilatedFstC>("own.fst"); }},
      {"options", [&] { list_options(argc, argv); }},
      {"end", [] { end_badly(words[2]); }},
      {"finish",
       [&] {
         while (!context.gotFinish())
           tick(ticks == seed ? 2 : 0);
       }},
      {"cover",
       [] {
         while (ticks < seed)
           tick(6);
       }},
      {"words",
       [&] {
         for (int i = 0; i < argc; i++)
           puts(argv[i]);
       }},
      {"read", [] { std::cout << std::ifstream{words[1]}.rdbuf() << std::endl; }},
      {"write",
       [] {
         std::ofstream{"own.txt"} << seed;
         std::cout << std::ifstream{"own.txt"}.rdbuf() << std::endl;
       }},
      {"update", [] { std::cout << std::fstream{words[1]}.rdbuf() << std::endl; }},
      {"ours",
       [] {
         if (sizeof(VerilatedContext) < 200)
           end_badly(words[2]);
         tick();
         puts("theirs");
         exit(3);
       }},
      {"pid", [] { printf("process %d\n", getpid()); }},
      {"differ",
       [] {
         while (ticks < 3000)
           top->quad = ticks == 2500 ? sizeof(VerilatedContext) : 0, tick();
       }},
      {"status", [] { exit(sizeof(VerilatedContext) > 200 ? 3 : 4); }},
  };
  modes.at(words[0])();
  top->final();
#ifdef FORKS
  return argc > 1000 ? fork() : 0;
#endif
}
