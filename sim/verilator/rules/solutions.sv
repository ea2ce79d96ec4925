// What solutions.c refers to, once it has declared taro$limbs. See harness/solutions.h.
function automatic bit taro$solution(int site, string at);
  return $c32("taro_solution(", site, ",", at, ")") != 0;
endfunction
function automatic bit [32*taro$limbs-1:0] taro$value();
  $c("taro_next_value();");
  for (int i = 0; i < taro$limbs; i++) taro$value[32*i+:32] = $c32("taro_next_limb()");
endfunction
function automatic bit taro$take(output bit [32*taro$limbs-1:0] variable);
  variable = taro$value();
  return 1;
endfunction
function automatic bit taro$loaded();
  $c("taro_end_solution();");
  return 1;
endfunction
function automatic bit taro$holds(bit is_true, string at);
  if (!is_true) $c("taro_break_constraint(", at, ");");
  return 1;
endfunction
// Unlike an expression, a call may be a statement.
function automatic int taro$result(bit is_solved);
  return int'(is_solved);
endfunction
function automatic bit taro$lists(string names, string name);
  /*verilator no_inline_task*/
  for (int i = 0; i < names.len(); i++) if (names.substr(i, i + name.len() - 1) == name) return 1;
  return 0;
endfunction
