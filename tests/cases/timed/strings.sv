// Checks strings and their methods, at time zero and after it, and the names of a sparse enum.
module tb;
  typedef enum logic [4:0] {A = 9, B = 2, C = 30, D = 4, E = 17, F = 0, G = 21, H = 11} letter;
  typedef struct {int count = 3; logic [3:0] pair[2]; string note;} record;
  string s = "Taro", t;
  const string arrow = "->";
  letter e = A;
  record rec;
  int n = -42;
  initial begin
    t = $sformatf("%s%s%0d", s, arrow, n);
    $display("%s %0d", t, t.len());
    #1 t = $sformatf("[%5d|%-5d|%h|%0b|%s|%c]", n, n, 12'(n), 4'(n), s, s[1]);
    $display("%s", t);
    t = {s, "-", s.toupper(), {2{s.substr(1, 2)}}};
    t[0] = "B";
    $display("%s %b%b %0d", t, t < s, t == s, s.icompare("TARO"));
    t.itoa(n * 3);
    $display("%0d %0d", t.atoi(), s.substr(1, 1).atohex());
    repeat (9) begin
      #1 $write("%s=%0d ", e.name(), e);
      e = e.next();
    end
    rec.pair[1] = 4'(n);
    rec.note = s;
    $display("\n%p", rec);
    for (int i = 0; i < n % 1 + 3; i++) begin
      t = $sformatf("%p", s.substr(1, i));
      #1 $display("%s %0d", t, t.len());
    end
    $finish;
  end
endmodule
