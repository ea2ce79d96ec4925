// The marks that the rewritten sources call. Verilator's optimiser does not look through a call,
// and what each returns keeps the meaning inside a constant function.
/*verilator lint_save*/ /*verilator lint_off WIDTH*/ /*verilator coverage_off*/
// An index into [left:right], for `count` elements of `bits` each; `count` is negative for `-:`.
// The conversion to a real is the one that keeps both the width and the sign of any expression.
function automatic longint taro$index(real index, int left, int right, int count, int bits);
  return longint'(index);
endfunction
// The same, for a write in a function. A constant function must not wrap it, so reading this
// variable ends the elaboration.
/*verilator tracing_off*/
longint __Vnot_constant;
function automatic longint taro$written(real index, int left, int right, int count, int bits);
  if (count == 1 && bits == 1 && left >= right && index > left &&
      index - right < 1 << $clog2(left - right + 1))
    return longint'(index);  // The cut leaves it outside.
  if (index + (count < 0 ? count + 1 : 0) < (left < right ? left : right) ||
      index + (count > 0 ? count - 1 : 0) > (left < right ? right : left))
    return __Vnot_constant;
  return longint'(index);
endfunction
// The condition of `disable iff`.
function automatic bit taro$disable(bit condition);
  return condition;
endfunction
// The test of a loop whose body is the action of a concurrent assertion.
function automatic bit taro$action();
  return 0;
endfunction
// The test of a loop whose body is a $strobe, with the name of the scope in which it stands.
function automatic bit taro$scope(string name);
  return 0;
endfunction
// A condition that keeps a choice from being folded.
function automatic bit taro$true();
  return 1;
endfunction
/*verilator lint_restore*/
