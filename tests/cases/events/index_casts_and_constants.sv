// A write outside an array is dropped, whatever the form of its index.
// This does not run in Icarus: it does not parse `#(BANKS = 1)`.
module ram #(BANKS = 1);
  logic [31:0] m[BANKS][65536];
  int bank = BANKS;
  initial begin
    m[0][3] = 5;
    #BANKS m[bank][3] = 6;
    $display("%0d", m[0][3]);
  end
endmodule

module tb;
  typedef logic [3:0] nibble;
  localparam N = 4;
  logic [7:0] m[N], below[-3:0], above[1:4], v = 0;
  int i = 5;
  ram #(2) two ();
  ram #(4) four ();

  for (genvar g = 0; g < 3; g++) initial #7 m[2**g] = 9;

  initial begin
    foreach (m[k]) m[k] = 0;
    m[nibble'(i)] = 1;
    m[$unsigned(i)] = 2;
    m[unsigned'(i)] = 3;
    m[$clog2(16)] = 4;
    m[N|1] = 5;
    v[nibble'(i+4)] = 1;
    v[N>2 ? 9 : 0] = 1;
    $display(m[0], m[1], m[2], m[3], v);
    for (int k = 0; k < 4; k++) {below[k-3], above[k+1]} = 0;
    below[2'd3] = 1;
    above[2'd0] = 1;
    above[1'b0] = 1;
    $display(below[-3], below[-2], below[-1], below[0], above[1], above[2], above[3], above[4]);
    #8 $display(m[0], m[1], m[2], m[3]);
  end
endmodule
