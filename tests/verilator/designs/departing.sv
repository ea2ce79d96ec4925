// Constructs on which Verilator's model departs. A comment holds words that the report gives for
// its line, and the report names no other line. The first difference comes at time 10.
module departing (output logic [7:0] vector = 0);
  logic clk = 0, a = 0, rst = 0;
  logic [7:0] words[4], held, stamp, shared, started = 0, plain, partial, late;
  int count, i = 1, outside = -2, wide, ordered[int], queue[$];
  int keyed[*];  // wildcard keys

  always @* if (a) count = count + 1;  // counts
  always @(a) stamp = 8'($time);  // when it runs
  always @(a) shared = 1;  // shares a result
  always @(a) started = 1;  // at time zero
  always @(a) partial = a + held;  // not in its list
  always @(a) #1 late = 1;  // waits
  always @(a or held) plain = a + held;
  assert property (@(posedge clk) disable iff (rst) !a);  // disable iff
  assert property (@(posedge clk) !a) else wide++;  // action

  task narrow(output logic signed [3:0] o); o = -1; endtask

  initial begin
    #10 vector[i+:4] = 1;
    vector[outside+:4] = 4'hf;  // partly outside
    words[i] = 8'($urandom);
    words[outside] = 8'($urandom);  // went outside
    #10 vector[outside+:4] = 0;
    #0 shared = 0;  // #0
    held = 'z;  // holds z
    narrow(wide);  // signed `output`
    $display("%05d", outside);  // %05d
    foreach (ordered[k]) wide = k;  // signed keys
    queue.sort();  // signed keys or elements
    fork : race
      #1 disable race;  // whole branch
      #2 begin disable race; end
    join
    #10 $finish;
  end
endmodule
