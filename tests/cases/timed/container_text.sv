// Checks %p of queues, dynamic arrays and associative arrays, at time zero and after it.
module tb;
  typedef struct {int count; string note;} record;
  byte numbers[$], sized[];
  logic [71:0] wide[int];
  logic [3:0] sparse[longint unsigned];
  string names[string], line;
  record records[$];
  int rows[2][$], never[$];
  int step;

  task automatic show();
    $display("%0d %p and %p", step, wide, names);
    line = $sformatf("<%p>", rows[step%2]);
    $display("%s", line);
  endtask

  initial begin
    show();
    numbers = {1, -2};
    wide[7] = '1;
    show();
    repeat (3) begin
      #1 step++;
      numbers.push_front(byte'(step));
      sized = new[step] (sized);
      sized[step-1] = byte'(16 * step);
      wide[10-step] = 72'(step);
      wide[100*step] = 0;
      sparse[64'(4-step)<<40] = 4'(step);
      names[{"k", string'(8'("d" - step))}] = "v";
      rows[step%2].push_back(step);
      records.push_back('{step, "r"});
      if (step == 2) wide.delete(9);
      show();
    end
    $finish;
  end

  final $display("%p %p %p\n%p\n%p", numbers, sized, never, sparse, records);
endmodule
