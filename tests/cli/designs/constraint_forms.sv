// Constraints as testbenches write them. Each class says in `holds` what its solutions satisfy.
typedef enum bit [1:0] {FIXED, INCR, WRAP} burst_e;

class item;
  rand bit [7:0] v;
  constraint low {v < 50;}
endclass

class axi;
  rand bit [31:0] addr;
  rand bit [7:0] len;
  rand bit [2:0] size;
  rand burst_e burst;
  rand bit [31:0] data[];
  rand bit [3:0] strb[];
  constraint c {
    size <= 2; len < 8; burst == WRAP -> len inside {1, 3, 7};
    addr % (1 << size) == 0; addr % 4096 + ((len + 1) << size) <= 4096;
    data.size() == len + 1; strb.size() == len + 1;
    foreach (strb[i]) strb[i] < 1 << (1 << size);
  }
  function bit holds();
    return data.size() == len + 1 && data[len] != 0 && addr % (1 << size) == 0 &&
        strb[len] < 1 << (1 << size);
  endfunction
endclass

class indices;
  rand bit [7:0] a[3:6], last[], q[$];
  rand int k;
  constraint c {
    k inside {[3:6]}; a[k] == 77;
    foreach (a[i]) if (i > 3) a[i] > a[i-1];
    last[last.size()-1] == 9;
    q.size() inside {[2:4]}; q[0] == 2; q[$] == 1;
  }
  function new(); last = new[5]; endfunction
  function bit holds();
    return a[k] == 77 && a[3] < a[4] && a[4] < a[5] && a[5] < a[6] && last.size() == 5 &&
        last[4] == 9 && q[0] == 2 && q[$] == 1;
  endfunction
endclass

class lookups;
  rand bit [4:0] fresh;
  rand int key, value, narrow, negative;
  bit seen[bit [4:0]];
  int stored[int] = '{7: 1, -900000: 2};
  bit [7:0] bytes[$] = {3, 200};
  byte signs[2] = '{-3, 4};
  constraint c {
    !seen.exists(fresh); stored.exists(key); value == stored[key];
    narrow inside {bytes}; negative inside {signs};
  }
  function bit holds();
    holds = !seen.exists(fresh) && stored.exists(key) && value == stored[key] &&
        narrow inside {3, 200} && negative inside {-3, 4};
    seen[fresh] = 1;
  endfunction
endclass

class sums;
  rand bit [7:0] a[];
  constraint c {a.size() == 3; a.sum() with (32'(item)) inside {[0:100]};}
  function bit holds(); return a[0] + a[1] + a[2] <= 100; endfunction
endclass

class weights;
  rand bit [7:0] w;
  rand bit x;
  rand int share[burst_e];
  constraint c {w inside {0, 100}; x dist {0 := w, 1 := 100 - w};}
  constraint d {foreach (share[b]) share[b] == (b == WRAP ? 7 : 8);}
  function new(); share = '{INCR: 0, WRAP: 0}; endfunction
  function bit holds(); return x == (w == 0) && share[INCR] == 8 && share[WRAP] == 7; endfunction
endclass

// Sizes below 4 have no solution, and trying them must not lose objects.
class objects;
  rand item items[];
  rand item twin_a = new, twin_b = twin_a;
  constraint c {
    items.size() inside {[1:5]};
    foreach (items[i]) items[i].v > 200 - 40 * items.size();
    twin_a.v < 10; twin_b.v > 7;
  }
  function void pre_randomize();
    items = new[5];
    foreach (items[i]) items[i] = new;
  endfunction
  function bit holds();
    return items.size() >= 4 && items[3].v < 50 && twin_a.v inside {8, 9};
  endfunction
endclass

class unconstrained;
  rand int deep[string][string], off[$], looped[];
  rand bit [7:0] k;
  int before_call;
  constraint c {looped.size() == 3; foreach (looped[i]) k > 80 * i;}
  function new();
    deep["a"]["b"] = 0;
    off = {1, 2};
    off.rand_mode(0);
  endfunction
  function void pre_randomize(); before_call = deep["a"]["b"]; endfunction
  function bit holds(); return deep["a"]["b"] != before_call && off[1] == 2 && k > 160; endfunction
endclass

class hooks;
  rand item inner = new;
  rand bit [7:0] x;
  int limit, calls, kept;
  constraint c {x == limit + inner.v;}
  function void pre_randomize(); limit++; endfunction
  function void post_randomize(); calls++; kept = x; endfunction
  function bit holds(); return calls == limit && kept == limit + inner.v; endfunction
endclass

class replay;
  rand int x;
  function bit holds();
    string saved = get_randstate();
    int first;
    void'(randomize());
    first = x;
    set_randstate(saved);
    void'(randomize());
    return x == first;
  endfunction
endclass

class cycles;
  randc bit [1:0] all;
  randc bit [3:0] some;
  randc burst_e burst;
  bit [15:0] seen[3];
  int calls;
  constraint c {some inside {[3:7]};}
  function bit notes(int which, int value, int period);
    if (calls % period == 0) seen[which] = 0;
    notes = !seen[which][value];
    seen[which][value] = 1;
  endfunction
  function bit holds();
    holds = notes(0, all, 4) && notes(1, some, 5) && notes(2, burst, 3) && some inside {[3:7]};
    calls++;
  endfunction
endclass

`define CHECK(kind) \
  initial begin \
    automatic kind o = new; \
    repeat (15) begin \
      if (!o.randomize()) $fatal(1, `"kind has no solution`"); \
      if (!o.holds()) $fatal(1, `"kind is wrong`"); \
      #1; \
    end \
  end

module constraint_forms;
  `CHECK(axi)
  `CHECK(indices)
  `CHECK(lookups)
  `CHECK(sums)
  `CHECK(weights)
  `CHECK(objects)
  `CHECK(unconstrained)
  `CHECK(hooks)
  `CHECK(replay)
  `CHECK(cycles)

  initial #16 $finish;
endmodule
