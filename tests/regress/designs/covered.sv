// One of each construct that has coverage points. Some are never hit.
package covered_pkg;
  typedef struct packed {
    logic valid;
    logic [1:0][1:0] pair;
  } item_t;
  function automatic logic [3:0] bump(logic [3:0] x);
    if (x == 9) return 0;
    return x + 1;
  endfunction
endpackage

interface link;
  logic [1:0] level;
  logic high;
  always_comb
    if (level > 2) high = 1;
    else high = 0;
endinterface

module leaf (input clk, input [2:0] a, output logic [1:0] y, output z);
  always_comb begin
    y = 0;
    if (a[0]) y = 1;
    else if (a[1]) y = 2;
    else if (a == 7) y = 3;
  end
  assign z = a[2] ? a[0] : a[1];
endmodule

module covered (input clk, input rst, input [2:0] a, output logic [3:0] count = 5);
  import covered_pkg::*;
  logic [1:0] y[2];
  logic [0:1] z;
  logic [3:0] slow, table_[1:2];
  logic [4:2] ones = '1;
  item_t item;
  logic seen, latched;
  link bus ();
  assign bus.level = count[1:0];

  for (genvar i = 0; i < 2; i++) begin : copies
    wire [2:0] mine = i ? a & 3'b100 : a;
    leaf u (clk, mine, y[i], z[i]);
  end

  initial begin
    for (int i = 1; i <= 2; i++) table_[i] = 4'(i);
    if ($test$plusargs("never")) $display("never");
  end

  always @(posedge clk)
    if (rst) count <= 0;
    else begin
      case (y[0])
        0: count <= bump(count);
        1, 2: item <= '{bus.high, {y[0], a[2:1]}};
        3: count <= 15;
      endcase
      table_[1+a[0]] <= count;
      at_two : cover (count == 2);
    end

  always @(negedge clk or posedge rst)
    if (rst) slow <= 0;
    else if (z[0]) slow <= slow + 1;

  always_latch if (count[0]) latched = a[1];

  // This holds only between an edge and the next inputs.
  logic [2:0] last;
  always @(posedge clk) last <= a;
  always_comb
    if (last == a && a == 6 && count == 1) seen = 1;
    else seen = 0;

  at_three : cover property (@(posedge clk) count == 3);
  cover property (@(posedge clk) count == 14);

  final
    if (count > 12) $display("high");
    else $display("low");
endmodule
