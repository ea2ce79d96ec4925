// Logic that acts only before a time step has settled, and logic that never acts.
module watcher (input [3:0] level, output logic [3:0] count = 0);
  always @(level) count <= count + 1;
endmodule

module moments_core (
    input clk,
    output logic [3:0] seen_in_setup, caught = 0, unused = 0,
    output [11:0] changes
);
  function automatic [3:0] bump([3:0] x);
    return x + 4'd2;
  endfunction

  logic starting = 1, never = 0, closed = 0, pulse = 0;
  logic [3:0] base = 5, early, glitch, latched;

  always_comb if (starting) early = base; else early = 0;
  initial begin
    seen_in_setup = bump(early);
    starting <= #1 0;
  end

  // `pulse` is 1 only between two applications of the NBA region.
  always @(posedge clk or posedge pulse) if (pulse) pulse <= 0; else pulse <= 1;
  always_comb if (pulse) glitch = base; else glitch = 0;
  always @(posedge pulse) caught <= glitch;

  // The latch closes itself.
  always_latch if (!closed) {closed, latched} = {1'b1, base};

  always @(posedge clk) if (never) unused <= unused - latched;

  // No input changes, so each counts only what time zero does to it.
  watcher of_logic (~base, changes[3:0]), of_constant (4'd1, changes[7:4]);
  wire [3:0] negative = -base;
  watcher of_wire (negative, changes[11:8]);
endmodule

module moments;
  logic clk = 0;
  wire [3:0] seen_in_setup, caught, unused;
  wire [11:0] changes;
  moments_core core (.*);
  always #5 clk = ~clk;
  initial begin
    #40 $display(seen_in_setup, caught, unused, changes, core.latched, $urandom);
    $finish;
  end
endmodule
