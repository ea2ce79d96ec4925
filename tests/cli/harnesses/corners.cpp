// Does what its argument names, to corners.sv.
#include <Vcorners.h>
#include <Vcorners__Dpi.h>
#include <Vcorners___024root.h>

static Vcorners *top;
#define INSIDE(name) top->rootp->corners__DOT__##name

static void tick() {
  for (const int level : {0, 1}) {
    top->clk = level;
    top->eval();
  }
}

void meddle(int at) {
  if (at == 1001)
    INSIDE(a) = INSIDE(b) = 1;
  else
    INSIDE(indexed)[0] = 1;
}

static void write_memories() {
  uint32_t *const pointer = &INSIDE(kept)[0];
  unsigned right = 0;
  top->address = 701;
  for (uint32_t i = 0; i < 50; i++) {
    const uint32_t packet[] = {0xcafe, i};
    INSIDE(indexed)[701] = i;
    memcpy(&INSIDE(lent)[700], packet, sizeof packet);
    pointer[701] = i % 2;
    tick();
    right += top->indexed_word == i && top->lent_word == i && top->kept_word == i % 2;
  }
  printf("%u right\n", right);
}

static uint32_t *address_of(uint32_t &word) {
  return &word;
}

static void hide_a_pointer() {
  uint32_t *const pointer = address_of(INSIDE(indexed)[0]);
  tick();
  pointer[900] = 1;
  tick();
  printf("%u\n", INSIDE(indexed)[3]);
}

static void use_exports() {
  svSetScope(svGetScopeFromName("TOP.corners"));
  set_setting(9);
  printf("%d %d", top->setting, Verilated::gotFinish());
  finish_now();
  printf(" %d\n", Verilated::gotFinish());
}

static void change_without_eval(const std::string &input) {
  svSetScope(svGetScopeFromName("TOP.corners"));
  top->address = 7;
  top->eval();
  top->soft_n = 1;
  top->address += input == "address";
  top->hard = input == "hard";
  printf("%d\n", next_address());
  top->final();
}

int main(int argc, char **argv) {
  Verilated::commandArgs(argc, argv);
  Vcorners model;
  top = &model;
  const std::string mode = argv[1];
  if (mode == "resets") {
    top->hard = 1;
    top->eval();
    printf("%d %d %d %d\n", top->plain_reset, top->inverse_reset, top->gated_reset, top->low_reset);
  }
  tick();
  if (mode == "memories")
    write_memories();
  if (mode == "hidden")
    hide_a_pointer();
  if (mode == "exports")
    use_exports();
  if (mode == "early")
    change_without_eval(argv[2]);
  if (mode == "together") {
    INSIDE(a) = INSIDE(b) = 1;
    tick();
    printf("%d\n", top->latched);
  }
  if (mode == "output") {
    top->count = 100;
    tick();
    printf("%d\n", top->count);
  }
  if (mode == "errno") {
    errno = atoi(argv[2]);
    tick();
    printf("%d\n", errno);
  }
  if (mode == "final") {
    printf("%u", INSIDE(indexed)[9]);
    top->final();
    printf(" %u\n", INSIDE(indexed)[9]);
  }
  top->address = mode == "meddle" ? atoi(argv[2]) : 0;
  top->ends = mode == "finish";
  tick();
  return top->code;
}
