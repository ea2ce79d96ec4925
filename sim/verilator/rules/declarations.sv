// What the rules for Verilator's model refer to. The C++ functions are in harness/dut.h.
/*verilator lint_save*/ /*verilator lint_off WIDTH*/ /*verilator lint_off MULTIDRIVEN*/
// Rises at time zero, in a run with --reset.
bit taro$resetting;
// Changes with each $monitor and $monitoron, so that the monitors give their lines again.
int taro$switches;

function automatic int taro$postpone(int task_kind, int place, int copy);
  return $c32("taro_postpone(", task_kind, ",", place, ",", copy, ")");
endfunction
function automatic string taro$capture(int place, int copy, string values);
  $c("taro_capture(", place, ",", copy, ",", values, ");");
  return "";
endfunction

// Tells the harness that a departure has happened. A constant function may call $fwrite, and not $c.
function automatic void taro$depart(int number);
  $fwrite(32'h8000_0000, "%0d ", number);
endfunction
// For a part-select that does not lie wholly in [low:high]: whether some of it does.
function automatic bit taro$straddles(real first, real count, int low, int high, int number);
  if (first + count <= low || first > high) return 0;
  taro$depart(number);
  return 1;
endfunction
// Returns the index of a select whose first element lies `back` below it.
function automatic longint taro$watch(real index, real back, real count, int low, int high,
                                      int number);
  if (index - back < low || index - back + count - 1 > high) taro$depart(number);
  return longint'(index);
endfunction
/*verilator lint_restore*/
