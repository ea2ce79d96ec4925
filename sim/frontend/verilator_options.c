#include "sim/frontend/verilator_options.h"

#include <string.h>

#include "sim/base/text.h"
#include "sim/frontend/frontend.h"

/* The first rule that matches counts, so a prefix comes after its exceptions. */
static const flag_rule rules[] = {
    {FLAG_READ, 2,
     .names = "-f -F -y -v -top -top-module -Mdir -x-assign -x-initial -main-top-name -future0 "
              "-future1 -CFLAGS -LDFLAGS -prefix -compiler-include"},
    {FLAG_READ, 1, .names = "-I* +incdir+* -j -coverage"},

    {FLAG_PASSED, 2,
     .names = "-timescale -timescale-override -default-language -language -libmap -work "
              "-pipe-filter -coverage-max-width -error-limit -unused-regexp -assert-unroll-limit "
              "-constraint-array-limit -func-recursion-depth -max-num-width -preproc-token-limit "
              "-replication-limit -unroll-count -unroll-limit -unroll-stmts"},
    {FLAG_PASSED, 1,
     .names = "-D* -U* -G* -W* -pvalue+* +define+* +libext+* -sv +systemverilogext+* "
              "+verilog1995ext+* +verilog2001ext+* +1364-1995ext+* +1364-2001ext+* +1364-2005ext+* "
              "+1800-2005ext+* +1800-2009ext+* +1800-2012ext+* +1800-2017ext+* +1800-2023ext+* "
              "-[no-]timing -[no-]assert -[no-]assert-case -[no-]stop-fail -[no-]bbox-sys "
              "-[no-]bbox-unsup -[no-]ignc -[no-]relative-includes -[no-]std -[no-]std-package "
              "-[no-]std-waiver -[no-]structs-packed -[no-]coverage -[no-]coverage-line "
              "-[no-]coverage-toggle -[no-]coverage-user -[no-]coverage-underscore"},

    {FLAG_REFUSED, 1,
     "a signal starts at 0, not X, so its first 0 is no falling edge: give it the value 1 where "
     "it is declared, or use --reset",
     "-x-initial-edge"},
    {FLAG_REFUSED, 1, "taro-sim has two states", "-fourstate"},
    {FLAG_REFUSED, 1, "there is line, toggle and user coverage only",
     "-coverage-expr -coverage-fsm"},
    {FLAG_REFUSED, 1, "the instances of a module share their coverage points",
     "-coverage-per-instance"},
    {FLAG_REFUSED, 2, "%m starts at the top module's name", "-l2-name"},
    {FLAG_REFUSED, 1, "%m starts at the top module's name", "-l2name"},
    {FLAG_REFUSED, 1, "it makes Verilator print something, and not elaborate: run Verilator itself",
     "-E -dpi-hdr-only -generate-key -V -version"},
    {FLAG_REFUSED, 2, "it makes Verilator print something, and not elaborate: run Verilator itself",
     "-getenv -get-supported"},
    {FLAG_REFUSED, 2, "it is for the commands that Verilator gives itself",
     "-hierarchical-block -hierarchical-child -hierarchical-params-file -top-module-encoded"},

    {FLAG_BUILD, 2,
     .names = "-MAKEFLAGS -FI -o -make -mod-prefix -compiler "
              "-build-dep-bin -build-jobs -verilate-jobs -lib-create "
              "-protect-lib -protect-key -threads -threads-dpi -threads-max-mtasks "
              "-hierarchical-threads -output-groups -output-split -output-split-cfuncs "
              "-output-split-ctrace -pins-bv -public-depth -trace-depth -trace-max-array "
              "-trace-max-width -trace-threads -decorations -waiver-output "
              "-diagnostics-sarif-output -json-only-output -json-only-meta-output -debugi "
              "-debugi-* -dumpi-* -debug-alloc-random -debug-runtime-timeout"},
    {FLAG_BUILD, 1,
     .names = "-binary -cc -sc -build -[no-]exe -[no-]main -[no-]verilate -[no-]lint-only "
              "-[no-]json-only -[no-]json-ids -[no-]json-edit-nums -[no-]hierarchical -[no-]MMD "
              "-[no-]MP -[no-]skip-identical -[no-]savable -[no-]vpi -[no-]autoflush "
              "-[no-]emit-accessors -[no-]protect-ids -no-threads -[no-]threads-coarsen "
              "-[no-]decoration -[no-]pins64 -[no-]pins-uint8 -[no-]pins-sc-uint "
              "-[no-]pins-sc-uint-bool -[no-]pins-sc-biguint -[no-]pins-inout-enables -private "
              "-[no-]public -[no-]public-flat-rw -[no-]public-ignore -[no-]public-params "
              "-[no-]trace -trace-vcd -trace-fst -trace-fst-thread -trace-saif -no-trace-top "
              "-[no-]trace-coverage -[no-]trace-params -[no-]trace-structs -[no-]trace-underscore "
              "-[no-]prof-c -prof-cfuncs -profile-cfuncs -[no-]prof-exec -[no-]prof-pgo "
              "-[no-]stats -[no-]stats-vars -[no-]quiet -[no-]quiet-build -[no-]quiet-exit "
              "-[no-]quiet-stats -[no-]report-unoptflat -[no-]waiver-multiline "
              "-[no-]diagnostics-sarif -P -[no-]pp-comments -[no-]preproc-comments "
              "-[no-]preproc-defines -[no-]preproc-resolve -runtime-debug -debug -[no-]debug-* "
              "-[no-]dump-* -[no-]aslr -[no-]gdb -[no-]gdbbt -[no-]rr -[no-]valgrind "
              "-[no-]unlimited-stack"},

    {FLAG_TUNING, 2,
     .names = "-clk -no-clk -comp-limit-blocks -comp-limit-members -comp-limit-parens "
              "-comp-limit-syms -converge-limit -coverage-expr-max -expand-limit "
              "-fslice-element-limit -gate-stmts -if-depth -inline-cfuncs -inline-cfuncs-product "
              "-inline-mult -instr-count-dpi -localize-max-size -reloop-limit"},
    {FLAG_TUNING, 1,
     .names = "-O0 -O1 -O2 -O3 +librescan +notimingchecks -[no-]flatten -[no-]order-clock-delay "
              "-[no-]sched-zero-delay -[no-]underline-zero -f[no-]acyc-simp -f[no-]assemble "
              "-f[no-]bit-scan-loops -f[no-]case -f[no-]case-* -f[no-]combine -f[no-]const "
              "-f[no-]const-* -f[no-]dead-* -f[no-]dedup -f[no-]dfg -f[no-]dfg-* -f[no-]expand "
              "-f[no-]func-opt -f[no-]func-opt-* -f[no-]gate -f[no-]ico-change-detect "
              "-f[no-]inline -f[no-]inline-* -f[no-]life -f[no-]life-post -f[no-]lift-expr "
              "-f[no-]localize -f[no-]merge-* -f[no-]reloop -f[no-]reorder -f[no-]slice "
              "-f[no-]split -f[no-]subst -f[no-]subst-const -f[no-]table "
              "-f[no-]taskify-all-forked -f[no-]var-split "
              /* Only their negations get this far. */
              "-[no-]x-initial-edge -[no-]fourstate -[no-]coverage-expr -[no-]coverage-fsm "
              "-[no-]coverage-per-instance -[no-]l2name -[no-]E -[no-]dpi-hdr-only"},
};

/* `name` ends at a space. */
static bool matches(const char *word, const char *name) {
  for (; *name && *name != ' '; name++, word++) {
    if (*name == '*')
      return true;
    if (*name == '[') {
      name += strlen("[no-]");
      word += strncmp(word, "no", 2) ? 0 : 2 + (word[2] == '-');
    }
    if (*word != *name)
      return false;
  }
  return !*word;
}

bool flag_is(const char *word, const char *names) {
  word += word[0] == '-' && word[1] == '-';
  for (const char *name = names; name; name = strchr(name, ' '))
    if (matches(word, name += *name == ' '))
      return true;
  return false;
}

const flag_rule *flag_find(const char *word) {
  for (size_t i = 0; (*word == '-' || *word == '+') && i < sizeof rules / sizeof *rules; i++)
    if (flag_is(word, rules[i].names))
      return &rules[i];
  return NULL;
}

int frontend_option_words(const char *word) {
  const flag_rule *rule = flag_find(word);
  return rule ? rule->words : 0;
}

bool frontend_option_can_run(const char *word) {
  const flag_rule *rule = flag_find(word);
  return (rule && rule->use == FLAG_BUILD) ||
         flag_is(word, "-f -F -Mdir -CFLAGS -LDFLAGS -prefix -pipe-filter -main-top-name -l2-name "
                       "-hierarchical-* -compiler-include");
}

const char **frontend_copy_words(const char **words, bool with_coverage) {
  const char **copy = NULL;
  for (uint32_t i = 0, count = array_count(words); i < count;) {
    bool kept = with_coverage || !starts_with(words[i], "--coverage");
    for (uint32_t end = i + (uint32_t)(frontend_option_words(words[i]) ?: 1); i < end; i++)
      if (kept && i < count)
        arrput(copy, words[i]);
  }
  return copy;
}

const char *frontend_control_line(arena *a, const char *command, const char *name, size_t length) {
  size_t plain = strcspn(name, "\"\\[\n");
  return arena_printf(a, "%s -module \"*\" -var \"%.*s%s\"\n", command,
                      (int)(plain < length ? plain : length), name, plain < length ? "*" : "");
}
